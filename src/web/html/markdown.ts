import {type AnyNode, type Element, hasChildren, isTag, isText} from 'domhandler'
import {convert, type FormatCallback, type SelectorDefinition} from 'html-to-text'
import {headingLevel, holds, textOf} from './dom.ts'

type Format = (element: Element, walk: (nodes: AnyNode[]) => void, builder: Parameters<FormatCallback>[2]) => void

const PARAGRAPH = {leadingLineBreaks: 2}
const LINE = {leadingLineBreaks: 1}

const SELECTORS = {
  heading: 'h1 h2 h3 h4 h5 h6',
  codeBlock: 'pre',
  code: 'code tt kbd samp',
  strong: 'strong b',
  emphasis: 'em i',
  struck: 'del s strike',
  superscript: 'sup',
  link: 'a',
  picture: 'img',
  formula: 'math',
  grid: 'table',
  definition: 'dd',
  line: 'dt tr td th li summary figcaption caption address',
  paragraphs: 'dl figure details',
  rule: 'hr',
}

const selectors: SelectorDefinition[] = [
  ...Object.entries(SELECTORS).flatMap(([format, tags]) => tags.split(' ').map((selector) => ({selector, format}))),
  {selector: 'ul', options: {itemPrefix: '- '}},
]

/** Links are made absolute against `base`. */
export function toMarkdown(html: string, base: URL): string {
  // Code waits here behind a marker, so that no list or quotation around it can indent it.
  const blocks: string[] = []
  const formats = formatsFor(base, (block) => `\0${blocks.push(block) - 1}\0`)
  const formatters = Object.fromEntries(
    Object.entries(formats).map(([name, format]): [string, FormatCallback] => [
      name,
      (element, walk, builder) =>
        format(element as unknown as Element, (nodes) => walk(nodes as never, builder), builder),
    ]),
  )
  const whole = {baseElements: {selectors: []}, limits: {maxInputLength: undefined}}
  const text = convert(html, {
    ...whole,
    wordwrap: false,
    whitespaceCharacters: ' \t\n\f\u00a0\u200b',
    formatters,
    selectors,
  })
  const markdown = text
    .replace(/^[ \t]+$/gm, '')
    .replace(/^[ >]*(?:(?:-|\d+\.) +)*\0/gm, '\0')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .replace(/(\n?)\0(\d+)\0(\n?)/g, (_, __, index: string) => `\n${blocks[Number(index)]}\n`)
  return markdown === '' ? '' : `${markdown.replace(/^\n/, '').trimEnd()}\n`
}

function formatsFor(base: URL, setAside: (block: string) => string): Record<keyof typeof SELECTORS, Format> {
  const block =
    (breaks: {leadingLineBreaks: number}, blockTransform?: (text: string) => string): Format =>
    (element, walk, builder) => {
      builder.openBlock(breaks)
      walk(element.children)
      builder.closeBlock({trailingLineBreaks: breaks.leadingLineBreaks, blockTransform})
    }
  const literalBlock = (builder: Parameters<Format>[2], text: string): void => {
    builder.openBlock(PARAGRAPH)
    builder.addLiteral(text)
    builder.closeBlock({trailingLineBreaks: 2})
  }
  const between =
    (open: string, close = open): Format =>
    (element, walk, builder) => {
      const text = textOf(element)
      if (text.trim() === '' || holds(element, isBlock)) return walk(element.children)
      builder.addInline(/^\s/.test(text) ? ` ${open}` : open)
      walk(trimmed(element.children))
      builder.addInline(/\s$/.test(text) ? `${close} ` : close)
    }
  const absolute = (reference = '#'): string | undefined => {
    const url = reference.startsWith('#') ? null : URL.parse(reference, base.href)
    return url && /^(https?|mailto|ftp):$/.test(url.protocol)
      ? url.href.replaceAll('(', '%28').replaceAll(')', '%29')
      : undefined
  }

  return {
    heading: (element, ...rest) =>
      block(PARAGRAPH, (text) => text.trim() && `${'#'.repeat(headingLevel(element))} ${oneLine(text)}`)(
        element,
        ...rest,
      ),
    codeBlock(element, _walk, builder) {
      const code = codeOf(element).replace(/^\n|\n$/g, '')
      const fence = '`'.repeat(Math.max(3, longestRun(code) + 1))
      if (code.trim() !== '') literalBlock(builder, setAside(`${fence}${languageOf(element)}\n${code}\n${fence}`))
    },
    code(element, walk, builder) {
      const text = textOf(element)
      if (text.trim() === '' || holds(element, isBlock)) return walk(element.children)
      const ticks = '`'.repeat(longestRun(text) + 1)
      const [, before, code, after] = /^(\s?)\s*(.*?)(\s?)$/s.exec(text) ?? []
      builder.addInline(`${before}${ticks}${ticks.length > 1 ? ` ${code} ` : code?.trimEnd()}${ticks}${after}`)
    },
    strong: between('**'),
    emphasis: between('*'),
    struck: between('~~'),
    superscript: between('^', ''),
    link(element, walk, builder) {
      const url = absolute(element.attribs.href)
      if (url === undefined || url === textOf(element).trim()) return walk(element.children)
      between('[', `](${url})`)(element, walk, builder)
    },
    picture({attribs: {alt = '', src}}, _walk, builder) {
      if (alt.trim() !== '') builder.addInline(absolute(src) ? `![${alt}](${absolute(src)})` : alt)
    },
    formula: (element, walk, builder) =>
      element.attribs.alttext ? builder.addInline(`$${element.attribs.alttext}$`) : walk(element.children),
    grid(element, walk, builder) {
      const rows = rowsOf(element)
      // A table that only lays out a page, or holds code, cannot be a line for each row.
      if (rows.every((cells) => cells.length < 2) || holds(element, breaksRow))
        return block(PARAGRAPH)(element, walk, builder)
      const render = (cell: Element): string => {
        let rendered = ''
        block({leadingLineBreaks: 0}, (text) => {
          rendered = oneLine(text).replaceAll('|', '\\|')
          return ''
        })(cell, walk, builder)
        return rendered
      }
      walk(element.children.filter((child) => !isTag(child) || !/^(thead|tbody|tfoot|tr)$/.test(child.name)))
      literalBlock(builder, tableText(rows, render))
    },
    definition: block(LINE, (text) => text.replace(/^(?=.)/gm, '  ')),
    line: block(LINE),
    paragraphs: block(PARAGRAPH),
    rule: (_element, _walk, builder) => literalBlock(builder, '---'),
  }
}

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim()

