// Finds a page's formulas, however they were typeset, and turns each into one `span[role=math]` that holds its TeX
// between dollar signs. That is plain text to all that follows, so neither Readability nor the removal of scripts and
// hidden elements can lose a formula or keep it twice.
import {load} from 'cheerio/slim'
import {type AnyNode, Element, isComment, isTag, isText, Text} from 'domhandler'
import {toInlineCode} from './code.ts'
import {childTags, findInside, hasAncestor, parseHtml, textOf} from './dom.ts'
import {isMath, texOf, tidyTex} from './math.ts'

/** What MathJax 2 puts before the script that has the source. */
const MATHJAX_RENDERINGS = /(^|\s)(MathJax(_(Preview|Display|SVG|SVG_Display|CHTML|MathML))?|MJXc-display)(\s|$)/

/** MediaWiki's boxes hold hidden MathML, and the outer one a picture of it too. */
const WIKI_BOXES = /(^|\s)mwe-math-(element|mathml-(inline|display))(\s|$)/

/** KaTeX's box is known by its parts, since a theme may give its name to a whole article. */
const KATEX_PARTS = /^katex-(mathml|html)$/

/** Pictures whose `alt` is their TeX. */
const PICTURES = /(^|\s)(mwe-math-fallback-image-(inline|display)|latex|tex)(\s|$)/

const DISPLAYED = /(^|\s)(katex-display|MathJax(_SVG)?_Display|MJXc-display|mwe-math-[\w-]+-(display|block))(\s|$)/

const ONLY_DRAWN = '[a formula that the page gives only as a drawing]'

/** Changes the elements in place, so that they keep their ids and their places in the page. */
export function markFormulas(nodes: AnyNode[]): void {
  const elements = new Set(nodes.filter(isTag))
  // All are read before any is changed, since a rendering is known by its neighbour.
  const texts = [...elements].map((element): [Element, string | undefined] => {
    const source = sourceBeside(element)
    return [element, source && elements.has(source) ? '' : formulaOf(source ?? element)]
  })
  for (const [element, text] of texts) {
    if (text === undefined) markFormulas(element.children)
    else replaceWithText(element, text)
  }
}

export const isDisplayFormula = (element: Element): boolean => textOf(element).startsWith('$$')

const hasClass = ({attribs}: Element, names: RegExp): boolean => names.test(attribs.class ?? '')

const hasChild = (element: Element, names: RegExp): boolean =>
  childTags(element).some((child) => hasClass(child, names))

const isMathScript = ({name, attribs}: Element): boolean => name === 'script' && /^math\//i.test(attribs.type ?? '')

/** The sibling of which this element is only a rendering. */
function sourceBeside(element: Element): Element | undefined {
  if (element.name === 'img' && hasClass(element, PICTURES)) {
    const previous = neighbourOf(element, 'prev')
    return previous && hasClass(previous, /mwe-math-mathml/) ? previous : undefined
  }
  if (!hasClass(element, MATHJAX_RENDERINGS)) return undefined
  // At most a preview and a rendering stand before the script.
  const next = neighbourOf(element, 'next')
  const script = next && hasClass(next, MATHJAX_RENDERINGS) ? neighbourOf(next, 'next') : next
  return script && isMathScript(script) ? script : undefined
}

function neighbourOf(element: Element, side: 'prev' | 'next'): Element | undefined {
  let node = element[side]
  while (node && (isComment(node) || (isText(node) && node.data.trim() === ''))) node = node[side]
  return node && isTag(node) ? node : undefined
}

/** Undefined for an element that is no formula. */
function formulaOf(element: Element): string | undefined {
  const {name, attribs} = element
  if (isMath(element)) return formulaOfMathml(element, element)
  if (isMathScript(element)) return formulaOfScript(element)
  if (name === 'img') return hasClass(element, PICTURES) && attribs.alt ? delimitTex(attribs.alt, element) : undefined
  const isDrawing =
    name === 'mjx-container' || (hasClass(element, /(^|\s)katex(\s|$)/) && hasChild(element, KATEX_PARTS))
  if (!isDrawing && !hasClass(element, WIKI_BOXES) && !('data-mathml' in attribs)) return undefined

  const math = findInside(element, isMath) ?? findInside(parseHtml(attribs['data-mathml'] ?? ''), isMath)
  if (math) return formulaOfMathml(math, element)
  const tex = findInside(element, (inner) => 'data-latex' in inner.attribs)?.attribs['data-latex']
  if (tex) return delimitTex(tex, element)
  return isDrawing ? attribs['aria-label'] || ONLY_DRAWN : undefined
}

function formulaOfScript(script: Element): string {
  const source = script.children.map(textOf).join('')
  const type = script.attribs.type ?? ''
  if (/^math\/tex/i.test(type)) return delimitTex(source, script)
  const math = findInside(parseHtml(source), isMath)
  // The other notation is AsciiMath.
  return math ? formulaOfMathml(math, script) : toInlineCode(source.trim())
}

/** MathML that has no TeX is given as it is. Its text alone would say something else: 12 for one half. */
function formulaOfMathml(math: Element, box: Element): string {
  const tex = texOf(math)
  return tex === undefined ? toInlineCode(load('').html(math)) : delimitTex(tex, box, isDisplayed(math))
}

function delimitTex(source: string, element: Element, displayed = false): string {
  const tex = tidyTex(source)
  const dollars = displayed || isDisplayed(element) ? '$$' : '$'
  return tex && `${dollars}${hasAncestor(element, 'td', 'th') ? withoutBars(tex) : tex}${dollars}`
}

const isDisplayed = (element: Element): boolean =>
  /^(block|true)$/.test(element.attribs.display ?? '') ||
  element.attribs.mode === 'display' ||
  /mode\s*=\s*display/.test(element.attribs.type ?? '') ||
  hasClass(element, DISPLAYED) ||
  hasChild(element, DISPLAYED) ||
  (element.parent !== null && isTag(element.parent) && hasClass(element.parent, DISPLAYED))

/** A table would escape a bar, and `\|` is TeX for a double one. The rules of an array have no other name. */
const withoutBars = (tex: string): string =>
  tex.replace(/\\begin\{array\}\s*\{[^{}]*\}|\\\\|\\?\|/g, (found) => {
    if (found === '|') return '\\vert '
    return found === '\\|' ? '\\Vert ' : found
  })

function replaceWithText(element: Element, text: string): void {
  const {id} = element.attribs
  const {type, name, attribs} = new Element('span', {role: 'math', ...(id && {id})})
  const child = new Text(text)
  child.parent = element
  Object.assign(element, {type, name, attribs, children: [child]})
}
