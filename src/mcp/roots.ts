// A client's roots can narrow ours, and never widen them.
import {fileURLToPath} from 'node:url'
import type {Server} from '@modelcontextprotocol/sdk/server/index.js'
import {Boundary} from '../core/confine/boundary.ts'
import {entryAt, tryRealPath} from '../core/confine/paths.ts'
import {loadConfig} from '../core/settings/config.ts'
import type {Options} from '../core/settings/options.ts'

export type Reach = Pick<Options, 'within'>

/** Asks the client. If the folder in which the server started is then out of reach, it moves to the first root. */
export async function negotiateRoots(server: Server, options: Options & {startedIn: string}): Promise<Reach> {
  const listed = server.getClientCapabilities()?.roots ? (await server.listRoots()).roots : []
  // A root on another host is nothing here.
  const local = listed.filter(({uri}) => /^file:\/\/(localhost)?\//.test(uri))
  const within = listed.length > 0 ? local.map(({uri}) => tryRealPath(fileURLToPath(uri))) : undefined
  const boundary = new Boundary({...options, within}, await loadConfig())
  const first = boundary.roots.find((root) => entryAt(root)?.isDirectory())
  process.chdir(within && first && !boundary.contains(options.startedIn) ? first : options.startedIn)
  return {within}
}
