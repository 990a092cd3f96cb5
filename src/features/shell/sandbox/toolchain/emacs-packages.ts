// The packages of the user's Emacs. The rest of its folder holds histories, backups and notes, and stays out.
import {basename, delimiter, dirname, join} from 'node:path'
import {tryTargetAt, tryToList} from '../../../../base/entries.ts'
import type {Environment, Folders} from '../../../../base/folders.ts'
import {isWithin, tryRealPath} from '../../../../base/paths.ts'
import type {LispSettings} from '../../../../services/emacs/shapes.ts'
import type {Exposure, PathRoute} from '../places/exposure.ts'

/** Those of package.el, straight.el, Doom and Elpaca. The first kind has one folder for each package. */
const BUILD_FOLDERS = ['elpa', 'straight/build', 'elpaca/builds']
const SOURCE_FOLDERS = ['straight/repos', '.local/straight', 'elpaca/repos', 'elpaca/sources']

const LISP_FILE = /\.(elc?(\.gz)?|so)$/

/** Each costs a mount. */
const MAX_SINGLE_FILES = 50

const INIT_FILES = ['init.el', 'early-init.el', 'custom.el']

export type EmacsPlaces = Pick<LispSettings, 'initFiles' | 'loadPath'>

/** What the Emacs that has made the call tells of itself. */
export function emacsPlacesIn(env: Environment): EmacsPlaces {
  const pathsIn = (variable: string): string[] => (env[variable] ?? '').split(delimiter).filter(Boolean)
  return {
    initFiles: pathsIn('GTOOLS_EMACS_INIT'),
    loadPath: [...pathsIn('GTOOLS_EMACS_LOAD_PATH'), ...pathsIn('EMACSLOADPATH')],
  }
}

/** `package-user-dir` is among the folders that Emacs names, and may be anywhere. */
export const packageFoldersAmong = (initFiles: string[]): string[] =>
  initFiles.filter((folder) => tryTargetAt(join(folder, 'archives')))

/** Returns the init files, which may have come along with a folder of the `loadPath`. */
export function addEmacsPackages(
  exposure: Exposure,
  {initFiles, loadPath}: EmacsPlaces,
  {home, userConfig}: Folders,
): string[] {
  const emacsFolders = [...new Set([join(home, '.emacs.d'), join(userConfig, 'emacs'), ...initFiles])].filter(
    (folder) => tryTargetAt(folder)?.isDirectory(),
  )
  const below = (parts: string[]): string[] => emacsFolders.flatMap((folder) => parts.map((part) => join(folder, part)))
  const builds = [...below(BUILD_FOLDERS), ...packageFoldersAmong(initFiles)]
  for (const folder of [...builds, ...below(SOURCE_FOLDERS)]) exposure.add(exposure.follow(folder), 'installed')
  for (const folder of builds) addCheckouts(folder, exposure)
  const personal = emacsFolders.map(tryRealPath)
  for (const folder of loadPath.flatMap((path) => exposure.follow(path) ?? []))
    addLispFolder(folder, exposure, {mayBePackage: !personal.some((each) => isWithin(folder.real, each))})
  return [...initFiles, ...below(INIT_FILES)]
    .flatMap((file) => [file, `${file}c`])
    .filter((file) => tryTargetAt(file)?.isFile())
}

/** A package that the user works on is a link to their checkout, or is built of links to its files. */
function addCheckouts(builds: string, exposure: Exposure): void {
  for (const entry of tryToList(builds)) {
    const folder = join(builds, entry.name)
    if (entry.isSymbolicLink()) addLispFolder(exposure.follow(folder), exposure)
    else if (basename(builds) !== 'elpa') {
      const main = exposure.follow(join(folder, `${entry.name}.el`))
      if (!main) continue
      addLispFolder({...main, spelt: folder, real: dirname(main.real)}, exposure)
    }
  }
}

/** Of a folder such as `~/org`, which has some Lisp among other things, only the Lisp is shown. */
function addLispFolder(folder: PathRoute | undefined, exposure: Exposure, {mayBePackage = true} = {}): void {
  if (!folder || !exposure.mayShow(folder)) return
  exposure.keepLinks(folder)
  if (exposure.shows(folder.real)) return
  const names = tryToList(folder.real)
    .map(({name}) => name)
    .filter((name) => !name.startsWith('.'))
  const lisp = names.filter((name) => LISP_FILE.test(name))
  if (lisp.length === 0) return
  const isPackage =
    lisp.length * 2 > names.length ||
    lisp.length > MAX_SINGLE_FILES ||
    lisp.some((name) => /-(pkg|autoloads)\.el$/.test(name))
  if (mayBePackage && isPackage && exposure.add(folder, 'personal')) return
  for (const name of lisp) {
    const file = exposure.follow(join(folder.real, name))
    if (file && tryTargetAt(file.real)?.isFile())
      exposure.add({...file, isDoubtful: file.isDoubtful || folder.isDoubtful}, 'personal')
  }
}
