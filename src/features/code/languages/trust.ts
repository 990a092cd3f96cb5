// The projects in which the user has let a server run build code: one file for each, which names them.
import {existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import type {Folders} from '../../../base/folders.ts'
import {shortHash} from '../../../base/wording.ts'
import type {Start} from './messages.ts'

const recordOf = ({server, root}: Start): string => `${JSON.stringify({version: 1, server, root})}\n`

const fileOf = (start: Start, {state}: Folders): string => join(state, 'trusted', shortHash(recordOf(start)))

export function isTrusted(start: Start, forThisCall: Start[], folders: Folders): boolean {
  if (forThisCall.some((other) => recordOf(other) === recordOf(start))) return true
  return existsSync(fileOf(start, folders)) && readFileSync(fileOf(start, folders), 'utf8') === recordOf(start)
}

export function rememberTrust(start: Start, folders: Folders): void {
  mkdirSync(dirname(fileOf(start, folders)), {recursive: true, mode: 0o700})
  writeFileSync(fileOf(start, folders), recordOf(start), {mode: 0o600})
}
