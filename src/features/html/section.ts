import type {CheerioAPI} from 'cheerio/slim'
import {type AnyNode, type Element, hasChildren, isTag} from 'domhandler'
import {messageOf, ToolError} from '../../base/errors.ts'
import {clip, quoteClipped} from '../../base/wording.ts'
import {headingLevel, holds, isBlock, textLength, textOf} from './dom.ts'

/** Each element that a CSS selector picks, unless it lies in another. */
export function selectOutermost($: CheerioAPI, selector: string): AnyNode[] {
  let found: AnyNode[]
  try {
    found = $.root().find(selector).toArray()
  } catch (error) {
    throw new ToolError(
      'invalid_input',
      `The selector is not CSS: ${messageOf(error)}`,
      'Write one such as #usage or div.content.',
    )
  }
  const all = new Set(found)
  const isInner = (node: AnyNode): boolean => node.parent !== null && (all.has(node.parent) || isInner(node.parent))
  if (found.length > 0) return found.filter((node) => !isInner(node))
  const ids = $('[id]:is(h1, h2, h3, section, main, article)')
    .toArray()
    .map(({attribs}) => `#${attribs.id}`)
  const hint = ids.length > 0 ? `The page has: ${clip(ids.join(' '), 500)}` : 'Leave it out to read the page.'
  throw new ToolError('no_match', `Nothing on the page fits ${quoteClipped(selector)}`, hint)
}

/** What a reader who follows `#fragment` has come for. Undefined if the page has no such anchor. */
export function sectionAt($: CheerioAPI, fragment: string): AnyNode[] | undefined {
  const names = [fragment, `user-content-${fragment}`, encodeURIComponent(fragment)]
  const anchor = $('[id], a[name]')
    .toArray()
    .find(({attribs}) => names.includes(attribs.id ?? '') || names.includes(attribs.name ?? ''))
  if (!anchor) return undefined

  const target = $(anchor).closest('h1, h2, h3, h4, h5, h6, dt, summary, pre').get(0) ?? firstWithText(anchor)
  if (!isTag(target)) return aroundLabel(target)
  if (target.name === 'summary') return [target.parent ?? target]
  if (target.name === 'dt') return withDefinition(target)
  const level = openingLevel(target)
  const isJustHeading = level > 0 && textLength(target) === textLength(firstHeading(target) ?? target)
  if (isJustHeading) return underHeading(outermostWrapper(target), level)
  return isBlock(target) || holds(target, isBlock) ? [target] : aroundLabel(target)
}

/** A few words are only a label: of the paragraph that they stand in, or of what follows up to the next label. */
function aroundLabel(label: AnyNode): AnyNode[] {
  const {parent} = label
  if (parent && isTag(parent) && !holds(parent, isBlock))
    return isBlock(parent) || parent.name === 'li' ? [parent] : aroundLabel(parent)
  const nodes = [label]
  for (const node of followingSiblings(label)) {
    const startsAnother = isTag(node) && (openingLevel(node) > 0 || 'id' in node.attribs || 'name' in node.attribs)
    if (startsAnother && nodes.slice(1).some((earlier) => textLength(earlier) > 0)) break
    nodes.push(node)
  }
  return nodes
}

/** An empty anchor marks what follows it. */
function firstWithText(anchor: Element): AnyNode {
  for (let node: AnyNode | null = anchor; node; node = node.next ?? node.parent?.next ?? null) {
    if (textLength(node) > 0) return node
  }
  return anchor
}

/** A heading is often wrapped in boxes that hold little else, and its section follows the outermost. */
function outermostWrapper(node: Element): Element {
  const {parent} = node
  const isWrapper =
    parent &&
    isTag(parent) &&
    !hasTextAfter(node) &&
    openingLevel(parent) > 0 &&
    firstHeading(parent) === firstHeading(node)
  return isWrapper ? outermostWrapper(parent) : node
}

const hasTextAfter = (node: AnyNode): boolean =>
  [...followingSiblings(node)].some(
    (sibling) => textLength(sibling) > 0 && !(isTag(sibling) && (sibling.name === 'a' || sibling.name === 'span')),
  )

function underHeading(heading: Element, level: number): AnyNode[] {
  const section: AnyNode[] = [heading]
  for (const node of followingSiblings(heading)) {
    const opening = openingLevel(node)
    if (opening > 0 && opening <= level) break
    section.push(node)
  }
  return section
}

/** A term, the further terms that share its definition, and that. */
function withDefinition(term: Element): AnyNode[] {
  const nodes: AnyNode[] = [term]
  let hasBody = false
  for (const node of followingSiblings(term)) {
    if (hasBody && isTag(node) && node.name === 'dt') break
    hasBody ||= isTag(node) && node.name === 'dd'
    nodes.push(node)
  }
  return nodes
}

function* followingSiblings(node: AnyNode): Generator<AnyNode> {
  for (let next = node.next; next; next = next.next) yield next
}

/** The heading that a node's text starts with, a sign such as `§` aside. */
function firstHeading(node: AnyNode): AnyNode | undefined {
  if (headingLevel(node) > 0) return node
  const first = hasChildren(node) ? node.children.find((child) => /[\p{L}\p{N}]/u.test(textOf(child))) : undefined
  return first && firstHeading(first)
}

const openingLevel = (node: AnyNode): number => headingLevel(firstHeading(node) ?? node)

export function fragmentOf({hash}: URL): string {
  // After `:~:` comes a text for the browser to highlight.
  const fragment = hash.slice(1).split(':~:')[0] ?? ''
  try {
    return decodeURIComponent(fragment)
  } catch {
    return fragment
  }
}
