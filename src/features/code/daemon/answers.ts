// The answer to each question of protocol/operations.ts.

import {escapeRegExp} from '../../../base/wording.ts'
import {lastSegmentOf} from '../languages/names.ts'
import type {CheckedFiles, Place, SymbolInfo} from '../protocol/findings.ts'
import type {MapQuery, SymbolEdit, SymbolFilter, SymbolPosition, SymbolQuery} from '../protocol/operations.ts'
import {ifInTime} from './call.ts'
import {checkFiles} from './diagnostics.ts'
import {proposeEdit} from './edit.ts'
import {findSymbolsIn} from './find.ts'
import {drawMap} from './map.ts'
import {outlineOf} from './outline.ts'
import {resolvePosition} from './position.ts'
import type {Router} from './router.ts'
import {containing, placeOf, textOf} from './source.ts'
import {enclosingName} from './symbols.ts'

export async function startServer(router: Router): Promise<void> {
  if (!router.hasServer) return
  await router.withSession(async (session, path) => {
    await session.open(path)
    await session.whenReady()
  })
}

export const outlineFile = (router: Router, filter: SymbolFilter) =>
  router.withSyntaxFirst((analyst, path) => outlineOf(analyst, path, filter))

export const mapFolder = (router: Router, query: MapQuery) =>
  router.withFolder((files, paths) => drawMap(files, paths, query))

export async function findSymbols(router: Router, query: SymbolQuery) {
  const name = lastSegmentOf(query.query)
  const pattern = query.exact ? new RegExp(`${escapeRegExp(name)}(?!\\w)`) : new RegExp(escapeRegExp(name), 'i')
  const byAnalyst: SymbolInfo[][] = []
  await router.withEachAnalyst(containing(name, pattern), async (analyst, sources) => {
    byAnalyst.push(await findSymbolsIn(analyst, sources, query))
  })
  return byAnalyst.flat()
}

export const inspectSymbol = (router: Router, position: SymbolPosition) =>
  router.withAnalyst(async (analyst, path) => analyst.inspect(await resolvePosition(analyst, path, position)))

export const findDefinitions = (router: Router, position: SymbolPosition) =>
  router.withResolver(async (resolver, path) => {
    const at = await resolvePosition(resolver, path, position)
    return {name: textOf(at), places: (await resolver.findDefinitions(at)).map(placeOf)}
  })

export const findReferences = (
  router: Router,
  {includeDeclaration, ...position}: SymbolPosition & {includeDeclaration: boolean},
) =>
  router.withResolver(async (resolver, path) => {
    const at = await resolvePosition(resolver, path, position)
    const {spans, ...rest} = await resolver.findReferences(at, includeDeclaration)
    return {name: textOf(at), places: spans.map(placeOf), ...rest}
  })

export const nameEnclosingSymbols = (router: Router, places: Omit<Place, 'text'>[]) =>
  router.withAnalyst(async (analyst) => {
    const names: (string | null)[] = places.map(() => null)
    await analyst.outlinePaths([...new Set(places.map(({path}) => path))], (source, symbols) => {
      for (const [index, {path, line, column}] of places.entries()) {
        if (path === source.path) names[index] = enclosingName(symbols, source.offsetAt(line, column))
      }
    })
    return names
  })

export async function findProblems(router: Router) {
  const byProject: CheckedFiles[] = []
  const files = await router.withEachProject(async (session, sources) => {
    const progress: CheckedFiles = {problems: [], checked: []}
    await ifInTime(session.call, 'the deadline came first', () => checkFiles(session, sources, progress))
    byProject.push(progress)
  })
  const checked = new Set(byProject.flatMap((project) => project.checked))
  return {
    problems: byProject.flatMap((project) => project.problems),
    checked: [...checked],
    unchecked: files.filter((file) => !checked.has(file)),
  }
}

export const renameSymbol = (router: Router, {newName, ...position}: SymbolPosition & {newName: string}) =>
  router.withResolver(async (resolver, path) =>
    resolver.proposeRename(await resolvePosition(resolver, path, position), newName),
  )

export const editSymbol = (router: Router, edit: SymbolEdit) =>
  router.withAnalyst((analyst, path) => proposeEdit(analyst, path, edit))
