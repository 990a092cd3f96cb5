// The agenda. `readAgenda` gathers the texts of the agenda files, or of those in a folder, and has Org draw its agenda of
// them. items.ts turns each `AgendaLine` into the `AgendaItem` that a model gets, and words it.
import {readdirSync} from 'node:fs'
import {join} from 'node:path'
import {ToolError, toToolError} from '../../../base/errors.ts'
import type {AdmittedPath} from '../../../base/paths.ts'
import {byteSize, count, inline, listSome, quoteClipped} from '../../../base/wording.ts'
import type {Agenda, AgendaQuery, OrgPlaces, OrgSettings, SentFile} from '../../../services/emacs/org-shapes.ts'
import {callOrg, type OrgContext, readOrgSettings} from '../call-org.ts'
import {filesAt, listAgendaFiles, type NoteFile, type NoteFiles} from '../notes/files.ts'
import {type NoteContext, NoteReader} from '../notes/reader.ts'

const MAX_TEXT_LENGTH = 20_000_000
const MAX_GAPS_NAMED = 10

/** Most notes have no date at all, and Org need not open those. */
const DATE = /[<[]\d+-\d+-\d+|%%\(/

type AgendaContext = OrgContext & NoteContext

export interface AgendaReading extends Agenda {
  fileCount: number
  /** The files are those of the user's `org-agenda-files`. */
  isOfAgendaFiles: boolean
  /** False if something was left out, of which a warning tells. */
  isComplete: boolean
}

export async function readAgenda(
  place: AdmittedPath | undefined,
  query: Pick<AgendaQuery, 'from' | 'to' | 'tags'>,
  context: AgendaContext,
): Promise<AgendaReading> {
  const standIns = place || context.bridge.exists ? undefined : await listStandIns(context)
  const settings = await readOrgSettings('agenda', context)
  const chosen =
    standIns ?? (place ? await filesAt(place, context) : await listAgendaFiles(requirePlaces(settings), context))
  const isOfAgendaFiles = !place && !standIns
  const reader = new NoteReader({}, [], context)
  try {
    const files = await readDatedFiles(chosen.files, reader)
    const unread: Agenda['gaps'] = []
    const agenda = await callOrg(
      {
        work: 'agenda',
        parameters: {...query, agendaFiles: files.map(({name}) => name), withDiary: isOfAgendaFiles},
        settings,
        files,
        setupFiles: reader.setupFiles,
        fetchFile: (name) =>
          readWantedFile(name, reader, context).catch((error: unknown) => {
            context.softDeadline.throwIfAborted()
            const {code, message} = toToolError(error)
            unread.push({file: code === 'denied' ? null : name, line: null, reason: message})
            return {name, real: null, text: null}
          }),
      },
      context,
    )
    const gaps = [...unread, ...agenda.gaps]
    warnOfLeftOut(gaps, context)
    const {binary, unreadable} = reader.countSkipped()
    const isComplete = chosen.isComplete && !chosen.hasLeftOut && binary + unreadable + gaps.length === 0
    return {...agenda, fileCount: chosen.files.length - binary - unreadable, isOfAgendaFiles, isComplete}
  } finally {
    reader.warnOfGaps()
  }
}

/** Without Emacs, the working directory is taken as Org takes a folder in `org-agenda-files`: without its subfolders. */
async function listStandIns(context: AgendaContext): Promise<NoteFiles> {
  const {real: folder} = context.boundary.admit('.')
  const agendaFiles = readdirSync(folder)
    .filter((name) => /^[^.].*\.org$/.test(name))
    .map((name) => join(folder, name))
  const found = await listAgendaFiles({agendaFiles, remoteAgendaFileCount: 0}, context)
  const remedy = 'Pass an Org file or folder as path, or ask the user to run M-x gtools-bridge-mode in Emacs.'
  const problem =
    'No Emacs has its bridge on, so org-agenda-files is not known, and no Org file lies directly in this folder'
  if (found.files.length === 0) throw new ToolError('emacs_unavailable', problem, remedy)
  const names = listSome(found.files.map(({shown}) => inline(shown)))
  context.warn(
    `org-agenda-files is not known, so only the Org files directly in this folder were read: ${names}. For others, pass path.`,
  )
  return found
}

function requirePlaces(settings: OrgSettings | undefined): OrgPlaces {
  const {places} = settings ?? {}
  if (places && places.agendaFiles.length + places.remoteAgendaFileCount > 0) return places
  const folder = places?.directory ? ` The user's org-directory is ${inline(places.directory)}.` : ''
  throw new ToolError('not_found', 'org-agenda-files names no file', `Pass an Org file or folder as path.${folder}`)
}

/** The diary, or a file that it includes. */
async function readWantedFile(name: string, reader: NoteReader, {boundary}: AgendaContext): Promise<SentFile> {
  const path = boundary.admit(name)
  return {name, real: path.real, text: (await reader.read({...path, isNamed: true})) ?? null}
}

async function readDatedFiles(chosen: NoteFile[], reader: NoteReader): Promise<SentFile[]> {
  const files: SentFile[] = []
  let length = 0
  for (const file of chosen) {
    const text = await reader.read(file)
    if (text === undefined || !DATE.test(text)) continue
    files.push({name: file.spelt, real: file.real, text})
    length += text.length
    if (length <= MAX_TEXT_LENGTH) continue
    const message = `The files with dates in them hold more than the ${byteSize(MAX_TEXT_LENGTH)} that an agenda can take`
    throw new ToolError('too_large', message, 'Pass one file or a smaller folder as path.')
  }
  return files
}

function warnOfLeftOut(gaps: Agenda['gaps'], {boundary, warn}: AgendaContext): void {
  for (const {file, line, reason} of gaps.slice(0, MAX_GAPS_NAMED)) {
    if (file === null) warn('A file that may not be read is left out.')
    else warn(`${quoteClipped(boundary.show(file))}${line ? `:${line}` : ''} is left out: ${reason}.`)
  }
  if (gaps.length > MAX_GAPS_NAMED)
    warn(`${count(gaps.length - MAX_GAPS_NAMED, 'more place is', 'more places are')} left out.`)
}
