import type {Pageable} from '../../base/answer.ts'
import {integer} from '../../base/arguments/parameters.ts'
import {pageable} from '../../base/paging/page.ts'
import {byteSize, lineRange} from '../../base/wording.ts'
import {numbered, positionAfter, readPassage, splitLines} from './lines.ts'
import {type TextSource, UNKNOWN_SIZE} from './source.ts'

/** Of every tool that shows a text as numbered lines. */
export const passageParameters = {
  start_line: integer('First line; -1 is the last', {default: 1}),
  max_lines: integer('Most lines', {minimum: 1}),
  start_column: integer('In the first line', {default: 1, minimum: 1}),
}

export interface PassageArguments {
  start_line: number
  max_lines: number | undefined
  start_column: number
}

interface PassageSubject {
  title: string
  /** Its `size`, if it has one, is given in place of the text's. */
  data: object
  resume?: object
  takesEncoding?: boolean
  /** Such a line holds only base64. It is left out, and the others keep their numbers. */
  isHidden?(line: string): boolean
  describeLines?(first: number, last: number): {place: string | undefined; warnings: string[]}
}

export async function pagePassage(
  source: TextSource,
  args: PassageArguments,
  about: PassageSubject,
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
  const uncounted = size === UNKNOWN_SIZE ? ', more follow' : ` of a ${byteSize(size)} file`
  const remedy = about.takesEncoding && !source.isInBuffer ? ' If the file is in another, pass encoding.' : ''

  return pageable(pieces, ({items, rest}) => {
    const text = items.join('')
    const covered = splitLines(text, start.line)
    const lines = covered.filter((line) => !about.isHidden?.(line.text))
    const {place, warnings = []} = about.describeLines?.(start.line, start.line + covered.length - 1) ?? {}
    const after = positionAfter(start, text)
    const isLineCut = rest === 'more' && after.column > 1
    const extent = [
      lineRange(start.line, covered.length),
      totalLines === undefined ? uncounted : ` of ${totalLines}`,
      lines.length < covered.length ? `, less ${covered.length - lines.length} of base64` : '',
      place ? `, ${place}` : '',
      start.column > 1 ? `, from column ${start.column}` : '',
      isLineCut ? `, cut after column ${after.column - 1}` : '',
    ]
    const shown = totalLines === 0 ? 'empty' : extent.join('')
    return {
      summary: `${about.title}: ${shown}${source.isInBuffer || source.isMade ? '' : ` (${format})`}`,
      data: {
        ...about.data,
        encoding: name,
        encoding_guessed: isGuess,
        bom,
        line_ending: lineEnding,
        size: 'size' in about.data ? about.data.size : size,
        from_buffer: source.isInBuffer === true,
        total_lines: totalLines ?? null,
        start_column: start.column,
        lines,
      },
      content: numbered(lines),
      warnings:
        text.includes('\ufffd') && !source.isMade
          ? [...warnings, `Each U+FFFD here may stand for bytes that are not valid ${name}.${remedy}`]
          : warnings,
      resume: {...about.resume, start_line: after.line, start_column: isLineCut ? after.column : undefined},
    }
  })
}
