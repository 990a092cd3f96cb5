// Dates, repeaters and edits are Org's own work. `askOrg` has a batch Emacs do it with the user's `OrgSettings`. That
// Emacs opens no file: it is sent each text, and names those that it still wants.
import {ToolError, toToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {entryAt} from '../../base/paths.ts'
import {listSome, quoteClipped} from '../../base/wording.ts'
import {callBatchEmacs} from '../../services/emacs/batch.ts'
import type {Bridge} from '../../services/emacs/bridge.ts'
import type {EmacsParameters} from '../../services/emacs/operations.ts'
import type {
  Agenda,
  OrgFiles,
  OrgOutcome,
  OrgSettings,
  OrgWork,
  SentFile,
  UpdatedEntry,
  WantedFile,
} from '../../services/emacs/org-shapes.ts'
import {openText, type ReadContext} from '../../services/text/file.ts'
import {withLineFeeds} from '../../services/text/line-ends.ts'
import {readWhole} from '../../services/text/source.ts'

/** Each round may find a setup file that names another. */
const MAX_ROUNDS = 10

/** With Org's own TODO and DONE alone, a finished NEXT would become "DONE NEXT". */
const USUAL_OPTIONS = `((org-todo-keywords
  (sequence "TODO" "NEXT" "STARTED" "DOING" "WAIT" "WAITING" "HOLD" "SOMEDAY" "|" "DONE" "CANCELLED" "CANCELED")))`

export interface OrgContext extends ReadContext {
  bridge: Bridge
  env: Environment
}

interface OrgResults {
  agenda: Agenda
  update: UpdatedEntry
}

interface OrgTask<Work extends OrgWork> {
  work: Work
  parameters: Omit<EmacsParameters<`org-${Work}`>, keyof OrgFiles>
  settings: OrgSettings | undefined
  files: SentFile[]
  fetchFile(wanted: WantedFile): Promise<SentFile>
}

/** Undefined if no Emacs runs. One that is busy is an error, as Org's defaults would give a wrong result. */
export async function readOrgSettings(work: OrgWork, {bridge, warn}: OrgContext): Promise<OrgSettings | undefined> {
  if (!bridge.exists) {
    warn("No Emacs has its bridge on, so Org's defaults stood in for the user's settings.")
    return undefined
  }
  const settings = await bridge.callEmacs('org-settings', {work})
  if (settings.ownFunctions.length > 0)
    warn(`The user's own functions in ${listSome(settings.ownFunctions)} do not run here.`)
  return settings
}

export async function askOrg<Work extends OrgWork>(
  {work, parameters, settings, files, fetchFile}: OrgTask<Work>,
  {env, signal}: OrgContext,
): Promise<OrgResults[Work]> {
  const {options = USUAL_OPTIONS, loadPath, executable, environment, libraries} = settings ?? {}
  const request = {...parameters, options, loadPath, files: [...files]}
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const outcome = (await callBatchEmacs(`org-${work}`, request as EmacsParameters<`org-${Work}`>, {
      signal,
      env,
      executable,
      environment,
      libraries,
    })) as OrgOutcome<OrgResults[Work]>
    if ('value' in outcome) return outcome.value
    for (const wanted of outcome.wanted) request.files.push(await fetchFile(wanted))
  }
  const message = `The setup files name one another more than ${MAX_ROUNDS} deep`
  throw new ToolError('too_large', message, 'Ask the user to look at their #+SETUPFILE lines.')
}

/** A file that cannot be read is sent without a text, and `onFailure` is told why. */
export async function readForOrg(
  name: string,
  context: ReadContext,
  onFailure: (error: ToolError) => void,
): Promise<SentFile> {
  try {
    if (!name.startsWith('/')) throw new ToolError('denied', 'It is never fetched', 'Ask the user to keep a copy.')
    const path = context.boundary.admit(name)
    if (!entryAt(path.real) && !(await context.unsaved.buffers()).has(path.real))
      throw new ToolError('not_found', 'It does not exist', 'Tell the user.')
    const source = await openText(path, context)
    return {name, real: path.real, text: withLineFeeds(await readWhole(source), source.lineEnding)}
  } catch (error) {
    context.signal.throwIfAborted()
    onFailure(toToolError(error))
    return {name, real: null, text: null}
  }
}

export const readSetupFile = (name: string, context: ReadContext): Promise<SentFile> =>
  readForOrg(name, context, ({message}) =>
    context.warn(`The keywords of the setup file ${quoteClipped(name)} do not count: ${message}.`),
  )
