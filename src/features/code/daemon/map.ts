// The map of a folder: its files with their main definitions, the most referenced first. A file refers to a definition
// if it has its name, and either that name is unmistakable or the file imports its module.
import {basename, dirname, extname, relative, resolve} from 'node:path'
import {checkDeadline} from '../../../base/deadline.ts'
import {isToolError} from '../../../base/errors.ts'
import {addToGroup} from '../../../base/groups.ts'
import {byPath} from '../../../base/paging/first-sorted.ts'
import {isWithin} from '../../../base/paths.ts'
import {clip} from '../../../base/wording.ts'
import {familyOf, isMarkup, type LanguageName, languageOf} from '../../../services/syntax/model/languages.ts'
import {CALLABLE_KINDS, VALUE_KINDS} from '../../../services/syntax/model/model.ts'
import type {MappedFile, ProjectMap} from '../protocol/findings.ts'
import type {MapQuery} from '../protocol/operations.ts'
import {entryOf, listedSymbols, passesFilter} from './outline.ts'
import type {ProjectFiles} from './project-files.ts'
import type {Source} from './source.ts'
import type {SymbolNode} from './symbols.ts'
import {cachedBySource, syntaxSymbolsOf} from './syntax.ts'

interface FileNode {
  path: string
  source: Source
  family: LanguageName | undefined
  /** What another file has among its `importedNamesOf` if it imports this one. */
  module: string
  /** It is a test, an example or the like, which only its own kind refers to. */
  isAuxiliary: boolean
  symbols: SymbolNode[]
  /** How many other files refer to it, and to each of its symbols. */
  users: number
  usersOf: Map<SymbolNode, number>
}

/** A name with more definitions, such as `main` or `get`, says nothing of which is meant. */
const MAX_NAMESAKES = 30

/** It has several words, or a capital. */
const UNMISTAKABLE = /\w[A-Z]|[a-z\d][-_/]+[a-z\d]|^[A-Z].../

const AUXILIARY_PATH =
  /(^|\/)(tests?|spec|__tests__|testdata|fixtures|examples?|samples?|bench(marks?|es)?|vendor|elpa|straight|elpaca|third[-_]party|docs?)\/|(^|\/)(test_|conftest\.)|[-_.](tests?|spec)\.\w+$/

/** The line that says what a file is: the header of a Lisp library, a module's docstring, or an Org title. */
const TITLE = /^(?:;;; \S+ --- (.*?)\s*(?:-\*-.*)?$|(?:"""|\/\/! |#\+title: *)(\w.*?)(?:"""|$))/im

const WORD = /\.?[\p{L}\p{N}_$]+/gu
const LISP_WORD = /[\p{L}\p{N}_*+/<>=!?$%-]+/gu

