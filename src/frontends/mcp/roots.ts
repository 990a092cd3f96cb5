// A client's roots can narrow ours, and never widen them.
import {existsSync} from 'node:fs'
import {resolve} from 'node:path'
import {unescape as decodePercents} from 'node:querystring'
import type {Server} from '@modelcontextprotocol/sdk/server/index.js'
import {ResultSchema} from '@modelcontextprotocol/sdk/types.js'
import {entryAt, tryRealPath} from '../../base/paths.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {Boundary} from '../../services/access/boundary.ts'
import {loadConfig} from '../../services/config/config.ts'
import type {Options} from '../../services/config/options.ts'

export type Reach = Pick<Options, 'within'> & Pick<Surroundings, 'workingDirectory'>

/** Asks the client. If the folder in which the server started is then out of reach, calls start at the first root. */
export async function negotiateRoots(server: Server, options: Options, surroundings: Surroundings): Promise<Reach> {
  const listed = server.getClientCapabilities()?.roots ? await listRoots(server) : []
  const within = listed.length > 0 ? listed.flatMap((uri) => localPathOf(uri) ?? []).map(tryRealPath) : undefined
  const boundary = new Boundary(surroundings, {...options, within}, await loadConfig(surroundings.folders))
  const first = boundary.roots.find((root) => entryAt(root)?.isDirectory())
  const {workingDirectory} = surroundings
  return {within, workingDirectory: within && first && !boundary.contains(workingDirectory) ? first : workingDirectory}
}

/** The SDK's own request refuses the whole list if one root is no `file:` address, as that of a remote folder is. */
async function listRoots(server: Server): Promise<string[]> {
  const {roots} = await server.request({method: 'roots/list'}, ResultSchema)
  return (roots as {uri: unknown}[]).map(({uri}) => String(uri))
}

/** Undefined for a root on another host. Some clients put a path after `file://` as it is, with any `%`, `#` and `?`. */
function localPathOf(uri: string): string | undefined {
  const [, path] = /^file:\/\/(?:localhost)?(\/.*)/s.exec(uri) ?? []
  if (path === undefined) return undefined
  const decoded = decodePercents(path)
  return resolve(existsSync(path) && !existsSync(decoded) ? path : decoded)
}
