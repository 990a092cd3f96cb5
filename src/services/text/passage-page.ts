import type {Pageable} from '../../base/answer.ts'
import {integer} from '../../base/arguments/parameters.ts'
import {pageable} from '../../base/paging/page.ts'
import {byteSize, lineRange} from '../../base/wording.ts'
import {numbered, positionAfter, readPassage, splitLines} from './lines.ts'
import type {TextSource} from './source.ts'

/** Of every tool that shows a text as numbered lines. */
export const passageParameters = {
  start_line: integer('First line; -1 is the last', {default: 1}),
  max_lines: integer('Most lines', {minimum: 1}),
  start_column: integer('Column in the first line', {default: 1, minimum: 1}),
}

export async function pagePassage(
  source: TextSource,
  args: {start_line: number; max_lines: number | undefined; start_column: number},
  about: {title: string; data: object; resume?: object; takesEncoding?: boolean},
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
  const {name} = encoding.codec
  const isGuess = encoding.basis === 'guessed'
  const format = [bom ? `${name} with BOM` : name, isGuess && 'a guess', lineEnding !== 'none' && lineEnding]
    .filter(Boolean)
    .join(', ')
  const remedy = about.takesEncoding && !source.isInBuffer ? ' If the file is in another, pass encoding.' : ''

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
    const shown = totalLines === 0 ? 'empty' : extent.join('')
    return {
      summary: `${about.title}: ${shown}${source.isInBuffer ? '' : ` (${format})`}`,
      data: {
        ...about.data,
        encoding: name,
        encoding_guessed: isGuess,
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
        ? [`Each U+FFFD here may stand for bytes that are not valid ${name}.${remedy}`]
        : [],
      resume: {...about.resume, start_line: after.line, start_column: isLineCut ? after.column : undefined},
    }
  })
}
