// The short answer to a change that was made. Its diff would mostly repeat what the model has just sent or read, so
// this says where the new text stands, and quotes only the lines that the model could not know.
import {checkDeadline} from '../../base/deadline.ts'
import {clip} from '../../base/wording.ts'
import {differences} from '../text/differences.ts'
import {countLines} from '../text/unified-diff.ts'
import type {ChangeSet} from './change-set.ts'
import {viewOf} from './contents.ts'
import {describeLines, type LineRange} from './lists.ts'
import type {PreviewPart} from './preview.ts'
import type {Proposal} from './proposal.ts'
import type {BufferStep, WriteStep} from './steps.ts'

const MAX_PLACES = 20
const MAX_QUOTED_LINES = 20
const MAX_LINE_LENGTH = 200

/** Lines of the new text. One that has none is a removal, just before the line `first`. */
interface ChangedLines {
  first: number
  length: number
  removed: string
  added: string
}

/** The lines of the answer. A file that is created has none, as the summary says all that there is to say. */
export async function describePlaces(
  parts: PreviewPart[],
  {changes, shows}: Pick<Proposal, 'changes' | 'shows'>,
  signal: AbortSignal,
): Promise<string[]> {
  const lines: string[] = []
  for (const part of parts) {
    await checkDeadline(signal)
    const {step, name, remark, added, deleted} = part
    if (!('before' in step) || step.before === null) continue
    const places = findPlaces(changes, step)
    const counts = parts.length > 1 ? `(+${added} -${deleted})` : ''
    lines.push(`${name}: ${[listPlaces(places), counts, remark].filter(Boolean).join(' ')}\n`)
    if (shows === 'places and removed lines') lines.push(...quoteLines(places, 'removed'))
    if (shows === 'places and new lines') lines.push(...quoteLines(places, 'added'))
  }
  return lines
}

/** It finds one more than are listed, so that the answer can say whether there are others. */
function findPlaces(changes: ChangeSet, step: WriteStep | BufferStep): ChangedLines[] {
  const [before = '', after = ''] = changes.contentsOf(step).map(viewOf)
  const places: ChangedLines[] = []
  let first = 1
  let counted = 0
  for (const {oldStart, oldEnd, newStart, newEnd} of differences(before, after)) {
    first += countLines(after, counted, newStart)
    counted = newStart
    const added = after.slice(newStart, newEnd)
    places.push({first, length: countLines(added), removed: before.slice(oldStart, oldEnd), added})
    if (places.length > MAX_PLACES) break
  }
  return places
}

function listPlaces(places: ChangedLines[]): string {
  const listed = places.slice(0, MAX_PLACES)
  const written = listed.flatMap(({first, length}): LineRange[] => (length > 0 ? [[first, first + length - 1]] : []))
  const gaps = listed.flatMap(({first, length}): LineRange[] =>
    length === 0 && first > 1 ? [[first - 1, first - 1]] : [],
  )
  return [
    written.length > 0 && `now at ${describeLines(written, MAX_PLACES)}`,
    places[0]?.first === 1 && places[0].length === 0 && 'removed at the start',
    gaps.length > 0 && `removed after ${describeLines(gaps, MAX_PLACES)}`,
    places.length > MAX_PLACES && 'more changes further on',
  ]
    .filter(Boolean)
    .join('; ')
}

function quoteLines(places: ChangedLines[], side: 'removed' | 'added'): string[] {
  const texts = places.map((place) => place[side]).filter((text) => text !== '')
  const lines = texts.flatMap((text) => text.replace(/\n$/, '').split('\n', MAX_QUOTED_LINES + 1))
  const mark = side === 'added' ? '+' : '-'
  const quoted = lines.slice(0, MAX_QUOTED_LINES).map((line) => `${mark}${clip(line, MAX_LINE_LENGTH)}\n`)
  return lines.length > MAX_QUOTED_LINES ? [...quoted, `More lines were ${side} than are shown.\n`] : quoted
}
