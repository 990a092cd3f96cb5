// What the user has trusted once and for all: one file for each `Grant`, which names it.
import {existsSync, readFileSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import type {Folders} from '../../base/folders.ts'
import {makePrivateFolder} from '../../base/make-folder.ts'
import {shortHash} from '../../base/wording.ts'

/** The order of its keys is part of what is stored. */
export type Grant = Record<string, string>

const recordOf = (grant: Grant): string => `${JSON.stringify({version: 1, ...grant})}\n`

const fileOf = (record: string, {state}: Folders): string => join(state, 'trusted', shortHash(record))

export function hasGrant(grant: Grant, folders: Folders): boolean {
  const record = recordOf(grant)
  const file = fileOf(record, folders)
  return existsSync(file) && readFileSync(file, 'utf8') === record
}

export function storeGrant(grant: Grant, folders: Folders): void {
  const record = recordOf(grant)
  const file = fileOf(record, folders)
  makePrivateFolder(dirname(file))
  writeFileSync(file, record, {mode: 0o600})
}
