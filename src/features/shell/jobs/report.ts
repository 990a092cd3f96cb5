// How a job is told to the model: how it has ended, what it has printed, and what has become of its writes.
import {join} from 'node:path'
import type {Answer, Pageable} from '../../../base/answer.ts'
import {pageable} from '../../../base/paging/page.ts'
import {shortenedToFit} from '../../../base/paging/pieces.ts'
import {byteSize, headAndTail, inline, listSome, quoteClipped} from '../../../base/wording.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import type {ChangeAnswer} from '../../../services/changes/answer.ts'
import {hasOutputs} from '../overlay/outputs.ts'
import {explainResult} from '../sandbox/explain.ts'
import {MAX_OUTPUT_BYTES, readEnds, readOutputPage} from './output.ts'
import {explainOutsideWrites} from './outside-writes.ts'
import type {Job} from './store.ts'

const MAX_DISCARDED_NAMED = 20

/** So much of the end of the output is searched for the cause of a failure. */
const EXPLAINED_LENGTH = 50_000

type ReportContext = {boundary: Boundary; budget: number}

export function describeEnding({ending, isBackground}: Job): string {
  switch (ending?.cause) {
    case undefined:
      return 'still running'
    case 'exit':
      return ending.status === 0 ? 'exit status 0' : `failed with exit status ${ending.status}`
    case 'deadline':
      return `failed, ended at ${isBackground ? 'its time limit' : 'the deadline'}`
    case 'stop':
      return 'stopped'
    case 'end of runner':
      return `failed, ended with ${isBackground ? 'the daemon' : 'its call'}`
  }
}

/** The answer has the start and the end of the output, and the diff if its changes have just been made. */
export function reportJob(job: Job, context: ReportContext, change?: ChangeAnswer): Pageable {
  const whole = readEnds(job, context.budget)
  const common = describeJob(job, context)
  return shortenedToFit(context.budget, (room) => {
    const applied = change && shortenChange(change, Math.max(room / 2, room - whole.length))
    const length = Math.max(2, room - (applied?.content.length ?? 0))
    const output = headAndTail(whole, length)
    const isCut = whole.length > length
    const ending = `${describeEnding(job)}${whole.length === 0 ? ', no output' : ''}`
    return {
      ...common,
      summary: applied ? `${ending}; ${applied.summary}` : `${ending}: ${quoteClipped(job.command)}`,
      data: {...common.data, output, output_length: whole.length, ...applied?.data},
      content: [output.replace(/\n$/, ''), applied?.content].filter(Boolean).join('\n\n'),
      changes: applied?.changes,
      warnings: [...common.warnings, ...(applied?.warnings ?? []), ...(isCut ? [pointToOutput(job, whole.size)] : [])],
      truncated: isCut || job.ending?.cause !== 'exit' || applied?.truncated,
    }
  })
}

/** The answer has the output from a byte on. */
export function reportPage(job: Job, offset: number, context: ReportContext): Pageable {
  const candidates = readOutputPage(job, offset, context.budget)
  const common = describeJob(job, context)
  return pageable(candidates, ({items, offset: start, rest}) => {
    const output = items.join('')
    const {total} = candidates
    const end = Math.min(total, start + Buffer.byteLength(output))
    const range =
      output === '' ? `no output${start > 0 ? ` past byte ${total}` : ''}` : `bytes ${start}-${end} of ${total}`
    const outlook = job.ending || rest === 'more' ? '' : `, later output starts at offset ${end}`
    return {
      ...common,
      summary: `${describeEnding(job)}, ${range}${outlook}: ${quoteClipped(job.command)}`,
      data: {...common.data, output, end_offset: end, output_bytes: total},
      content: output,
      warnings: rest === 'more' ? [] : common.warnings,
      resume: {action: 'read', offset: end},
    }
  })
}

const pointToOutput = ({id}: Job, bytes: number): string =>
  `shell_job with id ${id} pages the whole output${bytes > MAX_OUTPUT_BYTES ? `, up to ${byteSize(MAX_OUTPUT_BYTES)}` : ''}.`

