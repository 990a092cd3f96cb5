// Which lines of an Org file are literal text, where markup means nothing. As in Org's parser, a block is one only if
// it ends within what holds it: its entry, or another block.
import {addToGroup} from '../../base/groups.ts'

/** The contents of a quote, a drawer or any other block are Org's own. */
export const LITERAL_BLOCKS = ['src', 'example', 'export', 'comment']

const HEADING = /^\*+ /
const FOOTNOTE = /^\[fn:[-\p{L}\p{N}_]+\]/u
const BLANK = /^[ \t]*$/

/** All that can open or close something. Most lines need no second look. */
const MARKUP = /^[ \t]*(?:#\+|:)|^\*|^\[fn:|\\(?:begin|end)\{/i

const LITERAL_OPENING = /^[ \t]*(?:#\+begin_|\\begin\{)/i

interface Opening {
  /** What `closerOf` gives for the line that ends it. */
  closer: string
  isLiteral: boolean
}

/** The same lines, with an empty one in place of each that belongs to such a block or to a LaTeX environment. */
export function blankLiteralBlocks(lines: string[], literalBlocks = LITERAL_BLOCKS): string[] {
  if (!lines.some((line) => LITERAL_OPENING.test(line))) return lines
  const blanked = [...lines]
  const findNext = indexClosers(lines)
  /** The last lines of the blocks, drawers and footnotes that are open, innermost last. */
  const limits: number[] = []
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? ''
    if (index === limits.at(-1)) {
      while (index === limits.at(-1)) limits.pop()
      // A footnote may end where the next begins.
      if (!FOOTNOTE.test(line)) continue
    }
    if (!MARKUP.test(line)) continue

    const limit = Math.min(limits.at(-1) ?? lines.length, findNext('heading', index))
    const opening = openingOf(line, literalBlocks)
    if (opening) {
      // Only a LaTeX environment can end on the line that it begins on.
      const end = findNext(opening.closer, opening.isLiteral ? index : index + 1)
      if (end >= limit) continue
      if (opening.isLiteral) {
        blanked.fill('', index, end + 1)
        index = end
      } else limits.push(end)
    } else if (FOOTNOTE.test(line)) {
      const end = findNext('footnote', index + 1)
      if (end < limit) limits.push(end)
    }
  }
  return blanked
}

function openingOf(line: string, literalBlocks: string[]): Opening | undefined {
  const text = line.toLowerCase()
  const block = /^[ \t]*#\+begin_(\S+)/.exec(text)?.[1]
  if (block) return {closer: `#+end_${block}`, isLiteral: literalBlocks.includes(block)}
  const environment = /^[ \t]*\\begin(\{[a-z0-9*]+\})/.exec(text)?.[1]
  if (environment) return {closer: `\\end${environment}`, isLiteral: true}
  if (/^[ \t]*#\+begin:? /.test(text)) return {closer: '#+end', isLiteral: false}
  if (/^[ \t]*:[-\p{L}\p{N}_]+:[ \t]*$/u.test(text)) return {closer: ':end:', isLiteral: false}
  return undefined
}

function closerOf(line: string, previous: string): string | undefined {
  if (FOOTNOTE.test(line) || (BLANK.test(line) && BLANK.test(previous))) return 'footnote'
  if (!MARKUP.test(line)) return undefined
  if (HEADING.test(line)) return 'heading'
  const text = line.trim().toLowerCase()
  if (text === '#+end:') return '#+end'
  return /^#\+end(?:_\S+)?$|^:end:$|\\end\{[a-z0-9*]+\}$/.exec(text)?.[0]
}

/**
 * Returns a function that finds the first line from an index on that is a certain closer, or else Infinity. It must be
 * asked in the order of the file, and so takes linear time even where thousands of blocks never end.
 */
function indexClosers(lines: string[]): (closer: string, from: number) => number {
  const places = new Map<string, number[]>()
  for (let index = lines.length - 1; index >= 0; index--) {
    const closer = closerOf(lines[index] ?? '', lines[index - 1] ?? '')
    if (closer !== undefined) addToGroup(places, closer, index)
  }
  return (closer, from) => {
    const ahead = places.get(closer) ?? []
    while ((ahead.at(-1) ?? from) < from) ahead.pop()
    return ahead.at(-1) ?? Number.POSITIVE_INFINITY
  }
}
