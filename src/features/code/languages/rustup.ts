// rustup puts a proxy for each of Rust's programs on PATH, whether or not the toolchain has that program.
import {existsSync} from 'node:fs'
import {basename, dirname, join} from 'node:path'
import type {Environment} from '../../../base/folders.ts'
import {ancestry, entryAt, tryRealPath} from '../../../base/paths.ts'
import {runToEnd} from '../../../base/process/run.ts'

/** A query downloads no crate, toolchain or component. The last is for a rustup too old to know the second. */
export const RUST_OFFLINE = {
  CARGO_NET_OFFLINE: 'true',
  RUSTUP_AUTO_INSTALL: '0',
  RUSTUP_DIST_SERVER: 'file:///dev/null',
}

/** False for a proxy with nothing behind it. The folder decides the toolchain, and `rustup which` runs nothing of that. */
export function isRustProgram(executable: string, env: Environment, folder: string): boolean {
  const rustup = join(dirname(executable), 'rustup')
  // A proxy is a symbolic or a hard link.
  const inodeOf = (path: string): number | undefined => entryAt(tryRealPath(path))?.ino
  if (inodeOf(executable) !== inodeOf(rustup)) return true
  const options = {env: {...env, ...RUST_OFFLINE}, cwd: [...ancestry(folder)].find(existsSync), timeout: 10_000}
  return runToEnd(rustup, ['which', basename(executable)], options).status === 0
}