const longestRun = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0)

const isBlock = (element: Element): boolean => /^(p|div|pre|ul|ol|dl|table|blockquote|h[1-6])$/.test(element.name)

const breaksRow = (element: Element): boolean => /^(pre|table|h[1-6])$/.test(element.name)

/** Markdown wants its marks against the text. */
function trimmed(nodes: AnyNode[]): AnyNode[] {
  const [first, last] = [nodes[0], nodes.at(-1)]
  if (first && isText(first)) first.data = first.data.trimStart()
  if (last && isText(last)) last.data = last.data.trimEnd()
  return nodes
}

/** Highlighters make lines out of `br` and `div` as well as out of line feeds. */
function codeOf(node: AnyNode): string {
  if (isText(node)) return node.data
  if (isTag(node) && node.name === 'br') return '\n'
  const code = hasChildren(node) ? node.children.map(codeOf).join('') : ''
  const endsLine =
    isTag(node) &&
    /^(div|p|tr)$/.test(node.name) &&
    !code.endsWith('\n') &&
    !(node.next && textOf(node.next).startsWith('\n'))
  return endsLine ? `${code}\n` : code
}

function languageOf(pre: Element): string {
  const around = [pre.children.find(isTag), pre, pre.parent, pre.parent?.parent]
  const names = around.map((node) => (node && isTag(node) ? (node.attribs.class ?? '') : '')).join(' ')
  return /\b(?:language|lang|highlight(?:-source)?)-(?!default|none|text)([\w+#]+)/.exec(names)?.[1] ?? ''
}

const childTags = (element: Element): Element[] => element.children.filter(isTag)

const rowsOf = (table: Element): Element[][] =>
  childTags(table)
    .flatMap((child) => (/^t(head|body|foot)$/.test(child.name) ? childTags(child) : child))
    .filter(({name}) => name === 'tr')
    .map(childTags)

const MAX_SPAN = 50

/** A cell that spans others leaves them empty, so that each value stays under its heading. */
function tableText(rows: Element[][], render: (cell: Element) => string): string {
  const span = (text: string | undefined): number => Math.min(MAX_SPAN, Math.max(1, Number(text) || 1))
  const grid: string[][] = rows.map(() => [])
  rows.forEach((cells, top) => {
    let left = 0
    for (const cell of cells) {
      while (grid[top]?.[left] !== undefined) left++
      for (const row of grid.slice(top, top + span(cell.attribs.rowspan))) {
        for (let column = 0; column < span(cell.attribs.colspan); column++) row[left + column] = ''
      }
      grid[top]?.splice(left, 1, render(cell))
    }
  })
  const width = grid.reduce((widest, row) => Math.max(widest, row.length), 0)
  const line = (cells: string[], length = cells.length): string =>
    `| ${Array.from({length}, (_, column) => cells[column] ?? '').join(' | ')} |`
  const [header = [], ...body] = grid.filter((row) => row.length > 0)
  return [line(header, width), `|${'---|'.repeat(width)}`, ...body.map((row) => line(row))].join('\n')
}
