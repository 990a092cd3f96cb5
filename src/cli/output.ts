import type {Reply} from '../core/envelope.ts'
import {toJson} from '../core/json.ts'
import {textView} from '../core/text-view.ts'

export async function render(reply: Reply, format: string | undefined): Promise<string> {
  if (!process.stdout.isTTY) return format === 'text' ? textView(reply) : `${toJson(reply.envelope)}\n`
  const terminal = await import('./terminal.ts')
  return format === 'text' ? terminal.paintText(reply) : terminal.paintJson(reply.envelope)
}

let isFinishing = false

/** Prints once, and exits only when the reader has taken all of it, however slow it is. */
export function finish(output: string, status: number): void {
  if (isFinishing) return
  isFinishing = true
  process.stdout.write(output, () => process.exit(status))
}
