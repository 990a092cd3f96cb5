// Takes one call to the analyst of its file, or to the analysts of the files in its folder.
import {dirname, extname} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import {foldersOf} from '../../../base/folders.ts'
import {addToGroup} from '../../../base/groups.ts'
import {asPrefix, entryAt, liesInAny, shownFrom, workTreeOf} from '../../../base/paths.ts'
import {
  familyOf,
  isCode,
  isJson,
  isMarkup,
  type LanguageName,
  languageOf,
} from '../../../services/syntax/model/languages.ts'
import {maxLengthOf} from '../../../services/syntax/syntax.ts'
import {readSample} from '../../../services/text/file.ts'
import {configuredServers, executableOf, handlesFile, missingServer, projectOf} from '../languages/projects.ts'
import type {Language, ServerSpec} from '../languages/spec.ts'
import type {CodeCaller, Finding} from '../protocol/operations.ts'
import type {Analyst, Resolver} from './analyst.ts'
import type {CodeCall} from './call.ts'
import {ClosedFiles} from './closed-files.ts'
import {LispAnalyst} from './lisp-analyst.ts'
import type {Route, ServerPool} from './pool.ts'
import {type PathTest, ProjectFiles} from './project-files.ts'
import {ServerAnalyst} from './server-analyst.ts'
import type {Session} from './session.ts'
import type {Source, SourceTest} from './source.ts'
import {SyntaxAnalyst} from './syntax-analyst.ts'

type InstalledServer = Omit<Route, 'project'>

/** What marks a project that has no server, outside of a repository. */
const ANY_PROJECT: Language = {
  extensions: {},
  rootMarkers: [
    'init.el',
    'Eask',
    'Cask',
    'pom.xml',
    'build.gradle',
    'Gemfile',
    'package.json',
    'pyproject.toml',
    'go.mod',
    'Cargo.toml',
  ],
  usesOutermostRoot: true,
}

export class Router {
  readonly #call: CodeCall
  readonly #specs: ServerSpec[]
  readonly #lockedFiles = new Set<string>()
  readonly #sources = new Set<string>()
  /** By extension. */
  readonly #installed = new Map<string, InstalledServer | undefined>()
  /** By extension and folder. */
  readonly #routes = new Map<string, Route | undefined>()

