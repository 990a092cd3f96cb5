// The `paths` and the `baseUrl` of the nearest tsconfig.json, with the files that it extends by a relative path.
import {dirname, join, resolve} from 'node:path'
import {type ParseError, parse} from 'jsonc-parser'
import {isObject} from '../../../base/json.ts'
import type {DiskView} from '../disk/view.ts'

/** Files may extend one another in a circle. */
const MAX_DEPTH = 5

interface Aliases {
  baseUrl?: string
  paths?: {targets: Record<string, unknown>; folder: string}
}

/** By the folder of the importing file. */
const knownAliases = new WeakMap<DiskView, Map<string, Aliases>>()

/** The absolute paths that a specifier may stand for, perhaps without their extensions. */
export function expandAlias(specifier: string, holder: string, disk: DiskView): string[] {
  const {baseUrl, paths} = aliasesFor(holder, disk)
  const fromBase = baseUrl === undefined ? [] : [resolve(baseUrl, specifier)]
  if (!paths) return fromBase
  // The longest pattern counts first.
  const patterns = Object.keys(paths.targets).sort((a, b) => b.length - a.length)
  const aliased = patterns.flatMap((pattern) => {
    const [start = '', end] = pattern.split('*')
    const fits = end === undefined ? specifier === start : specifier.startsWith(start) && specifier.endsWith(end)
    if (!fits) return []
    const middle = specifier.slice(start.length, specifier.length - (end?.length ?? 0))
    return textsIn(paths.targets[pattern]).map((target) =>
      resolve(
        baseUrl ?? paths.folder,
        target.replace('*', () => middle),
      ),
    )
  })
  return [...aliased, ...fromBase]
}

function aliasesFor(holder: string, disk: DiskView): Aliases {
  const known = knownAliases.get(disk) ?? new Map<string, Aliases>()
  knownAliases.set(disk, known)
  let aliases = known.get(dirname(holder))
  if (!aliases) {
    const files = disk
      .foldersAbove(holder)
      .flatMap((each) => [join(each, 'tsconfig.json'), join(each, 'jsconfig.json')])
    const file = disk.find(files, 'file')
    aliases = file ? readAliases(file, disk, 0) : {}
    known.set(dirname(holder), aliases)
  }
  return aliases
}

function readAliases(file: string, disk: DiskView, depth: number): Aliases {
  const folder = dirname(file)
  const {extends: parents, compilerOptions} = parseSettings(disk.readSettings(file) ?? '{}')
  const aliases: Aliases = {}
  for (const parent of depth < MAX_DEPTH ? textsIn(parents) : [])
    Object.assign(aliases, readAliases(resolve(folder, parent.replace(/(\.json)?$/, '.json')), disk, depth + 1))
  const {baseUrl, paths} = isObject(compilerOptions) ? compilerOptions : {}
  if (typeof baseUrl === 'string') aliases.baseUrl = resolve(folder, baseUrl)
  if (isObject(paths)) aliases.paths = {targets: paths, folder}
  return aliases
}

/** It is JSON with comments and with commas after last items. A broken file has no settings. */
function parseSettings(text: string): Record<string, unknown> {
  const errors: ParseError[] = []
  const value: unknown = parse(text.trim(), errors, {allowTrailingComma: true})
  return errors.length === 0 && isObject(value) ? value : {}
}

const textsIn = (value: unknown): string[] => [value].flat().filter((each) => typeof each === 'string')
