// One operation in an Emacs of its own: see lisp/gtools-batch.el.
import {join} from 'node:path'
import {PassThrough} from 'node:stream'
import {ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {INSTALLATION_FOLDER} from '../../base/installation.ts'
import {toJson} from '../../base/json.ts'
import {newFamily} from '../../base/process/family.ts'
import {findProgram} from '../../base/process/programs.ts'
import {decodeUtf8} from '../../base/process/records.ts'
import {runProgram} from '../../base/process/run.ts'
import {type EmacsResponse, encodeRequest, readMessages, unwrapResponse} from './framing.ts'
import type {EmacsParameters, EmacsProgress, EmacsResult, OperationVia} from './operations.ts'

interface BatchOptions<Name extends OperationVia<'batch'>> {
  /** When it aborts, or gtools dies, Emacs ends with all that it has started. */
  signal: AbortSignal
  /** The environment of the call. */
  env: Environment
  /** By default, the Emacs on the PATH of `env`. */
  executable?: string
  /** As Emacs's `process-environment`, where the first entry for a name counts. It takes the place of `env`. */
  environment?: string[]
  /** Features to load first, where they exist. */
  libraries?: string[]
  /** Is removed at once if gtools dies. */
  scratchFolder?: string
  onProgress?(progress: EmacsProgress<Name>): void
  /** For an operation that waits for a reply to some of its progress. Undefined for the rest. */
  replyTo?(progress: EmacsProgress<Name>): Promise<object | undefined>
}

export async function callBatchEmacs<Name extends OperationVia<'batch'>>(
  operation: Name,
  parameters: EmacsParameters<Name>,
  {signal, env, executable, environment, libraries, scratchFolder, onProgress, replyTo}: BatchOptions<Name>,
): Promise<EmacsResult<Name>> {
  const variables = environment?.toReversed().map(splitAssignment) ?? Object.entries(env)
  const inherited = variables.filter(([name]) => !name.startsWith('GTOOLS_'))
  const request = encodeRequest(operation, {...parameters, libraries})
  const dialogue = replyTo && new PassThrough()
  dialogue?.write(request)
  const family = newFamily(env, scratchFolder)
  const output = runProgram({
    program: 'emacs',
    executable: executable ?? findProgram('emacs', env),
    args: ['-Q', '--batch', '-L', join(INSTALLATION_FOLDER, 'lisp'), '-l', 'gtools-batch', '-f', 'gtools--batch-serve'],
    cwd: '/',
    env: {...Object.fromEntries(inherited), ...family.mark},
    input: dialogue ?? request,
    isWatched: true,
    signal,
  })
  let response: EmacsResponse<Name> | undefined
  signal.addEventListener('abort', family.kill)
  try {
    // This reads on after the response, so that Emacs can end its sessions and remove its temporary files.
    for await (const message of readMessages<Name>(decodeUtf8(output))) {
      if ('progress' in message) {
        onProgress?.(message.progress)
        const reply = await replyTo?.(message.progress)
        if (reply) dialogue?.write(`${toJson(reply)}\n`)
      } else if (!('ready' in message)) response = message
    }
  } catch (error) {
    family.kill()
    throw error
  } finally {
    signal.removeEventListener('abort', family.kill)
    family.stopWatching()
  }
  if (!response) throw new ToolError('failed', 'The batch Emacs ended without an answer', 'Tell the user.')
  return unwrapResponse(response)
}

function splitAssignment(assignment: string): [string, string | undefined] {
  const [name = '', value] = assignment.split(/=(.*)/s)
  return [name, value]
}
