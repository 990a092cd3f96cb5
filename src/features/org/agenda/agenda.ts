// The agenda. `readAgenda` gathers the texts of the agenda files, or of those in a folder, and has Org draw its agenda of
// them. items.ts turns each `AgendaLine` into the `AgendaItem` that a model gets, and words it.
import {ToolError} from '../../../base/errors.ts'
import type {AdmittedPath} from '../../../base/paths.ts'
import {byteSize, count, inline, quoteClipped} from '../../../base/wording.ts'
import type {Agenda, AgendaQuery, OrgSettings, SentFile} from '../../../services/emacs/org-shapes.ts'
import type {SearchContext} from '../../search/scope.ts'
import {admitAgendaFiles} from '../agenda-files.ts'
import {askOrg, type OrgContext, readForOrg, readOrgSettings, readSetupFile} from '../ask-org.ts'
import {orgFiles} from '../notes/files.ts'

const MAX_TEXT_LENGTH = 20_000_000
const MAX_GAPS_NAMED = 10

/** Most notes have no date at all, and Org need not open those. */
const DATE = /[<[]\d+-\d+-\d+|%%\(/

type AgendaContext = OrgContext & SearchContext

export interface AgendaReading extends Agenda {
  fileCount: number
  /** False if something was left out, of which a warning tells. */
  isComplete: boolean
}

export async function readAgenda(
  place: AdmittedPath | undefined,
  query: Pick<AgendaQuery, 'from' | 'to' | 'tags'>,
  context: AgendaContext,
): Promise<AgendaReading> {
  if (!place && !context.bridge.exists) {
    const hint = 'Pass an Org file or folder as path, or ask the user to run M-x gtools-bridge-mode in Emacs.'
    throw new ToolError('emacs_unavailable', 'No Emacs has its bridge on, so org-agenda-files is not known', hint)
  }
  const settings = await readOrgSettings('agenda', context)
  const chosen = place ? await orgFiles(place, context) : await listAgendaFiles(settings, context)
  const unread: Agenda['gaps'] = []
  const readEntries = (name: string): Promise<SentFile> =>
    readForOrg(name, context, (error) => {
      if (name === place?.real) throw error
      unread.push({file: error.code === 'denied' ? null : name, line: null, reason: error.message})
    })

  const files = await readDatedFiles(chosen.files, readEntries)
  const agenda = await askOrg(
    {
      work: 'agenda',
      parameters: {...query, agendaFiles: files.map(({name}) => name), withDiary: !place},
      settings,
      files,
      fetchFile: ({name, purpose}) => (purpose === 'settings' ? readSetupFile(name, context) : readEntries(name)),
    },
    context,
  )
  const gaps = [...unread, ...agenda.gaps]
  warnOfGaps(gaps, context)
  return {...agenda, fileCount: chosen.files.length, isComplete: chosen.isComplete && gaps.length === 0}
}

async function listAgendaFiles(
  settings: OrgSettings | undefined,
  context: AgendaContext,
): Promise<{files: string[]; isComplete: boolean}> {
  const {places} = settings ?? {}
  if (!places || places.agendaFiles.length + places.remoteAgendaFileCount === 0) {
    const folder = places?.directory ? ` The user's org-directory is ${inline(places.directory)}.` : ''
    throw new ToolError('not_found', 'org-agenda-files names no file', `Pass an Org file or folder as path.${folder}`)
  }
  const {files, isComplete} = await admitAgendaFiles(places, context)
  return {files: files.map(({spelt}) => spelt), isComplete}
}

async function readDatedFiles(names: string[], read: (name: string) => Promise<SentFile>): Promise<SentFile[]> {
  const files: SentFile[] = []
  let length = 0
  for (const name of names) {
    const file = await read(name)
    if (file.text === null || !DATE.test(file.text)) continue
    files.push(file)
    length += file.text.length
    if (length <= MAX_TEXT_LENGTH) continue
    const message = `The files with dates in them hold more than the ${byteSize(MAX_TEXT_LENGTH)} that an agenda can take`
    throw new ToolError('too_large', message, 'Pass one file or a smaller folder as path.')
  }
  return files
}

function warnOfGaps(gaps: Agenda['gaps'], {boundary, warn}: AgendaContext): void {
  for (const {file, line, reason} of gaps.slice(0, MAX_GAPS_NAMED)) {
    if (file === null) warn('A file that may not be read is left out.')
    else warn(`${quoteClipped(boundary.show(file))}${line ? `:${line}` : ''} is left out: ${reason}.`)
  }
  if (gaps.length > MAX_GAPS_NAMED)
    warn(`${count(gaps.length - MAX_GAPS_NAMED, 'more place is', 'more places are')} left out.`)
}
