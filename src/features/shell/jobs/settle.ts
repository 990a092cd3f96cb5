// Decides what becomes of the writes of a job that has ended: each is discarded, kept as an output, or held for the
// write path. For a job in the background, the first call to come across it does that.
import {existsSync} from 'node:fs'
import {dirname, extname, join} from 'node:path'
import {tryToList} from '../../../base/entries.ts'
import {messageOf, toToolError} from '../../../base/errors.ts'
import type {Folders} from '../../../base/folders.ts'
import {lock} from '../../../base/process/lock.ts'
import {byteSize, clip, inline, listSome} from '../../../base/wording.ts'
import {simpleCommands} from '../command.ts'
import type {ShellContext} from '../context.ts'
import {findIgnored, foldersAbove} from '../overlay/ignored.ts'
import {discardOverlay, upperOf} from '../overlay/mount.ts'
import {canKeep, KEPT_OUTPUTS, keepOutputs, layerOf} from '../overlay/outputs.ts'
import {
  differsFromProject,
  hasBeenWritten,
  type OverlayLayers,
  readWritten,
  type WrittenEntry,
} from '../overlay/upper.ts'
import {type Job, readJob, readJobsWithWrites, type Settlement, saveJob, shellFolder} from './store.ts'

const MAX_DISCARDED_LISTED = 200

const NOTHING_WRITTEN: Settlement = {discarded: [], discardedCount: 0, kept: [], isHeld: false, notes: []}

/** Of git's commands that may write nothing but the index, these mean to. `git diff` only refreshes it. */
const STAGING = ['add', 'rm', 'mv', 'reset', 'restore', 'checkout', 'update-index']

const REPOSITORY_NOTE =
  'What it changed in .git (the index, commits, branches) was discarded. The git tools make such changes.'
const NEW_REPOSITORY_NOTE = 'The .git that it made is left out. Only the user can make or copy a repository.'

/** The lock covers the outputs of all conversations, and is held only for moments. */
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

/** Lets the next command find the outputs of the jobs that ended unobserved. */
export async function settleEarlierJobs(outputs: string, context: ShellContext): Promise<void> {
  for (const job of readJobsWithWrites(context.folders).reverse())
    if (job.outputs === outputs) await settleJob(job, context)
}

/** Drops the overlay of a job whose changes are made, or never can be. */
export function releaseJob(job: Job, outcome: Pick<Settlement, 'changeId'> | Pick<Settlement, 'notes'>): Job {
  const released = saveJob({...job, settlement: {...NOTHING_WRITTEN, ...job.settlement, ...outcome, isHeld: false}})
  discardOverlay(job.home)
  return released
}

async function settleWrites(job: Job, context: ShellContext): Promise<Settlement> {
  const {project, writes, ending} = job
  const outputs = writes === 'discarded' && job.outputs && existsSync(layerOf(job.outputs)) ? job.outputs : undefined
  const layers = {project, upper: upperOf(job.home), lower: outputs ? [project, layerOf(outputs)] : [project]}
  const all = await readWritten(layers, context)
  const written = all.filter((entry) => !isGitData(entry))
  const notes = changesRepository(all.filter(isGitData), job.command)
    ? [writes === 'captured' ? NEW_REPOSITORY_NOTE : REPOSITORY_NOTE]
    : []
  if (written.length === 0) return {...NOTHING_WRITTEN, notes}
  const ignored = await findIgnored(written, layers, context)

  // What a command has left halfway is nothing to offer.
  if (writes === 'captured' && ending?.cause === 'exit') {
    const changed = written.filter((entry) => differsFromProject(entry, layers))
    const held = (await import('./hold.ts')).holdChanges(job, changed, ignored)
    return {...NOTHING_WRITTEN, isHeld: held.isHeld, notes: [...notes, ...held.notes]}
  }
  const rest = await discardAllButOutputs(job, {written, ignored, layers, outputs}, context.signal)
  return {...rest, notes: [...notes, ...rest.notes]}
}

interface JobWrites {
  written: WrittenEntry[]
  ignored: Set<string>
  layers: OverlayLayers
  /** The folder in which its ignored outputs are kept, if they may be. */
  outputs: string | undefined
}

async function discardAllButOutputs(
  {project, startedAt}: Job,
  {written, ignored, layers, outputs}: JobWrites,
  signal: AbortSignal,
): Promise<Settlement> {
  const offered = outputs
    ? written.filter((entry) => ignored.has(entry.name) && canKeep(entry, project, startedAt))
    : []
  const sources = written.filter(({name}) => !ignored.has(name))
  const objection = findObjectionToKeeping(offered, sources, layers)
  const outputsWritten = new Set(offered)
  const others = written.filter((entry) => !outputsWritten.has(entry))
  const changed = others.filter((entry) => differsFromProject(entry, layers))
  const kept = objection ? [] : offered
  if (outputs && !objection) {
    const removed = others.filter(({kind, real}) => kind !== 'folder' || real === 'other')
    await keepOutputs(outputs, {kept, removed}, layers, signal)
  }

  const holdsOutputs = new Set(offered.flatMap(({name}) => foldersAbove(name)))
  const lost = changed.filter(({name, kind}) => kind !== 'folder' || !holdsOutputs.has(name))
  const discarded = listDiscarded(lost, ignored)
  return {
    discarded: discarded.slice(0, MAX_DISCARDED_LISTED),
    discardedCount: discarded.length,
    kept: [...new Set(kept.map(({name}) => outermostIgnored(name, ignored)))].slice(0, MAX_DISCARDED_LISTED),
    isHeld: false,
    notes: objection ? [`Its ignored outputs are not kept, as ${objection}.`] : [],
  }
}

const isGitData = ({name}: WrittenEntry): boolean => name.split('/').includes('.git')

function changesRepository(written: WrittenEntry[], command: string): boolean {
  const stages = simpleCommands(command).some(
    ([program, ...words]) => program === 'git' && words.some((word) => STAGING.includes(word)),
  )
  return written.some(({name, kind}) => kind !== 'folder' && (stages || !/\/index$/.test(name)))
}

/** An output that is newer than the real source would pass for having been built from it. */
function findObjectionToKeeping(
  outputs: WrittenEntry[],
  sources: WrittenEntry[],
  layers: OverlayLayers,
): string | undefined {
  if (outputs.length === 0) return undefined
  const edited = sources
    .filter((entry) =>
      entry.real === 'nothing' ? looksLikeSource(entry, layers.project) : hasBeenWritten(entry, layers),
    )
    .map(({name}) => inline(name))
  if (edited.length > 0) return `they may come from its own version of ${listSome(edited)}`
  const bytes = outputs.reduce((sum, {size}) => sum + size, 0)
  return bytes > KEPT_OUTPUTS.bytesOfOneCommand
    ? `they are over ${byteSize(KEPT_OUTPUTS.bytesOfOneCommand)}`
    : undefined
}

/** A new file beside real ones of its type may have been built with them. A stray log or report has not. */
function looksLikeSource({name, kind}: WrittenEntry, project: string): boolean {
  const type = kind === 'file' ? extname(name) : ''
  return type !== '' && tryToList(join(project, dirname(name))).some((entry) => extname(entry.name) === type)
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
