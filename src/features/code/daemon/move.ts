// The edits that one server proposes for a move, by `workspace/willRenameFiles`. Nothing is written here.
import {dirname} from 'node:path'
import {fileURLToPath, pathToFileURL} from 'node:url'
import picomatch from 'picomatch'
import type {WorkspaceEdit} from 'vscode-languageserver-protocol'
import {ToolError} from '../../../base/errors.ts'
import {liesInAny, tryRealPath} from '../../../base/paths.ts'
import {handlesFile, projectOf} from '../languages/projects.ts'
import type {FileEdits, MoveQuery, ProposedMoveEdits} from '../protocol/moves.ts'
import {isRefusal} from './failures.ts'
import type {Router} from './router.ts'
import type {Session} from './session.ts'
import {type EditsByFile, editsByFile} from './workspace-edit.ts'

const MAX_TRIES = 6

export const proposeMoveEdits = (router: Router, query: MoveQuery): Promise<ProposedMoveEdits> =>
  router.withSession(async (session) => {
    const ownFiles = filesOfProject(session, [...query.referrers, ...query.movedFiles])
    const about = {server: session.spec.name, ownFiles}
    if (!followsMove(session, query)) return {...about, followsMove: false, edits: [], closedFiles: []}

    await session.removeMasks()
    await showFiles(session, ownFiles)
    const proposed = await requestUntilSettled(session, query)
    return {...about, followsMove: true, ...(await confineEdits(session, proposed))}
  })

function filesOfProject({spec, server, call}: Session, paths: string[]): string[] {
  const files = [...new Set(paths)].filter((path) => handlesFile(spec, path))
  const folders = [...new Set(files.map(dirname))]
  const ownFolders = new Set(folders.filter((each) => projectOf(each, spec, call.caller).root === server.project.root))
  return files.filter((path) => ownFolders.has(dirname(path)))
}

/**
 * A folder counts too if only the files in it fit a filter, as with tsc. It is sent as one move all the same: tsc takes
 * each file of a list by itself, and would break the imports between them.
 */
function followsMove({capabilities}: Session, {from, isFolder, movedFiles}: MoveQuery): boolean {
  const filters = capabilities.workspace?.fileOperations?.willRename?.filters ?? []
  return filters.some(({scheme = 'file', pattern}) => {
    const fits = picomatch(pattern.glob, {dot: true, nocase: pattern.options?.ignoreCase})
    const fitsFolder = isFolder && pattern.matches !== 'file' && fits(from)
    const fitsFile = pattern.matches !== 'folder' && movedFiles.some((path) => fits(path))
    return scheme === 'file' && (fitsFolder || fitsFile)
  })
}

/** Returns once the server has read them, and the rest of its project. */
async function showFiles(session: Session, paths: string[]): Promise<void> {
  await session.show(await session.sourcesOf(paths.filter((path) => !session.call.closed.has(path))))
  await session.whenReady()
}

/**
 * An answer counts once it has come twice. A server that is interrupted by a reload may answer with nothing, and in a
 * file that it has read for itself, it may count columns otherwise.
 */
async function requestUntilSettled(session: Session, query: MoveQuery): Promise<EditsByFile> {
  let former: string | undefined
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const proposed = await requestMoveEdits(session, query)
    // The order of the files means nothing.
    const answer = String(proposed.map((edits) => JSON.stringify(edits)).sort())
    if (answer === former && session.server.connection.isReady) return proposed
    former = answer
    const paths = proposed.map(([uri]) => fileURLToPath(uri))
    await showFiles(
      session,
      paths.filter((path) => handlesFile(session.spec, path)),
    )
  }
  session.call.doubts.add(`${session.spec.name} keeps changing its answer`)
  return []
}

async function requestMoveEdits(session: Session, {from, to}: MoveQuery): Promise<EditsByFile> {
  const hint = 'Nothing was moved. Repeat the call without update_references, and edit the files that it names.'
  const files = [{oldUri: pathToFileURL(from).href, newUri: pathToFileURL(to).href}]
  const answer = await session.request<WorkspaceEdit | null>('workspace/willRenameFiles', {files}).catch((error) => {
    throw isRefusal(error) ? new ToolError('failed', error.message, hint) : error
  })
  const refuse = (kind: string): ToolError =>
    new ToolError('failed', `${session.spec.name} would also ${kind} another file`, hint)
  return editsByFile(answer, refuse).filter(([uri, edits]) => uri.startsWith('file:') && edits.length > 0)
}

async function confineEdits(
  session: Session,
  proposed: EditsByFile,
): Promise<Pick<ProposedMoveEdits, 'edits' | 'closedFiles'>> {
  const {caller, closed, doubts} = session.call
  const edits: FileEdits[] = []
  const closedFiles: string[] = []
  for (const [uri, textEdits] of proposed) {
    const path = fileURLToPath(uri)
    const real = tryRealPath(path)
    const isClosed = closed.has(real, path) || !liesInAny(caller.roots, real)
    // A path that is right as seen from a link is wrong for the file behind it.
    if (!isClosed && real !== path) continue
    const source = isClosed ? null : await session.sourceOf(path)
    if (source) {
      const splices = textEdits.map(({range, newText}) => {
        const {start, end} = session.spanOf(source, range)
        return {start, end, text: newText}
      })
      edits.push({path, before: source.text, splices})
    } else if (isClosed || session.inventory.holdsPrivateKey(path)) closedFiles.push(real)
    else doubts.add(`${session.spec.name} would change a file that is gone, too large or not text`)
  }
  return {edits, closedFiles}
}
