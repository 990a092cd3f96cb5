// The analyst for a language without a server. It matches a use to a definition by its name alone.
import {checkDeadline} from '../../../base/deadline.ts'
import {ToolError} from '../../../base/errors.ts'
import {inline, quoteClipped} from '../../../base/wording.ts'
import {familyOf, type LanguageName, languageOf} from '../../../services/syntax/model/languages.ts'
import {isProse, regionKindAt, type SyntaxFault} from '../../../services/syntax/model/model.ts'
import type {NameRules} from '../languages/names.ts'
import type {Inspection, IntroducedProblems} from '../protocol/findings.ts'
import type {SymbolQuery} from '../protocol/operations.ts'
import type {Analyst} from './analyst.ts'
import {type CodeCall, ifInTime} from './call.ts'
import {describeBody} from './extent.ts'
import {namesOnLine, occurrencesIn} from './names.ts'
import {severalSymbols} from './position.ts'
import type {ProjectFiles} from './project-files.ts'
import {keyOf, placeOf, type Source, type Span, textOf} from './source.ts'
import {docsOf, type SymbolNode} from './symbols.ts'
import {faultsOf, regionsOf, syntaxSymbolsOf} from './syntax.ts'

const NAME_RULES: Partial<Record<LanguageName, NameRules>> = {
  typescript: {nameCharacters: '$#'},
  java: {nameCharacters: '$'},
  bash: {nameCharacters: '-'},
}

/** Beyond this, a further file that does not parse adds nothing to an answer that is in doubt already. */
const MAX_DOUBTS = 3

export class SyntaxAnalyst implements Analyst {
  readonly call: CodeCall

  constructor(
    protected readonly files: ProjectFiles,
    private readonly family: LanguageName,
  ) {
    this.call = files.call
  }

  async open(path: string): Promise<Source> {
    const source = await this.files.open(path)
    if (await syntaxSymbolsOf(source)) return source
    const message = `${inline(this.call.showPath(path))} is too large to be parsed`
    throw new ToolError('too_large', message, 'Call search_in_files, read_file and edit_file.')
  }

  async symbolsOf(source: Source): Promise<SymbolNode[]> {
    const symbols = await syntaxSymbolsOf(source)
    if (!symbols) this.files.doubtLargeFile(source.path)
    return symbols ?? []
  }

  async outlineEach(sources: Source[], _query: SymbolQuery, visit: (symbols: SymbolNode[]) => void): Promise<void> {
    await this.eachInTime(sources, async (source) => {
      await this.doubtIfUnparsed(source)
      visit(await this.symbolsOf(source))
    })
  }

  /** A fault within one line hides nothing but that line, which in C is as a rule a macro. */
  async doubtIfUnparsed(source: Source): Promise<void> {
    const hidesLines = ({start, end, cause, message}: SyntaxFault): boolean =>
      cause !== undefined || source.lineAt(end) > source.lineAt(start) || message.startsWith('`}`')
    const fault = (await faultsOf(source))?.find(hidesLines)
    if (!fault || this.call.closed.has(source.path) || this.call.doubts.size >= MAX_DOUBTS) return
    const place = `${inline(this.call.showPath(source.path))}:${source.lineAt(fault.cause ?? fault.start)}`
    this.call.doubts.add(`the syntax at ${place} is not understood (${fault.message})`)
  }

  async outlinePaths(paths: string[], visit: (source: Source, symbols: SymbolNode[]) => void): Promise<void> {
    await this.eachInTime(paths, async (path) => {
      const source = await this.files.sourceOf(path)
      if (source) visit(source, await this.symbolsOf(source))
    })
  }

  namesOnLine(source: Source, line: number): Span[] {
    return namesOnLine(source, line, NAME_RULES[this.family] ?? {})
  }

  occurrencesIn(source: Source, name: string): Span[] {
    return occurrencesIn(source, name, NAME_RULES[this.family] ?? {})
  }

  async meaningsOf(at: Span): Promise<string[]> {
    return (await this.#symbolsMeantAt(at)).map((symbol) => keyOf(symbol.at))
  }

  async inspect(at: Span): Promise<Inspection> {
    const name = textOf(at)
    const [symbol, ...others] = await this.#symbolsMeantAt(at)
    if (!symbol) {
      const hint = 'It may be local, or from a library. Only a language server can follow such a name.'
      throw new ToolError('not_found', `No file of the project defines ${quoteClipped(name)}`, hint)
    }
    if (others.length > 0) throw severalSymbols([symbol, ...others], name, this.call)
    const references: string[] = []
    await this.eachInTime(await this.#sourcesWithName(name), async (source) => {
      const regions = (await regionsOf(source)) ?? []
      const defined = new Set((await this.symbolsOf(source)).map(({nameStart}) => nameStart))
      for (const {start} of this.occurrencesIn(source, name))
        if (!defined.has(start) && !isProse(regionKindAt(regions, start))) references.push(source.path)
    })
    return {...this.describe(symbol), implementations: null, references, isByName: true}
  }

  /** Syntax errors are found on the write path, as for every change. */
  async checkEdit(): Promise<IntroducedProblems> {
    return {problems: [], checked: 0, affected: 0}
  }

  protected describe(symbol: SymbolNode): Omit<Inspection, 'implementations' | 'references'> {
    const {name, signature, at} = symbol
    return {name, signature, docs: docsOf(symbol), definition: placeOf(at), ...describeBody(symbol), unresolved: 0}
  }

  protected readonly isOwnFile = (path: string): boolean =>
    familyOf(languageOf(path)) === this.family || path === this.call.caller.path

  /** The file that the call names counts even if the project ignores it. */
  protected async ownSourcesWith(test: (text: string) => boolean): Promise<Source[]> {
    const found = await this.files.sourcesWith(({path, text}) => this.isOwnFile(path) && test(text), this.isOwnFile)
    const named = found.some(({path}) => path === this.call.caller.path)
      ? null
      : await this.files.sourceOf(this.call.caller.path)
    return named && test(named.text) ? [named, ...found] : found
  }

  protected eachInTime<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
    return ifInTime(this.call, 'there was no time to parse each file, and the next call will get further', async () => {
      for (const item of items) {
        await checkDeadline(this.call.softDeadline)
        await work(item)
      }
    })
  }

  #sourcesWithName(name: string): Promise<Source[]> {
    return this.ownSourcesWith((text) => text.includes(name))
  }

  /** What is defined there, or else what has that name: in this file if anything does, and else in the project. */
  async #symbolsMeantAt(at: Span): Promise<SymbolNode[]> {
    const name = textOf(at)
    const inFile = (await this.symbolsOf(at.source)).filter((symbol) => symbol.name === name)
    const own = inFile.find(({nameStart}) => nameStart === at.start)
    if (own && !own.isDeclaration) return [own]
    if (!own && isProse(regionKindAt((await regionsOf(at.source)) ?? [], at.start))) return []

    const inProject: SymbolNode[] = []
    const sources = (await this.#sourcesWithName(name)).filter(({path}) => !this.call.closed.has(path))
    await this.eachInTime(sources, async (source) => {
      inProject.push(...(await this.symbolsOf(source)).filter((symbol) => symbol.name === name))
    })
    const fits = (symbol: SymbolNode): boolean =>
      !symbol.isDeclaration && (!own || symbol.namePath.join('/') === own.namePath.join('/'))
    return (
      [inFile.filter(fits), inProject.filter(fits), own ? [own] : inProject].find((found) => found.length > 0) ?? []
    )
  }
}
