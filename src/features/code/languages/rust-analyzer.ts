// How rust-analyzer is started, so that it works offline and leaves nothing in the project, and what its health means.
import {existsSync, readdirSync} from 'node:fs'
import {delimiter, join} from 'node:path'
import {isObject} from '../../../base/json.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {entryAt} from '../../../base/paths.ts'
import {findOnPath} from '../../../base/process/programs.ts'
import {clip, shortHash} from '../../../base/wording.ts'
import {checkWithCargo} from './cargo.ts'
import {findStandardLibrary, makeLibraryLoadable} from './rust-library.ts'
import {RUST_OFFLINE} from './rustup.ts'
import {overlaySettings, settingAt} from './settings.ts'
import type {Launch, LaunchSite, ServerFault} from './spec.ts'

export function rustAnalyzerLaunch({spec, root, folders, env: callerEnv}: LaunchSite): Launch {
  const folder = join(folders.state, 'rust', shortHash(root))
  makePrivateFolder(folder)
  const env = {...callerEnv, ...RUST_OFFLINE, CARGO_TARGET_DIR: join(folder, 'target')}
  const cargoHome = callerEnv.CARGO_HOME ?? join(folders.home, '.cargo')
  const find = (name: string): string => findOnPath([name], `${callerEnv.PATH}${delimiter}${cargoHome}/bin`) ?? name

  const own = overlaySettings(overlaySettings({}, spec.initializationOptions), spec.settings?.['rust-analyzer'])
  const library = findStandardLibrary(find('rustc'), settingAt(own, 'cargo.sysroot'), root, env)
  // Unless it is told where the library is, the server has rustup download it.
  const sysrootSrc = library && makeLibraryLoadable(library, join(folder, 'library'))
  const options = overlaySettings({checkOnSave: false, cargo: {sysrootSrc}}, own)

  const installed = (): string => JSON.stringify([library && existsSync(library), downloadTimes(cargoHome)])
  const installedAtStart = installed()
  return {
    args: [],
    env,
    initializationOptions: options,
    settings: {'rust-analyzer': options},
    isOutdated: (_, hasFault) => hasFault && installed() !== installedAtStart,
    compiler: {name: 'cargo check', check: (run) => checkWithCargo({cargo: find('cargo'), folder, options, run})},
  }
}

/** These change when cargo fetches a dependency. */
const downloadTimes = (cargoHome: string): (number | undefined)[] =>
  ['registry/cache', 'git/checkouts']
    .map((name) => join(cargoHome, name))
    .filter(existsSync)
    .flatMap((cache) => readdirSync(cache).map((name) => entryAt(join(cache, name))?.mtimeMs))

const BUILD_CODE = /build scripts/

const FETCH_FOR_LIBRARY =
  'RUSTC_BOOTSTRAP=1 cargo fetch --manifest-path "$(rustc --print sysroot)/lib/rustlib/src/rust/library/Cargo.toml"'

/** The first that fits the server's message counts. */
const REMEDIES: [RegExp, string][] = [
  [/Failed to discover workspace/, 'Add a Cargo.toml'],
  [/Failed to load workspaces/, 'Mend Cargo.toml or the toolchain; diagnostics shows what cargo says'],
  [/sysroot errors/, "Ask the user to install the standard library's source: rustup component add rust-src"],
  [
    /dependencies for sysroot/,
    `Ask the user to fetch the crates that the standard library needs: ${FETCH_FOR_LIBRARY}`,
  ],
  [/Failed to read Cargo metadata/, 'Mend the dependencies, or run cargo fetch, as gtools downloads none'],
  [/need to be rebuilt/, 'Save all files and try again'],
  [BUILD_CODE, 'Mend them; diagnostics shows what cargo says'],
]

/** Reads the parameters of `experimental/serverStatus`. */
export function rustAnalyzerFault(status: unknown): ServerFault | undefined {
  if (!isObject(status) || (status.health !== 'warning' && status.health !== 'error')) return undefined
  const message = String(status.message ?? 'It gives no reason')
  return {
    severity: status.health,
    reason: clip(message.replace(/\s+/g, ' ').replace(/\.$/, ''), 500),
    remedy: REMEDIES.find(([pattern]) => pattern.test(message))?.[1] ?? 'Mend that, then run gtools daemon-stop',
    dependsOnSources: BUILD_CODE.test(message),
  }
}
