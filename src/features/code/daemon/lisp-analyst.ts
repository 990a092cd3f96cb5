// The analyst for Emacs Lisp. It needs no Emacs, and knows just what the project's own files say.
import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import type {MadeName} from '../../../services/syntax/lisp/definers.ts'
import {isProse, regionKindAt} from '../../../services/syntax/model/model.ts'
import type {Inspection, ProposedRename, UncountedPlaces} from '../protocol/findings.ts'
import type {References, Resolver} from './analyst.ts'
import {
  describeTarget,
  isDefinition,
  type LispSymbol,
  type LispTarget,
  type LispUse,
  type SortedUses,
  sortUses,
  targetsOf,
  usesOf,
} from './lisp-meanings.ts'
import {planLispRename} from './lisp-rename.ts'
import {occurrencesIn} from './names.ts'
import {severalSymbols} from './position.ts'
import {keyOf, placeOf, type Source, type Span, sortedSpans, textOf} from './source.ts'
import type {SymbolNode} from './symbols.ts'
import {regionsOf} from './syntax.ts'
import {SyntaxAnalyst} from './syntax-analyst.ts'
import {listUncounted} from './uncounted.ts'

/** In prose, other marks stand around a name, as in `=name=`. */
const NAMES_IN_PROSE = {nameCharacters: '-/'}

const MAKES_NAMES = /defstruct|defclass|define-[\w-]*mode/

export class LispAnalyst extends SyntaxAnalyst implements Resolver {
  override namesOnLine(source: Source, line: number): Span[] {
    const [start, end] = source.boundsOfLine(line)
    return usesOf(source).filter((use) => start <= use.start && use.start < end)
  }

  override occurrencesIn(source: Source, name: string): Span[] {
    return usesOf(source).filter((use) => use.name === name || textOf(use) === name)
  }

  override async meaningsOf(at: Span): Promise<string[]> {
    const targets = await this.#targetsAt(at)
    if (targets.length > 1) return []
    return targets.map(({name, spaces, local}) => (local ? keyOf({...local, end: 0}) : `${spaces.toSorted()} ${name}`))
  }

