// Standard output is written once, and whole.
import {isatty} from 'node:tty'
import {exitStatus, type Reply} from '../../base/envelope.ts'
import {systemCode} from '../../base/errors.ts'
import {toJson} from '../../base/json.ts'
import {write} from '../../base/process/write.ts'
import {textView} from '../../base/text-view.ts'
import {inline} from '../../base/wording.ts'

let printing: Promise<void> | undefined

/** It resolves when the reader has taken all of the first output, however slow it is. Any later output is dropped. */
export function printOnce(output: string, reply?: Reply): Promise<void> {
  printing ??= (async () => {
    if (reply) await write(2, Buffer.from(stderrNotice(reply)))
    const error = await write(1, Buffer.from(output))
    process.exitCode = reply ? exitStatus(reply.envelope) : 0
    if (error) await reportLostOutput(error, reply)
  })()
  return printing
}

export async function printReply(reply: Reply, format: string | undefined): Promise<void> {
  await printOnce(isatty(1) ? await renderForTerminal(reply, format) : renderPlainly(reply, format), reply)
}

/** A reader that has left, as `head` does, needs no message, unless it has missed that something was changed. */
export async function reportLostOutput(error: Error, reply?: Reply): Promise<void> {
  process.exitCode ||= 1
  const hasChanged = reply !== undefined && reply.changes.length > 0
  if (systemCode(error) === 'EPIPE' && !hasChanged) return
  const deed = hasChanged ? ` The change was made: ${inline(reply.envelope.summary)}` : ''
  await write(2, Buffer.from(`gtools: The answer could not be written (${error.message}).${deed}\n`))
}

/** For a process that is ending, though it has not answered. */
export function printAtExit(reply: Reply, format: string | undefined): void {
  if (printing) return
  void write(1, Buffer.from(renderPlainly(reply, format)))
  process.exitCode = 1
}

const renderPlainly = (reply: Reply, format: string | undefined): string =>
  format === 'text' ? textView(reply) + listAttachments(reply) : `${toJson(reply.envelope)}\n`

async function renderForTerminal(reply: Reply, format: string | undefined): Promise<string> {
  const {paintJson, paintText} = await import('./terminal.ts')
  return format === 'text' ? paintText(reply) + listAttachments(reply) : paintJson(reply.envelope)
}

/** A client that asks for the envelope too attaches the files itself, and says so in its own words. */
function listAttachments({envelope: {attachments = []}}: Reply): string {
  if (process.env.GTOOLS_ENVELOPE_TO_STDERR) return ''
  return attachments.map(({path}) => `Text cannot show the image. To see it, open ${toJson(path)}\n`).join('')
}

/**
 * A client that hands the text view to a model must itself know of a question, a change, an attachment, and of work that
 * was not done though the call is ok. On request, such an envelope goes to standard error too. It has no NUL, which Emacs 28
 * cannot parse.
 */
function stderrNotice({envelope, outcome, changes}: Reply): string {
  const isAboutApproval = envelope.error?.code === 'approval_required' || envelope.error?.details.approval_outdated
  const hasFallenShort = envelope.ok && outcome !== 'done'
  const isWanted = isAboutApproval || hasFallenShort || changes.length > 0 || envelope.attachments !== undefined
  if (!isWanted || !process.env.GTOOLS_ENVELOPE_TO_STDERR) return ''
  const notice = toJson(hasFallenShort ? {...envelope, outcome} : envelope)
  // An extension may have printed half a line there.
  return `\n${notice.replace(/\\(?:u0000|\\)/g, (found) => (found === '\\u0000' ? '␀' : found))}\n`
}
