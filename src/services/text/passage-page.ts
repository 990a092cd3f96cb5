import type {Pageable} from '../../base/answer.ts'
import {integer} from '../../base/arguments/parameters.ts'
import {pageable} from '../../base/paging/page.ts'
import {byteSize, lineRange} from '../../base/wording.ts'
import {numbered, positionAfter, readPassage, splitLines} from './lines.ts'
import type {TextSource} from './source.ts'

/** Of every tool that shows a text as numbered lines. */
export const passageParameters = {
  start_line: integer('First line; negative counts from the end', {default: 1}),
  max_lines: integer('Most lines to return', {minimum: 1}),
  start_column: integer('Where to start within the first line', {default: 1, minimum: 1}),
}

export async function pagePassage(
  source: TextSource,
  args: {start_line: number; max_lines: number | undefined; start_column: number},
  about: {title: string; data: object; resume?: object},
  budget: number,
): Promise<Pageable> {
  const {start, pieces, totalLines} = await readPassage(source, {
    // Models that count from 0 mean the first line too.
    start: {line: args.start_line || 1, column: args.start_column},
    maxLines: args.max_lines,
    maxLength: budget + 2,
  })
  const {encoding, lineEnding, size} = source
  const bom = encoding.bomLength > 0
  const format = `${encoding.name}${bom ? ' with BOM' : ''}${lineEnding === 'none' ? '' : `, ${lineEnding}`}`

  return pageable(pieces, ({items, rest}) => {
    const text = items.join('')
    const lines = splitLines(text, start.line)
    const after = positionAfter(start, text)
    const isLineCut = rest === 'more' && after.column > 1
    const extent = [
      lineRange(start.line, lines.length),
      totalLines === undefined ? ` of a ${byteSize(size)} file` : ` of ${totalLines}`,
      start.column > 1 ? `, from column ${start.column}` : '',
      isLineCut ? `, cut after column ${after.column - 1}` : '',
    ]
    return {
      summary: `${about.title}: ${totalLines === 0 ? 'empty' : extent.join('')}${source.isInBuffer ? '' : ` (${format})`}`,
      data: {
        ...about.data,
        encoding: encoding.name,
        bom,
        line_ending: lineEnding,
        size,
        from_buffer: source.isInBuffer === true,
        total_lines: totalLines ?? null,
        start_column: start.column,
        lines,
      },
      content: numbered(lines),
      warnings: text.includes('\ufffd')
        ? [`Each U+FFFD here may stand for bytes that are not valid ${encoding.name}.`]
        : [],
      resume: {...about.resume, start_line: after.line, start_column: isLineCut ? after.column : undefined},
    }
  })
}
