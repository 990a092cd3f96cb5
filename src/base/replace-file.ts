import {renameSync, writeFileSync} from 'node:fs'
import {threadId} from 'node:worker_threads'

/** Writes one of gtools' own files so that no other process sees half of it. The user's files take the write path. */
export function replaceFile(path: string, content: string | Uint8Array, mode = 0o600): void {
  const draft = `${path}.${process.pid}-${threadId}`
  writeFileSync(draft, content, {mode})
  renameSync(draft, path)
}