  constructor(
    private readonly pool: ServerPool,
    private readonly caller: CodeCaller,
    softDeadline: AbortSignal,
  ) {
    const folders = foldersOf(caller.env)
    const showPath = (path: string): string => shownFrom(caller.workingDirectory, path)
    this.#call = {
      caller,
      folders,
      softDeadline,
      closed: new ClosedFiles(caller, folders),
      doubts: new Set(),
      withheld: new Set(),
      guesses: new Map(),
      showPath,
    }
    this.#specs = configuredServers(caller.config, folders.home)
  }

  get hasServer(): boolean {
    return this.#routeOf(this.caller.path) !== undefined
  }

  /** The result of the work, with all that was noted along the way. */
  toFinding<Result>(result: Result): Finding<Result> {
    const {doubts, withheld, guesses} = this.#call
    return {
      result,
      sources: [...this.#sources],
      guesses: [...guesses].map(([path, encoding]) => ({path, encoding})),
      withheld: [...withheld],
      doubts: [...doubts],
      locked: [...this.#lockedFiles],
    }
  }

  withSession<Result>(work: (session: Session, path: string) => Promise<Result>): Promise<Result> {
    const {path} = this.caller
    const route = this.#routeOf(path)
    if (!route) throw this.#missingServer(path)
    return this.#withServer(route, (session) => work(session, path))
  }

  /** Its server if it has one, and else its syntax. */
  async withAnalyst<Result>(work: (analyst: Analyst, path: string) => Promise<Result>): Promise<Result> {
    const {path} = this.caller
    const language = this.hasServer ? undefined : outlinedLanguageOf(path)
    if (!language) return this.withResolver(work)
    return work(this.#syntaxAnalystOf(await this.#projectFiles(), language), path)
  }

  /** For a question about the one file alone. It starts no server and reads no project where the syntax will do. */
  async withSyntaxFirst<Result>(work: (analyst: Analyst, path: string) => Promise<Result>): Promise<Result> {
    const {path} = this.caller
    const language = outlinedLanguageOf(path)
    if (!language || (entryAt(path)?.size ?? 0) > maxLengthOf(language)) return this.withAnalyst(work)
    const files = new ProjectFiles(await this.pool.inventoryOf(dirname(path), true, this.#call), this.#call)
    return work(this.#syntaxAnalystOf(files, language), path)
  }

  async withResolver<Result>(work: (resolver: Resolver, path: string) => Promise<Result>): Promise<Result> {
    const {path} = this.caller
    if (this.hasServer || languageOf(path) !== 'lisp')
      return this.withSession((session) => work(new ServerAnalyst(session), path))
    const files = await this.#projectFiles()
    this.#noteLocked(files.inventory.locked.filter((file) => languageOf(file) === 'lisp'))
    this.#sources.add('syntax')
    return work(new LispAnalyst(files, 'lisp'), path)
  }

  /** Runs the work for each analyst, with its source files that lie under the path and whose text passes the test. */
  async withEachAnalyst(test: SourceTest, work: (analyst: Analyst, sources: Source[]) => Promise<void>): Promise<void> {
    if (!entryAt(this.caller.path)?.isDirectory())
      return this.withAnalyst(async (analyst, path) => work(analyst, [await analyst.open(path)]))
    const {files, isIncluded} = await this.#filesInFolder(
      (file) => isCode(languageOf(file)) || this.#specsFor(file).length > 0,
    )
    const byFamily = new Map<LanguageName, Source[]>()
    const forServers: string[] = []
    for (const source of await files.sourcesAmong(isIncluded, test)) {
      const family = familyOf(languageOf(source.path))
      if (family && !this.#routeOf(source.path)) addToGroup(byFamily, family, source)
      else forServers.push(source.path)
    }
    for (const [family, sources] of byFamily) await work(this.#syntaxAnalystOf(files, family), sources)
    await this.#withEachServer(forServers, byFamily.size > 0, (session, sources) =>
      work(new ServerAnalyst(session), sources),
    )
  }

  /** Runs the work with the files under the path that the syntax layer can outline. */
  async withFolder<Result>(work: (files: ProjectFiles, paths: string[]) => Promise<Result>): Promise<Result> {
    const {files, isIncluded} = await this.#filesInFolder(
      (file) => isCode(languageOf(file)) || isMarkup(languageOf(file)),
    )
    this.#sources.add('syntax')
    return work(files, files.paths.filter(isIncluded))
  }

  /**
   * Runs the work once for each project, with its source files that lie under the path.
   * Returns all such files, also those that have no server.
   */
  async withEachProject(work: (session: Session, sources: Source[]) => Promise<void>): Promise<string[]> {
    const {path} = this.caller
    if (!entryAt(path)?.isDirectory()) {
      await this.withSession(async (session) => work(session, [await session.open(path)]))
      return [path]
    }
    const {files, isIncluded} = await this.#filesInFolder((file) => this.#specsFor(file).length > 0)
    const paths = files.paths.filter(isIncluded)
    await this.#withEachServer(paths, false, work)
    return paths
  }

  /** One project's failure does not void the others' answers. */
  async #withEachServer(
    files: string[],
    hasOtherAnswers: boolean,
    work: (session: Session, sources: Source[]) => Promise<void>,
  ): Promise<void> {
    const groups = this.#groupByRoute(files)
    const [firstFile] = files
    if (firstFile && groups.length === 0 && !hasOtherAnswers) throw this.#missingServer(firstFile)
    for (const {route, paths} of groups) {
      try {
        await this.#withServer(route, async (session) => work(session, await session.sourcesOf(paths.sort())))
      } catch (error) {
        if ((groups.length === 1 && !hasOtherAnswers) || !(error instanceof ToolError)) throw error
        const root = this.#call.showPath(route.project.root)
        this.#call.doubts.add(`${route.spec.name} gave no answer for ${root} (${error.message})`)
      }
    }
  }

  #groupByRoute(files: string[]): {route: Route; paths: string[]}[] {
    const groups = new Map<string, {route: Route; paths: string[]}>()
    for (const file of files) {
      const route = this.#routeOf(file)
      if (!route) {
        this.#call.doubts.add(`no language server is installed for the ${extname(file)} files`)
        continue
      }
      const key = `${route.spec.name} ${route.project.root}`
      const group = groups.get(key) ?? {route, paths: []}
      group.paths.push(file)
      groups.set(key, group)
    }
    return [...groups.values()]
  }

  /** The warning about closed files does not depend on their text, or it would tell what they hold. */
  async #filesInFolder(isOfLanguage: PathTest): Promise<{files: ProjectFiles; isIncluded: PathTest}> {
    const {path, roots} = this.caller
    const workTree = workTreeOf(path)
    const prefix = asPrefix(path)
    const isWanted = (file: string): boolean => file.startsWith(prefix) && isOfLanguage(file)
    // A folder that was named counts even if its repository ignores it.
    const folders = workTree && liesInAny(roots, workTree) ? [workTree, path] : [path]
    for (const folder of folders) {
      const files = new ProjectFiles(await this.pool.inventoryOf(folder, false, this.#call), this.#call)
      if (!files.paths.some(isWanted)) continue
      const closed = new Set(files.closedPaths.filter(isWanted))
      if (closed.size > 0) this.#call.withheld.add('files')
      return {files, isIncluded: (file) => isWanted(file) && !closed.has(file)}
    }
    const hint = 'Check the path, or call search_in_files.'
    throw new ToolError('not_found', 'No file there is in a language that this tool reads', hint)
  }

  async #projectFiles(): Promise<ProjectFiles> {
    const {scope, isLoose} = projectOf(dirname(this.caller.path), ANY_PROJECT, this.caller)
    return new ProjectFiles(await this.pool.inventoryOf(scope, isLoose, this.#call), this.#call)
  }

  #syntaxAnalystOf(files: ProjectFiles, language: LanguageName): Analyst {
    this.#sources.add('syntax')
    return language === 'lisp'
      ? new LispAnalyst(files, language)
      : new SyntaxAnalyst(files, familyOf(language) ?? language)
  }

  #noteLocked(files: string[]): void {
    for (const file of files) if (!(file in this.caller.unsaved)) this.#lockedFiles.add(file)
  }

  #withServer<Result>(route: Route, work: (session: Session) => Promise<Result>): Promise<Result> {
    return this.pool.withServer(route, this.#call, (session) => {
      this.#noteLocked(session.inventory.locked.filter((file) => handlesFile(route.spec, file)))
      this.#sources.add(route.spec.name)
      return work(session)
    })
  }

  #routeOf(file: string): Route | undefined {
    const key = `${extname(file)} ${dirname(file)}`
    if (!this.#routes.has(key)) {
      const installed = this.#installedServerFor(file)
      this.#routes.set(key, installed && {...installed, project: projectOf(dirname(file), installed.spec, this.caller)})
    }
    return this.#routes.get(key)
  }

  #installedServerFor(file: string): InstalledServer | undefined {
    const extension = extname(file)
    if (!this.#installed.has(extension)) {
      const [first] = this.#specsFor(file).flatMap((spec) => {
        const executable = executableOf(spec, this.caller.env, dirname(file))
        return executable ? {spec, executable} : []
      })
      this.#installed.set(extension, first)
    }
    return this.#installed.get(extension)
  }

  #specsFor(file: string): ServerSpec[] {
    return this.#specs.filter((spec) => handlesFile(spec, file))
  }

  #missingServer(file: string): ToolError {
    return missingServer(file, this.#specsFor(file))
  }
}

/** A script without an extension is known by its first line. */
function outlinedLanguageOf(path: string): LanguageName | undefined {
  const language = languageOf(path) ?? languageOf(path, entryAt(path) && readSample(path, 200).head.toString())
  return isJson(language) ? undefined : language
}