  async findDefinitions(at: Span): Promise<Span[]> {
    const symbols = await Promise.all((await this.#targetsAt(at)).map((target) => this.lookUp(target)))
    const places = symbols.flatMap(({definitions, makers}) =>
      definitions.length > 0 ? definitions : makers.map(({from}) => from),
    )
    if (places.length === 0) throw notInProject(textOf(at))
    return sortedSpans(places)
  }

  async findReferences(at: Span, includeDeclaration: boolean): Promise<References> {
    const symbol = await this.#symbolAt(at)
    const {target, counted, definitions} = symbol
    if (target.spaces.includes('slot'))
      this.call.doubts.add(
        'a slot is also reached by its keyword and its accessor, and is not told from those of other types',
      )
    return {
      spans: sortedSpans(counted.filter((use) => includeDeclaration || !definitions.includes(use))),
      kind: describeTarget(target),
      ...(await this.listUncounted(target, symbol)),
    }
  }

  override async inspect(at: Span): Promise<Inspection> {
    const {target, counted, unresolved, definitions, makers} = await this.#symbolAt(at)
    const places: Span[] = definitions.length > 0 ? definitions : makers.map(({maker}) => maker)
    const [first] = places
    if (!first) throw notInProject(target.name)
    const symbols = await this.#symbolsAt(places)
    const methods = symbols.filter(({kind}) => kind === 'method')
    const main = symbols.find(({kind}) => kind !== 'method') ?? methods[0]
    const bare = {signature: null, docs: '', definition: placeOf(first), symbol: null, body: null}
    return {
      ...(main ? this.describe(main) : bare),
      name: target.name,
      // A function can also be defined twice, as for two versions of Emacs.
      implementations: symbols.filter((symbol) => symbol !== main).map((symbol) => placeOf(symbol.at)),
      references: counted.filter((use) => !definitions.includes(use)).map(({source}) => source.path),
      unresolved: unresolved.filter(({source}) => !this.call.closed.has(source.path)).length,
    }
  }

  async proposeRename(at: Span, newName: string): Promise<ProposedRename> {
    return planLispRename(this, await this.#symbolAt(at), newName)
  }

  async lookUp(target: LispTarget): Promise<LispSymbol> {
    const {name, local} = target
    const uses = local ? usesOf(local.source).filter((use) => use.name === name) : await this.usesNamed(name)
    const sorted = sortUses(target, uses)
    const definitions = sorted.counted.filter((use) => (local ? use.start === local.start : isDefinition(use)))
    return {target, ...sorted, definitions, makers: local ? [] : await this.#findMakers(target)}
  }

  /** A file with shorthands may have the name without spelling it. */
  async usesNamed(name: string): Promise<LispUse[]> {
    const found: LispUse[] = []
    const sources = await this.ownSourcesWith((text) => text.includes(name) || text.includes('read-symbol-shorthands:'))
    await this.eachInTime(sources, async (source) => {
      // A string that is never closed can hide a use.
      if (source.text.includes(name)) await this.doubtIfUnparsed(source)
      if (await regionsOf(source)) found.push(...usesOf(source).filter((use) => use.name === name))
      else this.files.doubtLargeFile(source.path)
    })
    return found
  }

  async listUncounted({name, local}: LispTarget, {counted, unresolved}: SortedUses): Promise<UncountedPlaces> {
    const sources = local ? [] : await this.files.sourcesWith(({text}) => text.includes(name), this.isOwnFile)
    const mentions: Span[] = []
    const inDocstrings: Span[] = []
    for (const source of sources) {
      const regions = this.isOwnFile(source.path) ? await regionsOf(source) : undefined
      if (regions) mentions.push(...this.occurrencesIn(source, name))
      for (const span of occurrencesIn(source, name, NAMES_IN_PROSE)) {
        const kind = regions && regionKindAt(regions, span.start)
        if (kind === 'docstring') inDocstrings.push(span)
        else if (!regions || isProse(kind)) mentions.push(span)
      }
    }
    return listUncounted({mentions, counted, unresolved, inDocstrings}, this.call)
  }

  async #targetsAt({source, start, end}: Span): Promise<LispTarget[]> {
    const use = usesOf(source).find((each) => each.start === start)
    if (use) return targetsOf(use, await this.usesNamed(use.name))
    const message = `${quoteClipped(textOf({source, start, end}))} is not a symbol in the code there`
    throw new ToolError('invalid_input', message, 'Give a place where it is defined or used.')
  }

  async #symbolAt(at: Span): Promise<LispSymbol> {
    const symbols = await Promise.all((await this.#targetsAt(at)).map((target) => this.lookUp(target)))
    const [symbol, ...others] = symbols as [LispSymbol, ...LispSymbol[]]
    if (others.length === 0) return symbol
    throw severalSymbols(await this.#symbolsAt(symbols.flatMap(({definitions}) => definitions)), textOf(at), this.call)
  }

  async #symbolsAt(places: Span[]): Promise<SymbolNode[]> {
    const open = places.filter(({source}) => !this.call.closed.has(source.path))
    const found = await Promise.all(
      open.map(async ({source, start}) => (await this.symbolsOf(source)).filter(({nameStart}) => nameStart === start)),
    )
    return found.flat()
  }

  /** What makes a name has its first word, unless that is `make` or `copy`. */
  async #findMakers({name, spaces}: LispTarget): Promise<LispSymbol['makers']> {
    const [word = name] = name.replace(/^(make|copy)-/, '').split('-')
    const isMeant = (made: MadeName): boolean =>
      made.name === name && (spaces.length === 0 || spaces.includes(made.space))
    const makers: LispSymbol['makers'] = []
    await this.eachInTime(
      await this.ownSourcesWith((text) => text.includes(word) && MAKES_NAMES.test(text)),
      async (source) => {
        for (const maker of (await regionsOf(source)) ? usesOf(source) : []) {
          const made = maker.makes?.find(isMeant)
          if (made) makers.push({maker, from: {source, start: made.from.start, end: made.from.end}})
        }
      },
    )
    return makers
  }
}

const notInProject = (name: string): ToolError =>
  new ToolError(
    'not_found',
    `No file of the project defines ${quoteClipped(name)}`,
    'search_emacs_help knows the symbols of Emacs and of installed packages.',
  )
