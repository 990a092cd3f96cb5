// In a Windows-1252 or Shift-JIS file, `é` or `日` is other bytes than in the pattern. Such files get a second search.

import {addToGroup} from '../../base/groups.ts'
import type {ReadContext} from '../../services/text/file.ts'
import {openSaved} from '../../services/text/file.ts'
import type {TextSource} from '../../services/text/source.ts'
import type {Engine, FileCount} from './engine.ts'
import {absoluteIn, type Scope} from './scope.ts'

/** So many paths always fit on a command line. */
const PATHS_PER_RUN = 200

/** The encoding to tell ripgrep of, if any. It knows those of the web, as TextDecoder does. */
export function searchableEncoding({encoding}: TextSource): string | undefined {
  try {
    return encoding.name === 'utf-8' ? undefined : new TextDecoder(encoding.name).encoding
  } catch {
    return undefined
  }
}

/** The files in a legacy encoding that match once they are decoded, by path. */
export async function countInLegacyFiles(
  engine: Engine,
  scope: Scope,
  candidates: AsyncIterable<string[]> | string[][],
  isWanted: (path: string) => boolean,
  context: Pick<ReadContext, 'boundary' | 'signal' | 'warn'>,
): Promise<Map<string, FileCount>> {
  const byEncoding = new Map<string, string[]>()
  for await (const paths of candidates) {
    for (const path of paths.filter(isWanted)) {
      const encoding = await encodingOf(absoluteIn(scope, path), context)
      if (encoding === undefined) continue
      addToGroup(byEncoding, encoding, path)
    }
  }

  const found = new Map<string, FileCount>()
  for (const [encoding, paths] of byEncoding) {
    while (paths.length > 0) {
      for await (const counts of engine.count(paths.splice(0, PATHS_PER_RUN), encoding)) {
        for (const file of counts) found.set(file.path, {...file, encoding})
      }
    }
  }
  return found
}

async function encodingOf(
  real: string,
  context: Pick<ReadContext, 'boundary' | 'signal' | 'warn'>,
): Promise<string | undefined> {
  try {
    return searchableEncoding(await openSaved({real, shown: context.boundary.show(real)}, context)) ?? 'utf-8'
  } catch {
    // It is binary, or a key, or gone.
    return undefined
  }
}
