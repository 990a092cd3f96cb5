// The answer of replace_in_files. A diff of hundreds of like hunks tells a model nothing that a count and a sample do not.
import type {Pageable} from '../../base/answer.ts'
import {count, head, inline} from '../../base/wording.ts'
import type {ChangeAnswer} from '../../services/changes/answer.ts'
import {differences} from '../../services/text/differences.ts'
import {splicesBetween} from '../../services/text/splices.ts'
import {lineAt} from './nearest-passage.ts'
import type {ReplacedFile} from './replace-everywhere.ts'

const MAX_FILES_LISTED = 100
const SAMPLE_SIZE = 3
const SAMPLE_LINES = 3
const SAMPLE_LINE_LENGTH = 200
/** So much of a long line is shown before its first change. */
const LEAD_LENGTH = 60

export const countReplacements = (files: ReplacedFile[]): number => files.reduce((sum, file) => sum + file.count, 0)

export function reportReplacement(change: ChangeAnswer, files: ReplacedFile[], gaps: string): Pageable {
  const {summary, data} = change.withFirst(0)
  // What the user has made of it is told only by its diff.
  if ('amendments' in data) return change
  const {written, change_id, buffers, syntax_errors} = change.record
  const counts = files.map(({before, count}) => ({path: before.path.shown, count}))
  const sample = sampleOf(files)
  return {
    itemCount: Math.min(counts.length, MAX_FILES_LISTED),
    withFirst(length) {
      const listed = counts.slice(0, length)
      const rest = counts.length - listed.length
      const lines = listed.map(({path, count}) => `${inline(path)}: ${count}\n`)
      if (rest > 0) lines.push(`and ${count(rest, 'more file')} with ${countReplacements(files.slice(length))}\n`)
      return {
        summary: summary + gaps,
        changes: change.changes,
        data: {
          written,
          change_id,
          syntax_errors,
          count: countReplacements(files),
          files: listed,
          ...(rest > 0 && {files_left_out: rest}),
          buffers,
          sample,
        },
        content: lines.join('') + (sample && `Sample:\n${sample}`),
        truncated: rest > 0,
      }
    },
  }
}

/** From the first, the middle and the last file, which are the least likely to be alike. */
function sampleOf(files: ReplacedFile[]): string {
  const chosen = new Set([files[0], files[files.length >> 1], files.at(-1)].flatMap((file) => file ?? []))
  return [...chosen].flatMap((file) => firstChangesOf(file, Math.floor(SAMPLE_SIZE / chosen.size))).join('')
}

function firstChangesOf({before, after}: ReplacedFile, most: number): string[] {
  const shown: string[] = []
  for (const {oldStart, oldEnd, newStart, newEnd} of differences(before.view, after.view)) {
    const removed = firstLines(before.view.slice(oldStart, oldEnd))
    const added = firstLines(after.view.slice(newStart, newEnd))
    const linesOf = (mark: string, lines: string[], others: string[]): string[] =>
      lines.map((line, index) => `${mark}${aroundChange(line, others[index] ?? '')}\n`)
    const place = `${inline(before.path.shown)}:${lineAt(before.view, oldStart)}\n`
    shown.push([place, ...linesOf('-', removed, added), ...linesOf('+', added, removed)].join(''))
    if (shown.length === most) break
  }
  return shown
}

const firstLines = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n', SAMPLE_LINES))

function aroundChange(line: string, other: string): string {
  if (line.length <= SAMPLE_LINE_LENGTH) return line
  const [change] = splicesBetween(line, other)
  const skipped = head(line, Math.max(0, (change?.start ?? 0) - LEAD_LENGTH)).length
  const part = head(line.slice(skipped), SAMPLE_LINE_LENGTH)
  return `${skipped > 0 ? '…' : ''}${part}${skipped + part.length < line.length ? '…' : ''}`
}
