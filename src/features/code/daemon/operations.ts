// All that a call can ask of the daemon. The answers are not confined yet: the call does that.
import {escapeRegExp} from '../../../base/wording.ts'
import type {Place, SymbolInfo, SymbolPosition} from '../languages/messages.ts'
import {takes} from '../languages/projects.ts'
import {type Checked, check} from './diagnostics.ts'
import {editSymbol, type SymbolEdit} from './edit.ts'
import {findSymbols, nameIn, type SymbolQuery} from './find.ts'
import {inspect} from './inspect.ts'
import {resolvePosition} from './position.ts'
import {definitionsOf, mentionsOf, referencesTo, unaccounted, withoutDeclarations} from './references.ts'
import {rename} from './rename.ts'
import type {Router} from './router.ts'
import {placeOf, textOf} from './source.ts'
import {enclosingName, infoOf, symbolsOf} from './symbols.ts'

export const operations = {
  status: async (router: Router, _args: object) => ({pid: process.pid, servers: router.pool.status()}),

  start: (router: Router, _args: object) =>
    router.withFile(async (session, path) => {
      await session.open(path)
      await session.whenReady()
      return true
    }),

  outline: (router: Router, _args: object) =>
    router.withFile(async (session, path) =>
      (await symbolsOf(session, await session.open(path))).map((symbol) => ({...infoOf(symbol), depth: symbol.depth})),
    ),

  async find(router: Router, query: SymbolQuery) {
    const pattern = query.exact
      ? new RegExp(`${escapeRegExp(nameIn(query))}(?!\\w)`)
      : new RegExp(escapeRegExp(nameIn(query)), 'i')
    const found: SymbolInfo[] = []
    await router.withEach(
      (text) => pattern.test(text),
      async (session, sources) => {
        for (const symbol of await findSymbols(session, sources, query)) found.push(symbol)
      },
    )
    return found
  },

  inspect: (router: Router, position: SymbolPosition) =>
    router.withFile((session, path) => inspect(session, path, position)),

  definition: (router: Router, position: SymbolPosition) =>
    router.withFile(async (session, path) => {
      const at = await resolvePosition(session, path, position)
      return {
        name: textOf(at),
        places: (await definitionsOf(session, at, await mentionsOf(session, textOf(at)))).map(placeOf),
      }
    }),

  references: (router: Router, {includeDeclaration, ...position}: SymbolPosition & {includeDeclaration: boolean}) =>
    router.withFile(async (session, path) => {
      const at = await resolvePosition(session, path, position)
      const mentions = await mentionsOf(session, textOf(at))
      const all = await referencesTo(session, at, mentions)
      const spans = includeDeclaration ? all : await withoutDeclarations(session, at, all)
      return {name: textOf(at), places: spans.map(placeOf), unaccounted: unaccounted(session, mentions, all)}
    }),

  /** Apart from `references`, as only those on one page need it. */
  enclosing: (router: Router, {places}: {places: Pick<Place, 'path' | 'line' | 'column'>[]}) =>
    router.withFile(async (session) => {
      const names: (string | null)[] = places.map(() => null)
      await session.ifInTime('there was no time to name each enclosing symbol', () =>
        session.inBatches([...new Set(places.map(({path}) => path))], async (file) => {
          const source = takes(session.spec, file) && (await session.sourceOf(file))
          if (!source) return
          const symbols = await symbolsOf(session, source)
          places.forEach(({path, line, column}, index) => {
            const offset = source.offsetOf({line: line - 1, character: column - 1}, true)
            if (path === file) names[index] = enclosingName(symbols, offset)
          })
        }),
      )
      return names
    }),

  async diagnostics(router: Router, _args: object) {
    const result: Checked = {problems: [], checked: []}
    const files = await router.withEach(
      () => true,
      async (session, sources) => {
        const own: Checked = {problems: [], checked: []}
        await session.ifInTime('the deadline came first', async () => void (await check(session, sources, own)))
        result.problems = result.problems.concat(own.problems)
        result.checked = result.checked.concat(own.checked)
      },
    )
    const checked = new Set(result.checked)
    return {...result, unchecked: files.filter((file) => !checked.has(file))}
  },

  rename: (router: Router, args: SymbolPosition & {newName: string}) =>
    router.withFile((session, path) => rename(session, path, args)),

  edit: (router: Router, edit: SymbolEdit) => router.withFile((session, path) => editSymbol(session, path, edit)),
}

export type Operations = typeof operations
