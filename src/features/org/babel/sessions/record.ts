// What is known of a session outside the daemon, and after it. Only the process that keeps the session writes this.

import {existsSync, readdirSync, readFileSync, rmSync, statSync} from 'node:fs'
import {dirname, join} from 'node:path'
import type {Folders} from '../../../../base/folders.ts'
import {makePrivateFolder} from '../../../../base/make-folder.ts'
import {isRunning} from '../../../../base/process/liveness.ts'
import {replaceFile} from '../../../../base/replace-file.ts'
import {inStateFolder} from '../../../../base/state-folder.ts'
import {shortHash} from '../../../../base/wording.ts'
import type {SessionName} from '../../../../services/emacs/shapes.ts'

const VERSION = 1
const KEPT_MS = 30 * 86_400_000

/** A block as it was when it ran. */
export interface PastBlock {
  /** Its file, or else the name of its buffer. */
  text: string
  number: number
  name: string | null
  codeHash: string
  /** What it did before its error is in the session all the same. */
  hasFailed?: boolean
}

export type SessionEnding = 'idle' | 'stopped' | 'crowded' | 'deadline' | 'exited' | 'daemon'

export interface Loss {
  ending: SessionEnding
  blocks: PastBlock[]
}

export interface SessionRecord {
  id: string
  conversation: string | null
  keeper: {pid: number; startTime: string}
  /** Each run of a block, in their order. */
  blocks: PastBlock[]
  /** What the session before this one took with it. */
  earlier: Loss | null
  /** One that has never run a block is no loss. */
  ending: SessionEnding | 'unused' | null
}

export const recordsFolder = ({state}: Folders): string => join(state, 'babel-sessions')

export const recordName = ({kind, name}: SessionName, conversation: string | null, {configFile}: Folders): string =>
  `${shortHash(JSON.stringify([configFile, conversation, kind, name]))}.json`

export function readRecord(file: string): SessionRecord | undefined {
  try {
    const {version, ...record} = JSON.parse(readFileSync(file, 'utf8')) as SessionRecord & {version: number}
    if (version !== VERSION) return undefined
    return record.ending || isRunning(record.keeper.pid, record.keeper.startTime)
      ? record
      : {...record, ending: 'daemon'}
  } catch {
    return undefined
  }
}

export function saveRecord(file: string, record: SessionRecord): void {
  inStateFolder(dirname(file), () => {
    makePrivateFolder(dirname(file))
    replaceFile(file, JSON.stringify({version: VERSION, ...record}))
  })
}

export const recordFilesIn = (folder: string): string[] =>
  existsSync(folder) ? inStateFolder(folder, () => readdirSync(folder).map((name) => join(folder, name))) : []

export function pruneRecords(folder: string): void {
  for (const file of recordFilesIn(folder)) {
    const savedAt = statSync(file, {throwIfNoEntry: false})?.mtimeMs ?? 0
    if (Date.now() - savedAt > KEPT_MS) rmSync(file, {force: true})
  }
}

/** All that a session takes with it. One that was not ended here belongs to a daemon that has made way for another. */
export function lossOf({ending, earlier, blocks}: SessionRecord): Loss | null {
  if (ending === 'unused') return earlier
  const former = earlier?.blocks ?? []
  const further = [...blocks]
  // A run that has only brought back what was lost before is not a second one.
  for (const past of former) {
    const index = further.findIndex((block) => isSameRun(block, past))
    if (index >= 0) further.splice(index, 1)
  }
  return {ending: ending ?? 'daemon', blocks: [...former, ...further]}
}

const isSameRun = (one: PastBlock, other: PastBlock): boolean =>
  isSameBlock(one, other) && one.codeHash === other.codeHash && one.hasFailed === other.hasFailed

export const isSameBlock = (one: PastBlock, other: PastBlock): boolean =>
  one.text === other.text && (one.name && other.name ? one.name === other.name : one.codeHash === other.codeHash)
