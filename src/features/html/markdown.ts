import {type AnyNode, type Element, hasChildren, isTag, isText, type Text} from 'domhandler'
import {convert, type FormatCallback, type SelectorDefinition} from 'html-to-text'
import {isCodeBlock, toFencedBlock, toInlineCode} from './code.ts'
import {childTags, hasAncestor, headingLevel, holds, isBlock, singleSpaced, textOf} from './dom.ts'
import {isDisplayFormula} from './formulas.ts'
import {holdsRows, rowsOf, tableText} from './table.ts'

type Formatter = (element: Element, walk: (nodes: AnyNode[]) => void, builder: Parameters<FormatCallback>[2]) => void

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
  formula: 'span[role=math]',
  checkbox: 'input',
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

/** Links are made absolute against `base`. The formulas must be marked already. */
export function writeMarkdown(html: string, base: URL): string {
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
    .replace(/^[ \t]*(- *)?$/gm, '')
    .replace(/^[ >]+\0/gm, '\0')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .replace(/\n?\0(\d+)\0\n?/g, (_, index: string) => `\n${blocks[Number(index)]}\n`)
  return markdown === '' ? '' : `${markdown.replace(/^\n/, '').trimEnd()}\n`
}

const block =
  (breaks: {leadingLineBreaks: number}, blockTransform?: (text: string) => string): Formatter =>
  (element, walk, builder) => {
    builder.openBlock(breaks)
    walk(element.children)
    builder.closeBlock({trailingLineBreaks: breaks.leadingLineBreaks, blockTransform})
  }

const literalBlock = (builder: Parameters<Formatter>[2], text: string): void => {
  builder.openBlock(PARAGRAPH)
  builder.addLiteral(text)
  builder.closeBlock({trailingLineBreaks: 2})
}

function formatsFor(base: URL, setAside: (block: string) => string): Record<keyof typeof SELECTORS, Formatter> {
  const wrappedIn =
    (open: string, close = open): Formatter =>
    (element, walk, builder) => {
      const text = textOf(element)
      if (text.trim() === '' || holds(element, isBlock)) return walk(element.children)
      builder.addInline(/^\s/.test(text) ? ` ${open}` : open)
      walk(trimEnds(element.children))
      builder.addInline(/\s$/.test(text) ? `${close} ` : close)
    }
  const absolute = (reference = '#'): string | undefined => {
    const url = reference.startsWith('#') ? null : URL.parse(reference, base.href)
    return url && /^(https?|mailto|ftp):$/.test(url.protocol)
      ? url.href.replaceAll('(', '%28').replaceAll(')', '%29')
      : undefined
  }
  const codeBlock: Formatter = (element, _walk, builder) => {
    const code = toFencedBlock(element)
    if (code !== undefined) literalBlock(builder, setAside(code))
  }
  // In a signature, stars would read as part of the code.
  const stressed =
    (mark: string): Formatter =>
    (element, walk, builder) =>
      hasAncestor(element, 'dt') || textOf(element).includes('*')
        ? walk(element.children)
        : wrappedIn(mark)(element, walk, builder)

  return {
    heading: (element, ...rest) =>
      block(PARAGRAPH, (text) => text.trim() && `${'#'.repeat(headingLevel(element))} ${singleSpaced(text)}`)(
        element,
        ...rest,
      ),
    codeBlock,
    code(element, walk, builder) {
      const text = textOf(element)
      if (isCodeBlock(element)) return codeBlock(element, walk, builder)
      if (text.trim() === '' || holds(element, isBlock)) return walk(element.children)
      const url = absolute(childTags(element).find((inner) => textOf(inner) === text)?.attribs.href)
      builder.addInline(url === undefined ? toInlineCode(text) : `[${toInlineCode(text.trim())}](${url})`)
    },
    strong: stressed('**'),
    emphasis: stressed('*'),
    struck: wrappedIn('~~'),
    superscript: (element, ...rest) =>
      (/[-+*/]/.test(textOf(element)) ? wrappedIn('^(', ')') : wrappedIn('^', ''))(element, ...rest),
    link(element, walk, builder) {
      const url = absolute(element.attribs.href)
      if (url === undefined || url === textOf(element).trim()) return walk(element.children)
      wrappedIn('[', `](${url})`)(element, walk, builder)
      // Markdown cannot link a whole block, such as a card.
      if (holds(element, isBlock)) literalBlock(builder, url)
    },
    picture({attribs: {alt = '', src}}, _walk, builder) {
      if (alt.trim() !== '') builder.addInline(absolute(src) ? `![${alt}](${absolute(src)})` : alt)
    },
    formula: (element, walk, builder) =>
      isDisplayFormula(element) ? block(PARAGRAPH)(element, walk, builder) : walk(element.children),
    checkbox({attribs}, _walk, builder) {
      if (attribs.type === 'checkbox' && 'disabled' in attribs) builder.addInline('checked' in attribs ? '[x]' : '[ ]')
    },
    grid: formatTable,
    definition: block(LINE, (text) => text.replace(/^(?=.)/gm, '  ')),
    line: block(LINE),
    paragraphs: block(PARAGRAPH),
    rule: (_element, _walk, builder) => literalBlock(builder, '---'),
  }
}

const formatTable: Formatter = (element, walk, builder) => {
  const rows = rowsOf(element)
  const [header = [], ...body] = rows
  const onlyLaysOut =
    rows.every((cells) => cells.length < 2) || holds(element, ({name}) => /^(table|h[1-6])$/.test(name))
  const holdsCode = holds(element, ({name}) => name === 'pre')
  const hasHeader = body.length > 0 && header.every(({name}) => name === 'th')
  if (onlyLaysOut || (holdsCode && !hasHeader)) return block(PARAGRAPH)(element, walk, builder)
  const render = (cell: Element): string => {
    let rendered = ''
    block({leadingLineBreaks: 0}, (text) => {
      rendered = singleSpaced(text).replaceAll('|', '\\|')
      return ''
    })(cell, walk, builder)
    return rendered
  }
  walk(element.children.filter((child) => !isTag(child) || !holdsRows(child)))
  if (!holdsCode) return literalBlock(builder, tableText(rows, render))
  // Code cannot stand in a row of one line, so each cell is given under the name of its column.
  const names = header.map(render)
  for (const cells of body) {
    literalBlock(builder, '---')
    cells.forEach((cell, column) => {
      block(LINE, (text) => `${names[column] ?? ''}:${text.startsWith('\0') ? '\n' : ' '}${text}`)(cell, walk, builder)
    })
  }
}

/** Markdown wants its marks against the text. */
function trimEnds(nodes: AnyNode[]): AnyNode[] {
  const texts = (node: AnyNode): Text[] => {
    if (isText(node)) return [node]
    return hasChildren(node) ? node.children.flatMap(texts) : []
  }
  const all = nodes.flatMap(texts)
  const first = all[0]
  const last = all.at(-1)
  if (first) first.data = first.data.trimStart()
  if (last) last.data = last.data.trimEnd()
  return nodes
}
