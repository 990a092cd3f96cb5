// Changing an entry. `planUpdate` finds the entry and any new parent, has Org make the `EntryChanges` in a batch Emacs,
// and turns the texts that come back into one `Proposal` for the write path.
import {dirname, join} from 'node:path'
import type {Deadline} from '../../../base/deadline.ts'
import {type AdmittedPath, ancestry, entryAt} from '../../../base/paths.ts'
import {clip, inline} from '../../../base/wording.ts'
import {admitPath} from '../../../services/access/admit-arguments.ts'
import {type Boundary, boundaryOfReads} from '../../../services/access/boundary.ts'
import type {Proposal} from '../../../services/changes/proposal.ts'
import type {Config} from '../../../services/config/config.ts'
import type {EntryChanges, EntryUpdate, OrgSettings, UpdatedEntry} from '../../../services/emacs/org-shapes.ts'
import type {Document} from '../../../services/text/document.ts'
import {Anchors} from '../anchors.ts'
import {callOrg, type OrgContext, readOrgSettings} from '../call-org.ts'
import {entriesOf, usualKeywordsOf} from '../entries.ts'
import {settingsOf} from '../settings.ts'
import {SetupFiles} from '../setup-files.ts'
import {type FilesContext, type OpenFile, UpdateFiles} from './files.ts'
import {type EntryChoice, findEntry} from './find-entry.ts'

/** A file, a file with a heading after `::` or `/`, or else only a heading. */
const DESTINATION = /^(?:file:)?(?:(?<file>.+?\.org(?:_archive)?)(?:$|::|\/)|(?<other>[^\s:]+)::)?(?<heading>.*)$/s

const RUNNING_CLOCK = /^[ \t]*CLOCK: *\[[^\]\n]*\][ \t]*$/m

const ENTRY_HINTS = {
  ifSeveral: 'Pass its line too, or more of its outline path.',
  ifNone: 'outline lists its headings.',
}
const PARENT_HINTS = {
  ifSeveral: 'Give refile_to more of its outline path.',
  ifNone: 'outline lists its headings. For one in another file, pass FILE::HEADING as refile_to.',
}

type UpdateContext = OrgContext & FilesContext & Pick<Deadline, 'compute'> & {config: Config}
type AnchorReader = (file: OpenFile & {document: Document}) => Promise<Anchors>

export interface UpdateRequest extends EntryChoice {
  path: AdmittedPath
  refileTo: string | undefined
  changes: EntryChanges
}

export async function planUpdate(request: UpdateRequest, context: UpdateContext): Promise<Proposal> {
  const {changes, refileTo} = request
  const {warn} = context
  const settings = await readOrgSettings('update', context)
  const files = new UpdateFiles(context)
  const setupFiles = new SetupFiles({...context, boundary: boundaryOfReads(context)})
  const readAnchors: AnchorReader = async ({name, document: {view}}) => {
    const fileSettings = await setupFiles.completeSettings(settingsOf(view), name)
    return context.compute(
      () => new Anchors([...entriesOf(view, usualKeywordsOf(settings?.places.todoSequences), fileSettings)]),
    )
  }
  const source = await files.open(request.path)
  const entry = findEntry(await readAnchors(source), source.path.shown, request, ENTRY_HINTS)
  const parent = refileTo === undefined ? undefined : await findParent(refileTo, source, files, readAnchors, context)

  const updated = await callOrg(
    {
      work: 'update',
      parameters: {...changes, entry: {file: source.name, line: entry.line}, refileTo: parent},
      settings,
      files: files.sent,
      setupFiles,
      fetchFile: (name) => files.openArchive(name),
    },
    context,
  ).finally(() => setupFiles.warnOfUnread())

  const {file, parents, title, ...facts} = updated.entry
  const move = changes.archive ? 'archive' : parent && 'refile'
  const verb = move ?? 'update'
  const proposed = await files.toChanges(updated.versions, source.document)
  if (updated.lacksNote) warn("The user's settings ask for a note with this change. It is logged without one.")
  if (updated.hasKeptParts) warn('The old time, repeater or warning stays. To drop those, add "exactly" to the date.')
  if (RUNNING_CLOCK.test(entry.body) && (changes.todo || changes.archive))
    warn('Its clock is running, and only the user can stop that.')
  if (move && !source.document.buffer && files.isUnsaved(file))
    warn(`Until the user saves ${inline(context.boundary.show(file))}, the entry is in no file on disk.`)
  if (settings) warnIfFolderHasOptions(source.path, settings, context)
  return {
    verb: [verb, `${verb}d`],
    object: describeUpdate(updated, move && request.path.shown, context.boundary),
    changes: proposed,
    data: {
      entry: {path: context.boundary.show(file), outline: [...parents, title], ...facts},
      repeated: updated.hasRepeated ?? false,
    },
    shows: move ? 'only the summary' : 'places and new lines',
    isIndivisible: move !== undefined,
    tellsTime: true,
  }
}

function warnIfFolderHasOptions({real}: AdmittedPath, {openFiles}: OrgSettings, {warn}: UpdateContext): void {
  const hasOptions = [...ancestry(dirname(real))].some((folder) => entryAt(join(folder, '.dir-locals.el')))
  if (hasOptions && !openFiles.some((file) => file.real === real))
    warn("Any of Org's options in .dir-locals.el do not count, as the file is not open in Emacs.")
}

async function findParent(
  destination: string,
  source: OpenFile,
  files: UpdateFiles,
  readAnchors: AnchorReader,
  context: UpdateContext,
): Promise<EntryUpdate['refileTo']> {
  const {file, other, heading} = DESTINATION.exec(destination.trim())?.groups ?? {}
  const fileName = file ?? other
  const target = await files.open(fileName ? await admitDestination(fileName, source, context) : source.path)
  if (!heading) return {file: target.name}
  return {
    file: target.name,
    line: findEntry(await readAnchors(target), target.path.shown, {heading}, PARENT_HINTS).line,
  }
}

/** Whoever knows the entry's file may well name another one relative to that. */
async function admitDestination(
  name: string,
  source: OpenFile,
  {boundary, unsaved}: UpdateContext,
): Promise<AdmittedPath> {
  const unsavedFiles = [...(await unsaved.buffers()).keys()]
  const exists = (path: string): boolean => entryAt(path) !== undefined || unsavedFiles.includes(path)
  const sibling = boundary.absolute(name, dirname(source.name))
  const isSibling = !exists(boundary.absolute(name)) && exists(sibling)
  return admitPath(isSibling ? sibling : name, {expects: 'file'}, boundary, unsavedFiles)
}

/** `origin` is the file that the entry was moved from, if it was. */
function describeUpdate({entry, hasRepeated}: UpdatedEntry, origin: string | undefined, boundary: Boundary): string {
  const {title, file, line, parents, todo, scheduled, deadline} = entry
  const place = `${inline(boundary.show(file))}:${line}`
  const parent = parents.length > 0 ? `, under ${clip(parents.join('/'), 200)}` : ''
  const where = origin === undefined ? `at ${place}` : `from ${inline(origin)} to ${place}${parent}`
  const next = [todo, scheduled && `scheduled ${scheduled}`, deadline && `deadline ${deadline}`].filter(Boolean)
  return `${JSON.stringify(clip(title, 100))} ${where}${hasRepeated ? `, which repeats${next.length > 0 ? ': ' : ''}${next.join(', ')}` : ''}`
}
