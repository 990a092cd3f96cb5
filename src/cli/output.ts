import type {Envelope, Reply} from '../core/envelope.ts'
import {toJson} from '../core/json.ts'
import {textView} from '../core/text-view.ts'

export async function render(reply: Reply, format: string | undefined): Promise<string> {
  if (!process.stdout.isTTY) return format === 'text' ? textView(reply) : `${toJson(reply.envelope)}\n`
  const terminal = await import('./terminal.ts')
  return format === 'text' ? terminal.paintText(reply) : terminal.paintJson(reply.envelope)
}

/**
 * A client that hands the text view to a model must itself know of a question and of changed files. On request, such
 * an envelope goes to standard error too. It has no NUL, which Emacs 28 cannot parse.
 */
export function asideOf(envelope: Envelope): string {
  const {error, data} = envelope
  const isWanted = error?.code === 'approval_required' || (data !== null && 'written' in data && data.written)
  if (!isWanted || !process.env.GTOOLS_ENVELOPE_TO_STDERR) return ''
  return `${toJson(envelope).replace(/\\(?:u0000|\\)/g, (found) => (found === '\\u0000' ? '␀' : found))}\n`
}

let isFinishing = false

/** Prints once, and exits only when the reader has taken all of it, however slow it is. */
export function finish(output: string, status: number, aside = ''): void {
  if (isFinishing) return
  isFinishing = true
  const print = (): void => void process.stdout.write(output, () => process.exit(status))
  if (aside === '') print()
  else process.stderr.write(aside, print)
}
