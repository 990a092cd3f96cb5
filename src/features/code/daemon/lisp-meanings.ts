// What the uses of a Lisp symbol stand for. Global names are the same in every file, so a use means a `LispTarget` if it lies
// in one of its spaces and no local binding hides it.
import type {Space} from '../../../services/syntax/lisp/definers.ts'
import type {Use} from '../../../services/syntax/lisp/scope.ts'
import {findUses} from '../../../services/syntax/lisp/uses.ts'
import type {Source, Span} from './source.ts'
import {cachedBySource} from './syntax.ts'

export type LispUse = Use & Span

export interface LispTarget {
  name: string
  /** Empty if nothing tells. */
  spaces: Space[]
  /** For a local name, where it is bound. */
  local?: {source: Source; start: number}
}

export interface SortedUses {
  counted: LispUse[]
  unresolved: LispUse[]
}

/** All that the project has of one symbol. */
export interface LispSymbol extends SortedUses {
  target: LispTarget
  /** Where it is defined or bound by its own name. */
  definitions: LispUse[]
  /** The definitions that make it along with their own name, each with what it is made from. */
  makers: {maker: LispUse; from: Span}[]
}

/** A quoted symbol is a group or a feature only where a known form says so. */
const RIVAL_SPACES: Space[] = ['function', 'variable', 'face', 'type']

export const usesOf = cachedBySource((source): LispUse[] => findUses(source.text).map((use) => ({...use, source})))

export const isDefinition = ({basis}: Use): boolean => basis === 'definition'

const overlap = (some: Space[], others: Space[]): boolean => some.some((space) => others.includes(space))

/** `uses` are all that have its name. For a quoted symbol with several definitions, there is a target for each. */
export function targetsOf(use: LispUse, uses: LispUse[]): LispTarget[] {
  const {name, spaces, binding, source} = use
  const definitions = uses.filter(isDefinition)
  const isSpecial = binding?.isDynamic && definitions.some((each) => each.spaces.includes('variable'))
  if (binding && !isSpecial) return [{name, spaces, local: {source, start: binding.start}}]
  const meant = definitions.filter((each) =>
    spaces.length > 0
      ? overlap(each.spaces, spaces) || (each.spaces.length === 0 && overlap(spaces, RIVAL_SPACES))
      : true,
  )
  // A minor mode is a function and a variable at once, and a macro that gtools does not know may define either.
  if (meant.some((each) => each.spaces.length === 0)) return [{name, spaces: []}]
  if (spaces.length > 0) return [{name, spaces: [...new Set([...spaces, ...meant.flatMap((each) => each.spaces)])]}]
  const rivals = meant.filter((each) => overlap(each.spaces, RIVAL_SPACES))
  const distinct = new Map((rivals.length > 0 ? rivals : meant).map((each) => [each.spaces[0], each.spaces]))
  return distinct.size > 0 ? [...distinct.values()].map((each) => ({name, spaces: each})) : [{name, spaces: []}]
}

export function sortUses(target: LispTarget, uses: LispUse[]): SortedUses {
  const known = uses.filter(({basis, binding}) => basis === 'definition' || (basis === 'form' && !binding))
  const knownSpaces = known.flatMap(({spaces}) => spaces)
  const verdicts = uses.map((use) =>
    target.local ? judgeForLocal(use, target) : judgeForGlobal(use, target, knownSpaces),
  )
  return {
    counted: uses.filter((_, index) => verdicts[index] === 'same'),
    unresolved: uses.filter((_, index) => verdicts[index] === 'unresolved'),
  }
}

type Sameness = 'same' | 'other' | 'unresolved'

function judgeForLocal({source, binding, basis}: LispUse, {local}: LispTarget): Sameness {
  if (source.path !== local?.source.path || binding?.start !== local.start) return 'other'
  return basis === 'unknown' ? 'unresolved' : 'same'
}

function judgeForGlobal({spaces, basis, binding}: LispUse, target: LispTarget, knownSpaces: Space[]): Sameness {
  if (binding && !(binding.isDynamic && target.spaces.includes('variable'))) {
    return basis === 'unknown' ? 'unresolved' : 'other'
  }
  if (basis === 'unknown') return 'unresolved'
  if (target.spaces.length === 0) return spaces.length === 0 || overlap(spaces, RIVAL_SPACES) ? 'same' : 'other'
  if (overlap(spaces, target.spaces)) return 'same'
  if (spaces.length === 0) {
    const hasRival = knownSpaces.some(
      (space) => [...RIVAL_SPACES, 'property'].includes(space) && !target.spaces.includes(space),
    )
    if (!hasRival) return 'same'
    return overlap(target.spaces, RIVAL_SPACES) ? 'unresolved' : 'other'
  }
  // It reads like a variable or a call, but nothing in the project is one. Some macro may take the name bare.
  return basis === 'position' && !overlap(spaces, knownSpaces) ? 'unresolved' : 'other'
}

export function describeTarget({spaces: [space], local}: LispTarget): string | undefined {
  if (local) return `local ${space ?? 'variable'}`
  return space === 'other' ? undefined : space
}
