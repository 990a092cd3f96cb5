// Dates, repeaters and edits are Org's own work. `callOrg` has a batch Emacs do it with the user's `OrgSettings`. That
// Emacs opens no file: it is sent each text, and names those that it still wants.
import type {Warn} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {listSome} from '../../base/wording.ts'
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
} from '../../services/emacs/org-shapes.ts'
import {USUAL_SEQUENCE} from './entries.ts'
import {settingsOf} from './settings.ts'
import type {SetupFiles} from './setup-files.ts'

/** The diary may include a file that includes another. */
const MAX_ROUNDS = 10

/** With Org's own TODO and DONE alone, a finished NEXT would become "DONE NEXT". */
const USUAL_OPTIONS = `((org-todo-keywords (sequence ${USUAL_SEQUENCE.replace(/\S+/g, '"$&"')})))`

export interface OrgContext {
  signal: AbortSignal
  warn: Warn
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
  setupFiles: SetupFiles
  fetchFile(name: string): Promise<SentFile>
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

export async function callOrg<Work extends OrgWork>(
  {work, parameters, settings, files, setupFiles, fetchFile}: OrgTask<Work>,
  {env, signal}: OrgContext,
): Promise<OrgResults[Work]> {
  const {options = USUAL_OPTIONS, loadPath, executable, environment, libraries} = settings ?? {}
  const withOwnOptions = (file: SentFile): SentFile => ({
    ...file,
    options: settings?.openFiles.find(({real}) => real === file.real)?.options,
  })
  const sent = [...files]
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const request = {
      ...parameters,
      options,
      loadPath,
      files: await withSetupFiles(sent.map(withOwnOptions), setupFiles),
    }
    const outcome = (await callBatchEmacs(`org-${work}`, request as EmacsParameters<`org-${Work}`>, {
      signal,
      env,
      executable,
      environment,
      libraries,
    })) as OrgOutcome<OrgResults[Work]>
    if ('value' in outcome) return outcome.value
    for (const name of outcome.wanted) sent.push(await fetchFile(name))
  }
  throw new ToolError('failed', 'Org asks for one file after another, without end', 'Tell the user.')
}

async function withSetupFiles(files: SentFile[], setupFiles: SetupFiles): Promise<SentFile[]> {
  for (const {name, text} of files) await setupFiles.completeSettings(settingsOf(text ?? ''), name)
  return [...files, ...setupFiles.all.map(({path, text}) => ({name: path.spelt, real: path.real, text}))]
}
