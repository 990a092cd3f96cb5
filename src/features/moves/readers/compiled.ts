// The includes of C and C++, the modules of Rust, and the packages of Go.
import {basename, dirname, join} from 'node:path'
import {isWithin} from '../../../base/paths.ts'
import {cImports, goImports} from '../../code/languages/imports.ts'
import type {DiskView} from '../disk/view.ts'
import {inEach, type Locator, type ReferenceReader, readerOf, readerOfImports} from './reference.ts'

const RUST_MODULE = /^[ \t]*(?:#\[[^\]\n]*\][ \t]*)*(?:pub(?:\([^)\n]*\))?[ \t]+)?mod[ \t]+(?:r#)?(\w+)[ \t]*;/dgm

const RUST_PATH = /\b([a-z_]\w*)::/dg

/** The compiler's flags are not known, so the usual folders are tried, and last those above what moves. */
function locateHeader(name: string, isQuoted: boolean, holder: string, disk: DiskView): string | undefined {
  const above = disk.foldersAbove(holder)
  const usual = above.map((folder) => disk.follow(join(folder, 'include')))
  // `<string.h>` is the system's, though the project has a file of that name.
  const mayBeAnywhere = isQuoted || name.includes('/')
  const folders = mayBeAnywhere ? [...above, ...usual, ...disk.foldersAbove(disk.move.from)] : usual
  return disk.find(inEach(folders, name), 'file')
}

export const readC: ReferenceReader = (text) =>
  cImports.list(text).map(({specifier, offset}) => ({
    written: specifier,
    offset,
    locate: locateHeader.bind(null, specifier, text[offset - 1] === '"'),
  }))

/** The modules of `a.rs` lie in `a/`. Those of `mod.rs` and of a crate's root lie beside it. */
const foldersOfModules = (holder: string): string[] => [join(dirname(holder), basename(holder, '.rs')), dirname(holder)]

const findModule = (name: string, folders: string[], disk: DiskView): string | undefined =>
  disk.find(
    inEach(folders, name).flatMap((path) => [`${path}.rs`, `${path}/mod.rs`]),
    'file',
  )

const readRustModules = readerOf(RUST_MODULE, (name, holder, disk) => findModule(name, foldersOfModules(holder), disk))

/** A path such as `shape::area` may start from any module above its file. It breaks if the module gets another name. */
const readRustPaths = readerOf(RUST_PATH, (name, holder, disk) =>
  findModule(name, [...foldersOfModules(holder), ...disk.foldersAbove(holder)], disk),
)

export const rustReaders: ReferenceReader[] = [readRustModules, readRustPaths]

/** The package is in the holder's own module, or in the one that the move is in. */
const locatePackage: Locator = (importPath, holder, disk) => {
  const moduleFiles = [holder, join(disk.follow(disk.move.from), 'go.mod'), disk.move.from].flatMap(
    (path) => disk.find(inEach(disk.foldersAbove(path), 'go.mod'), 'file') ?? [],
  )
  const folders = moduleFiles.flatMap((file) => {
    const name = /^module[ \t]+"?([^\s"]+)/m.exec(disk.readSettings(file) ?? '')?.[1]
    return name !== undefined && isWithin(name, importPath) ? dirname(file) + importPath.slice(name.length) : []
  })
  return disk.find(folders, 'folder')
}

export const readGo = readerOfImports(goImports, locatePackage)
