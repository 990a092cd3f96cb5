// Which closed files a server reads in order to answer about some others. No server says, so imports are followed.
import {readdirSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'
import {checkDeadline} from '../../../base/deadline.ts'
import {tryTargetAt} from '../../../base/entries.ts'
import {ancestry, isWithin, tryRealPath} from '../../../base/paths.ts'
import {libraryOf} from '../../../services/access/libraries.ts'
import type {ImportRules} from '../languages/imports.ts'
import {handlesFile} from '../languages/projects.ts'
import {ifRefusedReturn} from './failures.ts'
import {IS_PATH, importsOf} from './imports.ts'
import {chooseFilesToWalk} from './listing-summary.ts'
import type {LanguageServer} from './server.ts'
import type {Session} from './session.ts'
import type {Source} from './source.ts'

/** Where each server has found each specifier. That it has found none holds only until something changes. */
const serverAnswers = new WeakMap<LanguageServer, Map<string, {files: string[]; changeCount: number}>>()

/** The paths are as the server may spell them, and also real. */
export async function findClosedFiles(session: Session, from: string[]): Promise<string[]> {
  const {spec, call, inventory, server} = session
  const pending = new Set([...from, ...(server.connection.launch.includes?.files ?? [])])
  const {files} = inventory
  const sharesGlobals = spec.imports?.sharesGlobals === true
  if (spec.imports && sharesGlobals) {
    for (const path of await chooseFilesToWalk(session, spec.imports, files)) pending.add(path)
  }
  const isSummarized = (path: string): boolean => sharesGlobals && files.has(path) && handlesFile(spec, path)
  const resolver = spec.imports && new ImportResolver(session, spec.imports)
  const closed = new Set<string>()
  for (const path of pending) {
    await checkDeadline(call.softDeadline)
    const real = inventory.files.has(path) ? path : tryRealPath(path)
    const isClosed = call.closed.has(real, path)
    if (!isClosed && !inventory.files.has(real) && libraryOf(real) !== undefined) continue
    const source = await session.unmaskedSourceOf(real)
    // A private key under an innocent name has no text either.
    if (isClosed || (!source && session.inventory.holdsPrivateKey(real))) closed.add(path).add(real)
    if (!source || !resolver) continue
    for (const file of await resolver.filesImportedBy(source, dirname(path))) {
      if (!isSummarized(file)) pending.add(file)
    }
  }
  return [...closed]
}

/** It looks in the likely places by itself, and asks the server about the rest, such as aliases and packages. */
class ImportResolver {
  /** By the absolute path of a specifier. */
  readonly #found = new Map<string, string[]>()

  constructor(
    private readonly session: Session,
    private readonly rules: ImportRules,
  ) {}

  async filesImportedBy(source: Source, folder: string): Promise<string[]> {
    const searched = this.#foldersSearchedFrom(folder)
    const files: string[] = []
    // What lies within these needs no question: `typing/Any`, once `typing` is known.
    const settled = new Set<string>()
    for (const {specifier, offset, target} of importsOf(source, this.rules)) {
      const folders = IS_PATH.test(specifier) ? [folder] : searched
      const own = folders.flatMap((each) => this.#filesAt(resolve(each, specifier)))
      const needsServer = own.length === 0 && !settled.has(dirname(specifier)) && this.#mayAskAbout(source)
      const answered = needsServer ? await this.#askServer(source, offset, target) : []
      const isSettled = !needsServer || (answered.length > 0 && answered.every((file) => libraryOf(file)))
      if (isSettled && this.rules.searchesUpwards) settled.add(specifier)
      files.push(...own, ...answered)
    }
    return files
  }

  #foldersSearchedFrom(folder: string): string[] {
    const {project, connection} = this.session.server
    if (connection.launch.includes) return [folder, ...connection.launch.includes.folders]
    if (!this.rules.searchesUpwards) return []
    return [folder, ...[...ancestry(dirname(folder))].filter((each) => isWithin(project.root, each))]
  }

  /** A server whose folders are known would have to parse each file to say the same. */
  #mayAskAbout({path}: Source): boolean {
    const {spec, server} = this.session
    return !server.connection.launch.includes && handlesFile(spec, path)
  }

  #filesAt(path: string): string[] {
    let files = this.#found.get(path)
    if (!files) {
      const candidates = this.rules.candidatesOf(path)
      const listed = candidates.filter((file) => this.session.inventory.files.has(file))
      // With shared globals, the project's other files are all looked at anyway.
      files = this.rules.sharesGlobals && listed.length > 0 ? listed : candidates.filter(isFile)
      this.#found.set(path, files)
    }
    return files
  }

  async #askServer(source: Source, offset: number, target: string): Promise<string[]> {
    const {server} = this.session
    const answers = serverAnswers.get(server) ?? new Map()
    serverAnswers.set(server, answers)
    let answer = answers.get(target)
    if (!answer || (answer.files.length === 0 && answer.changeCount !== server.changeCount)) {
      const files = await this.session
        .filesAt('textDocument/definition', {source, start: offset, end: offset})
        .catch(ifRefusedReturn([]))
      answer = {files, changeCount: server.changeCount}
      answers.set(target, answer)
    }
    return this.rules.importsFolders ? this.#withSiblings(answer.files) : answer.files
  }

  #withSiblings([file]: string[]): string[] {
    if (file === undefined || libraryOf(file) !== undefined || !isFile(file)) return []
    const siblings = readdirSync(dirname(file)).map((name) => join(dirname(file), name))
    return siblings.filter((sibling) => handlesFile(this.session.spec, sibling))
  }
}

const isFile = (path: string): boolean => tryTargetAt(path)?.isFile() === true
