// A client's roots can narrow ours, and never widen them.
import {fileURLToPath} from 'node:url'
import type {Server} from '@modelcontextprotocol/sdk/server/index.js'
import {Boundary} from '../core/confine/boundary.ts'
import {entryAt, tryRealPath} from '../core/confine/paths.ts'
import {loadConfig} from '../core/settings/config.ts'
import type {Options} from '../core/settings/options.ts'

export type Reach = Pick<Options, 'roots' | 'within'>

/** Returns a function that asks the client, and moves into its first root if the working directory is out of reach. */
export async function rootNegotiator(server: Server, options: Options): Promise<() => Promise<Reach>> {
  // By default ours depend on the working directory, so they are fixed before that moves.
  const ours = new Boundary(options, await loadConfig()).roots.filter((root) => entryAt(root)?.isDirectory())
  let hasMoved = false
  return async () => {
    const listed = server.getClientCapabilities()?.roots ? (await server.listRoots()).roots : []
    if (listed.length === 0 && !hasMoved) return {roots: options.roots}
    const theirs = listed.map(({uri}) => tryRealPath(fileURLToPath(uri)))
    const reach = {roots: ours, within: ours.length === 0 ? [] : listed.length > 0 ? theirs : undefined}
    const boundary = new Boundary(reach, {})
    const first = boundary.roots.find((root) => entryAt(root)?.isDirectory())
    if (first !== undefined && !boundary.contains(boundary.workingDirectory)) {
      process.chdir(first)
      hasMoved = true
    }
    return reach
  }
}
