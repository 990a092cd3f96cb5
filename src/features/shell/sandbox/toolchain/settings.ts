// A manager's settings choose the version that runs, and may also hold tokens. So the sandbox gets a copy without those.
import {basename, dirname, join} from 'node:path'
import {tryTargetAt} from '../../../../base/entries.ts'
import {containsPrivateKey} from '../../../../services/access/private-key.ts'
import type {Exposure} from '../places/exposure.ts'
import {tryToReadStart} from './file-start.ts'

const MAX_SETTINGS_BYTES = 65_536

/** The tables of TOML that set variables or run commands. */
const PRIVATE_TABLE = /^\s*\[+\s*(env|vars|tasks|hooks)\b/
const TABLE = /^\s*\[+[\w."' :()@/=-]+\]+\s*(#.*)?$/
const PRIVATE_LINE = /^\s*(#|(env|vars)\b[^=]*=)|(token|passw|secret|credential|api.?key)[^=]*=/i

export function addSettingsFile(path: string, exposure: Exposure): void {
  const file = tryTargetAt(path)?.isFile() ? exposure.follow(path) : undefined
  if (!file || !exposure.mayShow(file)) return
  const text = tryToReadStart(file.real, MAX_SETTINGS_BYTES)
  if (!containsPrivateKey(text)) addCopy(path, withoutCredentials(text), exposure)
}

export function addCopy(path: string, text: string, exposure: Exposure): void {
  const folder = exposure.follow(dirname(path))
  if (!folder || exposure.shows(folder.real)) return
  exposure.keepLinks(folder)
  exposure.copies.set(join(folder.real, basename(path)), text)
}

export function withoutCredentials(text: string): string {
  let isInPrivateTable = false
  const lines = text.split('\n').filter((line) => {
    if (TABLE.test(line.trim())) isInPrivateTable = PRIVATE_TABLE.test(line.trim())
    return !isInPrivateTable && !PRIVATE_LINE.test(line)
  })
  return lines.join('\n').replace(/(?<=:\/\/)[^/@\s]+@/g, '')
}
