import {type AnyNode, type Element, hasChildren, isComment, isTag, type ParentNode} from 'domhandler'
import {holds, textLength, textOf} from './dom.ts'

const NEVER_TEXT = new Set([
  'head',
  'title',
  'script',
  'style',
  'template',
  'svg',
  'iframe',
  'object',
  'canvas',
  'select',
  'rp',
])
const FURNITURE_ROLES = /^(navigation|banner|contentinfo|search|dialog|alertdialog|menu|menubar|toolbar)$/
const PERMALINK = /^[¶§#🔗⚓\u200b\s]*$/u

/** Names that manuals use for nothing else. */
const FURNITURE_NAMES =
  /(^|\s)(navheader|navfooter|nav-panel|sphinxsidebar|linenos|linenodiv|lineno|mw-editsection|sr-only|skip-link)(\s|$)/
const CONSENT_NAMES = /(cookie|consent|gdpr)[\w-]*(banner|bar|notice|popup|modal|dialog|consent)|onetrust/i

/** A manual may call a box of real content a sidebar, so these go only if they are mostly links. */
const SUSPECT_NAMES =
  /(^|[\s_-])(nav|navbar|navigation|menu|sidebar|breadcrumbs?|header|footer|related|share|social|pager|pagination)($|[\s_-])/i

const isCode = ({name}: Element): boolean => name === 'pre'

/** Removes what is never text and, if `alsoFurniture`, navigation and banners. Whatever holds code stays. */
export function removeNoise(node: ParentNode, alsoFurniture: boolean, isInContent = false): void {
  node.children = node.children.filter((child) => {
    if (!isTag(child)) return !isComment(child)
    if (isNeverText(child)) return false
    if (
      alsoFurniture &&
      isFurniture(child, isInContent) &&
      (isLineNumbers(child) || !(isCode(child) || holds(child, isCode)))
    )
      return false
    removeNoise(child, alsoFurniture, isInContent || isContent(child))
    return true
  })
}

const isContent = ({name, attribs}: Element): boolean =>
  name === 'main' || name === 'article' || name === 'section' || attribs.role === 'main'

/** `head` is spared when its end tag is missing, for it then holds the page. */
function isNeverText(element: Element): boolean {
  if (element.name === 'head') return !holds(element, ({name}) => name === 'p' || name === 'div' || name === 'body')
  if (element.name === 'a' && element.attribs.href?.includes('#'))
    return PERMALINK.test(textOf(element)) && !holds(element, ({name}) => name === 'img')
  return NEVER_TEXT.has(element.name)
}

const isLineNumbers = ({attribs}: Element): boolean => attribs.class?.includes('lineno') === true

function isFurniture(element: Element, isInContent: boolean): boolean {
  const {name, attribs} = element
  if (name === 'html' || name === 'body' || name === 'main') return false
  if (name === 'nav' || name === 'dialog' || name === 'noscript' || FURNITURE_ROLES.test(attribs.role ?? ''))
    return true
  // An accordion has its heading in a button, and a tab its label.
  if (name === 'button') return !/^h\d$/.test((element.parent as Element | null)?.name ?? '') && attribs.role !== 'tab'
  if (!isInContent && (name === 'footer' || name === 'aside')) return true
  if (!isInContent && name === 'header')
    return !holds(element, (inner) => inner.name === 'h1') || isMostlyLinks(element)
  if ('hidden' in attribs || /display\s*:\s*none/.test(attribs.style ?? ''))
    return attribs.hidden !== 'until-found' && attribs.role !== 'tabpanel'
  const names = `${attribs.class ?? ''} ${attribs.id ?? ''}`
  if (FURNITURE_NAMES.test(attribs.class ?? '') || (name === 'div' && CONSENT_NAMES.test(names))) return true
  return (
    (name === 'div' || name === 'ul' || name === 'ol') &&
    SUSPECT_NAMES.test(names) &&
    isMostlyLinks(element) &&
    !holds(element, isHeadingOfContent)
  )
}

const isHeadingOfContent = ({name}: Element): boolean => name === 'h1' || name === 'h2' || name === 'main'

function isMostlyLinks(element: Element): boolean {
  const linked = (node: AnyNode): number => {
    if (isTag(node) && node.name === 'a' && 'href' in node.attribs) return textLength(node)
    return hasChildren(node) ? node.children.reduce((sum, child) => sum + linked(child), 0) : 0
  }
  return linked(element) > textLength(element) / 2
}
