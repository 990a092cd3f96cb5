// Which server handles a file, and in which project.
import {existsSync} from 'node:fs'
import {extname, join} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import {type Environment, expandHome, foldersOf} from '../../../base/folders.ts'
import {ancestry, isWithin, liesInAny, realPath, workTreeOf} from '../../../base/paths.ts'
import {findOnPath} from '../../../base/process/programs.ts'
import type {CodeCaller, LspConfig} from '../protocol/operations.ts'
import {SERVERS} from './servers.ts'
import type {Language, ServerSpec} from './spec.ts'

export interface Project {
  root: string
  /** Where a text search looks for what the server may have missed: all of the repository. */
  scope: string
  /** The root is the home folder or above, which no server is to walk. */
  isLoose: boolean
}

/** The user's servers come first. One with the name of a built-in server changes just the keys that it has. */
export function configuredServers(config: LspConfig, home: string): ServerSpec[] {
  const own = Object.entries(config.servers ?? {}).map(([name, entry]): ServerSpec => {
    const builtIn = SERVERS.find((spec) => spec.name === name)
    const extensions =
      entry.extensions?.map((extension) => extension.replace(/^\.?/, '.')) ?? Object.keys(builtIn?.extensions ?? {})
    const [program = '', ...args] = entry.cmd ?? builtIn?.command ?? []
    if (program === '' || extensions.length === 0)
      throw new ToolError(
        'invalid_input',
        `The config key lsp.servers.${name} needs cmd and extensions`,
        'Ask the user to mend the config.',
      )
    const language = SERVERS.find((spec) => extensions.some((each) => Object.hasOwn(spec.extensions, each)))
    return {
      imports: language?.imports,
      literals: language?.literals,
      ...builtIn,
      ...(entry.cmd && {accepts: undefined}),
      name,
      command: [expandHome(program, home), ...args],
      extensions: Object.fromEntries(
        extensions.map((each) => [each, entry.language_id ?? builtIn?.extensions[each] ?? each.slice(1)]),
      ),
      rootMarkers: entry.root_markers ?? builtIn?.rootMarkers ?? [],
      settings: {...builtIn?.settings, ...entry.settings},
      initializationOptions: entry.initialization_options ?? builtIn?.initializationOptions,
      nameCharacters: entry.name_characters ?? builtIn?.nameCharacters,
      runsProjectCode: entry.runs_project_code ?? builtIn?.runsProjectCode,
    }
  })
  return [...own, ...SERVERS.filter(({name}) => !own.some((spec) => spec.name === name))]
}

export const handlesFile = ({extensions}: Language, path: string): boolean => Object.hasOwn(extensions, extname(path))

export function executableOf(
  {command: [program = ''], accepts}: ServerSpec,
  env: Environment,
  folder: string,
): string | undefined {
  return findOnPath([program], env.PATH, (executable) => accepts?.(executable, env, folder) ?? true)
}

export function missingServer(path: string, candidates: ServerSpec[]): ToolError {
  const kind = extname(path) === '' ? 'files without an extension' : `${extname(path)} files`
  if (candidates.length === 0) {
    const hint = 'Call search_in_files instead, or ask the user to add one to lsp.servers in the config'
    return new ToolError('missing_dependency', `No language server is configured for ${kind}`, hint)
  }
  const installs = candidates.map(({install, command}) => install ?? command[0]).join(', or ')
  const hint = `Call search_in_files instead, or ask the user to install one: ${installs}`
  return new ToolError('missing_dependency', `No language server is installed for ${kind}`, hint)
}

/** The project of the files in a folder. It never lies outside the roots, nor beyond the folder's own work tree. */
export function projectOf(folder: string, language: Language, {roots, workingDirectory, env}: CodeCaller): Project {
  const home = realPath(foldersOf(env).home)
  const workTree = workTreeOf(folder)
  const folders = [...ancestry(folder)].filter(
    (each) => !isWithin(each, home) && liesInAny(roots, each) && isWithin(workTree ?? '/', each),
  )
  const foldersWith = (markers: string[]): string[] =>
    folders.filter((each) => markers.some((marker) => existsSync(join(each, marker))))
  const byMarker = language.usesOutermostRoot
    ? foldersWith(language.rootMarkers).at(-1)
    : language.rootMarkers.flatMap((marker) => foldersWith([marker]))[0]
  const repository = workTree !== undefined && !isWithin(workTree, home) ? folders.at(-1) : undefined
  const root = byMarker ?? repository ?? (folders.includes(workingDirectory) ? workingDirectory : folder)
  return {root, scope: repository ?? root, isLoose: folders.length === 0}
}
