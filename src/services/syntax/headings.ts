// The headings of Org and Markdown, as definitions. Each reaches to the next one that is not below it.
import {type FlatDefinition, toSignature} from './model/model.ts'

interface HeadingLine {
  level: number
  start: number
  title: string
  titleStart: number
}

export function findHeadings(language: 'org' | 'markdown', text: string): FlatDefinition[] {
  const sections: FlatDefinition[] = []
  const open: {level: number; section: FlatDefinition}[] = []
  const closeDownTo = (level: number, end: number): void => {
    for (const {section} of open.splice(open.findLastIndex((each) => each.level < level) + 1))
      section.end = section.start + text.slice(section.start, end).trimEnd().length
  }
  for (const {level, start, title, titleStart} of language === 'org' ? orgHeadings(text) : markdownHeadings(text)) {
    closeDownTo(level, start)
    const signature = toSignature(title)
    const section = {
      name: title,
      kind: 'heading',
      nameStart: titleStart,
      start,
      end: start,
      commentStart: start,
      signature,
    }
    sections.push(section)
    open.push({level, section})
  }
  closeDownTo(0, text.length)
  return sections
}

/** In Org, a line of stars is a heading even within a block. Tags are no part of the title. */
function* orgHeadings(text: string): Generator<HeadingLine> {
  for (const {index: start, 0: line, 1: stars = '', 2: rest = ''} of text.matchAll(/^(\*+) +(.*)/gm)) {
    const title = rest
      .trimEnd()
      .replace(/\s:[\p{L}\p{N}_@#%:]+:$/u, '')
      .trimEnd()
    yield {level: stars.length, start, title, titleStart: start + line.length - rest.length}
  }
}

const FRONT_MATTER = /^(---|\+\+\+)\r?\n[\s\S]*?\n\1(?=\r?\n|$)/

/** Lines that cannot be the title above an underline: list items, quotes, tables, HTML and indented code. */
const NO_PARAGRAPH = /^(\s*([-*+] |\d+[.)] |[>|<]|[-=]+\s*$)| {4}|\t|\s*$)/

function* markdownHeadings(text: string): Generator<HeadingLine> {
  const bodyStart = FRONT_MATTER.exec(text)?.[0].length ?? 0
  /** What ends the code block or the comment that the line is in. */
  let blockEnd: RegExp | undefined
  let paragraph: {start: number; line: string} | undefined
  for (const {index: start, 0: line} of text.matchAll(/^.*$/gm)) {
    if (start < bodyStart || text[start - 1] === '\r') continue
    const above = paragraph
    paragraph = undefined
    const fence = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1]
    const marks = /^ {0,3}(#{1,6})[ \t]+/.exec(line)
    if (blockEnd) {
      if (blockEnd.test(line)) blockEnd = undefined
    } else if (fence) blockEnd = new RegExp(`^\\s*${fence}+\\s*$`)
    else if (/^\s*<!--(?!.*-->)/.test(line)) blockEnd = /-->/
    else if (marks) {
      const title = line.slice(marks[0].length).trimEnd().replace(/\s#+$/, '').trimEnd()
      yield {level: marks[1]?.length ?? 1, start, title, titleStart: start + marks[0].length}
    } else if (above && /^ {0,3}(=+|-+)\s*$/.test(line))
      yield {level: line.includes('=') ? 1 : 2, start: above.start, title: above.line.trim(), titleStart: above.start}
    else if (!NO_PARAGRAPH.test(line)) paragraph = {start, line}
  }
}
