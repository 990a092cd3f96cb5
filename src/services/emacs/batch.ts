// One operation in an Emacs of its own: see lisp/gtools-batch.el.
import {join} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {INSTALLATION_FOLDER} from '../../base/installation.ts'
import {toJson} from '../../base/json.ts'
import {newFamily} from '../../base/process/family.ts'
import {findProgram} from '../../base/process/programs.ts'
import {decodeUtf8, splitRecords} from '../../base/process/records.ts'
import {runProgram} from '../../base/process/run.ts'
import {type BridgeResponse, unwrapResponse} from './bridge.ts'

/** Starts each of its messages, as other code may print too. */
const RECORD_SEPARATOR = '\x1e'

interface Batch<Progress> {
  /** When it aborts, Emacs ends with all that it has started. */
  signal: AbortSignal
  /** That of the call. */
  env: Environment
  executable?: string
  /** As Emacs's `process-environment`, where the first entry for a name counts. It takes the place of `env`. */
  environment?: string[]
  onProgress?(progress: Progress): void
}

export async function callBatchEmacs<Result, Progress = never>(
  operation: string,
  data: object,
  {signal, env, executable, environment, onProgress}: Batch<Progress>,
): Promise<Result> {
  const family = newFamily()
  const inherited = (environment?.toReversed().map(toEntry) ?? Object.entries(env)).filter(
    ([name]) => !name.startsWith('GTOOLS_'),
  )
  const output = runProgram({
    program: 'emacs',
    executable: executable ?? findProgram('emacs', env),
    args: ['-Q', '--batch', '-L', join(INSTALLATION_FOLDER, 'lisp'), '-l', 'gtools-batch', '-f', 'gtools--batch-serve'],
    cwd: '/',
    env: {...Object.fromEntries(inherited), ...family.mark},
    input: `${Buffer.from(toJson({...data, operation})).toString('base64')}\n`,
    signal,
  })
  let response: BridgeResponse<Result> | undefined
  signal.addEventListener('abort', family.kill)
  try {
    for await (const lines of splitRecords(decodeUtf8(output), '\n', Number.POSITIVE_INFINITY)) {
      for (const line of lines.filter((each) => each.startsWith(RECORD_SEPARATOR) && each.endsWith('}'))) {
        const message: BridgeResponse<Result> | {progress: Progress} = JSON.parse(line.slice(1))
        if ('progress' in message) onProgress?.(message.progress)
        else response = message
      }
    }
  } catch (error) {
    family.kill()
    throw error
  } finally {
    signal.removeEventListener('abort', family.kill)
  }
  if (!response) throw new ToolError('failed', 'The batch Emacs ended without an answer', 'Tell the user.')
  return unwrapResponse(response)
}

function toEntry(assignment: string): [string, string | undefined] {
  const [name = '', value] = assignment.split(/=(.*)/s)
  return [name, value]
}
