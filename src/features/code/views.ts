// What a server has found, confined and worded for a model.

import {messageOf} from '../../base/errors.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {count, inline} from '../../base/wording.ts'
import {type Confinement, skipIfSecret} from '../../services/access/boundary.ts'
import type {Place, Problem, SymbolInfo} from './protocol/findings.ts'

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
export async function confineDefinitions(places: Place[], context: Confinement & Surroundings): Promise<Place[]> {
  const {boundary} = context
  const open = places.filter(({path}) => !skipIfSecret(path, context))
  const outside = open.map(({path}) => path).filter((path) => !boundary.contains(path))
  if (outside.length > 0) await offerToRead(outside, context)
  return open.map((place) =>
    boundary.contains(place.path)
      ? {...place, path: boundary.show(place.path)}
      : {...place, text: '(outside the roots)'},
  )
}

async function offerToRead(paths: string[], context: Confinement & Surroundings): Promise<void> {
  const {NamedSources} = await import('../../services/access/named-sources.ts')
  try {
    new NamedSources(context).noteNamed(paths)
    context.warn('read_file can read a definition outside the roots by this path, if the user agrees.')
  } catch (error) {
    // The place is an answer even so.
    context.warn(`read_file cannot read this definition, as it could not be noted: ${messageOf(error)}`)
  }
}

export const placeLine = ({path, line, text}: Place): string => `${inline(path)}:${line}: ${text}\n`

export const symbolLine = ({path, start_line, end_line, kind, definer, name_path}: SymbolInfo): string =>
  `${inline(path)}:${linesOf(start_line, end_line)}: ${definer ?? kind} ${name_path}\n`

export const linesOf = (first: number, last: number): string => (last > first ? `${first}-${last}` : `${first}`)

export const problemLine = ({path, line, column, severity, message, code}: Problem): string =>
  `${inline(path)}:${line}:${column}: ${severity}: ${message.replace(/\s*\n\s*/g, ' ')}${code ? ` [${code}]` : ''}\n`

export const describeSources = (sources: string[]): string =>
  sources.length > 0 ? `, from ${sources.join(' and ')}` : ''
