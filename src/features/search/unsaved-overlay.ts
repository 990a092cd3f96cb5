// Lets a search see unsaved buffers. Their text is searched as files of a scratch folder, by the same program.
import {mkdirSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {asPrefix} from '../../base/paths.ts'
import {scratchFolder} from '../../base/scratch.ts'
import {skipIfSecret} from '../../services/access/boundary.ts'
import {isSecretText} from '../../services/access/secret-text.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import type {Engine, LeftOut} from './engine.ts'
import {createIgnoreTest} from './ignore-files.ts'
import {absoluteIn, isVisibleIn, type Scope, type SearchContext} from './scope.ts'

/** `files` are the unsaved ones in the scope's folder, by their real paths. */
export async function withUnsaved(
  engineFor: (scope: Scope) => Engine,
  scope: Scope,
  files: string[],
  isWanted: (relative: string) => boolean,
  context: SearchContext,
): Promise<Engine> {
  const folder = scratchFolder(context)
  const isIgnored = createIgnoreTest(scope, '.rgignore', context.folders, context.warn)
  const copied = new Set<string>()
  for (const path of files.map((file) => file.slice(asPrefix(scope.folder).length))) {
    const real = absoluteIn(scope, path)
    if (!isVisibleIn(scope, path) || isIgnored(path) || !isWanted(path) || skipIfSecret(real, context)) continue
    const text = await context.unsaved.textOf(real)
    if (text === undefined) continue
    mkdirSync(dirname(join(folder, path)), {recursive: true})
    const isSecret = isSecretText(text, real, context.boundary)
    if (isSecret) context.warn(WITHHELD_WARNING)
    writeFileSync(join(folder, path), isSecret ? '' : text)
    copied.add(path)
  }
  return overlay(engineFor(scope), engineFor({folder, hidden: true, ignored: true}), copied)
}

function overlay(disk: Engine, copies: Engine, copied: Set<string>): Engine {
  const isSaved = (path: string): boolean => !copied.has(path)
  const split = <Item>(search: (engine: Engine, paths: string[], refused?: string[]) => AsyncIterable<Item[]>) =>
    async function* (paths: string[], refused?: string[]): AsyncGenerator<Item[]> {
      const saved = paths.filter(isSaved)
      const unsaved = paths.filter((path) => copied.has(path))
      if (unsaved.length > 0) yield* search(copies, unsaved)
      if (saved.length > 0) yield* search(disk, saved, refused)
    }
  const count = split((engine, paths, refused) => engine.count(paths, refused))

  return {
    readsMarks: disk.readsMarks,
    count,
    locate: split((engine, paths) => engine.locate(paths)),
    async *countAll(clue, leftOut) {
      yield* count([...copied])
      const onDisk: LeftOut = {...leftOut, refused: []}
      for await (const counts of disk.countAll(clue, onDisk)) yield counts.filter(({path}) => isSaved(path))
      leftOut.refused = onDisk.refused.filter(isSaved)
      leftOut.passedOver = onDisk.passedOver?.filter(isSaved)
    },
    locateIn: disk.locateIn,
    list: disk.list,
    async *listBeyondAscii(clue) {
      for await (const paths of disk.listBeyondAscii(clue)) yield paths.filter(isSaved)
    },
  }
}
