// One operation in an Emacs of its own: see lisp/gtools-batch.el.
import {join} from 'node:path'
import {type Response, resultOf} from '../core/emacs/bridge.ts'
import {ToolError} from '../core/errors.ts'
import {toJson} from '../core/json.ts'
import {newFamily} from '../core/process/family.ts'
import {decodeUtf8, records} from '../core/process/records.ts'
import {run} from '../core/process/run.ts'
import {installationFolder} from '../core/settings/folders.ts'

/** Starts each of its messages, as other code may print too. */
const RECORD_SEPARATOR = '\x1e'

interface Batch<Progress> {
  /** When it aborts, Emacs ends with all that it has started. */
  signal: AbortSignal
  executable?: string
  /** As Emacs's `process-environment`, where the first entry for a name counts. By default, that of this process. */
  environment?: string[]
  onProgress?(progress: Progress): void
}

export async function askBatchEmacs<Result, Progress = never>(
  operation: string,
  data: object,
  {signal, executable, environment, onProgress}: Batch<Progress>,
): Promise<Result> {
  const family = newFamily()
  const inherited = (environment?.toReversed().map(toEntry) ?? Object.entries(process.env)).filter(
    ([name]) => !name.startsWith('GTOOLS_'),
  )
  const output = run({
    program: 'emacs',
    executable,
    args: [
      '-Q',
      '--batch',
      '-L',
      join(installationFolder(), 'lisp'),
      '-l',
      'gtools-batch',
      '-f',
      'gtools--batch-serve',
    ],
    cwd: '/',
    env: {...Object.fromEntries(inherited), ...family.mark},
    input: `${Buffer.from(toJson({...data, operation})).toString('base64')}\n`,
    signal,
  })
  let response: Response<Result> | undefined
  signal.addEventListener('abort', family.kill)
  try {
    for await (const lines of records(decodeUtf8(output), '\n', Number.POSITIVE_INFINITY)) {
      for (const line of lines.filter((each) => each.startsWith(RECORD_SEPARATOR) && each.endsWith('}'))) {
        const message: Response<Result> | {progress: Progress} = JSON.parse(line.slice(1))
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
  return resultOf(response)
}

function toEntry(assignment: string): [string, string | undefined] {
  const [name = '', value] = assignment.split(/=(.*)/s)
  return [name, value]
}
