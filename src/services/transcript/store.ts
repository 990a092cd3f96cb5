// The transcript: what a model did, with one file of JSON lines for each conversation. The pipeline appends a
// `LoggedCall` for each call. read.ts joins each question with what came of it, and a `Tree` arranges the calls
// as nodes, each with the lines that draw.ts gives it. The format is in docs/transcript.md.
import {appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync} from 'node:fs'
import {join} from 'node:path'
import type {Environment, Folders} from '../../base/folders.ts'
import {makePrivateFolder} from '../../base/make-folder.ts'
import {inStateFolder} from '../../base/state-folder.ts'
import {shortHash} from '../../base/wording.ts'

export const TRANSCRIPT_VERSION = 1

const KEPT_DAYS = 30
const KEPT_BYTES = 200_000_000

/** A longer file becomes the conversation's older half, in the place of any earlier one. */
const MAX_FILE_BYTES = 10_000_000

const transcriptFolder = ({state}: Folders): string => join(state, 'transcripts')

const fileOf = (folder: string, conversation: string): string =>
  join(folder, `${conversation.replace(/\W+/g, '-').slice(0, 60)}-${shortHash(conversation)}.jsonl`)

/** One write in append mode, which the system does not mix with that of another process. */
export function appendRecord(folders: Folders, conversation: string, record: object): void {
  const folder = transcriptFolder(folders)
  const file = fileOf(folder, conversation)
  inStateFolder(folder, () => {
    const size = statSync(file, {throwIfNoEntry: false})?.size
    if (size === undefined) {
      makePrivateFolder(folder)
      prune(folder)
    }
    if (size !== undefined && size > MAX_FILE_BYTES) renameSync(file, `${file}.old`)
    // The line end comes first too, so that a line which a full disk has cut spoils no other.
    appendFileSync(file, `\n${JSON.stringify(record)}\n`, {mode: 0o600})
  })
}

/** The lines of a conversation, or without one, of that which was last written to. */
export function readLines(folders: Folders, conversation: string | undefined): string[] {
  const folder = transcriptFolder(folders)
  const file =
    conversation === undefined
      ? filesByAge(folder).find(({path}) => path.endsWith('.jsonl'))?.path
      : fileOf(folder, conversation)
  const parts = file === undefined ? [] : [`${file}.old`, file].filter(existsSync)
  return parts.flatMap((part) => readFileSync(part, 'utf8').split('\n').filter(Boolean))
}

function prune(folder: string): void {
  let total = 0
  for (const {path, size, time} of filesByAge(folder)) {
    total += size
    if (total > KEPT_BYTES || time < Date.now() - KEPT_DAYS * 86_400_000) rmSync(path, {force: true})
  }
}

/** The files of a folder, the newest first. */
function filesByAge(folder: string): {path: string; size: number; time: number}[] {
  const paths = existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []
  return paths
    .flatMap((path) => {
      const stats = statSync(path, {throwIfNoEntry: false})
      return stats ? {path, size: stats.size, time: stats.mtimeMs} : []
    })
    .sort((a, b) => b.time - a.time)
}

/** Ties a call that asked to its outcome. A client that asks anew with another token names the call itself. */
export const questionOf = (token: string | undefined, env: Environment): string | null =>
  env.GTOOLS_CALL ?? token?.split('.').at(-1)?.slice(0, 12) ?? null
