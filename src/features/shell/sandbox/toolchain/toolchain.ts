// The user's toolchain. `addToolchain` shows in an `Exposure` what managers have installed, each entry of PATH with what
// it leads to, the project's virtualenvs and the packages of Emacs. It returns the programs that could not come along.
import {basename, delimiter, dirname, isAbsolute, join, resolve} from 'node:path'
import {tryEntryAt, tryTargetAt, tryToList} from '../../../../base/entries.ts'
import {expandHome, type Folders} from '../../../../base/folders.ts'
import {tryRealPath} from '../../../../base/paths.ts'
import type {ShellContext} from '../../context.ts'
import type {Exposure, PathRoute} from '../places/exposure.ts'
import {addEmacsPackages, emacsPlacesIn} from './emacs-packages.ts'
import {tryToReadStart} from './file-start.ts'
import {Installations, isExecutableFile, routeTo} from './installations.ts'
import {listCondaEnvironments, listManagedPlaces} from './managers.ts'
import {addSettingsFile} from './settings.ts'
import {PREFIX_VARIABLES} from './variables.ts'

/** A folder with such a name is for programs, and is shown whole. Of any other, only the programs are. */
const PROGRAM_FOLDER = /^\.?(s?bin|shims|scripts)$/

/** The system's packages fill these, and their thousands of links stay within the system. */
const DISTRIBUTION_FOLDER = /^(\/usr)?\/s?bin$|^\/(nix|gnu)\/store\//

/** Each costs a mount. */
const MAX_SINGLE_PROGRAMS = 100

/** A larger folder, such as that of Windows under WSL, takes too long to sort into programs and other files. */
const MAX_SORTED_ENTRIES = 1000

export interface ToolchainRequest {
  /** Where the command runs. */
  folder: string
  /** Those in the project. */
  virtualenvs: string[]
}

export interface Toolchain {
  /** The user's PATH, with each entry absolute. */
  searchPath: string[]
  /** The programs on it, and the interpreters of virtualenvs, that are not in the sandbox. */
  leftOut: string[]
  /** Scripts on it whose interpreter is not. */
  stranded: string[]
  /** Folders of managers that were not shown, as a link that the model could have made leads out of the roots. */
  refused: string[]
}

export function addToolchain(
  exposure: Exposure,
  {folder, virtualenvs}: ToolchainRequest,
  {env, folders, boundary}: Pick<ShellContext, 'boundary' | 'env' | 'folders'>,
): Toolchain {
  const {project} = exposure.limits
  const entries = (env.PATH ?? '').split(delimiter).map((entry) => expandHome(entry, folders.home))
  const searchPath = [...new Set(entries.filter(Boolean).map((entry) => resolve(folder, entry)))]
  const prefixes = PREFIX_VARIABLES.flatMap((name) => env[name] || [])
  for (const entry of [...entries, ...prefixes.map((prefix) => join(prefix, 'bin'))].filter(isAbsolute))
    exposure.vouchFor(entry)

  const places = listManagedPlaces(project, env, folders)
  // Within the roots, the model could make any folder pass for an environment of conda's.
  const condaEnvironments = listCondaEnvironments(folders).filter(
    (path) => !boundary.contains(tryRealPath(path)) && tryEntryAt(join(path, 'conda-meta')),
  )
  for (const store of [...places.stores, ...condaEnvironments].filter(tryTargetAt)) exposure.addStore(store)
  const refused: string[] = []
  for (const kind of ['installed', 'downloaded'] as const) {
    for (const path of places[kind].filter(tryTargetAt))
      if (!exposure.add(exposure.follow(path), kind)) refused.push(path)
  }

  const installations = new Installations(exposure, sharedPrefixesOf(folders))
  for (const route of prefixes.flatMap((prefix) => exposure.follow(prefix) ?? [])) {
    installations.addPrefix(route)
    exposure.keepLinks(route)
  }
  const unsure = searchPath.flatMap((entry) => addSearchFolder(entry, exposure, installations))
  const linked = [folder, project].flatMap((above) => ['.venv', 'venv'].map((name) => join(above, name)))
  for (const route of [...new Set([...virtualenvs, ...linked])].flatMap((path) => exposure.follow(path) ?? [])) {
    installations.addVirtualenv(route)
    unsure.push(join(route.spelt, 'bin/python'))
  }
  addEmacsPackages(exposure, emacsPlacesIn(env), folders)
  for (const path of places.settings) addSettingsFile(path, exposure)

  // A later entry may have brought in what an earlier one could not.
  const isLeftOut = (path: string): boolean => {
    const route = exposure.follow(path)
    return route !== undefined && !(exposure.shows(route.real) && exposure.add(route, 'personal'))
  }
  return {searchPath, leftOut: [...new Set(unsure)].filter(isLeftOut), stranded: installations.stranded, refused}
}

/** Programs are installed into these, but their `share` holds the user's data. */
export function sharedPrefixesOf(folders: Folders): string[] {
  const home = tryRealPath(folders.home)
  return [home, tryRealPath(join(home, '.local')), dirname(tryRealPath(folders.userData))]
}

/** Returns the programs that it could not show. */
function addSearchFolder(entry: string, exposure: Exposure, installations: Installations): string[] {
  const folder = exposure.follow(entry)
  if (!folder) return []
  exposure.keepLinks(folder)
  if (DISTRIBUTION_FOLDER.test(folder.real)) return []
  const name = basename(folder.real)
  if (/^s?bin$/.test(name)) installations.addPrefix(routeTo(dirname(folder.real), folder))
  // What an installer has put here names no interpreter from elsewhere.
  const wasShown = exposure.shows(folder.real)
  const isWhole = wasShown || (PROGRAM_FOLDER.test(name) && exposure.add(folder, 'personal'))
  const entries = tryToList(folder.real).filter((each) => each.isSymbolicLink() || (each.isFile() && !wasShown))
  const paths = entries.map((each) => join(entry, each.name))
  if (!isWhole && paths.length > MAX_SORTED_ENTRIES) return paths.filter((path) => !/\.\w+$/.test(path))

  const programs = paths
    .flatMap((path) => exposure.follow(path) ?? [])
    .filter((route) => isExecutableFile(route.real) && (isWhole || startsAsProgram(route)))
  const room = isWhole ? programs.length : MAX_SINGLE_PROGRAMS
  const leftOut = programs.slice(room)
  for (const program of programs.slice(0, room)) {
    if (!installations.addProgram(program)) leftOut.push(program)
    else if (!wasShown) installations.addInterpreterOf(program)
  }
  return leftOut.map(({spelt}) => spelt)
}

/** A document from a memory stick is executable too. */
const startsAsProgram = ({real}: PathRoute): boolean => /^(#!|\x7fELF)/.test(tryToReadStart(real, 4))
