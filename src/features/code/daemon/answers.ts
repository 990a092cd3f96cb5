// The answer to each question of protocol/operations.ts.
import {escapeRegExp} from '../../../base/wording.ts'
import {lastSegmentOf} from '../languages/names.ts'
import {handlesFile} from '../languages/projects.ts'
import type {CheckedFiles, Place, SymbolInfo} from '../protocol/findings.ts'
import type {SymbolEdit, SymbolPosition, SymbolQuery} from '../protocol/operations.ts'
import {checkFiles} from './diagnostics.ts'
import {proposeEdit} from './edit.ts'
import {findSymbolsIn} from './find.ts'
import {inspectPosition} from './inspect.ts'
import {resolvePosition} from './position.ts'
import {definitionsOf, findUnaccounted, mentionsOf, referencesTo, withoutDeclarations} from './references.ts'
import {proposeRename} from './rename.ts'
import type {Router} from './router.ts'
import {placeOf, textOf} from './source.ts'
import {enclosingName, infoOf, symbolsOf} from './symbols.ts'

export const startServer = (router: Router) =>
  router.withFile(async (session, path) => {
    await session.open(path)
    await session.whenReady()
  })

export const outlineFile = (router: Router) =>
  router.withFile(async (session, path) => {
    const symbols = await symbolsOf(session, await session.open(path))
    return symbols.map((symbol) => ({...infoOf(symbol), depth: symbol.depth}))
  })

export async function findSymbols(router: Router, query: SymbolQuery) {
  const name = escapeRegExp(lastSegmentOf(query.query))
  const pattern = query.exact ? new RegExp(`${name}(?!\\w)`) : new RegExp(name, 'i')
  const byProject: SymbolInfo[][] = []
  await router.withEachProject(
    (text) => pattern.test(text),
    async (session, sources) => {
      byProject.push(await findSymbolsIn(session, sources, query))
    },
  )
  return byProject.flat()
}

export const inspectSymbol = (router: Router, position: SymbolPosition) =>
  router.withFile((session, path) => inspectPosition(session, path, position))

export const findDefinitions = (router: Router, position: SymbolPosition) =>
  router.withFile(async (session, path) => {
    const at = await resolvePosition(session, path, position)
    const name = textOf(at)
    const definitions = await definitionsOf(session, at, await mentionsOf(session, name))
    return {name, places: definitions.map(placeOf)}
  })

export const findReferences = (
  router: Router,
  {includeDeclaration, ...position}: SymbolPosition & {includeDeclaration: boolean},
) =>
  router.withFile(async (session, path) => {
    await session.removeMasks()
    const at = await resolvePosition(session, path, position)
    const name = textOf(at)
    const mentions = await mentionsOf(session, name)
    const all = await referencesTo(session, at, mentions)
    const wanted = includeDeclaration ? all : await withoutDeclarations(session, at, all)
    return {name, places: wanted.map(placeOf), unaccounted: findUnaccounted(session, mentions, all)}
  })

export const nameEnclosingSymbols = (router: Router, places: Omit<Place, 'text'>[]) =>
  router.withFile(async (session) => {
    const names: (string | null)[] = places.map(() => null)
    const files = [...new Set(places.map(({path}) => path))].filter((file) => handlesFile(session.spec, file))
    await session.ifInTime('there was no time to name each enclosing symbol', () =>
      session.inBatches(files, async (file) => {
        const source = await session.sourceOf(file)
        if (!source) return
        const symbols = await symbolsOf(session, source)
        for (const [index, {path, line, column}] of places.entries()) {
          if (path === file) names[index] = enclosingName(symbols, source.offsetAt(line, column))
        }
      }),
    )
    return names
  })

export async function findProblems(router: Router) {
  const byProject: CheckedFiles[] = []
  const files = await router.withEachProject(
    () => true,
    async (session, sources) => {
      const progress: CheckedFiles = {problems: [], checked: []}
      await session.ifInTime('the deadline came first', () => checkFiles(session, sources, progress))
      byProject.push(progress)
    },
  )
  const checked = new Set(byProject.flatMap((project) => project.checked))
  return {
    problems: byProject.flatMap((project) => project.problems),
    checked: [...checked],
    unchecked: files.filter((file) => !checked.has(file)),
  }
}

export const renameSymbol = (router: Router, args: SymbolPosition & {newName: string}) =>
  router.withFile((session, path) => proposeRename(session, path, args))

export const editSymbol = (router: Router, edit: SymbolEdit) =>
  router.withFile((session, path) => proposeEdit(session, path, edit))
