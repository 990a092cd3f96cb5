// What the syntax layer finds in a `Source`. It is kept for as long as that version of the file is.
import {isToolError} from '../../../base/errors.ts'
import {isJson, type LanguageName, languageOf} from '../../../services/syntax/model/languages.ts'
import type {Region, SyntaxFault} from '../../../services/syntax/model/model.ts'
import {findDefinitions, findFaults, findRegions, maxLengthOf} from '../../../services/syntax/syntax.ts'
import type {Source} from './source.ts'
import {type SymbolNode, toSymbolNode} from './symbols.ts'

export function cachedBySource<Value>(compute: (source: Source) => Value): (source: Source) => Value {
  const values = new WeakMap<Source, Value>()
  return (source) => {
    if (!values.has(source)) values.set(source, compute(source))
    return values.get(source) as Value
  }
}

/** Undefined if the file is in no language that the layer reads, or is too large. */
async function readWith<Result>(
  {path, text}: Source,
  read: (language: LanguageName, text: string) => Promise<Result>,
): Promise<Result | undefined> {
  const language = languageOf(path, text)
  if (!language || isJson(language) || text.length > maxLengthOf(language)) return undefined
  try {
    return await read(language, text)
  } catch (error) {
    if (isToolError(error, 'too_large')) return undefined
    throw error
  }
}

export const syntaxSymbolsOf = cachedBySource(
  async (source): Promise<SymbolNode[] | undefined> =>
    (await readWith(source, findDefinitions))?.map((definition) => toSymbolNode(source, definition)),
)

export const faultsOf = cachedBySource((source): Promise<SyntaxFault[] | undefined> => readWith(source, findFaults))

export const regionsOf = cachedBySource((source): Promise<Region[] | undefined> => readWith(source, findRegions))
