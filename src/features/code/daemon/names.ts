// Names as they stand in a text, by the characters that a language allows in them.
import {type NameRules, namePattern, occurrencesOf} from '../languages/names.ts'
import {type Source, type Span, textOf} from './source.ts'

export function namesOnLine(source: Source, line: number, rules: NameRules): Span[] {
  const [start, end] = source.boundsOfLine(line)
  return [...source.text.slice(start, end).matchAll(namePattern(rules))]
    .map(({index, 0: name}) => ({source, start: start + index, end: start + index + name.length}))
    .filter((span) => !rules.keywords?.includes(textOf(span)) && !/^\d/.test(textOf(span)))
}

export const occurrencesIn = (source: Source, name: string, rules: NameRules): Span[] =>
  occurrencesOf(name, source.text, rules).map((start) => ({source, start, end: start + name.length}))
