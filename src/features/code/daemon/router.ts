// Takes one call to the server of its file, or to the servers of the files in its folder.
import {dirname, extname} from 'node:path'
import {checkDeadline} from '../../../base/deadline.ts'
import {ToolError} from '../../../base/errors.ts'
import {foldersOf} from '../../../base/folders.ts'
import {asPrefix, entryAt, isWithin, shownFrom, workTreeOf} from '../../../base/paths.ts'
import {configuredServers, executableOf, handlesFile, missingServer, projectOf} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import type {CodeCaller, Finding, FindingGaps, Withheld} from '../protocol/operations.ts'
import {ClosedFiles} from './closed-files.ts'
import type {Route, ServerPool} from './pool.ts'
import type {Session, SessionCall} from './session.ts'
import type {Source} from './source.ts'

type InstalledServer = Omit<Route, 'project'>

export class Router {
  readonly #call: SessionCall
  readonly #specs: ServerSpec[]
  readonly #lockedFiles = new Set<string>()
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

  /** What the work so far may have missed. */
  get gaps(): FindingGaps {
    return {doubts: [...this.#call.doubts], locked: [...this.#lockedFiles]}
  }

  get withheld(): Withheld[] {
    return [...this.#call.withheld]
  }

  get guesses(): Finding<unknown>['guesses'] {
    return [...this.#call.guesses].map(([path, encoding]) => ({path, encoding}))
  }

  withFile<Result>(work: (session: Session, path: string) => Promise<Result>): Promise<Result> {
    const {path} = this.caller
    const route = this.#routeOf(path)
    if (!route) throw this.#missingServer(path)
    return this.#withServer(route, (session) => work(session, path))
  }

  /**
   * Runs the work once for each project, with its source files that lie under the path and whose text passes the test.
   * Returns all such files, also those that have no server.
   */
  async withEachProject(
    test: (text: string) => boolean,
    work: (session: Session, sources: Source[]) => Promise<void>,
  ): Promise<string[]> {
    const {path} = this.caller
    if (!entryAt(path)?.isDirectory()) {
      await this.withFile(async (session) => work(session, [await session.open(path)]))
      return [path]
    }
    const files = await this.#sourceFilesWith(test)
    const groups = this.#groupByRoute(files)
    const [firstFile] = files
    if (firstFile && groups.length === 0) throw this.#missingServer(firstFile)

    for (const {route, paths} of groups) {
      try {
        await this.#withServer(route, async (session) => work(session, await session.sourcesOf(paths.sort())))
      } catch (error) {
        // One project's failure does not void the others' answers.
        if (groups.length === 1 || !(error instanceof ToolError)) throw error
        const root = this.#call.showPath(route.project.root)
        this.#call.doubts.add(`${route.spec.name} gave no answer for ${root} (${error.message})`)
      }
    }
    return files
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

  async #sourceFilesWith(test: (text: string) => boolean): Promise<string[]> {
    const {path, roots, unsaved} = this.caller
    const workTree = workTreeOf(path)
    const prefix = asPrefix(path)
    const extensions = new Set(this.#specs.flatMap((spec) => Object.keys(spec.extensions)))
    const isWanted = (file: string): boolean =>
      file.startsWith(prefix) && extensions.has(file.slice(file.lastIndexOf('.')))
    // A folder that was named counts even if its repository ignores it.
    const folders = workTree && roots.some((root) => isWithin(root, workTree)) ? [workTree, path] : [path]
    for (const folder of folders) {
      const inventory = await this.pool.inventoryOf(folder, false, this.#call)
      const neverSaved = Object.keys(unsaved).filter((file) => !inventory.files.has(file))
      const wanted = [...inventory.files.keys(), ...neverSaved].filter(isWanted)
      if (wanted.length === 0) continue
      const passed: string[] = []
      for (const file of wanted) {
        await checkDeadline(this.#call.softDeadline)
        // This comes before the test, or the warning would tell what the file holds.
        if (this.#call.closed.has(file)) {
          this.#call.withheld.add('files')
          continue
        }
        const text = unsaved[file] ?? (await inventory.sourceOf(file))?.text
        if (test(text ?? '')) passed.push(file)
      }
      return passed
    }
    throw new ToolError(
      'not_found',
      'No file there is in a language that has a server',
      'Check the path, or call search_in_files.',
    )
  }

  #withServer<Result>(route: Route, work: (session: Session) => Promise<Result>): Promise<Result> {
    return this.pool.withServer(route, this.#call, (session) => {
      for (const file of session.inventory.locked) {
        if (handlesFile(route.spec, file) && !(file in this.caller.unsaved)) this.#lockedFiles.add(file)
      }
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
        const executable = executableOf(spec, this.caller.env.PATH)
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
