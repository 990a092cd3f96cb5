import {count} from '../../../base/wording.ts'
import {countLineFeeds} from '../../../services/text/line-ends.ts'
import {damaged, encrypted} from '../archives/archive.ts'
import {type Conversion, type DocumentJob, EMPTY_CONVERSION, joinConversions, type SectionGap} from './conversion.ts'
import {loadPdfium, type Pdf, type PdfPage} from './pdfium.ts'

const PAGES_AT_A_TIME = 10

/** Bullets and symbols are often unmapped in a text that reads well. */
const GARBLED_SHARE = 0.2

/** Gives the pages as they are read, so that the caller can stop when it has enough. */
export async function* convertPdf(job: DocumentJob): AsyncGenerator<Conversion> {
  const {pdf, remarks} = await openOrRepair(job)
  try {
    const leftOut = [
      ...(pdf.attachmentCount > 0 ? [count(pdf.attachmentCount, 'attached file')] : []),
      ...(pdf.isXfaOnly ? ['its XFA form, which is all of its content'] : []),
    ].map((what) => ({what}))
    const emptyBatch = {...EMPTY_CONVERSION, sectionCount: pdf.pageCount, leftOut, remarks}
    const last = Math.min(job.pages?.last ?? pdf.pageCount, pdf.pageCount)
    let batch = emptyBatch
    for (let number = job.pages?.first ?? 1; number <= last; number++) {
      const page = pdf.readPage(number)
      const text = `[page ${number}]\n${page ? textOf(page) : ''}\n${number < pdf.pageCount ? '\n' : ''}`
      const sections = [{name: String(number), line: 1, gaps: gapsOf(page)}]
      batch = joinConversions(batch, {...emptyBatch, text, lineCount: countLineFeeds(text), sections})
      if (batch.sections.length < PAGES_AT_A_TIME || number === last) continue
      yield batch
      batch = emptyBatch
    }
    yield batch
  } finally {
    pdf.close()
  }
}

async function openOrRepair({origin, name}: DocumentJob): Promise<{pdf: Pdf; remarks: string[]}> {
  const open = await loadPdfium()
  const pdf = open(origin)
  if (pdf === 'encrypted') throw encrypted(name)
  if (pdf !== 'damaged' && hasPages(pdf)) return {pdf, remarks: []}
  if (pdf !== 'damaged') pdf.close()

  const {addNewRoot} = await import('./pdf-repair.ts')
  const rebuilt = open(await addNewRoot(origin, name))
  if (typeof rebuilt === 'string') throw damaged(name, 'no page of the PDF can be found')
  return {pdf: rebuilt, remarks: ['The PDF is damaged and was rebuilt, so pages may be missing or out of order.']}
}

const hasPages = (pdf: Pdf): boolean => (pdf.readPage(1) ?? pdf.readPage(pdf.pageCount)) !== undefined

function textOf({text, fields, typedText}: PdfPage): string {
  const lines = [
    // PDFium joins the lines around a hyphen, and leaves this mark in its place.
    text.replaceAll('\ufffe', '-\n').trim(),
    ...fields.map(({label, value}) => `[form field] ${label}: ${value}`),
    ...typedText.map((typed) => `[typed on the page] ${typed}`),
  ]
  return [...new Set(lines)]
    .filter(Boolean)
    .join('\n')
    .replace(/\r\n?/g, '\n')
    .replace(/[\0-\x08\x0b-\x1f]/g, '')
    .toWellFormed()
}

function gapsOf(page: PdfPage | undefined): SectionGap[] {
  if (!page) return ['damaged']
  const gaps: SectionGap[] = []
  if (page.unmappedCount > page.text.length * GARBLED_SHARE) gaps.push('garbled')
  else if (textOf(page) === '') gaps.push('no text')
  if (page.hasPictures && !gaps.includes('no text')) gaps.push('pictures')
  if (page.hasLinks) gaps.push('links')
  if (page.hasComments) gaps.push('comments')
  return gaps
}
