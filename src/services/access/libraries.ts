// Where installed libraries lie. Outside the roots, these hold what anybody can download, and not the user's own work.
import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {ancestry} from '../../base/paths.ts'

const SYSTEM_PREFIX = '/usr|/usr/local|/opt/local|/opt/homebrew|/(?:nix|gnu)/store/[^/]+|.*/Cellar/[^/]+/[^/]+'

/** Each matches the start of a path, up to the end of one library's folder. The first that fits counts. */
const LIBRARY_FOLDERS = [
  '.*/node_modules/(?:@[^/]+/)?[^/]+',
  '.*/(?:site|dist)-packages/[^/]+',
  '.*/lib(?:64)?/(?:python|pypy)\\d[^/]*',
  '.*/typeshed(?:-fallback)?',
  '.*/pkg/mod/[^@]+@[^/]+',
  '.*/(?:registry/src|git/checkouts)/[^/]+-[0-9a-f]{16}/[^/]+',
  '.*/lib/rustlib|/usr/src/rustc-[^/]+',
  '.*/lib(?:64)?/(?:clang|gcc)/[^/]+',
  '.*\\.(?:sdk|xctoolchain)',
  '/usr/share/(?:nodejs|gocode|cargo/registry)/[^/]+',
  `(?:${SYSTEM_PREFIX})/(?:include|lib(?:64)?/[^/]+)`,
].map((source) => new RegExp(`^(?:${source})(?=/|$)`, 's'))

/** The folder of the installed library that a real path belongs to, if any. */
export function libraryOf(path: string): string | undefined {
  for (const pattern of LIBRARY_FOLDERS) {
    const folder = pattern.exec(path)?.[0]
    if (folder !== undefined) return folder
  }
  return path.endsWith('.go') ? [...ancestry(path)].find(isGoStandardLibrary) : undefined
}

/** Go is installed under any name. */
const isGoStandardLibrary = (folder: string): boolean =>
  folder.endsWith('/src') && existsSync(join(folder, 'builtin/builtin.go'))
