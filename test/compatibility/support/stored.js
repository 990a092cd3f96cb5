// How files pass between a scratch folder and the fixtures. The recorder and the tests both use this.
import {chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'

/** Stands for the scratch folder in every fixture. */
export const PLACEHOLDER = '@BASE@'

export const configFolder = (box) => join(box.home, '.config/gtools')
export const stateFolder = (box) => join(box.env.XDG_STATE_HOME, 'gtools')

const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder, {recursive: true}).sort() : [])

/** Latin-1 carries any bytes through unchanged. */
export function copyReplacing(source, target, from, to) {
  if (statSync(source).isDirectory()) {
    for (const name of readdirSync(source)) copyReplacing(join(source, name), join(target, name), from, to)
    return
  }
  const [old, replacement] = [from, to].map((text) => Buffer.from(text).toString('latin1'))
  mkdirSync(dirname(target), {recursive: true, mode: 0o700})
  writeFileSync(target, readFileSync(source, 'latin1').replaceAll(old, replacement), {encoding: 'latin1', mode: 0o600})
}

/** A folder as JSON, since git keeps neither empty folders nor most modes. A folder is null, and bytes are Latin-1. */
export function readTree(folder) {
  const entryAt = (path) => {
    const stats = statSync(path)
    return stats.isDirectory() ? null : {mode: (stats.mode & 0o777).toString(8), bytes: readFileSync(path, 'latin1')}
  }
  return Object.fromEntries(namesIn(folder).map((name) => [name, entryAt(join(folder, name))]))
}

export function writeTree(folder, tree) {
  for (const [name, entry] of Object.entries(tree)) {
    const path = join(folder, name)
    mkdirSync(entry ? dirname(path) : path, {recursive: true})
    if (!entry) continue
    writeFileSync(path, entry.bytes, 'latin1')
    chmodSync(path, Number.parseInt(entry.mode, 8))
  }
}

/**
 * A trusted project's file is named by the FNV-1a hash of its record, which has the project's path. So the name cannot
 * be stored. The recorder checks this function against the name that the release chose.
 */
export function trustedName(record) {
  let hash = 0xcbf29ce484222325n
  for (const byte of Buffer.from(record)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n)
  return hash.toString(36)
}
