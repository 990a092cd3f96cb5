// Each file is compiled by an Emacs of its own, as what one file defines or loads would hide the warnings of the next.
import {availableParallelism} from 'node:os'
import {type ErrorCode, ToolError, toToolError} from '../../base/errors.ts'
import {addToGroup} from '../../base/groups.ts'
import {byPath} from '../../base/paging/first-sorted.ts'
import {byteSize, clip, inline, listSome} from '../../base/wording.ts'
import {openSaved} from '../../services/text/file.ts'
import {withLineFeeds} from '../../services/text/line-ends.ts'
import {readWhole, withoutWarnings} from '../../services/text/source.ts'
import type {Problem} from '../code/protocol/findings.ts'
import type {CompileContext} from './context.ts'
import {type CompilerEnd, type CompilerMessage, runCompiler} from './isolated-emacs.ts'
import {orderFoldersFor} from './lisp-files.ts'
import type {CompilationPlan} from './plan.ts'
import {toProblems} from './problems.ts'

/** With two at least, a file that never ends does not hold up all others. */
const PROCESSES = {least: 2, most: 8}

const MAX_FILE_BYTES = 8_000_000
const MAX_PROBLEMS_IN_FILE = 2000
const MAX_GAPS_NAMED = 5

/** From this version on, the compiler knows where each symbol stands. */
const FIRST_EXACT_VERSION = 29

/** Why a file was not checked to its end. */
interface Gap {
  code: ErrorCode
  reason: string
  hint: string
}

const OUT_OF_TIME: Gap = {
  code: 'timeout',
  reason: 'the deadline came first',
  hint: 'Check fewer files in one call. If one file takes so long, look for a macro that never returns.',
}

/** Its paths are real and absolute. */
export interface CompiledFile {
  path: string
  problems: Problem[]
  gap?: Gap
  version?: number
}

/** Returns each file of the plan, by the soft deadline. It warns of those that were not checked to their end. */
export async function compileFiles(plan: CompilationPlan, context: CompileContext): Promise<CompiledFile[]> {
  const compiled: CompiledFile[] = []
  const waiting = plan.files.values()
  const work = async (): Promise<void> => {
    for (const file of waiting) compiled.push(await compileFile(file, plan, context))
  }
  const processes = Math.min(Math.max(availableParallelism(), PROCESSES.least), PROCESSES.most)
  await Promise.all(Array.from({length: processes}, work))
  compiled.sort(byPath)
  warnOfLimits(compiled, context)
  return compiled
}

async function compileFile(path: string, plan: CompilationPlan, context: CompileContext): Promise<CompiledFile> {
  const {softDeadline} = context
  const found: CompilerMessage[] = []
  let text = ''
  let end: CompilerEnd | undefined
  let gap: Gap | undefined
  try {
    softDeadline.throwIfAborted()
    text = plan.texts.get(path) ?? (await readSaved(path, plan, context))
    const loadPath = [...orderFoldersFor(path, plan.projectFolders), ...plan.userLoadPath]
    const texts = new Map(plan.texts).set(path, text)
    for await (const report of runCompiler(plan.emacs, {file: path, loadPath, texts}, softDeadline)) {
      if ('isComplete' in report) end = report
      else found.push(report)
      if (end || found.length >= MAX_PROBLEMS_IN_FILE) break
    }
    gap = describeGap(found, end, plan)
  } catch (error) {
    context.signal.throwIfAborted()
    const failure = toToolError(error)
    if (failure.code === 'internal') throw error
    gap = softDeadline.aborted ? OUT_OF_TIME : describeFailure(failure, plan)
  }
  const problems = toProblems(found, {path, text, isSandboxed: plan.emacs.sandbox !== undefined}, context.boundary)
  return {path, problems, gap, version: end?.version}
}

/** With the line ends that it has in a buffer. */
async function readSaved(path: string, {files}: CompilationPlan, context: CompileContext): Promise<string> {
  await context.unsaved.warnOfUnseen(path)
  const name = {real: path, shown: context.boundary.show(path)}
  const source = await openSaved(name, files.length > 1 ? withoutWarnings(context) : context)
  if (source.size > MAX_FILE_BYTES)
    throw new ToolError('too_large', `it is larger than ${byteSize(MAX_FILE_BYTES)}`, 'Split the file.')
  return withLineFeeds(await readWhole(source))
}

function describeGap(
  found: CompilerMessage[],
  end: CompilerEnd | undefined,
  {isLoadPathOfRunningEmacs}: CompilationPlan,
): Gap | undefined {
  if (end?.isComplete) return undefined
  const stopped = (reason: string, hint = 'Mend that, and check again.'): Gap => ({code: 'failed', reason, hint})
  if (found.length >= MAX_PROBLEMS_IN_FILE) return stopped(`the compiler found ${MAX_PROBLEMS_IN_FILE} problems`)
  if (!end) return stopped('code that ran at compile time made Emacs exit')
  if (found.at(-1)?.cause !== 'missing-library') return stopped('the compiler stopped at an error')
  const place = isLoadPathOfRunningEmacs ? 'on the load-path of the running Emacs' : 'among the installed packages'
  return stopped(
    `a required library is neither in the project nor ${place}, and the compiler stopped there`,
    'If its name is right, ask the user to install it.',
  )
}

/** Outside the sandbox, what Emacs prints as it dies may quote any file. */
function describeFailure({code, message, hint}: ToolError, {emacs}: CompilationPlan): Gap {
  const mayQuote = code === 'failed' && !emacs.sandbox
  return {code, reason: mayQuote ? 'emacs failed' : clip(message.replace(/\s*\n\s*/g, ' '), 300), hint}
}

function warnOfLimits(compiled: CompiledFile[], {boundary, warn}: CompileContext): void {
  const byGap = new Map<string, string[]>()
  for (const {path, gap} of compiled)
    if (gap) addToGroup(byGap, `${gap.reason}. ${gap.hint}`, inline(boundary.show(path)))
  for (const [gap, names] of [...byGap].slice(0, MAX_GAPS_NAMED)) warn(`Not fully checked (${listSome(names)}): ${gap}`)
  const isInexact = ({problems, version = FIRST_EXACT_VERSION}: CompiledFile): boolean =>
    version < FIRST_EXACT_VERSION && problems.some(({severity}) => severity === 'warning')
  if (compiled.some(isInexact))
    warn(
      `Before Emacs ${FIRST_EXACT_VERSION}, the compiler may place a warning at another use of the name, or at its definition.`,
    )
}
