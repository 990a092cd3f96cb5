// The last check on anydoc, which passes over markup that it does not know, and over a part that is damaged.
import {clip, count} from '../../../base/wording.ts'
import type {Omission} from './conversion.ts'
import {fromBytes} from './styled-text.ts'

const TEXT_PARTS = /^word\/(document|footnotes|endnotes)\d*\.xml$|^ppt\/slides\/[^/]+\.xml$|^content\.xml$|\.x?html?$/
const TABLE_OF_CONTENTS = /epub:type="toc"/

/** The text in these is no prose, is given in another form, or is counted among the omissions. */
const ASIDES = [
  ...['mc:Fallback', 'w:instrText', 'w:delInstrText', 'w:del', 'w:moveFrom', 'm:oMath'],
  ...['a:fld', 'p:timing', 'p:extLst'],
  ...['a:tableStyleId', 'wp:align', 'wp:posOffset', 'w:fldData', 'o:FieldCodes', 'o:LinkType', 'o:LockedField'],
  ...['office:automatic-styles', 'office:annotation', 'officeooo:annotation', 'office:forms', 'office:binary-data'],
  ...['text:tracked-changes', 'text:[\\w-]+-source', 'presentation:[\\w-]+-decl', 'svg:desc', 'svg:title'],
  ...['head', 'script', 'style', 'svg', '(?:\\w+:)?math', 'epub:case'],
]
const ASIDE = new RegExp(`<(${ASIDES.join('|')})(?: [^>]*)?(?<!/)>.*?</\\1>`, 'gs')
const FOOTER = /<p:ph type="(ftr|dt|sldNum)".*?<\/p:sp>|<w:(foot|end)note [^>]*w:type=.*?<\/w:\2note>|<!--.*?-->/gs

const WORD = /\p{L}{4,}/gu

/** To look for a word within other words is slow, so the count stops here. */
const MAX_COUNTED = 100

export function findLostText(parts: Map<string, string>, markdown: string): Omission[] {
  const given = new Set(markdown.match(WORD))
  const lost: string[] = []
  for (const [name, bytes] of parts) {
    if (!TEXT_PARTS.test(name) || TABLE_OF_CONTENTS.test(bytes)) continue
    const markup = fromBytes(bytes).replace(ASIDE, '').replace(FOOTER, '')
    for (const [, text = ''] of markup.replace(/&#?\w+;/g, ' ').matchAll(/>([^<]+)</g)) {
      // A change of style may split a word, so one that is not there as a whole may be there as a part.
      const words = (text.match(WORD) ?? []).filter((word) => !given.has(word))
      if (words.some((word) => !markdown.includes(word))) lost.push(text.trim())
      else for (const word of words) given.add(word)
      if (lost.length === MAX_COUNTED) return describeLostText(lost)
    }
  }
  return describeLostText(lost)
}

function describeLostText(lost: string[]): Omission[] {
  if (lost[0] === undefined) return []
  const amount = `${lost.length === MAX_COUNTED ? 'at least ' : ''}${count(lost.length, 'piece')}`
  return [{what: `${amount} of text, such as ${JSON.stringify(clip(lost[0].replace(/\s+/g, ' '), 30))}`}]
}
