import type {Pageable} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import {clip, count, inline, quoteClipped} from '../../base/wording.ts'
import type {Boundary} from '../../services/access/boundary.ts'
import {type PassageArguments, pagePassage} from '../../services/text/passage-page.ts'
import {madeText, refuseIfKey, UNKNOWN_SIZE} from '../../services/text/source.ts'
import type {Contents} from './contents.ts'
import {type Converter, isUnfinished} from './conversion/converter.ts'
import {
  type Conversion,
  DOCUMENT_KINDS,
  type DocumentJob,
  type DocumentSection,
  sectionAt,
} from './formats/conversion.ts'
import {describeGaps, refuseIfScan, withoutMembers} from './gaps.ts'

export interface DocumentRequest extends PassageArguments {
  /** The name of a sheet, or the number of a page or a slide. */
  section: string | undefined
  /** It lies in an archive. */
  isMember?: boolean
}

export async function answerWithDocument(
  {kind, origin, path}: Extract<Contents, {type: 'document'}>,
  request: DocumentRequest,
  data: object,
  {converter, boundary, budget}: {converter: Converter; boundary: Boundary; budget: number},
): Promise<Pageable> {
  const name = inline(path.shown)
  const {noun, unit} = DOCUMENT_KINDS[kind]
  const {section, start_line: line, start_column: column} = request
  const job: DocumentJob = {kind, origin, name}
  if (section !== undefined && unit === 'sheet') job.sheet = section
  if (section !== undefined && unit === 'page') job.pages = {first: pageNumber(section), last: pageNumber(section)}
  const whole = await converter.convert(job, line < 0 ? undefined : {line, length: 2 * column + budget})
  refuseIfKey(whole.text, path, boundary)
  refuseIfScan(kind, whole, name)
  const reachable = request.isMember ? withoutMembers(whole) : whole
  const conversion = section !== undefined && unit === 'slide' ? onlySection(reachable, section) : reachable
  const {text, sections, sectionCount} = conversion
  const extent = unit ? count(sectionCount, unit) : ''
  if (section !== undefined && sections.length === 0) {
    const message = `${name} has no ${unit} ${quoteClipped(section)}: it has ${extent}`
    throw new ToolError('not_found', message, `Pass the number of a ${unit} as member.`)
  }

  const sheets = unit === 'sheet' ? sections.map((each) => each.name) : []
  const sheetList = sheets.length > 1 ? ` (${clip(sheets.map(inline).join(', '), Math.min(1000, budget / 10))})` : ''
  const whichPart = section === undefined ? 'the text' : `only ${unit} ${inline(sections[0]?.name ?? '')}`
  const source = madeText(text, isUnfinished(job, conversion) ? UNKNOWN_SIZE : text.length)
  return pagePassage(
    source,
    request,
    {
      title: `${name}, ${whichPart} of ${noun}${extent && ` of ${extent}`}${sheetList}`,
      data: {...data, kind, ...(unit && {[`${unit}s`]: sectionCount}), ...(unit === 'sheet' && {sheet_names: sheets})},
      describeLines(first, last) {
        const opening = sectionAt(conversion, first)
        const shown = sections.filter((each) => each === opening || (each.line > first && each.line <= last))
        const place = opening && opening.line < first ? `starting in ${unit} ${inline(opening.name)}` : undefined
        // A search counts lines from the start of the document.
        const counting = section !== undefined && first > 1 ? `counted within the ${unit}` : undefined
        return {place: counting ?? place, warnings: describeGaps(kind, conversion, shown)}
      },
    },
    budget,
  )
}

/** Anything but a page's number becomes a number that no page has, and so is not found. */
const pageNumber = (section: string): number => (/^[1-9]\d{0,8}$/.test(section) ? Number(section) : 2 ** 31)

function onlySection(conversion: Conversion, name: string): Conversion {
  const index = conversion.sections.findIndex((section) => section.name === name)
  const [section, next]: (DocumentSection | undefined)[] = index === -1 ? [] : conversion.sections.slice(index)
  if (!section) return {...conversion, sections: []}
  const lines = conversion.text.split('\n').slice(section.line - 1, (next?.line ?? conversion.lineCount + 2) - 2)
  return {...conversion, text: `${lines.join('\n')}\n`, lineCount: lines.length, sections: [{...section, line: 1}]}
}
