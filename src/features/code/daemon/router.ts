// Takes one call to the servers of its file, or of the files in its folder.
import {dirname, extname} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import {asPrefix, entryAt, isWithin, workTreeOf} from '../../../base/paths.ts'
import type {DaemonCaller} from '../languages/messages.ts'
import {executableOf, missingServer, projectOf, takes} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import type {Pool, Route} from './pool.ts'
import type {Session, SessionCall} from './session.ts'
import type {Source} from './source.ts'

export class Router {
  readonly locked = new Set<string>()
  readonly #programs = new Map<string, Omit<Route, 'project'> | undefined>()
  readonly #routes = new Map<string, Route | undefined>()

  constructor(
    readonly pool: Pool,
    private readonly specs: ServerSpec[],
    readonly caller: DaemonCaller,
    readonly call: SessionCall,
  ) {}

  withFile<Result>(work: (session: Session, path: string) => Promise<Result>): Promise<Result> {
    const {path} = this.caller
    const route = this.#routeOf(path)
    if (!route) throw this.#missing(path)
    return this.#use(route, (session) => work(session, path))
  }

  /** For each project, the work gets its source files under the path whose text passes the test. Returns all such files. */
  async withEach(
    test: (text: string) => boolean,
    work: (session: Session, sources: Source[]) => Promise<void>,
  ): Promise<string[]> {
    const {path} = this.caller
    if (!entryAt(path)?.isDirectory()) {
      await this.withFile(async (session) => work(session, [await session.open(path)]))
      return [path]
    }
    const files = await this.#sourceFilesWith(test)
    const groups = new Map<string, {route: Route; paths: string[]}>()
    for (const file of files) {
      const route = this.#routeOf(file)
      const key = `${route?.spec.name} ${route?.project.root}`
      if (route && !groups.get(key)?.paths.push(file)) groups.set(key, {route, paths: [file]})
      if (!route) this.call.doubts.add(`no language server is installed for the ${extname(file)} files`)
    }
    const [first] = files
    if (first && groups.size === 0) throw this.#missing(first)

    for (const {route, paths} of groups.values()) {
      await this.#use(route, async (session) => {
        const sources = await Promise.all(paths.sort().map((file) => session.sourceOf(file)))
        await work(
          session,
          sources.filter((source) => source !== null),
        )
      }).catch((error: unknown) => {
        // One project's failure does not void the others' answers.
        if (groups.size === 1 || !(error instanceof ToolError)) throw error
        this.call.doubts.add(
          `${route.spec.name} gave no answer for ${this.call.name(route.project.root)} (${error.message})`,
        )
      })
    }
    return files
  }

  async #sourceFilesWith(test: (text: string) => boolean): Promise<string[]> {
    const {path, roots, unsaved} = this.caller
    const workTree = workTreeOf(path)
    const prefix = asPrefix(path)
    const extensions = new Set(this.specs.flatMap((spec) => Object.keys(spec.extensions)))
    const isWanted = (file: string): boolean =>
      file.startsWith(prefix) && extensions.has(file.slice(file.lastIndexOf('.')))
    // A folder that was named counts even if its repository ignores it.
    for (const folder of workTree && roots.some((root) => isWithin(root, workTree)) ? [workTree, path] : [path]) {
      const inventory = await this.pool.inventoryOf(folder, false, this.call)
      const all = [
        ...inventory.files.keys(),
        ...Object.keys(unsaved).filter((file) => !inventory.files.has(file)),
      ].filter(isWanted)
      const passed: string[] = []
      for (const file of all) {
        const text = unsaved[file] ?? (inventory.files.get(file)?.source ?? (await inventory.sourceOf(file)))?.text
        if (test(text ?? '')) passed.push(file)
      }
      if (all.length > 0) return passed
    }
    throw new ToolError(
      'not_found',
      'No file there is in a language that has a server',
      'Check the path, or call search_in_files.',
    )
  }

  #use<Result>(route: Route, work: (session: Session) => Promise<Result>): Promise<Result> {
    return this.pool.use(route, this.caller, this.call, (session) => {
      for (const file of session.inventory.locked)
        if (takes(route.spec, file) && !(file in this.caller.unsaved)) this.locked.add(file)
      return work(session)
    })
  }

  #routeOf(file: string): Route | undefined {
    const key = `${extname(file)} ${dirname(file)}`
    if (!this.#routes.has(key)) {
      const extension = extname(file)
      if (!this.#programs.has(extension)) {
        const [first] = this.specs.flatMap((spec) => {
          const executable = takes(spec, file) && executableOf(spec, this.caller.env.PATH)
          return executable ? {spec, executable} : []
        })
        this.#programs.set(extension, first)
      }
      const found = this.#programs.get(extension)
      this.#routes.set(key, found && {...found, project: projectOf(dirname(file), found.spec, this.caller)})
    }
    return this.#routes.get(key)
  }

  #missing(file: string): ToolError {
    return missingServer(
      file,
      this.specs.filter((spec) => takes(spec, file)),
    )
  }
}
