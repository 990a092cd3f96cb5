// Which Org files a search covers: those at a path, and the user's own notes.
import {basename, join, relative} from 'node:path'
import {type AdmittedPath, entryAt, isWithin} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import {skipIfSecret} from '../../../services/access/boundary.ts'
import type {OrgPlaces} from '../../../services/emacs/org-shapes.ts'
import {findByName} from '../../search/find.ts'
import {namePattern} from '../../search/path-pattern.ts'
import type {SearchContext} from '../../search/scope.ts'
import {type AgendaPlaces, admitAgendaFiles, describeRefusal} from './agenda-files.ts'

export interface NoteFile extends Pick<AdmittedPath, 'real' | 'shown' | 'spelt'> {
  /** The call has named it, so it must be readable. Any other is passed over. */
  isNamed?: true
}

export interface NoteFiles {
  files: NoteFile[]
  /** A folder was walked, which passes over hidden, ignored and linked files. */
  isWalked: boolean
  /** False if the deadline has cut a walk short. */
  isComplete: boolean
  /** Some of the user's notes are out of reach, of which a warning tells. */
  hasLeftOut: boolean
}

/** Each file comes once, however many ways lead to it. */
export async function listNoteFiles(
  path: AdmittedPath | undefined,
  userPlaces: OrgPlaces | undefined,
  context: SearchContext,
): Promise<NoteFiles> {
  const parts = [
    ...(path ? [await filesAt(path, context)] : []),
    ...(userPlaces ? [await listAgendaFiles(userPlaces, context), await filesInOrgDirectory(userPlaces, context)] : []),
  ]
  const byRealPath = new Map<string, NoteFile>()
  for (const file of parts.flatMap(({files}) => files)) if (!byRealPath.has(file.real)) byRealPath.set(file.real, file)
  return {
    files: [...byRealPath.values()],
    isWalked: parts.some(({isWalked}) => isWalked),
    isComplete: parts.every(({isComplete}) => isComplete),
    hasLeftOut: parts.some(({hasLeftOut}) => hasLeftOut),
  }
}

const NO_FILES: NoteFiles = {files: [], isWalked: false, isComplete: true, hasLeftOut: false}

export async function listAgendaFiles(places: AgendaPlaces, context: SearchContext): Promise<NoteFiles> {
  return {...NO_FILES, ...(await admitAgendaFiles(places, context))}
}

async function filesInOrgDirectory({directory}: OrgPlaces, context: SearchContext): Promise<NoteFiles> {
  const leaveOut = (reason: string): NoteFiles => {
    context.warn(`org-directory is ${reason}, and left out.`)
    return {...NO_FILES, hasLeftOut: true}
  }
  if (directory === null) return leaveOut('not set or on another host')
  let folder: AdmittedPath
  try {
    folder = context.boundary.admit(directory)
  } catch (error) {
    return leaveOut(describeRefusal(error))
  }
  if (entryAt(folder.real)?.isDirectory()) return filesAt(folder, context)
  context.warn(`org-directory names no folder: ${inline(folder.shown)}.`)
  return NO_FILES
}

export async function filesAt(path: AdmittedPath, context: SearchContext): Promise<NoteFiles> {
  const {real: folder} = path
  const {boundary} = context
  if (!entryAt(folder)?.isDirectory()) {
    return {...NO_FILES, files: [{...path, shown: boundary.show(path.real), isNamed: true}]}
  }
  const query = {
    pattern: namePattern('*.org', folder, context.folders.home),
    type: 'file',
    offset: 0,
    limit: 1_000_000,
  } as const
  const {items, rest} = await findByName({folder, hidden: false, ignored: false}, query, context)
  const neverSaved = [...(await context.unsaved.buffers()).keys()].filter(
    (file) =>
      isWithin(folder, file) && /^[^.].*\.org$/i.test(basename(file)) && !entryAt(file) && !skipIfSecret(file, context),
  )
  const files = [...items, ...neverSaved].map((real) => ({
    real,
    shown: boundary.show(real),
    spelt: path.spelt === folder ? real : join(path.spelt, relative(folder, real)),
  }))
  return {...NO_FILES, files, isWalked: true, isComplete: rest === 'none'}
}
