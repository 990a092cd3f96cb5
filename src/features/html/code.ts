import {type AnyNode, type Element, hasChildren, isTag, isText} from 'domhandler'
import {textOf} from './dom.ts'

const LINE_NAMES = /(^|\s)(line|token-line|code-line)(\s|$)/

/** Undefined for a block that holds no code. */
export function toFencedBlock(element: Element): string | undefined {
  const code = codeOf(element).replace(/^\n|\n$/g, '')
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(code) + 1))
  return code.trim() === '' ? undefined : `${fence}${languageOf(element)}\n${code}\n${fence}`
}

export function toInlineCode(text: string): string {
  const ticks = '`'.repeat(longestBacktickRun(text) + 1)
  const code = ticks.length > 1 ? ` ${text.trim()} ` : text.trim()
  return `${/^\s/.test(text) ? ' ' : ''}${ticks}${code}${ticks}${/\s$/.test(text) ? ' ' : ''}`
}

/** Some pages style `code` as a block instead of using `pre`. */
export function isCodeBlock(code: Element): boolean {
  const text = textOf(code).trim()
  const standsAlone =
    code.parent !== null && isTag(code.parent) && code.parent.name === 'div' && textOf(code.parent).trim() === text
  return text.includes('\n') && (standsAlone || /white-space\s*:\s*pre/.test(code.attribs.style ?? ''))
}

const longestBacktickRun = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0)

/** Highlighters make lines out of `br` and `div` as well as out of line feeds. */
function codeOf(node: AnyNode): string {
  if (isText(node)) return node.data
  if (isTag(node) && node.name === 'br') return '\n'
  const code = hasChildren(node) ? node.children.map(codeOf).join('') : ''
  const endsLine =
    isTag(node) &&
    (/^(div|p|tr)$/.test(node.name) || LINE_NAMES.test(node.attribs.class ?? '')) &&
    !code.endsWith('\n') &&
    !(node.next && textOf(node.next).startsWith('\n'))
  return endsLine ? `${code}\n` : code
}

function languageOf(pre: Element): string {
  const around = [pre.children.find(isTag), pre, pre.parent, pre.parent?.parent]
  const names = around.map((node) => (node && isTag(node) ? (node.attribs.class ?? '') : '')).join(' ')
  return /\b(?:language|lang|highlight(?:-source)?)-(?!default|none|text)([\w+#]+)/.exec(names)?.[1] ?? ''
}
