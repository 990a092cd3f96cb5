// Which daemon a call talks to: where it listens, and which code it must be running.
import {readdirSync, statSync} from 'node:fs'
import {join} from 'node:path'
import {commandLineOf, INSTALLATION_FOLDER, IS_BUNDLED} from '../../base/installation.ts'
import {runtimeFolder} from '../../base/scratch.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {shortHash} from '../../base/wording.ts'

/**
 * Each config file has a daemon of its own. The daemon of release 0.1.0 speaks another protocol, on `lsp-HASH`, so that
 * name must not be used again.
 */
export const daemonSocket = ({env, folders}: Pick<Surroundings, 'env' | 'folders'>): string =>
  join(runtimeFolder(env), `rpc-${shortHash(folders.configFile)}`)

/** A text that changes with each upgrade. When gtools runs from the source, it changes with each edit. */
export function currentBuild(): string {
  if (IS_BUNDLED) {
    const [bundle] = commandLineOf('daemon')
    const {ino, ctimeMs} = statSync(bundle)
    return `${bundle} ${ino} ${ctimeMs}`
  }
  const source = join(INSTALLATION_FOLDER, 'src')
  const times = readdirSync(source, {recursive: true, encoding: 'utf8'})
    .filter((file) => file.endsWith('.ts'))
    // An editor's lock on a file is a link to nothing.
    .map((file) => statSync(join(source, file), {throwIfNoEntry: false})?.mtimeMs ?? 0)
  return `${source} ${Math.max(...times)}`
}
