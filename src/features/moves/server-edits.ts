// Gathers the edits of all servers that a move concerns: those of the moved files, and of the files that import them.
import {dirname, extname} from 'node:path'
import {isToolError, ToolError} from '../../base/errors.ts'
import {addToGroup} from '../../base/groups.ts'
import {inline} from '../../base/wording.ts'
import {boundaryOfReads} from '../../services/access/boundary.ts'
import {libraryOf} from '../../services/access/libraries.ts'
import type {FileTree} from '../../services/changes/tree.ts'
import {applySplices, type Splice} from '../../services/text/splices.ts'
import {callServers} from '../code/client.ts'
import type {CodeContext} from '../code/context.ts'
import {configuredServers, executableOf, handlesFile, missingServer} from '../code/languages/projects.ts'
import type {ServerSpec} from '../code/languages/spec.ts'
import type {Rewrite} from '../code/protocol/findings.ts'
import {type FileEdits, MOVE_EDITS} from '../code/protocol/moves.ts'
import type {PathMove} from './disk/path-move.ts'

export interface ServerRewrite extends Rewrite {
  /** In order. */
  splices: Splice[]
}

export interface ServerEdits {
  rewrites: ServerRewrite[]
  /** How many files a server would edit too, which are closed to the call. */
  closedCount: number
  /** Why some source files got no edits, as whole sentences. */
  obstacles: string[]
}

const serversFor = (path: string, {config, folders}: CodeContext): ServerSpec[] =>
  configuredServers(config.lsp ?? {}, folders.home).filter((spec) => handlesFile(spec, path))

/** It starts nothing. */
export const hasServer = (path: string, context: CodeContext): boolean =>
  serversFor(path, context).some((spec) => executableOf(spec, context.env, dirname(path)))

/** It is `not_ready` unless each server has read all of its project. */
export async function askServers(
  move: PathMove,
  {top, entries}: FileTree,
  referrers: string[],
  context: CodeContext,
): Promise<ServerEdits> {
  const {secrets} = boundaryOfReads(context)
  const movedFiles = entries
    .flatMap(({kind, suffix}) => (kind === 'file' ? top + suffix : []))
    .filter((path) => libraryOf(path) === libraryOf(top) && !secrets.has(path))
  // Even a file with no server of its own, such as JSON, may be known to the server of a file that imports it.
  const pending = new Set([...movedFiles, ...referrers])
  const edits: FileEdits[] = []
  const closedFiles = new Set<string>()
  const obstacles = new Set<string>()
  for (const path of pending) {
    if (!hasServer(path, context)) {
      const servers = serversFor(path, context)
      if (servers.length > 0) obstacles.add(`${missingServer(path, servers).message}.`)
      for (const other of pending) if (extname(other) === extname(path)) pending.delete(other)
      continue
    }
    const query = {...move, movedFiles, referrers}
    const {result, doubts, locked} = await callServers(MOVE_EDITS, {real: path}, query, context).catch(
      explainIfNotReady,
    )
    for (const file of result.ownFiles) pending.delete(file)
    if (!result.followsMove) {
      obstacles.add(`${result.server} does not mend imports for this move.`)
      continue
    }
    if (doubts.length > 0) throw notReady(doubts.join('; '))
    // An import that has only been typed would keep the old path.
    await context.unsaved.refuseIfAny(locked)
    edits.push(...result.edits)
    for (const file of result.closedFiles) closedFiles.add(file)
  }
  return {rewrites: mergeEdits(edits, context), closedCount: closedFiles.size, obstacles: [...obstacles]}
}

const notReady = (reason: string): ToolError =>
  new ToolError(
    'not_ready',
    `Nothing was moved, as some imports might not be mended: ${reason}`,
    'Try again shortly. Without update_references, the move goes ahead and names the files to edit.',
  )

function explainIfNotReady(error: unknown): never {
  throw isToolError(error, 'not_ready') ? notReady(error.message.replace(/^The /, 'the ')) : error
}

/** A file that is in two projects may get the same edit twice. */
function mergeEdits(all: FileEdits[], {boundary}: CodeContext): ServerRewrite[] {
  const byFile = new Map<string, FileEdits[]>()
  for (const edits of all) addToGroup(byFile, edits.path, edits)
  return [...byFile.keys()].sort().flatMap((path) => {
    const versions = byFile.get(path) ?? []
    const before = versions[0]?.before ?? ''
    const distinct = new Map(versions.flatMap(({splices}) => splices).map((each) => [JSON.stringify(each), each]))
    const splices = [...distinct.values()].sort((a, b) => a.start - b.start || a.end - b.end)
    const overlaps = splices.some(({start}, index) => start < (splices[index - 1]?.end ?? 0))
    if (overlaps || (splices.length > 0 && versions.some((version) => version.before !== before)))
      throw notReady(`the edits for ${inline(boundary.show(path))} contradict one another`)
    const after = applySplices(before, splices)
    return after === before ? [] : {path, before, after, splices}
  })
}
