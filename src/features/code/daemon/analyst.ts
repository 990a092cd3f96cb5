// Who answers for a file. With a language server that is a `ServerAnalyst`. Without one, a `SyntaxAnalyst` knows what
// each file defines, but not which of those a name means. For Emacs Lisp, a `LispAnalyst` knows that too.
import type {Inspection, IntroducedProblems, ProposedRename, Rewrite, UncountedPlaces} from '../protocol/findings.ts'
import type {SymbolQuery} from '../protocol/operations.ts'
import type {CodeCall} from './call.ts'
import type {Source, Span} from './source.ts'
import type {SymbolNode} from './symbols.ts'

export interface Analyst {
  readonly call: CodeCall
  /** The file that the call names. */
  open(path: string): Promise<Source>
  /** Each symbol comes before those within it. The local variables of functions are left out. */
  symbolsOf(source: Source): Promise<SymbolNode[]>
  /** For an analyst that can lose definitions in a file which does not parse. */
  doubtIfUnparsed?(source: Source): Promise<void>
  /** Hands over the symbols of each file that may have a match. It stops with a doubt when time runs out. */
  outlineEach(sources: Source[], query: SymbolQuery, visit: (symbols: SymbolNode[]) => void): Promise<void>
  /** The same for the files at these paths, as far as they are the analyst's. */
  outlinePaths(paths: string[], visit: (source: Source, symbols: SymbolNode[]) => void): Promise<void>
  /** Keywords and numbers are not names. */
  namesOnLine(source: Source, line: number): Span[]
  occurrencesIn(source: Source, name: string): Span[]
  /** Keys for what the name there stands for, of which two uses of one symbol share some. None if that is not known. */
  meaningsOf(at: Span): Promise<string[]>
  inspect(at: Span): Promise<Inspection>
  /** `replaced` is the symbol that the change replaces, whose users it may break. */
  checkEdit(rewrite: Rewrite, replaced: SymbolNode | undefined): Promise<IntroducedProblems>
}

export interface References extends UncountedPlaces {
  spans: Span[]
  /** Such as "function", where one name can be several things. */
  kind?: string
}

/** An analyst that can follow a name from its uses to its definition and back. */
export interface Resolver extends Analyst {
  findDefinitions(at: Span): Promise<Span[]>
  findReferences(at: Span, includeDeclaration: boolean): Promise<References>
  /** Nothing is written here. */
  proposeRename(at: Span, newName: string): Promise<ProposedRename>
}
