// A server works what it has read into its own words: a literal type, a macro's value, an inherited docstring. No filter
// on those words could tell a secret from the rest, and whether it struck would give the secret away. So the server is
// given a mask in place of each closed file, before it is asked for a hover or for diagnostics.
import {findClosedFiles} from './reach.ts'
import type {Session} from './session.ts'

/** False if the server reads a closed file and takes no mask for it. Its words must then be withheld. */
export async function concealClosedFiles(session: Session, askedAbout: string[]): Promise<boolean> {
  const {spec, server, call} = session
  // In a language that gtools does not know, it can tell neither a value from a name nor a library from the user's files.
  if (!spec.literals) return true
  const closed = await findClosedFiles(session, askedAbout)
  if (closed.length === 0) return true
  if (spec.readsOthersFromDisk || server.connection.launch.readsIncludesFromDisk) return false
  if (spec.readsJsonFromDisk && closed.some((path) => path.endsWith('.json'))) return false
  await session.addMasks(closed)
  call.withheld.add('values')
  return true
}
