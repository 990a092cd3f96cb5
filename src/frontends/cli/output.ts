import {fstatSync} from 'node:fs'
import type {Reply} from '../../base/envelope.ts'
import {toJson} from '../../base/json.ts'
import {write} from '../../base/process/write.ts'
import {textView} from '../../base/text-view.ts'

/** Node's streams take milliseconds to load, so they are not used where a pipe or a file will do without. */
export const isTerminal = async (descriptor: number): Promise<boolean> =>
  fstatSync(descriptor).isCharacterDevice() && (await import('node:tty')).isatty(descriptor)

const plainly = (reply: Reply, format: string | undefined): string =>
  format === 'text' ? textView(reply) : `${toJson(reply.envelope)}\n`

export async function render(reply: Reply, format: string | undefined): Promise<string> {
  if (!(await isTerminal(1))) return plainly(reply, format)
  const terminal = await import('./terminal.ts')
  return format === 'text' ? terminal.paintText(reply) : terminal.paintJson(reply.envelope)
}

/**
 * A client that hands the text view to a model must itself know of a question, a change and an attachment. On request,
 * such an envelope goes to standard error too. It has no NUL, which Emacs 28 cannot parse.
 */
export function stderrNotice({envelope, changes, attachments}: Reply): string {
  const isWanted = envelope.error?.code === 'approval_required' || changes.length > 0 || attachments.length > 0
  if (!isWanted || !process.env.GTOOLS_ENVELOPE_TO_STDERR) return ''
  // An extension may have printed half a line there.
  return `\n${toJson(envelope).replace(/\\(?:u0000|\\)/g, (found) => (found === '\\u0000' ? '␀' : found))}\n`
}

let isFinishing = false

/** Prints once, and exits only when the reader has taken all of it, however slow it is. */
export async function finish(output: string, status: number, aside = ''): Promise<void> {
  if (isFinishing) return
  isFinishing = true
  await write(2, Buffer.from(aside))
  await write(1, Buffer.from(output))
  process.exit(status)
}

/** For a process that is ending, though it has not answered. */
export function finishAtExit(reply: Reply, format: string | undefined): void {
  if (isFinishing) return
  void write(1, Buffer.from(plainly(reply, format)))
  process.exitCode = 1
}
