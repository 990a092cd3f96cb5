// Lets `next` continue in the very text that the first page came from.

import {createHash} from 'node:crypto'
import {readdirSync, readFileSync, rmSync, statSync} from 'node:fs'
import {join} from 'node:path'
import type {Folders} from '../../base/folders.ts'
import {makePrivateFolder} from '../../base/make-folder.ts'
import {replaceFile} from '../../base/replace-file.ts'
import type {WebPage} from './fetch.ts'

const KEPT = {milliseconds: 15 * 60_000, pages: 20}

const cacheFolder = ({state}: Folders): string => join(state, 'web-cache')

const fileOf = (key: unknown, folders: Folders): string =>
  join(cacheFolder(folders), createHash('sha256').update(JSON.stringify(key)).digest('hex'))

const ageOf = (file: string): number => Date.now() - statSync(file).mtimeMs

export function recallPage(key: unknown, folders: Folders): WebPage | undefined {
  const file = fileOf(key, folders)
  try {
    return ageOf(file) < KEPT.milliseconds ? JSON.parse(readFileSync(file, 'utf8')) : undefined
  } catch {
    return undefined
  }
}

export function rememberPage(key: unknown, page: WebPage, folders: Folders): void {
  const folder = cacheFolder(folders)
  try {
    makePrivateFolder(folder)
    replaceFile(fileOf(key, folders), JSON.stringify(page))
    const files = readdirSync(folder).map((name) => ({file: join(folder, name), age: ageOf(join(folder, name))}))
    for (const [index, {file, age}] of files.sort((a, b) => a.age - b.age).entries()) {
      if (index >= KEPT.pages || age > KEPT.milliseconds) rmSync(file, {force: true})
    }
  } catch {
    // The next page is then fetched anew, and says so.
  }
}
