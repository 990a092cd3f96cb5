// The syntax layer reads a text with nothing installed, and runs none of it. It finds the text's definitions, its
// `Region`s, such as comments and strings, and its `SyntaxFault`s (see model/). Most languages are parsed by
// tree-sitter, in trees/. Emacs Lisp has a reader of its own, in lisp/. Each reader is loaded when it is first needed.
import {type GrammarName, isCode, isJson, isMarkup, type LanguageName} from './model/languages.ts'
import {type NestedDefinition, nestDefinitions, type Region, type SyntaxFault} from './model/model.ts'

/** A tree takes about a second and 100 MB for each megabyte. */
const MAX_TREE_LENGTH = 2_000_000
const MAX_OTHER_LENGTH = 8_000_000

const hasGrammar = (language: LanguageName): language is GrammarName => isCode(language) && language !== 'lisp'

/** The longest text that may be given to the functions below. */
export const maxLengthOf = (language: LanguageName): number =>
  hasGrammar(language) ? MAX_TREE_LENGTH : MAX_OTHER_LENGTH

export async function findDefinitions(language: LanguageName, text: string): Promise<NestedDefinition[]> {
  if (isJson(language)) return []
  if (isMarkup(language)) return nestDefinitions((await import('./headings.ts')).findHeadings(language, text))
  if (language === 'lisp') return nestDefinitions((await import('./lisp/lisp.ts')).findLispDefinitions(text))
  return nestDefinitions(await (await import('./trees/trees.ts')).findTreeDefinitions(language, text))
}

export async function findRegions(language: LanguageName, text: string): Promise<Region[]> {
  if (language === 'lisp') return (await import('./lisp/lisp.ts')).findLispRegions(text)
  return hasGrammar(language) ? (await import('./trees/trees.ts')).findTreeRegions(language, text) : []
}

export async function findFaults(language: LanguageName, text: string): Promise<SyntaxFault[]> {
  if (isMarkup(language)) return []
  if (isJson(language)) return (await import('./json.ts')).findJsonFaults(language, text)
  if (language === 'lisp') return (await import('./lisp/lisp.ts')).findLispFaults(text)
  return (await import('./trees/trees.ts')).findTreeFaults(language, text)
}
