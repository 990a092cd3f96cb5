import {type AnyNode, type Element, hasChildren, isComment, isTag, type ParentNode, Text} from 'domhandler'
import {hasAncestor, holds, textLength, textOf} from './dom.ts'

const NEVER_TEXT = new Set(['title', 'script', 'style', 'template', 'iframe', 'object', 'canvas', 'select', 'rp'])
const FURNITURE_ROLES = /^(navigation|banner|contentinfo|search|dialog|alertdialog|menu|menubar|toolbar)$/
const PERMALINK = /^[¶§#🔗⚓\u200b\s]*$/u

/** Line numbers, and the second rendering of a formula. */
const NEVER_TEXT_NAMES = /(^|\s)(linenos|linenodiv|lineno|katex-html)(\s|$)/
const GUTTER_NAMES = /(^|\s)(gutter|ln|line-number)(\s|$)/

/** Names that manuals use for nothing else. */
const FURNITURE_NAMES =
  /(^|\s)(navheader|navfooter|nav-panel|sphinxsidebar|mw-editsection|sr-only|skip-link|srclink|test-arrow|notable-traits)(\s|$)/
const CONSENT_NAMES = /(cookie|consent|gdpr)[\w-]*(banner|bar|notice|popup|modal|dialog|consent)|onetrust/i

/** A manual may call a box of real content a sidebar, so these go only if they are mostly links. */
const SUSPECT_NAMES =
  /(^|[\s_-])(nav|navbar|navigation|menu|sidebar|breadcrumbs?|header|footer|related|share|social|pager|pagination)($|[\s_-])/i

/** Whatever else it looks like, an author wrote this. */
const CONTENT_NAMES = /admonition|callout|(^|[\s_-])(foot)?notes?($|[\s_-])|(^|[\s_-])tab(s|panel|-?pane)?($|[\s_-])/i

const isCode = ({name}: Element): boolean => name === 'pre'

interface Cleaning {
  /** Navigation and banners go too, unless they hold code. */
  alsoFurniture?: boolean
  /** The node is content, where a header, a footer or an aside is the author's. */
  isInContent?: boolean
}

/** Removes what is never text. */
export function removeNoise(node: ParentNode, {alsoFurniture = false, isInContent = false}: Cleaning = {}): void {
  node.children = node.children.flatMap((child) => {
    if (!isTag(child)) return isComment(child) ? [] : child
    if (child.name === 'svg') return new Text(wordsOfDrawing(child))
    if (isNeverText(child)) return []
    if (alsoFurniture && isFurniture(child, isInContent) && !isCode(child) && !holds(child, isCode)) return []
    removeNoise(child, {alsoFurniture, isInContent: isInContent || isContent(child)})
    return child
  })
}

const isContent = ({name, attribs}: Element): boolean =>
  name === 'main' || name === 'article' || name === 'section' || attribs.role === 'main'

/** An icon may be all that a table cell says, and a diagram has labels. */
function wordsOfDrawing(svg: Element): string {
  if (svg.attribs['aria-hidden'] === 'true') return ''
  const labels = (node: AnyNode, name: string): string[] => {
    if (!isTag(node)) return []
    return node.name === name ? [textOf(node)] : node.children.flatMap((child) => labels(child, name))
  }
  const words = labels(svg, 'text')
  if (words.length > 1) return `[diagram: ${words.join(' ')}]`
  return svg.attribs['aria-label'] ?? labels(svg, 'title')[0] ?? words.join('')
}

function isNeverText(element: Element): boolean {
  const {name, attribs} = element
  // Without its end tag, `head` holds the page.
  if (name === 'head') return !holds(element, (inner) => /^(p|div|body)$/.test(inner.name))
  const {class: names = '', href = ''} = attribs
  const mayBePermalink = name === 'a' && (href.startsWith('#') || /anchor|headerlink|permalink/.test(names))
  if (mayBePermalink) return PERMALINK.test(textOf(element)) && !holds(element, (inner) => inner.name === 'img')
  return (
    NEVER_TEXT.has(name) ||
    NEVER_TEXT_NAMES.test(names) ||
    (GUTTER_NAMES.test(names) && /^[\d\s]*$/.test(textOf(element)))
  )
}

function isFurniture(element: Element, isInContent: boolean): boolean {
  const {name, attribs} = element
  if (name === 'html' || name === 'body' || name === 'main') return false
  if (name === 'nav' || name === 'dialog' || name === 'noscript' || FURNITURE_ROLES.test(attribs.role ?? ''))
    return true
  if (FURNITURE_NAMES.test(attribs.class ?? '')) return true
  if (CONTENT_NAMES.test(`${attribs.class} ${attribs.role}`)) return false
  // A sentence may name a button, and an accordion has its heading in one.
  if (name === 'button') return hasAncestor(element, 'pre') || !hasAncestor(element, 'p', 'li', 'td', 'h2', 'h3', 'h4')
  if ('hidden' in attribs || /display\s*:\s*none/.test(attribs.style ?? '')) {
    // Paragraphs under an id are folded away for a button to show.
    return attribs.hidden !== 'until-found' && !('id' in attribs && holds(element, (inner) => inner.name === 'p'))
  }

  const names = `${attribs.class ?? ''} ${attribs.id ?? ''}`
  if (!isInContent) {
    if (name === 'footer' || name === 'aside' || (name === 'div' && CONSENT_NAMES.test(names))) return true
    if (name === 'header') return !holds(element, (inner) => inner.name === 'h1') || isMostlyLinks(element)
  }
  const isSuspect = /^(div|ul|ol)$/.test(name) && SUSPECT_NAMES.test(names)
  return isSuspect && isMostlyLinks(element) && !holds(element, (inner) => /^(h1|h2|main)$/.test(inner.name))
}

function isMostlyLinks(element: Element): boolean {
  const linked = (node: AnyNode): number => {
    if (isTag(node) && node.name === 'a' && 'href' in node.attribs) return textLength(node)
    return hasChildren(node) ? node.children.reduce((sum, child) => sum + linked(child), 0) : 0
  }
  return linked(element) > textLength(element) / 2
}
