// Decides what becomes of the writes of a job that has ended: each is discarded, kept as an output, or held for the
// write path. For a job in the background, the first call to come across it does that.
import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {messageOf, toToolError} from '../../../base/errors.ts'
import type {Folders} from '../../../base/folders.ts'
import {lock} from '../../../base/process/lock.ts'
import {byteSize, clip, inline, listSome} from '../../../base/wording.ts'
import {simpleCommands} from '../command.ts'
import type {ShellContext} from '../context.ts'
import {findIgnored, foldersAbove} from '../overlay/ignored.ts'
import {discardOverlay, upperOf} from '../overlay/mount.ts'
import {canKeep, KEPT_OUTPUTS, keepOutputs, layerOf} from '../overlay/outputs.ts'
import {differsFromProject, readWritten, type WrittenEntry} from '../overlay/upper.ts'
import {type Job, readJob, readJobsWithWrites, type Settlement, saveJob, shellFolder} from './store.ts'

const MAX_DISCARDED_LISTED = 200

const NOTHING_WRITTEN: Settlement = {discarded: [], discardedCount: 0, kept: [], isHeld: false, notes: []}

/** Of git's commands that may write nothing but the index, these mean to. `git diff` only refreshes it. */
const STAGING = ['add', 'rm', 'mv', 'reset', 'restore', 'checkout', 'update-index']

/** It covers the outputs of all conversations, and is held only for moments. */
export async function withShellLock<Result>(
  {folders, signal}: {folders: Folders; signal: AbortSignal},
  work: () => Promise<Result>,
): Promise<Result> {
  const release = await lock(join(shellFolder(folders), 'lock'), signal)
  try {
    return await work()
  } finally {
    release()
  }
}

const needsSettling = (job: Job): boolean =>
  job.ending !== undefined && !job.settlement && existsSync(upperOf(job.home))

export async function settleJob(job: Job, context: ShellContext): Promise<Job> {
  if (!needsSettling(job)) return job
  return withShellLock(context, async () => {
    const latest = readJob(job.home) ?? job
    if (!needsSettling(latest)) return latest
    const settlement = await settleWrites(latest, context).catch((error: unknown) => {
      // Otherwise each later command would stumble over this one.
      if (context.signal.aborted || toToolError(error).code === 'internal') throw error
      const note = `All that it wrote was discarded, as that could not be gone through: ${clip(messageOf(error), 200)}`
      return {...NOTHING_WRITTEN, notes: [note]}
    })
    const settled = saveJob({...latest, settlement})
    if (!settlement.isHeld) discardOverlay(job.home)
    return settled
  })
}

/** So that the next command finds the outputs of those that ended unobserved. */
export async function settleEarlierJobs(outputs: string, context: ShellContext): Promise<void> {
  for (const job of readJobsWithWrites(context.folders).reverse())
    if (job.outputs === outputs) await settleJob(job, context)
}

/** Its changes are made, or never can be. */
export function releaseJob(job: Job, outcome: Pick<Settlement, 'changeId'> | Pick<Settlement, 'notes'>): Job {
  const released = saveJob({...job, settlement: {...NOTHING_WRITTEN, ...job.settlement, ...outcome, isHeld: false}})
  discardOverlay(job.home)
  return released
}

