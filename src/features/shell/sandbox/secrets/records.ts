// What the sandbox keeps in the state folder between calls: one file of JSON for each kind and subject.

import {existsSync, readFileSync, rmSync, type Stats, statSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {tryEntryAt, tryToList} from '../../../../base/entries.ts'
import type {Folders} from '../../../../base/folders.ts'
import {makePrivateFolder} from '../../../../base/make-folder.ts'
import {replaceFile} from '../../../../base/replace-file.ts'
import {inStateFolder} from '../../../../base/state-folder.ts'
import {shortHash} from '../../../../base/wording.ts'

const VERSION = 1

/** Some file systems keep times in steps of two seconds, so a second change within those would leave no trace. */
const SETTLING_MS = 2000

/** What only saves time goes after a month, since projects come and go. */
const MAX_AGE_MS = 30 * 86_400_000

export class StoredRecord<Value> {
  readonly #file: string

  constructor(
    {state}: Folders,
    kind: 'fixtures' | 'repositories' | 'history' | 'keys' | 'dependencies' | 'installed',
    private readonly subject: string,
  ) {
    this.#file = join(state, 'sandbox', kind, `${shortHash(subject)}.json`)
  }

  /** Undefined also if it is damaged, or of another version. */
  read(): Value | undefined {
    try {
      const {version, subject, value} = JSON.parse(readFileSync(this.#file, 'utf8'))
      return version === VERSION && subject === this.subject ? value : undefined
    } catch {
      return undefined
    }
  }

  write(value: Value): void {
    const folder = dirname(this.#file)
    inStateFolder(folder, () => {
      makePrivateFolder(folder)
      replaceFile(this.#file, JSON.stringify({version: VERSION, subject: this.subject, value}))
    })
  }

  /** For what only saves time. */
  tryToWrite(value: Value): void {
    try {
      if (!existsSync(this.#file)) removeOld(dirname(this.#file))
      this.write(value)
    } catch {
      // The next call does the work again.
    }
  }
}

function removeOld(folder: string): void {
  for (const {name} of tryToList(folder)) {
    const file = join(folder, name)
    if (Date.now() - statSync(file).mtimeMs > MAX_AGE_MS) rmSync(file)
  }
}

/** It changes with a file's content or a folder's entries, and no program can set it back. */
export const stampOf = (entry: Stats | undefined): string => (entry ? `${entry.ino}:${entry.ctimeMs}` : '')

/** Whether any further change is sure to give another stamp. */
export const hasSettled = (entry: Stats): boolean => Date.now() - entry.ctimeMs > SETTLING_MS

export type PlaceStamp = [path: string, stamp: string]

/** To be taken before the place is read. One that has not settled gets a stamp that is never current. */
export function stampPlace(path: string): PlaceStamp {
  const entry = tryEntryAt(path)
  return [path, entry && hasSettled(entry) ? stampOf(entry) : 'unsettled']
}

export const areCurrent = (stamps: PlaceStamp[]): boolean =>
  stamps.every(([path, stamp]) => stampOf(tryEntryAt(path)) === stamp)
