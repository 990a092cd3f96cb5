// What an answer says of the places where a name stands that it has not counted.
import {count} from '../../base/wording.ts'
import type {CodeContext} from './context.ts'
import type {Place, SomePlaces, UncountedPlaces} from './protocol/findings.ts'
import {placeLine} from './views.ts'

type Reporter = Pick<CodeContext, 'boundary' | 'budget' | 'warn'>

const MAX_SHOWN = 8

/** Each of these may have to be mended by hand. */
const MAX_UNRESOLVED_SHOWN = 30

export interface UncountedData {
  /** It has those of the other two lists as well. */
  unaccounted: Place[]
  unaccounted_total: number
  unresolved: Place[]
  unresolved_total: number
  docstring_mentions?: Place[]
  docstring_mentions_total?: number
}

function chooseShown({places, total}: SomePlaces, most: number, {boundary, budget}: Reporter): SomePlaces {
  // The answer must not show whether a secret has the name, so these are dropped without a warning.
  const visible = places.filter(({path}) => boundary.contains(path) && !boundary.secrets.has(path))
  // One place from each file tells more than many places from the first file.
  const isFirstOfFile = (place: Place, index: number): boolean => visible[index - 1]?.path !== place.path
  const varied = [...visible.filter(isFirstOfFile), ...visible.filter((place, index) => !isFirstOfFile(place, index))]
  const shown = new Set(varied.slice(0, Math.min(most, Math.ceil(budget / 1000))))
  return {
    places: visible.filter((place) => shown.has(place)).map((place) => ({...place, path: boundary.show(place.path)})),
    total: total - (places.length - visible.length),
  }
}

function listPlaces({places, total}: SomePlaces): string {
  const lines = new Set(places.map((place) => `\n  ${placeLine(place).trimEnd()}`))
  return `${total > places.length ? '; search_in_files finds all' : ''}:${[...lines].join('')}`
}

/** Warns of them, and returns them as data. `verdict` says what became of them, such as "not counted". */
export function reportUncounted(name: string, all: UncountedPlaces, verdict: string, context: Reporter): UncountedData {
  const unresolved = chooseShown(all.unresolved, MAX_UNRESOLVED_SHOWN, context)
  const inDocstrings = all.inDocstrings && chooseShown(all.inDocstrings, MAX_SHOWN, context)
  const others = chooseShown(all.others, MAX_SHOWN, context)
  if (unresolved.total > 0)
    context.warn(
      `${count(unresolved.total, 'place')} in code may or may not be this ${name}, ${verdict}${listPlaces(unresolved)}`,
    )
  if (inDocstrings && inDocstrings.total > 0)
    context.warn(
      `${count(inDocstrings.total, 'mention')} of ${name} in docstrings ${verdict}${listPlaces(inDocstrings)}`,
    )
  if (others.total > 0) {
    const what = `${count(others.total, 'other occurrence')} of ${name} ${verdict}`
    context.warn(`${what} (comments, strings, other files or other symbols)${listPlaces(others)}`)
  }
  const lists = [unresolved, inDocstrings ?? [], others].flat()
  return {
    unaccounted: lists.flatMap(({places}) => places),
    unaccounted_total: lists.reduce((sum, {total}) => sum + total, 0),
    unresolved: unresolved.places,
    unresolved_total: unresolved.total,
    docstring_mentions: inDocstrings?.places,
    docstring_mentions_total: inDocstrings?.total,
  }
}

/** For a rename that is refused, of which nothing else is to be said. */
export function reportUnresolved({unresolved}: UncountedPlaces, context: Reporter): SomePlaces {
  const shown = chooseShown(unresolved, MAX_UNRESOLVED_SHOWN, context)
  if (shown.total > 0) context.warn(`These may or may not be the symbol${listPlaces(shown)}`)
  return shown
}