async function settleWrites(job: Job, context: ShellContext): Promise<Settlement> {
  const {project, outputs, writes, ending} = job
  const place = {project, upper: upperOf(job.home)}
  const keepsOutputs = writes === 'discarded' && outputs !== undefined && existsSync(layerOf(outputs))
  const lower = keepsOutputs ? [project, layerOf(outputs)] : [project]
  const all = await readWritten({upper: place.upper, lower}, context)
  const written = all.filter((entry) => !isGitData(entry))
  const notes = changesRepository(all.filter(isGitData), job.command)
    ? ['What it changed in .git (the index, commits, branches) was discarded. The git tools make such changes.']
    : []
  if (written.length === 0) return {...NOTHING_WRITTEN, notes}
  const ignored = await findIgnored(written, {upper: place.upper, lower}, context)

  const kept = keepsOutputs ? chooseOutputs(job, written, ignored, notes) : new Set<WrittenEntry>()
  const changed = written.filter((entry) => !kept.has(entry) && differsFromProject(entry, place))
  if (keepsOutputs) {
    const removed = written.filter((entry) => !kept.has(entry) && (entry.kind !== 'folder' || entry.real === 'other'))
    await keepOutputs(outputs, {kept: [...kept], removed}, place, context.signal)
  }
  // What a command has left halfway is nothing to offer.
  if (writes === 'captured' && ending?.cause === 'exit') return hold(job, changed, ignored, notes)

  const holdsKept = new Set([...kept].flatMap(({name}) => foldersAbove(name)))
  const lost = changed.filter(({name, kind}) => kind !== 'folder' || !holdsKept.has(name))
  const discarded = listDiscarded(lost, ignored)
  return {
    discarded: discarded.slice(0, MAX_DISCARDED_LISTED),
    discardedCount: discarded.length,
    kept: [...new Set([...kept].map(({name}) => outermostIgnored(name, ignored)))].slice(0, MAX_DISCARDED_LISTED),
    isHeld: false,
    notes,
  }
}

const isGitData = ({name}: WrittenEntry): boolean => name.split('/').includes('.git')

function changesRepository(written: WrittenEntry[], command: string): boolean {
  const stages = simpleCommands(command).some(
    ([program, ...words]) => program === 'git' && words.some((word) => STAGING.includes(word)),
  )
  return written.some(({name, kind}) => kind !== 'folder' && (stages || !/\/index$/.test(name)))
}

function chooseOutputs(
  {project, startedAt}: Job,
  written: WrittenEntry[],
  ignored: Set<string>,
  notes: string[],
): Set<WrittenEntry> {
  const outputs = written.filter((entry) => ignored.has(entry.name) && canKeep(entry, project, startedAt))
  if (outputs.reduce((sum, {size}) => sum + size, 0) <= KEPT_OUTPUTS.bytesOfOneCommand) return new Set(outputs)
  notes.push(
    `Its ignored outputs are over ${byteSize(KEPT_OUTPUTS.bytesOfOneCommand)}, so the next command starts without them.`,
  )
  return new Set()
}

async function hold(job: Job, changed: WrittenEntry[], ignored: Set<string>, notes: string[]): Promise<Settlement> {
  const isSpecial = ({name, kind}: WrittenEntry): boolean => kind === 'other' && !name.includes('\ufffd')
  const special = changed.filter(isSpecial).map(({name}) => inline(name))
  if (special.length > 0) notes.push(`Sockets and pipes are not kept: ${listSome(special)}.`)
  const captured = changed.filter((entry) => !isSpecial(entry))
  if (captured.length > 0) (await import('../overlay/capture.ts')).saveCapture(job.home, captured, ignored)
  return {...NOTHING_WRITTEN, isHeld: captured.length > 0, notes}
}

const outermostIgnored = (name: string, ignored: Set<string>): string =>
  foldersAbove(name).find((folder) => ignored.has(folder)) ?? name

/** Sources come first, by file. An ignored folder stands for all that is in it. */
function listDiscarded(lost: WrittenEntry[], ignored: Set<string>): Settlement['discarded'] {
  const parents = new Set(lost.flatMap(({name}) => foldersAbove(name)))
  const sources = lost.filter(({name}) => !ignored.has(name) && !parents.has(name))
  const listed = new Map(sources.map((entry) => [entry.name, changeOf(entry)]))
  for (const entry of lost.filter(({name}) => ignored.has(name))) {
    const name = outermostIgnored(entry.name, ignored)
    if (!listed.has(name)) listed.set(name, name === entry.name ? changeOf(entry) : 'modified')
  }
  return [...listed].map(([name, change]) => ({name, change}))
}

function changeOf({kind, real}: WrittenEntry): Settlement['discarded'][number]['change'] {
  if (kind === 'nothing') return 'removed'
  return real === 'nothing' ? 'created' : 'modified'
}
