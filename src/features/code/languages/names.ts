// Names of symbols, and the paths that models write for them.
import {escapeRegExp} from '../../../base/wording.ts'
import type {Language} from './spec.ts'

export type NameRules = Pick<Language, 'nameCharacters' | 'keywords'>

const nameCharacterOf = ({nameCharacters = ''}: NameRules): string =>
  `[\\p{ID_Continue}${nameCharacters.replace(/[\\\]^-]/g, '\\$&')}]`

/** Matches each name in a text. */
export const namePattern = (language: NameRules): RegExp => new RegExp(`${nameCharacterOf(language)}+`, 'gu')

/** The offsets at which a name stands as a whole word. */
export function occurrencesOf(name: string, text: string, language: NameRules): number[] {
  if (!text.includes(name)) return []
  const character = nameCharacterOf(language)
  const word = new RegExp(`(?<!${character})${escapeRegExp(name)}(?!${character})`, 'gu')
  return [...text.matchAll(word)].map(({index}) => index)
}

export const isIdentifier = (name: string, language: NameRules): boolean =>
  new RegExp(`^(?!\\p{N}|.+#)${nameCharacterOf(language)}+$`, 'u').test(name)

/** Splits `Class/method`, `Class.method`, `Class::method`, and `(*Class).method` as gopls has it. */
export function segmentsOf(namePath: string): string[] {
  const plain = namePath
    .trim()
    .replace(/^\(\*?([^)]+)\)\./, '$1.')
    .replace(/\(\)$/, '')
  const segments = plain.split(/::|[./]/).filter(Boolean)
  return segments.length > 0 ? segments : [namePath]
}

/** The name itself, without the names of what it lies in. */
export const lastSegmentOf = (namePath: string): string => segmentsOf(namePath).at(-1) ?? namePath

export const endsWithSegments = (path: string[], segments: string[]): boolean =>
  segments.length <= path.length &&
  segments.every((segment, index) => segment === path[path.length - segments.length + index])

/** In the order of the protocol's numbers. */
export const SYMBOL_KINDS = [
  ...['file', 'module', 'namespace', 'package', 'class', 'method', 'property', 'field', 'constructor', 'enum'],
  ...['interface', 'function', 'variable', 'constant', 'string', 'number', 'boolean', 'array', 'object', 'key'],
  ...['null', 'enum_member', 'struct', 'event', 'operator', 'type_parameter'],
]
