import {
  type AnyNode,
  type Document,
  DomHandler,
  type Element,
  hasChildren,
  isTag,
  isText,
  type ParentNode,
} from 'domhandler'
import {DomUtils, Parser} from 'htmlparser2'
import {ToolError} from '../../base/errors.ts'
import {withLineFeeds} from '../../services/text/line-ends.ts'

/** The libraries that walk a page recurse, and real pages stay below a hundred. */
const MAX_DEPTH = 512

class ShallowHandler extends DomHandler {
  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length > MAX_DEPTH) {
      throw new ToolError(
        'too_large',
        `The page nests its elements over ${MAX_DEPTH} deep`,
        'Set raw to read its source.',
      )
    }
    super.onopentag(name, attributes)
  }
}

/** NUL goes, as in a browser, which leaves it free to serve as a marker. */
export function parseHtml(html: string): Document {
  const handler = new ShallowHandler()
  // Old pages leave these open by the hundred, and they only nest what follows.
  const closed = html.replace(/<\/?font\b[^<>]*>/gi, '').replace(/<a name=("[^"<>]*"|[\w.-]+)>/gi, '<a name=$1 />')
  new Parser(handler, {recognizeSelfClosing: true}).end(withLineFeeds(withLineFeeds(closed), 'cr').replaceAll('\0', ''))
  return handler.root
}

export function textOf(node: AnyNode): string {
  if (isText(node)) return node.data
  return hasChildren(node) && node.type !== 'script' && node.type !== 'style' ? node.children.map(textOf).join('') : ''
}

export const singleSpaced = (text: string): string => text.replace(/\s+/g, ' ').trim()

/** Without white space, of which markup has any amount. */
export const textLength = (node: AnyNode): number => textOf(node).replace(/\s+/g, '').length

export const holds = (node: AnyNode, test: (element: Element) => boolean): boolean =>
  hasChildren(node) && node.children.some((child) => isTag(child) && (test(child) || holds(child, test)))

/** The first such element, in the order of the source. */
export const findInside = (node: ParentNode, test: (element: Element) => boolean): Element | undefined =>
  DomUtils.findOne(test, node.children) ?? undefined

/** Without the prefix of its namespace, as in `mml:math`. */
export const localName = ({name}: Element): string => name.slice(name.indexOf(':') + 1)

export const hasAncestor = ({parent}: AnyNode, ...names: string[]): boolean =>
  parent !== null && ((isTag(parent) && names.includes(parent.name)) || hasAncestor(parent, ...names))

export const isBlock = ({name}: Element): boolean => /^(p|div|pre|ul|ol|dl|table|blockquote|h[1-6])$/.test(name)

export const childTags = (element: Element): Element[] => element.children.filter(isTag)

/** 1 to 6, or 0 for what is no heading. */
export const headingLevel = (node: AnyNode): number =>
  isTag(node) && /^h[1-6]$/.test(node.name) ? Number(node.name[1]) : 0
