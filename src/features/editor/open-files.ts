// Where a file has no language server, the checker of the user's Emacs may stand in.
import {setTimeout as sleep} from 'node:timers/promises'
import type {Deadline} from '../../base/deadline.ts'
import {isToolError} from '../../base/errors.ts'
import {isWithin, tryRealPath} from '../../base/paths.ts'
import {clip, inline} from '../../base/wording.ts'
import {isSecretText} from '../../services/access/secret-text.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import {type AdmittedBuffer, admitIfAllowed, type BufferContext} from '../../services/emacs/admit-buffer.ts'
import {readBuffer} from '../../services/emacs/buffers.ts'
import type {BufferCheck} from '../../services/emacs/shapes.ts'
import type {Problem} from '../code/protocol/findings.ts'
import {confineChecks} from './checks.ts'

/** How long a call waits for a check to end. One that is stale usually starts by itself, after a short pause. */
const PATIENCE_MS: Record<BufferCheck['state'], number> = {running: 5000, stale: 1500, finished: 0, unchecked: 0}

const POLL_INTERVAL_MS = 200
const MAX_LINE_LENGTH = 200

type CheckContext = BufferContext & Pick<Deadline, 'softDeadline'>

/** Its paths are written as answers show them. */
export interface OpenFileCheck {
  path: string
  checkers: {name: BufferCheck['checker']; state: BufferCheck['state']}[]
  /** Notes are left out, as are a server's hints. */
  problems: Problem[]
}

/** What Emacs has for the open files at or below a path that have a checker on, but for the files in `covered`. */
export async function checkOpenFiles(path: string, covered: string[], context: CheckContext): Promise<OpenFileCheck[]> {
  const {bridge, warn} = context
  if (bridge.wasBusy) return []
  const buffers = (await bridge.callEmacsIfFree('buffers', {}, 'its checkers were not asked')) ?? []
  const wanted = buffers.filter(({file, hasChecker, isRemote, isIndirect}) => {
    if (file === null || !hasChecker || isRemote || isIndirect) return false
    const real = tryRealPath(file)
    return isWithin(path, real) && !covered.includes(real)
  })
  const startedAt = Date.now()
  const results: (OpenFileCheck | undefined)[] = []
  for (const buffer of wanted) {
    const admitted = admitIfAllowed(buffer, context)
    if (!admitted) warn(WITHHELD_WARNING)
    else if (admitted.caution) warn(`${admitted.caution}, so its checker was not asked.`)
    else results.push(await tryCheckBuffer(admitted, startedAt, context))
  }
  return results.filter((result) => result !== undefined)
}

/** A buffer that is killed meanwhile, or is too large, does not void what is known of the other files. */
async function tryCheckBuffer(
  admitted: AdmittedBuffer,
  startedAt: number,
  context: CheckContext,
): Promise<OpenFileCheck | undefined> {
  try {
    return await checkBuffer(admitted, startedAt, context)
  } catch (error) {
    if (isToolError(error, 'conflict') || isToolError(error, 'too_large') || isToolError(error, 'emacs_unavailable'))
      return {path: admitted.path.shown, checkers: [], problems: []}
    throw error
  }
}

/** Undefined for a buffer whose text is a secret. */
async function checkBuffer(
  admitted: AdmittedBuffer,
  startedAt: number,
  context: CheckContext,
): Promise<OpenFileCheck | undefined> {
  const {buffer, path} = admitted
  const checks = await waitForChecks(admitted, startedAt, context)
  const {text} = await readBuffer(context.bridge, buffer)
  if (isSecretText(text, path.real, context.boundary)) {
    context.warn(WITHHELD_WARNING)
    return undefined
  }
  if (buffer.isStale) context.warn(`Emacs has checked an older text of ${inline(path.shown)} than is on disk.`)
  const lines = text.split('\n')
  const problems = confineChecks(checks, admitted, text, context).flatMap((problem): Problem | [] => {
    const {severity, message} = problem
    if (severity === 'note') return []
    const line = problem.line ?? 1
    const code = problem.path === path.shown ? (lines[line - 1] ?? '') : ''
    return {
      path: problem.path ?? path.shown,
      line,
      column: problem.column ?? 1,
      text: clip(code.trim(), MAX_LINE_LENGTH),
      severity,
      message,
      code: problem.code ?? null,
    }
  })
  const checkers = checks.map(({checker, state}) => ({
    name: checker,
    state: buffer.isStale && state === 'finished' ? 'stale' : state,
  }))
  return {path: path.shown, checkers, problems}
}

async function waitForChecks(
  {buffer: {name, file}}: AdmittedBuffer,
  startedAt: number,
  {bridge, softDeadline}: CheckContext,
): Promise<BufferCheck[]> {
  for (;;) {
    const checks = await bridge.callEmacs('buffer-checks', {name, file})
    const isWorthWaiting = checks.some(({state}) => Date.now() - startedAt < PATIENCE_MS[state])
    if (!isWorthWaiting || softDeadline.aborted) return checks
    await sleep(POLL_INTERVAL_MS)
  }
}
