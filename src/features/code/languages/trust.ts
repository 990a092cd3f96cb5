// The projects in which the user has let a server run build code: one file for each, which names them.
import {existsSync, readFileSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import type {Folders} from '../../../base/folders.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {shortHash} from '../../../base/wording.ts'
import type {ServerInProject} from '../protocol/operations.ts'

const recordOf = ({server, root}: ServerInProject): string => `${JSON.stringify({version: 1, server, root})}\n`

const fileOf = (record: string, {state}: Folders): string => join(state, 'trusted', shortHash(record))

export function isTrusted(server: ServerInProject, trustedForThisCall: ServerInProject[], folders: Folders): boolean {
  const record = recordOf(server)
  if (trustedForThisCall.some((other) => recordOf(other) === record)) return true
  const file = fileOf(record, folders)
  return existsSync(file) && readFileSync(file, 'utf8') === record
}

export function rememberTrust(server: ServerInProject, folders: Folders): void {
  const record = recordOf(server)
  const file = fileOf(record, folders)
  makePrivateFolder(dirname(file))
  writeFileSync(file, record, {mode: 0o600})
}
