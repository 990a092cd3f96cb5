// What a `Source` imports. It is kept for as long as that version of the file is.
import {dirname, resolve} from 'node:path'
import type {Import, ImportRules} from '../languages/imports.ts'
import type {Source} from './source.ts'

/** Two imports with the same `target` mean the same files, unless they are searched for upwards. */
type TargetedImport = Import & {target: string}

export const IS_PATH = /^(\/|\.\.?(\/|$))/

const cachedImports = new WeakMap<Source, TargetedImport[]>()

export function importsOf(source: Source, rules: ImportRules): TargetedImport[] {
  const targetOf = (specifier: string): string =>
    IS_PATH.test(specifier) ? resolve(dirname(source.path), specifier) : specifier
  const imports =
    cachedImports.get(source) ?? rules.list(source.text).map((each) => ({...each, target: targetOf(each.specifier)}))
  cachedImports.set(source, imports)
  return imports
}
