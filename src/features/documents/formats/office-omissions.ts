// anydoc says nothing of what it leaves out, so that is counted in the markup.
import {extname} from 'node:path'
import {count} from '../../../base/wording.ts'
import {imageTypeOfExtension} from '../../../services/text/image-types.ts'
import type {DocumentKind, Omission} from './conversion.ts'

interface Clue {
  /** The parts to look in. */
  parts: RegExp
  /** What is counted there. */
  sign: RegExp
  describe(amount: number): string
  /** It has a part of its own, which can be read as XML. */
  isMember?: boolean
}

const counted = (parts: RegExp, sign: RegExp, one: string, many?: string): Clue => ({
  parts,
  sign,
  describe: (amount) => count(amount, one, many),
})

const keptIn = (parts: RegExp, sign: RegExp, one: string, many?: string): Clue => ({
  ...counted(parts, sign, one, many),
  isMember: true,
})

const WORD_TEXT = /^word\/(document|footnotes|endnotes)\d*\.xml$/
const SLIDES = /^ppt\/slides\/[^/]+\.xml$/
const CONTENT = /^content\.xml$/

const CHARTS: Clue[] = [
  {
    parts: /charts\/chart\d*\.xml$/,
    sign: /<(\w+:)?chartSpace\b/g,
    describe: (amount) => `the drawing of ${count(amount, 'chart')} (any stored data is given as a table)`,
  },
  counted(/charts\/chartEx\d*\.xml$/, /<(\w+:)?chartSpace\b/g, 'chart'),
  {
    parts: /diagrams\/data\d*\.xml$/,
    sign: /<(\w+:)?dataModel\b(?!Ext)/g,
    describe: (amount) => `the layout of ${count(amount, 'diagram')}`,
  },
]

const OPEN_DOCUMENT: Clue[] = [
  counted(/.\/content\.xml$/, /<office:chart>/g, 'chart'),
  counted(/.\/content\.xml$/, /<office:(spreadsheet|drawing|text|presentation)[ >]/g, 'embedded document'),
  counted(CONTENT, /<draw:object-ole\b/g, 'embedded object'),
  counted(CONTENT, /<office(ooo)?:annotation[ >]/g, 'comment'),
  counted(CONTENT, /<text:deletion>/g, 'tracked deletion'),
  counted(CONTENT, /<draw:control\b/g, 'form field'),
]

const CLUES: Partial<Record<DocumentKind, Clue[]>> = {
  docx: [
    ...CHARTS,
    keptIn(/^word\/comments\.xml$/, /<w:comment /g, 'comment'),
    keptIn(/^word\/(header|footer)\d*\.xml$/, /<w:t[ >].*/gs, 'header or footer', 'headers and footers'),
    counted(WORD_TEXT, /<w:del [^>]*[^/]>/g, 'tracked deletion'),
    counted(WORD_TEXT, /<o:OLEObject\b|<w:altChunk\b/g, 'embedded object or equation', 'embedded objects or equations'),
    counted(WORD_TEXT, /<w:(checkBox|ddList)>/g, 'form choice'),
  ],
  pptx: [
    ...CHARTS,
    keptIn(/^ppt\/comments\//, /<\w+:cm /g, 'comment'),
    counted(SLIDES, /presentationml\/2006\/ole"/g, 'embedded object or equation', 'embedded objects or equations'),
    counted(
      /^ppt\/(notesS|s)lides\//,
      /<p:ph type="(hdr|ftr)"((?!<\/p:sp>).)*<a:t>/gs,
      'header or footer',
      'headers and footers',
    ),
  ],
  odt: [
    ...OPEN_DOCUMENT,
    keptIn(
      /^styles\.xml$/,
      /<style:(header|footer)(-left|-first)?>((?!<\/style:).)*?>[^<\s]/gs,
      'header or footer',
      'headers and footers',
    ),
    counted(CONTENT, /<draw:(custom-shape|rect|ellipse|g|line|connector|polygon|path)[ >]/g, 'drawn shape'),
  ],
  odp: [...OPEN_DOCUMENT, counted(CONTENT, /<presentation:footer-decl [^>]*>[^<]/g, 'footer')],
  epub: [counted(/\.x?html?$/, /<svg\b/g, 'drawing')],
}

const PICTURE = /\.(png|jpe?g|gif|webp|bmp|tiff?|svg|[ew]mf)$/i
const RECORDING = /\.(mp[34]|m4[av]|wav|wm[av]|mov|avi)$/i
const OTHER_MEDIA = /\.(wdp|[ot]tf|odttf|woff2?|fntdata|bin|pdf|xlsx?|docx?|pptx?)$|^ObjectReplacements\//i
const PREVIEW = /^(docProps|Thumbnails)\/|TablePreview/

/** Whether the part with this name holds no markup. */
export const isMedia = (name: string): boolean => [PICTURE, RECORDING, OTHER_MEDIA].some((kind) => kind.test(name))

/** `parts` has the markup, and `names` names every part, the media too. */
export function listOmissions(kind: DocumentKind, parts: Map<string, string>, names: string[]): Omission[] {
  const omissions: Omission[] = []
  for (const clue of CLUES[kind] ?? []) {
    const found = [...parts]
      .filter(([name]) => clue.parts.test(name))
      .flatMap(([name, markup]) => (markup.match(clue.sign) ?? []).map(() => name))
    if (found.length > 0)
      omissions.push({what: clue.describe(found.length), member: clue.isMember ? found[0] : undefined})
  }
  const recordings = names.filter((name) => RECORDING.test(name))
  if (recordings.length > 0) omissions.push({what: count(recordings.length, 'recording')})
  const pictures = names.filter((name) => PICTURE.test(name) && !PREVIEW.test(name))
  const viewable = pictures.find((name) => imageTypeOfExtension(extname(name).slice(1)))
  // The listing of a folder names them all.
  const member = viewable && pictures.length > 1 ? viewable.replace(/[^/]*$/, '') || '/' : viewable
  if (pictures.length > 0) omissions.push({what: count(pictures.length, 'picture'), member})
  return omissions
}
