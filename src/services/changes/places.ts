// The short answer to a change that was made. Its diff would mostly repeat what the model has just sent or read, so
// this says where the new text stands, and quotes only the lines that the model could not know.
import {checkDeadline} from '../../base/deadline.ts'
import {clip} from '../../base/wording.ts'
import {differences} from '../text/differences.ts'
import {countLines} from '../text/unified-diff.ts'
import {viewOf} from './contents.ts'
import {describeLines, type LineRange} from './lists.ts'
import type {PreviewPart} from './preview.ts'
import type {Proposal} from './proposal.ts'

const MAX_PLACES = 20
const MAX_QUOTED_LINES = 20
const MAX_LINE_LENGTH = 200

/** One difference: its text on either side, and the line at which it starts there. */
type ChangedLines = Record<'removed' | 'added', {text: string; first: number}>

const WHERE_THE_REST_IS = 'undo_change with dry_run shows them all'

/** The lines of the answer, for each text that was there before the change. */
export async function describePlaces(
  parts: PreviewPart[],
  {changes, shows}: Pick<Proposal, 'changes' | 'shows'>,
  signal: AbortSignal,
): Promise<string[]> {
  if (shows === 'only the summary') return []
  const lines: string[] = []
  for (const part of parts) {
    await checkDeadline(signal)
    const {step, name, remark, added, deleted} = part
    if (!('before' in step) || step.before === null) continue
    const [before = '', after = ''] = changes.contentsOf(step).map(viewOf)
    const places = findPlaces(before, after)
    const counts = parts.length > 1 ? `(+${added} -${deleted})` : ''
    lines.push(
      `${name}: ${[after === '' ? 'now empty' : listPlaces(places), counts, remark].filter(Boolean).join(' ')}\n`,
    )
    if (shows === 'places and removed lines') lines.push(...quoteLines(places, 'removed'))
    if (shows === 'places and new lines') lines.push(...quoteLines(places, 'added'))
  }
  return lines
}

/** It finds one more than are listed, so that the answer can say whether there are others. */
function findPlaces(before: string, after: string): ChangedLines[] {
  const places: ChangedLines[] = []
  let line = 1
  let counted = 0
  let growth = 0
  for (const {oldStart, oldEnd, newStart, newEnd} of differences(before, after)) {
    line += countLines(after, counted, newStart)
    counted = newStart
    const removed = {text: before.slice(oldStart, oldEnd), first: line - growth}
    const added = {text: after.slice(newStart, newEnd), first: line}
    growth += countLines(added.text) - countLines(removed.text)
    places.push({removed, added})
    if (places.length > MAX_PLACES) break
  }
  return places
}

function listPlaces(places: ChangedLines[]): string {
  const rangeOf = ({text, first}: ChangedLines['added']): LineRange => [first, first + countLines(text) - 1]
  const listed = places.slice(0, MAX_PLACES)
  const written = listed.filter(({added}) => added.text !== '').map(({added}) => rangeOf(added))
  const gone = listed.filter(({added}) => added.text === '').map(({removed}) => rangeOf(removed))
  return [
    written.length > 0 && `now at ${describeLines(written, MAX_PLACES)}`,
    gone.length > 0 && `removed former ${describeLines(gone, MAX_PLACES)}`,
    places.length > MAX_PLACES && `more places follow (${WHERE_THE_REST_IS})`,
  ]
    .filter(Boolean)
    .join('; ')
}

function quoteLines(places: ChangedLines[], side: keyof ChangedLines): string[] {
  const texts = places.map((place) => place[side].text).filter((text) => text !== '')
  const lines = texts.flatMap((text) => text.replace(/\n$/, '').split('\n', MAX_QUOTED_LINES + 1))
  const mark = side === 'added' ? '+' : '-'
  const quoted = lines.slice(0, MAX_QUOTED_LINES).map((line) => `${mark}${clip(line, MAX_LINE_LENGTH)}\n`)
  return lines.length > MAX_QUOTED_LINES ? [...quoted, `More lines were ${side}; ${WHERE_THE_REST_IS}.\n`] : quoted
}
