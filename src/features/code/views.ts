// What a server has found, confined and worded for a model.

import {messageOf} from '../../base/errors.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {count, inline} from '../../base/wording.ts'
import {type Confinement, skipIfSecret} from '../../services/access/boundary.ts'
import {NamedSources} from '../../services/access/named-sources.ts'
import type {CodeContext} from './context.ts'
import type {Place, Problem, SymbolInfo, UnaccountedPlaces} from './protocol/findings.ts'

const UNACCOUNTED_SHOWN = 8

/** Keeps the items that lie in the roots and are not secret, and writes their paths as answers show them. */
export function confineResults<Item extends {path: string}>(items: Item[], context: Confinement): Item[] {
  const {boundary} = context
  const inside = items.filter(({path}) => boundary.contains(path))
  if (inside.length < items.length)
    context.warn(`${count(items.length - inside.length, 'result')} outside the roots left out.`)
  return inside
    .filter(({path}) => !skipIfSecret(path, context))
    .map((item) => ({...item, path: boundary.show(item.path)}))
}

/** A definition in a library is worth knowing of. Its text is not shown, but `read_file` may now ask for it. */
export function confineDefinitions(places: Place[], context: Confinement & Surroundings): Place[] {
  const {boundary} = context
  const open = places.filter(({path}) => !skipIfSecret(path, context))
  const outside = open.map(({path}) => path).filter((path) => !boundary.contains(path))
  if (outside.length > 0) offerToRead(outside, context)
  return open.map((place) =>
    boundary.contains(place.path)
      ? {...place, path: boundary.show(place.path)}
      : {...place, text: '(outside the roots)'},
  )
}

function offerToRead(paths: string[], context: Confinement & Surroundings): void {
  try {
    new NamedSources(context).noteNamed(paths)
    context.warn('read_file can read a definition outside the roots by this path, if the user agrees.')
  } catch (error) {
    // The place is an answer even so.
    context.warn(`read_file cannot read this definition, as it could not be noted: ${messageOf(error)}`)
  }
}

export const placeLine = ({path, line, text}: Place): string => `${inline(path)}:${line}: ${text}\n`

export const symbolLine = ({path, start_line, end_line, kind, name_path}: SymbolInfo): string =>
  `${inline(path)}:${linesOf(start_line, end_line)}: ${kind} ${name_path}\n`

export const linesOf = (first: number, last: number): string => (last > first ? `${first}-${last}` : `${first}`)

export const problemLine = ({path, line, column, severity, message, code}: Problem): string =>
  `${inline(path)}:${line}:${column}: ${severity}: ${message.replace(/\s*\n\s*/g, ' ')}${code ? ` [${code}]` : ''}\n`

/** Warns of the places where the name stands that the server did not account for, and returns them as data. */
export function reportUnaccounted(
  name: string,
  all: UnaccountedPlaces,
  verdict: string,
  context: Pick<CodeContext, 'boundary' | 'budget' | 'warn'>,
): {unaccounted: Place[]; unaccounted_total: number} {
  // The answer must not show whether a secret has the name, so these are dropped without a warning.
  const visible = all.places.filter(({path}) => context.boundary.contains(path) && !context.boundary.secrets.has(path))
  const total = all.total - (all.places.length - visible.length)
  // One place from each file tells more than many places from the first file.
  const isFirstOfFile = (place: Place, index: number): boolean => visible[index - 1]?.path !== place.path
  const varied = [...visible.filter(isFirstOfFile), ...visible.filter((place, index) => !isFirstOfFile(place, index))]
  const shown = confineResults(varied.slice(0, Math.min(UNACCOUNTED_SHOWN, Math.ceil(context.budget / 1000))), context)
  if (total > 0) {
    const rest = total > shown.length ? '; search_in_files finds all' : ''
    const lines = [...new Set(shown.map((place) => `\n  ${placeLine(place).trimEnd()}`))].join('')
    context.warn(
      `${count(total, 'other occurrence')} of ${name} ${verdict} (comments, strings, other symbols, or code that the server cannot follow)${rest}:${lines}`,
    )
  }
  return {unaccounted: shown, unaccounted_total: total}
}
