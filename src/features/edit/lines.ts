import {ToolError} from '../../base/errors.ts'
import {count} from '../../base/wording.ts'
import {lineEnd} from '../../services/text/differences.ts'
import type {Document} from '../../services/text/document.ts'
import {lineStartOf, withLineFeeds} from '../../services/text/line-ends.ts'
import type {Splice} from '../../services/text/splices.ts'
import {countLines} from '../../services/text/unified-diff.ts'
import {noMatch} from './no-match.ts'
import type {Edited} from './replace.ts'

/** Adds whole lines, before the given one or at the end. No two lines are ever joined. */
export function insertLines(document: Document, given: string, line: number | 'end'): Edited {
  const {view} = document
  const total = countLines(view)
  if (line !== 'end' && line > total + 1) {
    const hint = `Pass a line_num from 1 to ${total + 1}, or append.`
    throw new ToolError('invalid_input', `There is no line ${line}: the file has ${count(total, 'line')}`, hint, {
      total_lines: total,
    })
  }
  let start = 0
  for (let passed = 1; passed < (line === 'end' ? total + 1 : line); passed++) start = lineEnd(view, start)

  const lines = document.adaptLineEnds(given)
  const followsOpenLine = start > 0 && view[start - 1] !== '\n'
  const text = followsOpenLine ? lines.replace(/^(?!\r?\n)/, '\n') : lines.replace(/(?<!\n)$/, '\n')
  return {
    document: document.edit([{start, end: start, text}]),
    count: countLines(text, followsOpenLine ? lineEnd(text, 0) : 0),
  }
}

export function deleteLines(document: Document, pattern: string): Edited {
  const {view} = document
  const wanted = withLineFeeds(pattern)
  if (wanted.slice(0, -1).includes('\n')) {
    throw new ToolError(
      'invalid_input',
      'No single line can hold a pattern of several',
      'To remove a passage, call edit_file with an empty new_text.',
    )
  }
  if (!view.includes(wanted)) throw noMatch(document, wanted)
  let deleted = 0
  function* splices(): Generator<Splice> {
    for (let at = view.indexOf(wanted); at !== -1; at = view.indexOf(wanted, lineEnd(view, at))) {
      deleted++
      yield {start: lineStartOf(view, at), end: lineEnd(view, at), text: ''}
    }
  }
  return {document: document.edit(splices()), count: deleted}
}
