// From MathML to TeX. The author's own TeX is taken where the markup carries it, and the rest is converted.
import {type AnyNode, type Element, isText} from 'domhandler'
import {MathMLToLaTeX} from 'mathml-to-latex'
import {childTags, localName, textOf} from './dom.ts'

/** The converter writes nothing for any other element, such as those of Content MathML. */
const CONVERTIBLE = new Set(
  `math mi mn mo mtext ms mspace mrow mfrac msqrt mroot mstyle merror mpadded mphantom mfenced menclose msub msup msubsup
  munder mover munderover mmultiscripts mprescripts none mtable mtr mlabeledtr mtd maligngroup malignmark maction
  semantics`.split(/\s+/),
)

/** As bare letters, these would read as products. */
const FUNCTION_NAMES = /^((arc)?(sin|cos|tan)|(sin|cos|tan|cot)h|cot|sec|csc|log|ln|exp|lim|max|min|sup|inf|det|gcd)$/

export const isMath = (element: Element): boolean => localName(element) === 'math'

/** On one line and without dollar signs. Undefined if part of it would be lost. */
export function texOf(math: Element): string | undefined {
  const annotation = [math, ...childTags(math)].flatMap(childTags).find(isTexAnnotation)
  const alternative = math.attribs.alttext ?? ''
  // In books, `alttext` is more often words for a screen reader.
  const authorsTex = [
    annotation && textOf(annotation),
    math.attribs['data-latex'],
    /[\\^_]/.test(alternative) && alternative,
  ]
  return authorsTex.map((tex) => tidyTex(tex || '')).find(Boolean) ?? convertToTex(math)
}

/** Comments go, as on one line they would hide what follows. kramdown puts its CDATA marks in comments too. */
export const tidyTex = (tex: string): string =>
  tex
    .replace(/%?\s?(<!\[CDATA\[|\]\]>)/g, '')
    .replace(/(\\.)|%.*\n/g, (found, escaped?: string) => escaped ?? (found === '%\n' ? '' : ' '))
    .replace(/\s+/g, ' ')
    .trim()

const isTexAnnotation = (element: Element): boolean =>
  localName(element) === 'annotation' && /\b(la)?tex\b/i.test(element.attribs.encoding ?? 'tex')

function convertToTex(math: Element): string | undefined {
  try {
    const tex = MathMLToLaTeX.convert(toPlainXml(math))
    // It pairs each lone bracket with an invisible one, which only makes the formula longer.
    return tex.replace(/\\left(\\?[^\s\w.])\\right\.|\\left\.\\right(\\?[^\s\w.])/g, '$1$2').replace(/\s+/g, ' ')
  } catch {
    return undefined
  }
}

/** Only what is shown, without the comments, named entities and prefixes of real pages. The converter misreads them. */
function toPlainXml(element: Element): string {
  const name = localName(element)
  if (!CONVERTIBLE.has(name)) throw new Error(`${name} has no TeX`)
  const text = textOf(element).replace(/[\u2061-\u2064]/g, '')
  const word = text.trim()
  if (name === 'mtext' || name === 'ms') return `<mi>${escapeXml(word && `\\text{${escapeTex(text)}}`)}</mi>`
  if (/^m[ion]$/.test(name))
    return `<${name}${attributesOf(element)}>${escapeXml(FUNCTION_NAMES.test(word) ? `\\${word}` : word)}</${name}>`

  if (element.children.some(isLooseText)) throw new Error(`${name} holds text outside any token`)
  const children = childTags(element).filter((child) => !localName(child).startsWith('annotation'))
  if (name === 'maction' || name === 'semantics') return `<mrow>${children.slice(0, 1).map(toPlainXml)}</mrow>`
  const parts = children.map(toPlainXml)
  // Without a base, a script would attach to what stands before it.
  if (/^msu[bp]/.test(name) && children[0] && textOf(children[0]).trim() === '') parts[0] = '<mi>{}</mi>'
  return `<${name}${attributesOf(element)}>${parts.join('')}</${name}>`
}

const isLooseText = (node: AnyNode): boolean => isText(node) && node.data.trim() !== ''

/** For a fence that is empty, TeX has a dot. */
const attributesOf = ({attribs}: Element): string =>
  Object.entries(attribs)
    .filter(([name]) => /^[a-z]+$/.test(name) && name !== 'alttext')
    .map(([name, value]) => ` ${name}="${escapeXml(/^(open|close)$/.test(name) ? value || '.' : value)}"`)
    .join('')

const escapeXml = (text: string): string => text.replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`)

const escapeTex = (text: string): string => text.replace(/[{}%$#&_]/g, '\\$&')
