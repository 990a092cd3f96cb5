// One `Substitution` in many files, all or nothing. A file that matches but cannot be changed stops the call, and the
// error names each such file.
import {checkDeadline, type Deadline} from '../../base/deadline.ts'
import {isToolError, ToolError, toToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {count, inline, listSome} from '../../base/wording.ts'
import type {Subject} from '../../services/access/rules.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import {refuseIfUnwritable} from '../../services/changes/preflight.ts'
import {Document, type EditContext} from '../../services/text/document.ts'
import {withoutWarnings} from '../../services/text/source.ts'
import {type EditedFile, identifyFile, MAX_TOTAL_BYTES} from './many-files.ts'
import type {Substitution} from './substitution.ts'

const MAX_FILES = 2000
const MAX_FAILURES_LISTED = 50

export interface ReplacedFile extends EditedFile {
  count: number
}

type ReplaceContext = EditContext & Pick<Deadline, 'compute' | 'signal'> & {refuseIfDenied(subject: Subject): void}

export async function replaceEverywhere(
  candidates: NamedPath[],
  substitution: Substitution,
  context: ReplaceContext,
): Promise<ReplacedFile[]> {
  const files: ReplacedFile[] = []
  const failures: {path: string; error: ToolError}[] = []
  const seen = new Set<string>()
  let bytes = 0
  for (const path of candidates) {
    await checkDeadline(context.signal)
    const {identity} = identifyFile(path.real)
    if (seen.has(identity)) continue
    seen.add(identity)
    try {
      const file = await replaceIn(path, substitution, context)
      if (file) files.push(file)
      bytes += file ? Math.max(file.before.bytes.length, file.after.bytes.length) : 0
    } catch (cause) {
      const error = toToolError(cause)
      if (error.code === 'timeout' || error.code === 'cancelled' || error.code === 'internal') throw cause
      failures.push({path: path.shown, error})
    }
    refuseIfTooMuch(files.length, bytes)
  }
  refuseIfAnyFailed(failures)
  return files
}

async function replaceIn(
  path: NamedPath,
  substitution: Substitution,
  context: ReplaceContext,
): Promise<ReplacedFile | undefined> {
  const before = await openUnlessWithheld(path, context)
  const edited = before && (await substitution.applyTo(before, context))
  if (!before || !edited) return undefined
  context.refuseIfDenied({kind: 'path', value: path.real})
  if (!before.buffer) refuseIfUnwritable(path.real, context.boundary)
  return {before, after: await edited.document.checked(context), count: edited.count}
}

/** A search takes some files for text that an edit does not, and finds a key only near the start of one. */
async function openUnlessWithheld(path: NamedPath, context: ReplaceContext): Promise<Document | undefined> {
  try {
    return await Document.open(path, withoutWarnings(context))
  } catch (error) {
    if (isToolError(error, 'binary_file')) context.warn(`${inline(path.shown)} is binary, and was left as it is.`)
    else if (isToolError(error, 'denied') && error.details.system_code === undefined) context.warn(WITHHELD_WARNING)
    else throw error
    return undefined
  }
}

function refuseIfTooMuch(fileCount: number, bytes: number): void {
  const hint = 'Nothing was written. Split the job over several calls, with path or glob.'
  if (fileCount > MAX_FILES) {
    const message = `Over ${MAX_FILES} files match, which is the most that one call changes`
    throw new ToolError('too_large', message, hint, {limit: MAX_FILES})
  }
  if (bytes > MAX_TOTAL_BYTES) {
    const message = 'The files that match are, or would become, larger than the 100 MiB that one call can edit'
    throw new ToolError('too_large', message, hint, {limit: MAX_TOTAL_BYTES})
  }
}

/** The code and the advice are those of the first. */
function refuseIfAnyFailed(failures: {path: string; error: ToolError}[]): void {
  const [first] = failures
  if (!first) return
  const reasons = failures.map(({path, error: {message}}) =>
    ` ${message} `.includes(` ${inline(path)} `) ? message : `${inline(path)}: ${message}`,
  )
  const files = failures.slice(0, MAX_FAILURES_LISTED).map(({path, error: {code, message}}) => ({path, code, message}))
  throw new ToolError(
    first.error.code,
    `Nothing was written, as ${count(failures.length, 'file')} cannot be changed: ${listSome(reasons)}`,
    `To change the others, leave those out with a glob such as !name. ${first.error.hint}`,
    {...first.error.details, files},
  )
}
