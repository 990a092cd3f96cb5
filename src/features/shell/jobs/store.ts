// Each command that the shell runs is a `Job`, with a folder in gtools' state: its record, its output, and until it is
// settled, what it has written. run.ts runs one, within its call or in the daemon (resident.ts). Any later call reads
// the folder, so a job can be looked at when its runner is gone.

import {existsSync, mkdirSync, readdirSync, readFileSync, statSync} from 'node:fs'
import {basename, join} from 'node:path'
import {systemCode} from '../../../base/errors.ts'
import type {Folders} from '../../../base/folders.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {isRunning, startTimeOf} from '../../../base/process/liveness.ts'
import {replaceFile} from '../../../base/replace-file.ts'
import {inStateFolder} from '../../../base/state-folder.ts'
import {forceRemove} from '../overlay/force-remove.ts'
import {upperOf} from '../overlay/mount.ts'
import type {SandboxFacts} from '../sandbox/explain.ts'

const JOB_VERSION = 1
const RECORD = 'job.json'

export const KEPT_JOBS = {days: 3, count: 200, bytes: 500_000_000}

/**
 * What becomes of a command's writes to the project. With an overlay they are `discarded` or `captured`. Without one
 * they are `refused` by the system, or `direct`.
 */
export type Writes = 'discarded' | 'captured' | 'refused' | 'direct'

export interface JobRequest {
  command: string
  /** The real paths of where it runs, and of what it sees. */
  folder: string
  project: string
  conversation: string | null
  /** The client's name for the call, which stays the same while that is repeated for an approval. */
  call: string | null
  isBackground: boolean
  writes: Writes
  /** Why there is no overlay. */
  obstacle?: string
  /** The ignored outputs of earlier commands, if it has seen them or could have. */
  outputs?: string
  facts: SandboxFacts
}

export interface Ending {
  cause: 'exit' | 'deadline' | 'stop' | 'end of runner'
  /** Null unless it has exited by itself. */
  status: number | null
  time: number
  /** The length of all its output, in UTF-16 units. Null if its runner was killed. */
  length: number | null
}

/** What has become of a job's writes. Names are relative to the project. */
export interface Settlement {
  discarded: {name: string; change: 'created' | 'modified' | 'removed'}[]
  discardedCount: number
  kept: string[]
  /** Captured changes wait for the write path. */
  isHeld: boolean
  /** The token of the latest question about those changes. */
  token?: string
  /** The change that they have become. */
  changeId?: string
  notes: string[]
}

export interface Job extends JobRequest {
  version: number
  id: string
  /** The job's own folder in gtools' state. It has nothing to do with the user's home folder. */
  home: string
  /** By the clock of the file system, which the times of files are compared with. */
  startedAt: number
  runner: {pid: number; startTime: string}
  ending?: Ending
  settlement?: Settlement
}

export const shellFolder = ({state}: Folders): string => join(state, 'shell')

const jobsFolder = (folders: Folders): string => join(shellFolder(folders), 'jobs')

export const outputFileOf = ({home}: Pick<Job, 'home'>): string => join(home, 'output')

export const thisRunner = (): Job['runner'] => ({pid: process.pid, startTime: startTimeOf(process.pid)})

export function createJob(request: JobRequest, folders: Folders): Job {
  return inStateFolder(shellFolder(folders), () => {
    makePrivateFolder(jobsFolder(folders))
    pruneJobs(folders)
    const home = claimFolder(folders)
    const startedAt = statSync(home).ctimeMs
    return saveJob({...request, version: JOB_VERSION, id: basename(home), home, startedAt, runner: thisRunner()})
  })
}

/** Ids are times in base 36, so they sort. */
function claimFolder(folders: Folders): string {
  for (let time = Date.now(); ; time++) {
    const home = join(jobsFolder(folders), `job-${time.toString(36)}`)
    try {
      mkdirSync(home, {mode: 0o700})
      return home
    } catch (error) {
      if (systemCode(error) !== 'EEXIST') throw error
    }
  }
}

export function saveJob(job: Job): Job {
  inStateFolder(job.home, () => replaceFile(join(job.home, RECORD), JSON.stringify(job)))
  return job
}

/** The job as it is now. Undefined if it is gone, damaged or of another release. */
export function readJob(home: string): Job | undefined {
  const job = readRecord(home)
  if (!job || job.ending || isRunning(job.runner.pid, job.runner.startTime)) return job
  // The runner may have written the ending, or handed the job on, just before it left.
  const latest = readRecord(home)
  if (!latest || latest.ending || latest.runner.pid !== job.runner.pid) return latest
  const time = statSync(outputFileOf(job), {throwIfNoEntry: false})?.mtimeMs ?? job.startedAt
  return {...latest, ending: {cause: 'end of runner', status: null, time, length: null}}
}

function readRecord(home: string): Job | undefined {
  try {
    const job = JSON.parse(readFileSync(join(home, RECORD), 'utf8')) as Job
    return job.version === JOB_VERSION ? {...job, home} : undefined
  } catch {
    return undefined
  }
}

/** The newest first. */
export const readJobs = (folders: Folders): Job[] => jobFolders(folders).flatMap((home) => readJob(home) ?? [])

/** The id is the caller's, so it is only compared, and never made into a path. */
export function readJobById(id: string, folders: Folders): Job | undefined {
  const home = jobFolders(folders).find((each) => basename(each) === id)
  return home === undefined ? undefined : readJob(home)
}

/** The jobs whose overlay is still there, which are few. */
export const readJobsWithWrites = (folders: Folders): Job[] =>
  jobFolders(folders).flatMap((home) => (existsSync(upperOf(home)) ? (readJob(home) ?? []) : []))

function jobFolders(folders: Folders): string[] {
  const parent = jobsFolder(folders)
  const names = existsSync(parent) ? inStateFolder(parent, () => readdirSync(parent)) : []
  return names
    .sort()
    .reverse()
    .map((name) => join(parent, name))
}

function pruneJobs(folders: Folders): void {
  const oldest = Date.now() - KEPT_JOBS.days * 86_400_000
  let bytes = 0
  jobFolders(folders).forEach((home, index) => {
    const output = statSync(outputFileOf({home}), {throwIfNoEntry: false})
    bytes += output?.size ?? 0
    const time = output?.mtimeMs ?? Number.parseInt(basename(home).replace('job-', ''), 36)
    if (index < KEPT_JOBS.count && bytes <= KEPT_JOBS.bytes && time >= oldest) return
    const job = readJob(home)
    if (!job || job.ending) forceRemove(home)
  })
}
