import {Readability} from '@mozilla/readability'
import type {CheerioAPI} from 'cheerio/slim'
import {isComment, isTag, type ParentNode} from 'domhandler'
import {parseHTML} from 'linkedom'
import {textLength} from './dom.ts'

const UNUSED_ELEMENTS = /^(script|style|link|svg|nav|select|template)$/
const USED_ATTRIBUTES =
  /^(id|class|style|role|hidden|href|rel|name|property|content|itemprop|alt|type|summary|start|(col|row)span|aria-(hidden|modal)|.*src.*)$/

/** Room for the number of an equation. */
const LABEL_CHARACTERS = 20

/** The HTML of a page's article, if it has one. */
export function articleOf($: CheerioAPI): string | undefined {
  protectFormulas($)
  for (const root of $.root()) dropUnusedNodes(root)
  try {
    return new Readability(parseHTML($.html()).document).parse()?.content ?? undefined
  } catch {
    // It expects a whole page, with `html` and `body`.
    return undefined
  }
}

/** Readability drops a short box that has a link, or a class such as `scroll`. An equation often stands in one. */
function protectFormulas($: CheerioAPI): void {
  for (const formula of $('span[role=math]')) {
    const limit = textLength(formula) + LABEL_CHARACTERS
    for (let box = formula.parent; box && isTag(box) && textLength(box) <= limit; box = box.parent) {
      if (!$(box).is('.hidden, .sr-only')) delete box.attribs.class
      for (const link of $(box).find('a[href^="#"], a:not([href])')) link.name = 'span'
    }
  }
}

/** Readability needs a DOM of its own, whose cost is in its nodes. These are the ones that it would throw away. */
function dropUnusedNodes(node: ParentNode): void {
  node.children = node.children.filter((child) => {
    if (!isTag(child)) return !isComment(child)
    if (UNUSED_ELEMENTS.test(child.name) && child.attribs.type !== 'application/ld+json') return false
    child.attribs = Object.fromEntries(Object.entries(child.attribs).filter(([name]) => USED_ATTRIBUTES.test(name)))
    dropUnusedNodes(child)
    return true
  })
}
