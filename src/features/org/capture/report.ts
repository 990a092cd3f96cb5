// What has become of a capture: its place in the journal, and the answer that tells of it.
import type {Answer, Pageable} from '../../../base/answer.ts'
import {cutToFit} from '../../../base/paging/pieces.ts'
import {count, inline} from '../../../base/wording.ts'
import type {ChangeContext} from '../../../services/changes/context.ts'
import type {Captured, CaptureEdits} from '../../../services/emacs/capture-shapes.ts'
import {isWithinReach} from '../../../services/emacs/reach.ts'
import type {Filling} from './fill.ts'
import {journalCapture} from './journal.ts'
import {describeDefaults} from './preview.ts'

/** A shorter text takes little more room than the words that would stand for it. */
const SHORT_TEXT_LENGTH = 80

type Filed = Extract<Captured, {status: 'filed'}>

/** `target` is the file of the template, for an Emacs that could not tell where the note is. */
export async function reportFiled(
  captured: Filed,
  {defaults, target, sentText}: Pick<Filling, 'defaults'> & {target: string | null; sentText: string},
  context: ChangeContext,
): Promise<Pageable> {
  const {boundary, warn} = context
  const {status, edits, lostAnswers = []} = captured
  const file = captured.file ?? target
  const isHidden = file !== null && !isWithinReach(file, boundary)
  const path = file === null || isHidden ? null : boundary.show(file)
  const {line = null, outline = []} = isHidden ? {} : captured
  const place = path && `${inline(path)}${line ? `:${line}` : ''}`
  const where = isHidden ? 'a file that is out of reach' : [place, outline.join(' > ')].filter(Boolean).join(', ')
  const filed = `filed in ${where || 'a buffer'}`

  let id: string | null = null
  if (!edits) warn('undo_change cannot take this back: Emacs has an older gtools package than the program.')
  else if (file === null) warn('undo_change cannot take this back: its buffer has no file.')
  else id = await journalCapture({edits, noteFile: file, summary: `filed a note in ${where}`}, context)

  if (defaults.length > 0) warn(`Prompts left to their default: ${describeDefaults(defaults)}.`)
  if (lostAnswers.length > 0)
    warn(`Not in the note, as the template's own Lisp has left no place for it: ${lostAnswers.map(inline).join(', ')}.`)
  const reachable = edits?.filter((each) => isWithinReach(each.file, boundary)) ?? []
  for (const each of reachable.filter(({isSaved, wasUnsaved}) => isSaved && wasUnsaved))
    warn(
      `Org has saved ${inline(boundary.show(each.file))} with the user's unsaved changes, which are no part of the capture.`,
    )
  const answerWith = (text: string): Omit<Answer, 'content'> => ({
    summary: `${filed}${id ? `; written as change ${id}` : ''}${describeUnsaved(reachable)}`,
    changes: [{id}],
    data: {status, path, line, outline, text, change_id: id, defaults},
  })
  if (Buffer.byteLength(captured.text) > context.budget) return cutToFit(captured.text, answerWith)
  return cutToFit(withoutSentText(captured.text, sentText), () => answerWith(captured.text))
}

/** The model needs to see what the template and the user have made of its note, but not its own text again. */
function withoutSentText(note: string, sentText: string): string {
  const lines = note.split('\n')
  const sent = sentText.trim().split('\n')
  // Its first line may have become the heading, and Org may have indented the others.
  for (const run of [sent, sent.slice(1)]) {
    const start = lines.findIndex((_, at) => run.every((line, index) => lines[at + index]?.trim() === line.trim()))
    if (start !== -1 && run.join('').length > SHORT_TEXT_LENGTH)
      return lines.toSpliced(start, run.length, `[${count(run.length, 'line')} of your text, unchanged]`).join('\n')
  }
  return note
}

/** Org leaves a heading or a file that it has made for the note. */
export async function reportCancelled({edits = []}: Captured, context: ChangeContext): Promise<Answer> {
  const summary = 'kept what Org had made for a cancelled note'
  const known = edits.filter(({obstacle}) => obstacle === null)
  const id = await journalCapture({edits: known, noteFile: undefined, summary}, context)
  const nothing = {summary: 'cancelled: the user filed nothing', data: {status: 'cancelled'}, content: ''}
  if (id === null) return nothing
  return {
    ...nothing,
    summary: `${nothing.summary}; what Org had made for the note, such as a heading, stays as change ${id}`,
    changes: [{id}],
    data: {...nothing.data, change_id: id},
  }
}

function describeUnsaved(edits: CaptureEdits[]): string {
  const names = edits.filter(({isSaved}) => !isSaved).map(({name}) => inline(name))
  return names.length > 0 ? `, left unsaved in Emacs (${names.join(', ')})` : ''
}