const IMPORT_LINE =
  /^[ \t]*(?:(?:import|from|(?:pub )?use|#\s*include|\(?require\w*|source|\.) .*|(?:\w+ )?"[\w./-]+")$/gm
const RELATIVE_IMPORT = /(?:from |import[ (]|require\()['"](\.[^'"]*)/g
const IMPORTED_NAMES = /^(?:import|export)(?: type)? (?:\w+,? )?(?:\{[^{}]*\} )?from/gm
const LINK = /(?:\[\[(?:file:)?|\]\()([^\s:\])#]+\.(?:org|md))/g

/** Files get fewer definitions the further down they are, so that a page shows both depth and breadth. */
function symbolsShownAt(rank: number): number {
  if (rank < 4) return 8
  return rank < 12 ? 5 : 3
}

/** A word after a dot is there both with and without it. */
const wordsOf = cachedBySource(({path, text}): Set<string> => {
  const words = new Set(text.match(languageOf(path) === 'lisp' ? LISP_WORD : WORD))
  for (const word of words) if (word.startsWith('.')) words.add(word.slice(1))
  return words
})

export async function drawMap(
  files: ProjectFiles,
  paths: string[],
  {filter, offset, limit}: MapQuery,
): Promise<ProjectMap> {
  const nodes = await readFiles(files, paths)
  countUsers(nodes.filter(({family}) => !isMarkup(family)))
  countLinks(nodes.filter(({family}) => isMarkup(family)))
  const weightOf = ({path, users, family, isAuxiliary}: FileNode): number => {
    if (isAuxiliary) return users / 20
    if (!isMarkup(family)) return users + 1
    return /^(readme|index)\./i.test(relative(files.call.caller.path, path)) ? Number.POSITIVE_INFINITY : users
  }
  const ranked = nodes
    .map((node) => ({
      ...node,
      symbols: node.symbols.filter((symbol) => passesFilter(symbol, filter)),
      weight: weightOf(node),
    }))
    .filter(({symbols}) => symbols.length > 0)
    .sort((a, b) => b.weight - a.weight || byPath(a, b))
  return {
    files: ranked
      .slice(offset, offset + limit)
      .map((node, index) => describeFile(node, symbolsShownAt(offset + index))),
    total: ranked.length,
  }
}

async function readFiles(files: ProjectFiles, paths: string[]): Promise<FileNode[]> {
  const nodes: FileNode[] = []
  try {
    for (const path of paths) {
      await checkDeadline(files.call.softDeadline)
      const source = await files.sourceOf(path)
      // What is minified is generated.
      if (!source || source.text.length > source.lineCount * 1000) continue
      const symbols = await syntaxSymbolsOf(source)
      if (!symbols) files.doubtLargeFile(path)
      const family = familyOf(languageOf(path))
      nodes.push({
        path,
        source,
        family,
        module: moduleOf(path, family),
        isAuxiliary: AUXILIARY_PATH.test(relative(files.call.caller.path, path)),
        symbols: reachableSymbols(symbols ?? []),
        users: 0,
        usersOf: new Map(),
      })
    }
  } catch (error) {
    if (!isToolError(error, 'not_ready')) throw error
    files.call.doubts.add(
      `only ${nodes.length} of ${paths.length} files were read in time, and the next call will get further`,
    )
  }
  return nodes
}

/** JavaScript and links give a path, and other languages a name. In Go and Java, a folder is a package. */
function moduleOf(path: string, family: LanguageName | undefined): string {
  if (isMarkup(family)) return path
  const stem = path.slice(0, path.length - extname(path).length)
  const isFolder = /\/(index|__init__|mod|lib)$/.test(stem) || family === 'go' || family === 'java'
  const module = isFolder ? dirname(path) : stem
  return family === 'typescript' ? module : basename(module)
}

/** The modules that a file imports or links to, and the names that it imports from them. */
const importedNamesOf = cachedBySource(({path, text}): Set<string> => {
  const family = familyOf(languageOf(path))
  const targetsOf = (pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].map(([, target = '']) => resolve(dirname(path), target))
  const wordsIn = (pattern: RegExp): string[] =>
    text
      .match(pattern)
      ?.join(' ')
      .match(/[\w$-]+/g) ?? []
  if (isMarkup(family)) return new Set(targetsOf(LINK))
  if (family !== 'typescript') return new Set([moduleOf(path, family), ...wordsIn(IMPORT_LINE)])
  const modules = targetsOf(RELATIVE_IMPORT).map((target) => target.replace(/(\/index)?(\.[cm]?[jt]sx?)?$/, ''))
  return new Set([...modules, ...wordsIn(IMPORTED_NAMES)])
})

/** What a function defines within itself is left out, and of overloads only the last counts. */
function reachableSymbols(symbols: SymbolNode[]): SymbolNode[] {
  const byNamePath = new Map<string, SymbolNode>()
  let functionEnd = 0
  for (const symbol of listedSymbols(symbols)) {
    if (symbol.start < functionEnd) continue
    if (CALLABLE_KINDS.includes(symbol.kind)) functionEnd = symbol.end
    byNamePath.set(`${symbol.kind} ${symbol.namePath.join('/')}`, symbol)
  }
  return [...byNamePath.values()].sort((a, b) => a.start - b.start)
}

function countLinks(pages: FileNode[]): void {
  const pagesByPath = new Map(pages.map((page) => [page.path, page]))
  for (const {source} of pages) {
    for (const target of importedNamesOf(source)) {
      const page = pagesByPath.get(target)
      if (page && page.source !== source) page.users++
    }
  }
}

function countUsers(code: FileNode[]): void {
  const definitions = new Map<string, {node: FileNode; symbol: SymbolNode}[]>()
  for (const node of code) {
    // Each library names the group that it belongs to.
    for (const symbol of node.symbols.filter(({kind}) => kind !== 'group'))
      addToGroup(definitions, symbol.namePath.length > 1 ? `.${symbol.name}` : symbol.name, {node, symbol})
  }
  for (const user of code) {
    const words = wordsOf(user.source)
    const imports = importedNamesOf(user.source)
    const used = new Set<FileNode>()
    for (const word of words) {
      const all = definitions.get(word)
      if (!all || all.length > MAX_NAMESAKES || all.some(({node}) => node === user)) continue
      const namesakes = all.filter(({node}) => node.family === user.family && mayReferTo(user, node))
      // In JavaScript, a name that is not imported is a global one, such as `Response`.
      const isVisible = user.family !== 'typescript' || imports.has(word)
      const isUnmistakable =
        isVisible && UNMISTAKABLE.test(word) && new Set(namesakes.map(({node}) => node.module)).size === 1
      for (const {node, symbol} of namesakes) {
        const isMember = word.startsWith('.')
        const isImported = imports.has(node.module)
        const isMeant = isUnmistakable || (isMember ? words.has(symbol.namePath.at(-2) ?? '') : isImported)
        // A member may be inherited, so its name alone tells a little.
        const share = isMeant ? 1 : Number(isMember) / 2 / namesakes.length
        node.usersOf.set(symbol, (node.usersOf.get(symbol) ?? 0) + share)
        if (isUnmistakable || isImported) used.add(node)
      }
    }
    for (const node of used) node.users++
  }
}

const mayReferTo = (user: FileNode, {isAuxiliary, path}: FileNode): boolean =>
  !isAuxiliary || (user.isAuxiliary && isWithin(dirname(dirname(path)), user.path))

function describeFile({path, source, symbols, users, usersOf}: FileNode, symbolsShown: number): MappedFile {
  const weightOf = (symbol: SymbolNode): number => {
    const {name, kind, depth, cookieStart} = symbol
    // A command that is autoloaded is where a user comes in.
    const weight = (usersOf.get(symbol) ?? 0) + (cookieStart === undefined ? 0.1 : 3)
    const isMinor = VALUE_KINDS.includes(kind) || ['group', 'face', 'enum_member', 'impl'].includes(kind)
    return weight / depth / (isMinor ? 2 : 1) / (/^[_#]|--/.test(name) ? 4 : 1)
  }
  const chosen = new Set(symbols.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, symbolsShown))
  const [, ofLibrary, ofOther] = TITLE.exec(source.text.slice(0, source.boundsOfLine(10)[1])) ?? []
  const title = ofLibrary ?? ofOther
  return {
    path,
    title: title ? clip(title, 80) : null,
    referenced_by: users,
    symbol_total: symbols.length,
    symbols: symbols.filter((symbol) => chosen.has(symbol)).map(entryOf),
  }
}
