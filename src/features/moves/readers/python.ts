// Python's imports, and the dotted names of modules in strings, as for `mock.patch` or an entry point.
import {dirname, join} from 'node:path'
import {pythonImports} from '../../code/languages/imports.ts'
import type {DiskView} from '../disk/view.ts'
import {inEach, type Locator, readerOf, readerOfImports} from './reference.ts'

const DOTTED_NAME = /['"]([A-Za-z_]\w*(?:\.\w+)+)(?::[\w.]+)?['"]/dg

const isPackage = (folder: string, disk: DiskView): boolean => disk.find([join(folder, '__init__.py')]) !== undefined

/** The likely members of `sys.path`. One that moves as a whole breaks no import, but only the setting that names it. */
const searchPathOf = (holder: string, disk: DiskView): string[] =>
  disk
    .foldersAbove(holder)
    .flatMap((folder) => [folder, disk.follow(join(folder, 'src'))])
    .filter((folder) => !isPackage(folder, disk))

/** The folder that holds the outermost package around what moves. That package may be installed, and used anywhere. */
function installedFolders(disk: DiskView): string[] {
  const {from, isFolder} = disk.move
  const folders = disk.foldersAbove(isFolder ? join(from, '__init__.py') : from)
  const outermost = folders.findLast((folder) => isPackage(disk.follow(folder), disk))
  return outermost === undefined ? [] : [dirname(outermost)]
}

const locateModule: Locator = (path, holder, disk) => {
  const folders = path.startsWith('.') ? [dirname(holder)] : [...searchPathOf(holder, disk), ...installedFolders(disk)]
  return disk.find(inEach(folders, path).flatMap(pythonImports.candidatesOf), 'file')
}

/** The name may go on to a member of the module. */
const locateDottedName: Locator = (name, holder, disk) => {
  for (let path = name.replaceAll('.', '/'); path.includes('/'); path = dirname(path)) {
    const file = locateModule(path, holder, disk)
    if (file) return file
  }
  return undefined
}

export const readDottedNames = readerOf(DOTTED_NAME, locateDottedName)

export const readPython = readerOfImports(pythonImports, locateModule)