/** Keeps as many lines of the diff as fit in `length`. Moves and modes are shown too, as the model has not named them. */
function shortenChange(change: ChangeAnswer, length: number): Answer {
  const withLines = (count: number): Answer => {
    const answer = change.withFirst(count)
    return {...answer, content: (answer.data as {diff: string}).diff}
  }
  const whole = withLines(change.itemCount)
  return whole.content.length <= length ? whole : withLines(whole.content.slice(0, length).split('\n').length - 1)
}

function describeJob(job: Job, {boundary}: ReportContext): Required<Pick<Answer, 'data' | 'outcome' | 'warnings'>> {
  const {id, ending, settlement, project} = job
  const show = (name: string): string => boundary.show(join(project, name))
  const isWithheld = (name: string): boolean => boundary.secrets.has(join(project, name))
  const discarded = (settlement?.discarded ?? []).flatMap(({name, change}) =>
    isWithheld(name) ? [] : {path: show(name), change},
  )
  const kept = (settlement?.kept ?? []).map(show)
  const warnings = ending
    ? [...describeWrites(job, discarded, kept), ...(settlement?.notes ?? []), ...explainEnding(job)]
    : []
  return {
    data: {
      job_id: id,
      running: !ending,
      exit_status: ending?.status ?? null,
      timed_out: ending?.cause === 'deadline',
      overlay: job.obstacle === undefined,
      discarded,
      kept_outputs: kept,
    },
    outcome: !ending || ending.status === 0 || ending.cause === 'stop' ? 'done' : 'failed',
    warnings,
  }
}

function describeWrites(job: Job, discarded: {path: string; change: string}[], kept: string[]): string[] {
  const {id, writes, obstacle, settlement} = job
  if (writes === 'refused') return [`The project was read-only, as ${obstacle}.`]
  if (writes === 'direct') return [`It wrote to the project directly, which cannot be undone, as ${obstacle}.`]
  if (!settlement) return ['The real project is unchanged. There was no time left to list what the command wrote.']
  if (settlement.isHeld) return [`Its changes are not made yet. shell_job with id ${id} and action apply makes them.`]

  const sentences: string[] = []
  if (settlement.discardedCount > 0) {
    const named = discarded.slice(0, MAX_DISCARDED_NAMED).map(({path, change}) => `${inline(path)} (${change})`)
    const rest = settlement.discardedCount - named.length
    const list = [...named, ...(rest > 0 ? [`${rest} more`] : [])].join(', ')
    sentences.push(
      writes === 'captured'
        ? `It did not finish, so its changes were discarded: ${list}.`
        : `Its changes were discarded: ${list}. To keep a command's changes, pass writable.`,
    )
  } else if (writes === 'captured' && settlement.changeId === undefined && settlement.notes.length === 0) {
    sentences.push('It changed no file.')
  }
  if (kept.length > 0)
    sentences.push(
      `What it wrote to ignored paths is kept for later commands, but not in the real project: ${listSome(kept.map(inline))}.`,
    )
  return sentences
}

function explainEnding(job: Job): string[] {
  const {ending, writes, outputs, isBackground, facts} = job
  const status = ending?.status ?? null
  const output = readEnds(job, EXPLAINED_LENGTH).tail
  const sentences = [...explainResult(facts, {status, output}), ...explainOutsideWrites(job)]
  if (ending?.cause === 'deadline')
    sentences.push(
      isBackground
        ? 'The user can raise shell.job_minutes in the config.'
        : 'With background, a command may run longer.',
    )
  if (status === 0) return sentences
  if (writes === 'refused' && /Read-only file system|EROFS/.test(output))
    sentences.push('Only /tmp can be written, unless writable is set.')
  if (
    writes === 'captured' &&
    outputs !== undefined &&
    hasOutputs(outputs) &&
    /no such file|not found|cannot find/i.test(output)
  )
    sentences.push('A writable command sees the real project, without the ignored outputs of earlier commands.')
  if (job.obstacle === undefined && /Invalid cross-device link|EXDEV/.test(output))
    sentences.push(
      'On the overlay a program cannot rename an existing folder, or link across /tmp. mv and move_file can.',
    )
  if (job.obstacle === undefined && /Value too large for defined data type|EOVERFLOW/.test(output))
    sentences.push(
      "On the overlay, a file or folder of another owner or group than the user's own cannot be changed. The edit tools can.",
    )
  return sentences
}
