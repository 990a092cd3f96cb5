// The analyst for a file that has a language server.
import type {SymbolInformation} from 'vscode-languageserver-protocol'
import {lastSegmentOf} from '../languages/names.ts'
import {handlesFile} from '../languages/projects.ts'
import type {Inspection, IntroducedProblems, ProposedRename, Rewrite} from '../protocol/findings.ts'
import type {SymbolQuery} from '../protocol/operations.ts'
import {accountForMentions} from './accounting.ts'
import type {References, Resolver} from './analyst.ts'
import {type CodeCall, ifInTime} from './call.ts'
import {ifRefusedReturn} from './failures.ts'
import {inspectWithServer} from './inspect.ts'
import {findIntroducedProblems} from './introduced.ts'
import {namesOnLine, occurrencesIn} from './names.ts'
import {definitionsOf, mentionsOf, referencesTo, requestDeclarationsEarly, withoutDeclarations} from './references.ts'
import {renameWithServer} from './rename.ts'
import {symbolsOf} from './server-symbols.ts'
import type {Session} from './session.ts'
import {keyOf, type Source, type Span, textOf} from './source.ts'
import type {SymbolNode} from './symbols.ts'
import {listUncounted} from './uncounted.ts'

/** Up to this number of files, each is outlined without a look at the server's index. */
const FEW_FILES = 8

export class ServerAnalyst implements Resolver {
  readonly call: CodeCall

  constructor(private readonly session: Session) {
    this.call = session.call
  }

  open(path: string): Promise<Source> {
    return this.session.open(path)
  }

  symbolsOf(source: Source): Promise<SymbolNode[]> {
    return symbolsOf(this.session, source)
  }

  /** Servers' own searches for symbols are capped, partial or missing. So each file that has the text is outlined. */
  async outlineEach(sources: Source[], query: SymbolQuery, visit: (symbols: SymbolNode[]) => void): Promise<void> {
    const {session} = this
    await ifInTime(session.call, `${session.spec.name} had not read all of the project in time`, async () => {
      await session.inBatches(await this.#narrowByIndex(sources, query), async (source) =>
        visit(await this.symbolsOf(source)),
      )
    })
  }

  async outlinePaths(paths: string[], visit: (source: Source, symbols: SymbolNode[]) => void): Promise<void> {
    const {session} = this
    const sources = await session.sourcesOf(paths.filter((path) => handlesFile(session.spec, path)))
    await ifInTime(session.call, 'there was no time to name each enclosing symbol', () =>
      session.inBatches(sources, async (source) => visit(source, await this.symbolsOf(source))),
    )
  }

  namesOnLine(source: Source, line: number): Span[] {
    return namesOnLine(source, line, this.session.spec)
  }

  occurrencesIn(source: Source, name: string): Span[] {
    return occurrencesIn(source, name, this.session.spec)
  }

  async meaningsOf(at: Span): Promise<string[]> {
    return (await this.session.spansAt('textDocument/definition', at).catch(ifRefusedReturn([]))).map(keyOf)
  }

  inspect(at: Span): Promise<Inspection> {
    return inspectWithServer(this.session, at)
  }

  async checkEdit(rewrite: Rewrite, replaced: SymbolNode | undefined): Promise<IntroducedProblems> {
    const {session} = this
    const dependents = replaced ? await this.#findDependents(replaced) : []
    return findIntroducedProblems(session, [rewrite], dependents)
  }

  findDefinitions(at: Span): Promise<Span[]> {
    return definitionsOf(this.session, at)
  }

  async findReferences(at: Span, includeDeclaration: boolean): Promise<References> {
    const {session} = this
    await session.removeMasks()
    if (!includeDeclaration) requestDeclarationsEarly(session, at)
    const search = mentionsOf(session, textOf(at))
    const [mentions, listed] = await Promise.all([search, referencesTo(session, at, search)])
    const {counted, unresolved} = await accountForMentions(session, at, mentions, listed)
    return {
      spans: includeDeclaration ? counted : await withoutDeclarations(session, at, counted),
      ...listUncounted({mentions, counted, unresolved}, this.call),
    }
  }

  proposeRename(at: Span, newName: string): Promise<ProposedRename> {
    return renameWithServer(this.session, at, newName)
  }

  /** The files that have the symbol's name, and those that use it under another. */
  async #findDependents({name, at}: SymbolNode): Promise<string[]> {
    const {session} = this
    const search = mentionsOf(session, name)
    const mentions = await search
    const references = mentions.length > 0 ? await referencesTo(session, at, search).catch(ifRefusedReturn([])) : []
    return [...references, ...mentions].map(({source}) => source.path).filter((file) => handlesFile(session.spec, file))
  }

  /** Parsing a file can take seconds. Where the server has an index, that tells which files only use the name. */
  async #narrowByIndex(sources: Source[], query: SymbolQuery): Promise<Source[]> {
    const {session} = this
    const {indexed} = session.server.connection.launch
    if (!indexed || sources.length <= FEW_FILES) return sources
    await session.show(sources.slice(0, 1))
    await session.whenReady()
    const symbols = await session.request<SymbolInformation[] | null>('workspace/symbol', {
      query: lastSegmentOf(query.query),
    })
    const hits = new Set(
      await Promise.all((symbols ?? []).map(async ({location}) => (await session.sourceAt(location.uri))?.path)),
    )
    return sources.filter(({path}) => hits.has(path) || !indexed.has(path))
  }
}
