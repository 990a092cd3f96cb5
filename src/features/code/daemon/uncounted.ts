// The places where a name stands that an answer has not counted.
import {addToGroup} from '../../../base/groups.ts'
import {isCode, languageOf} from '../../../services/syntax/model/languages.ts'
import type {SomePlaces, UncountedPlaces} from '../protocol/findings.ts'
import type {CodeCall} from './call.ts'
import {placeOf, type Span, sortedSpans} from './source.ts'

/** More than this many of a name's other uses tell nothing but that it is common. */
const MAX_LISTED = 2000

/** The mentions that none of the spans touches. */
export function untouchedBy<Item extends Span>(spans: Span[], mentions: Item[]): Item[] {
  const byPath = new Map<string, Span[]>()
  for (const span of spans) addToGroup(byPath, span.source.path, span)
  return mentions.filter(
    ({source, start, end}) => !byPath.get(source.path)?.some((span) => span.start <= end && start <= span.end),
  )
}

export function listUncounted(
  {
    mentions,
    counted,
    unresolved,
    inDocstrings,
  }: {mentions: Span[]; counted: Span[]; unresolved: Span[]; inDocstrings?: Span[]},
  {closed}: CodeCall,
): UncountedPlaces {
  const list = (spans: Span[]): SomePlaces => {
    // Not even the count may show whether a closed file has the name.
    const open = sortedSpans(spans.filter(({source}) => !closed.has(source.path)))
    const isInCode = ({source}: Span): boolean => isCode(languageOf(source.path))
    const ordered = [...open.filter(isInCode), ...open.filter((span) => !isInCode(span))]
    return {places: ordered.slice(0, MAX_LISTED).map(placeOf), total: open.length}
  }
  return {
    unresolved: list(unresolved),
    inDocstrings: inDocstrings && list(inDocstrings),
    others: list(untouchedBy([...counted, ...unresolved, ...(inDocstrings ?? [])], mentions)),
  }
}
