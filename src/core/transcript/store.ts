// One file of JSON lines for each conversation. The format is in docs/transcript.md.
import {appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync} from 'node:fs'
import {join} from 'node:path'
import {stateFolder} from '../settings/folders.ts'
import {shortHash} from '../wording.ts'

export const TRANSCRIPT_VERSION = 1

const KEPT = {days: 30, bytes: 200_000_000}

/** A longer file becomes the conversation's older half, in the place of any earlier one. */
const MAX_FILE_BYTES = 10_000_000

const folder = (): string => join(stateFolder(), 'transcripts')

const fileOf = (conversation: string): string =>
  join(folder(), `${conversation.replace(/\W+/g, '-').slice(0, 60)}-${shortHash(conversation)}.jsonl`)

/** One write in append mode, which the system does not mix with that of another process. */
export function appendRecord(conversation: string, record: object): void {
  const file = fileOf(conversation)
  const size = statSync(file, {throwIfNoEntry: false})?.size
  if (size === undefined) {
    mkdirSync(folder(), {recursive: true, mode: 0o700})
    prune()
  }
  if (size !== undefined && size > MAX_FILE_BYTES) renameSync(file, `${file}.old`)
  // The line end comes first too, so that a line which a full disk has cut spoils no other.
  appendFileSync(file, `\n${JSON.stringify(record)}\n`, {mode: 0o600})
}

/** The lines of a conversation, or without one, of that which was last written to. */
export function readLines(conversation: string | undefined): string[] {
  const file =
    conversation === undefined ? filesByAge().find(({path}) => path.endsWith('.jsonl'))?.path : fileOf(conversation)
  const parts = file === undefined ? [] : [`${file}.old`, file].filter(existsSync)
  return parts.flatMap((part) => readFileSync(part, 'utf8').split('\n').filter(Boolean))
}

function prune(): void {
  let total = 0
  for (const {path, size, time} of filesByAge()) {
    total += size
    if (total > KEPT.bytes || time < Date.now() - KEPT.days * 86_400_000) rmSync(path, {force: true})
  }
}

/** The newest first. */
function filesByAge(): {path: string; size: number; time: number}[] {
  const paths = existsSync(folder()) ? readdirSync(folder()).map((name) => join(folder(), name)) : []
  return paths
    .flatMap((path) => {
      const stats = statSync(path, {throwIfNoEntry: false})
      return stats ? {path, size: stats.size, time: stats.mtimeMs} : []
    })
    .sort((a, b) => b.time - a.time)
}
