// What a caller wants to be at some paths, put in order and made complete.
import {readdirSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {byPath} from '../../base/paging/first-sorted.ts'
import {ancestry} from '../../base/paths.ts'
import {PathSet} from './path-set.ts'
import type {TreeModel} from './tree-model.ts'

/** The path is absolute, and has no link above it. */
export type WantedEntry = {path: string} & (
  | {kind: 'file'; bytes: Buffer; mode: number}
  | {kind: 'link'; target: string}
  // It says nothing of what is in the folder.
  | {kind: 'folder'; mode: number}
  // Whatever is there goes, a folder with all in it but what other entries want there.
  | {kind: 'nothing'}
)

/** A folder that is wanted only for what is in it has no mode. */
export type WantedState = WantedEntry | {path: string; kind: 'folder'; mode: undefined}

export interface WantedTree {
  /** By path, each folder before what is in it. */
  entries: Map<string, WantedState>
  /** The folders in which something is wanted. */
  parents: Set<string>
  /** Where the caller has asked for nothing. */
  cleared: PathSet
}

export function toWantedTree(given: WantedEntry[], model: TreeModel): WantedTree {
  const somethings = given.filter(({kind}) => kind !== 'nothing')
  const nothings = given.filter(({kind}) => kind === 'nothing').map(({path}) => path)
  const cleared = new PathSet(nothings)
  const parents = new Set(somethings.flatMap(({path}) => [...ancestry(dirname(path))]))
  const entries = new Map<string, WantedState>()
  for (const path of parents) entries.set(path, {path, kind: 'folder', mode: undefined})
  for (const entry of somethings) {
    if (entry.kind !== 'folder' && parents.has(entry.path))
      throw new Error(`${entry.path} is wanted as a ${entry.kind}, and also as a folder`)
    entries.set(entry.path, entry)
  }

  const emptied = [...entries.values()].filter(
    ({path, kind}) => kind === 'folder' && cleared.covers(path) && model.find(path)?.kind === 'folder',
  )
  const leftovers = emptied.flatMap(({path}) => readdirSync(path).map((name) => join(path, name)))
  for (const path of [...nothings, ...leftovers]) if (!entries.has(path)) entries.set(path, {path, kind: 'nothing'})
  return {entries: new Map([...entries].sort(([, a], [, b]) => byPath(a, b))), parents, cleared}
}
