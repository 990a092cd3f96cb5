// The projects in which the user has let a server run build code: one file for each, which names them.
import {existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {stateFolder} from '../core/settings/folders.ts'
import {shortHash} from '../core/wording.ts'
import type {Start} from './messages.ts'

const recordOf = ({server, root}: Start): string => `${JSON.stringify({version: 1, server, root})}\n`

const fileOf = (start: Start): string => join(stateFolder(), 'trusted', shortHash(recordOf(start)))

export function isTrusted(start: Start, forThisCall: Start[]): boolean {
  if (forThisCall.some((other) => recordOf(other) === recordOf(start))) return true
  return existsSync(fileOf(start)) && readFileSync(fileOf(start), 'utf8') === recordOf(start)
}

export function rememberTrust(start: Start): void {
  mkdirSync(dirname(fileOf(start)), {recursive: true, mode: 0o700})
  writeFileSync(fileOf(start), recordOf(start), {mode: 0o600})
}
