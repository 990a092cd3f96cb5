// Lets a search see unsaved buffers. Their text is searched as files of a scratch folder, by the same program.
import {mkdirSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {asPrefix} from '../../base/paths.ts'
import {scratchFolder} from '../../base/scratch.ts'
import {skipIfSecret} from '../../services/access/boundary.ts'
import {startsAsPrivateKey} from '../../services/access/secrets.ts'
import type {Engine} from './engine.ts'
import {ignoreTest} from './ignore-files.ts'
import type {SearchContext} from './scope.ts'
import {absoluteIn, isVisibleIn, type Scope} from './scope.ts'

/** `files` are the unsaved ones in the scope's folder, by their real paths. */
export async function withUnsaved(
  engineFor: (scope: Scope) => Engine,
  scope: Scope,
  files: string[],
  isWanted: (relative: string) => boolean,
  context: SearchContext,
): Promise<Engine> {
  const folder = scratchFolder(context)
  const isIgnored = ignoreTest(scope, '.rgignore', context.folders)
  const copied = new Set<string>()
  for (const path of files.map((file) => file.slice(asPrefix(scope.folder).length))) {
    const real = absoluteIn(scope, path)
    if (!isVisibleIn(scope, path) || isIgnored(path) || !isWanted(path) || skipIfSecret(real, context)) continue
    const text = await context.unsaved.textOf(real)
    if (text === undefined) continue
    mkdirSync(dirname(join(folder, path)), {recursive: true})
    writeFileSync(join(folder, path), startsAsPrivateKey(text) ? '' : text)
    copied.add(path)
  }
  return overlay(engineFor(scope), engineFor({folder, hidden: true, ignored: true}), copied)
}

function overlay(disk: Engine, copies: Engine, copied: Set<string>): Engine {
  const isSaved = (path: string): boolean => !copied.has(path)
  const split = <Item>(search: (engine: Engine, paths: string[], encoding?: string) => AsyncIterable<Item[]>) =>
    async function* (paths: string[], encoding?: string): AsyncGenerator<Item[]> {
      const [saved, unsaved] = [paths.filter(isSaved), paths.filter((path) => copied.has(path))]
      if (unsaved.length > 0) yield* search(copies, unsaved)
      if (saved.length > 0) yield* search(disk, saved, encoding)
    }
  const count = split((engine, paths, encoding) => engine.count(paths, encoding))
  const {listLegacy} = disk

  return {
    decodes: disk.decodes,
    count,
    locate: split((engine, paths, encoding) => engine.locate(paths, encoding)),
    async *countAll(clue, undecoded) {
      yield* count([...copied])
      const all: string[] = []
      for await (const counts of disk.countAll(clue, all)) yield counts.filter(({path}) => isSaved(path))
      undecoded.push(...all.filter(isSaved))
    },
    list: disk.list,
    listLegacy:
      listLegacy &&
      async function* (clue) {
        for await (const paths of listLegacy(clue)) yield paths.filter(isSaved)
      },
  }
}
