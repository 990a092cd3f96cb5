// The code tools answer from language servers and from syntax, in the daemon. This folder is the call's side: it sends one
// of the questions of protocol/ with what the daemon must know of the call, and confines and words the `Finding` that
// comes back. daemon/ is the other side. languages/ describes the servers and their languages to both.
import {isWithin, type NamedPath} from '../../base/paths.ts'
import {inline, quoteForShell} from '../../base/wording.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import {closedToReading} from '../../services/access/rules.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import {callDaemon} from '../../services/daemon/client.ts'
import {guessNotice, listFiles} from '../../services/text/encoding-notices.ts'
import type {CodeContext} from './context.ts'
import type {CodeCaller, CodeQuestion, Finding, FindingGaps, ServerInProject, Withheld} from './protocol/operations.ts'

const WITHHELD_WARNINGS: Record<Withheld, string> = {
  files: WITHHELD_WARNING,
  values:
    'Files that are secret or outside the roots had their values withheld from the server: it sees each string as "withheld" and each number as 1. A type or a diagnostic that depends on them may be false.',
  words: "The server's own words were withheld, as they could quote a file that is secret or outside the roots.",
}

/** As `callServers`, for a tool that only reads. It warns if the result may be incomplete. */
export async function queryServers<Args, Result>(
  question: CodeQuestion<Args, Result>,
  path: Pick<NamedPath, 'real'>,
  args: NoInfer<Args>,
  context: CodeContext,
): Promise<{result: Result; isComplete: boolean; sources: string[]}> {
  const finding = await callServers(question, path, args, context)
  await warnOfGaps(finding, context)
  return {result: finding.result, isComplete: finding.doubts.length === 0, sources: finding.sources}
}

/** Puts a question to the servers of a file or folder. The user is asked about each server that needs trust. */
export async function callServers<Args, Result>(
  question: CodeQuestion<Args, Result>,
  path: Pick<NamedPath, 'real'>,
  args: NoInfer<Args>,
  context: CodeContext,
): Promise<Finding<Result>> {
  const caller: CodeCaller = {
    path: path.real,
    roots: context.boundary.roots,
    workingDirectory: context.boundary.workingDirectory,
    secrets: context.config.secrets,
    deniedPaths: closedToReading(context.config.permissions?.deny ?? [], context.folders.home),
    env: context.env,
    config: context.config.lsp ?? {},
    unsaved: await context.unsaved.texts(),
    trusted: [],
  }
  for (;;) {
    const outcome = await callDaemon(question, {caller, args}, context)
    if ('finding' in outcome) {
      warnOfGuesses(outcome.finding, path.real, context)
      for (const what of outcome.finding.withheld) context.warn(WITHHELD_WARNINGS[what])
      return outcome.finding
    }
    await askUserForTrust(outcome.untrusted, path.real, context)
    caller.trusted.push(outcome.untrusted)
  }
}

export async function warnOfGaps(
  {doubts, locked}: FindingGaps,
  context: Pick<CodeContext, 'unsaved' | 'warn'>,
): Promise<void> {
  for (const doubt of doubts) context.warn(`This may be incomplete: ${doubt}.`)
  for (const file of locked) await context.unsaved.warnOfUnseen(file)
}

/** Only of the file that the call names, and of those that the result does. */
function warnOfGuesses({guesses, result}: Finding<unknown>, named: string, {boundary, warn}: Confinement): void {
  if (guesses.length === 0) return
  const mentioned = new Set([named, ...stringsIn(result)])
  const files = guesses
    .filter(({path}) => mentioned.has(path) && boundary.contains(path) && !boundary.secrets.has(path))
    .map(({path, encoding}) => ({path: boundary.show(path), note: encoding}))
  if (files.length > 0) warn(guessNotice(listFiles(files), undefined))
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : []
}

/**
 * Throws unless the server may start. Only a yes from the user is remembered, not a mode that asks nothing. `note` is a
 * sentence for the question.
 */
export async function askUserForTrust(
  untrusted: ServerInProject,
  path: string,
  context: Pick<CodeContext, 'confirmStep' | 'folders'>,
  note?: string,
): Promise<void> {
  const {server, root} = untrusted
  const command = `gtools diagnostics ${quoteForShell(isWithin(root, path) ? path : root)} --root . --yes`
  const wasAsked = await context.confirmStep({
    title: `start ${server} in ${inline(root)}`,
    caution: "it runs the project's own code with all of your rights",
    preview: `${note ? `${note}\n` : ''}If you allow this, ${server} starts in this project from now on without asking.\n`,
    remedy: `The user can trust the project by running this once: cd ${quoteForShell(root)} && ${command}`,
    runsCodeIn: root,
  })
  if (!wasAsked) return
  const {rememberTrust} = await import('./languages/trust.ts')
  rememberTrust(untrusted, context.folders)
}
