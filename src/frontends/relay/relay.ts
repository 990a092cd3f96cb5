// The host's end of a chat over TRAMP. To start a process there, TRAMP logs in anew while Emacs waits. So Emacs starts
// one relay, which runs each call as a process of its own (calls.ts), carries the bridge between those and Emacs
// (tunnel.ts), and sends the files that Emacs must show (files.ts). frames.ts has the form of their messages.
import {version} from '../../../package.json'
import {messageOf} from '../../base/errors.ts'
import {expandHome} from '../../base/folders.ts'
import {splitRecords} from '../../base/process/records.ts'
import {write} from '../../base/process/write.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {forgetOldRuns} from '../../features/remote/lost-calls.ts'
import {RelayedCalls} from './calls.ts'
import {followFiles, lookAtFile, readAttachments} from './files.ts'
import {decodeFrame, encodeFrame, type Frame, type FramePart} from './frames.ts'
import {Tunnel} from './tunnel.ts'

/** Emacs writes at least once a minute. A connection that has died in silence may never be closed. */
const MAX_SILENCE_MS = 10 * 60_000

/** Returns when Emacs has gone. */
export async function serveRelay(surroundings: Surroundings, hangUp: AbortSignal): Promise<void> {
  const {stdin} = process
  // A terminal would cut long lines, and echo them.
  if (stdin.isTTY) stdin.setRawMode(true)
  let sending: Promise<unknown> = Promise.resolve()
  const send = (kind: string, id: number, ...parts: FramePart[]): void => {
    sending = sending.then(() => write(1, Buffer.from(encodeFrame(kind, id, parts))))
  }
  const tunnel = await Tunnel.open(surroundings.env, send)
  const calls = new RelayedCalls(surroundings, tunnel.path)
  const silence = setTimeout(() => stdin.destroy(), MAX_SILENCE_MS)
  hangUp.addEventListener('abort', () => stdin.destroy())

  const requests: Record<string, (frame: Frame) => Promise<FramePart[]>> = {
    run: (frame) => calls.run(frame),
    follow: async ({parts}) => followFiles(JSON.parse(String(parts[0]))),
    look: ({parts: [folder, name, maxBytes]}) =>
      lookAtFile(expandHome(String(folder), surroundings.folders.home), String(name), Number(String(maxBytes))),
    read: async ({parts}) => readAttachments(parts.map(String)),
  }
  function handle(frame: Frame): void {
    const {kind, id, parts} = frame
    if (kind === 'stop') calls.stop(id)
    else if (kind === 'line') tunnel.pass(id, Buffer.concat(parts))
    else {
      requests[kind]?.(frame).then(
        (answer) => send('done', id, ...answer),
        (error: unknown) => send('failed', id, messageOf(error)),
      )
    }
  }

  /** Emacs sends only so much ahead of this count, and takes it as a sign of life. */
  async function* acknowledged(): AsyncGenerator<string> {
    let received = 0
    for await (const chunk of stdin.setEncoding('latin1')) {
      silence.refresh()
      received += chunk.length
      send('got', received)
      yield chunk
    }
  }

  forgetOldRuns(surroundings.folders)
  send('hello', 0, version)
  try {
    for await (const lines of splitRecords(acknowledged(), '\n', Number.POSITIVE_INFINITY))
      for (const frame of lines.flatMap((line) => decodeFrame(line) ?? [])) handle(frame)
  } catch {
    // A terminal that is hung up gives an error in the place of its end.
  }
  clearTimeout(silence)
  tunnel.close()
  await calls.stopAll()
  await sending
}
