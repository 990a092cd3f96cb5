// The source of Rust's standard library. rust-analyzer loads it through cargo, and unless that finds each of its
// dependencies offline, not even `String` resolves.
import {existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync} from 'node:fs'
import {join, resolve} from 'node:path'
import type {Environment} from '../../../base/folders.ts'
import {runToEnd} from '../../../base/process/run.ts'

/** Where it is, or would be if it were installed. `setting` is the server's `cargo.sysroot`. */
export function findStandardLibrary(
  rustc: string,
  setting: unknown,
  root: string,
  env: Environment,
): string | undefined {
  if (env.RUST_SRC_PATH && existsSync(join(env.RUST_SRC_PATH, 'core'))) return env.RUST_SRC_PATH
  const sysroot =
    typeof setting === 'string' && setting !== 'discover'
      ? setting
      : runToEnd(rustc, ['--print', 'sysroot'], {env, cwd: root, timeout: 10_000}).stdout.trim()
  return sysroot === '' ? undefined : resolve(root, sysroot, 'lib/rustlib/src/rust/library')
}

const VENDOR_CONFIG = '[source.crates-io]\nreplace-with = "vendor"\n[source.vendor]\ndirectory = "vendor"\n'

/**
 * Debian ships the dependencies without telling cargo of them, and without those that only test or build the library.
 * Such a library is mirrored in `folder`, with both mended. Returns the library to use.
 */
export function makeLibraryLoadable(library: string, folder: string): string {
  if (!existsSync(join(library, 'vendor')) || existsSync(join(library, '.cargo'))) return library
  rmSync(folder, {recursive: true, force: true})
  mirrorPackage(library, folder)
  mkdirSync(join(folder, '.cargo'))
  writeFileSync(join(folder, '.cargo/config.toml'), VENDOR_CONFIG)
  return folder
}

/** Copies the manifests, and links all else but the lock file. */
function mirrorPackage(original: string, mirror: string): void {
  mkdirSync(mirror)
  for (const name of readdirSync(original)) {
    const from = join(original, name)
    const to = join(mirror, name)
    if (name === 'Cargo.toml') writeFileSync(to, withoutBuildDependencies(readFileSync(from, 'utf8')))
    else if (existsSync(join(from, 'Cargo.toml'))) mirrorPackage(from, to)
    else if (name !== 'Cargo.lock') symlinkSync(from, to)
  }
}

/** `cc` is the one that a feature names. */
const withoutBuildDependencies = (manifest: string): string =>
  manifest.replace(/^\[.*\b(?:dev|build)-dependencies\b.*\](?:\n(?!\[).*)*/gm, '').replace(/"(?:dep:)?cc",?/g, '')
