// One JSON-RPC request and its response, on a connection of their own. The daemon speaks through vscode-jsonrpc, which
// a call does without: with `node:crypto`, it takes longer to load than most answers take.
import {connect} from 'node:net'
import type {Message, NotificationMessage, RequestMessage, ResponseMessage} from 'vscode-jsonrpc'
import type {Deadline} from '../../base/deadline.ts'

const REQUEST_ID = 1

const CANCELLATION: NotificationMessage = {jsonrpc: '2.0', method: '$/cancelRequest', params: {id: REQUEST_ID}}

const HEADER = /^Content-Length: (\d+)\r\n\r\n/

/** Undefined if nothing listens, or if the connection ends first. The soft deadline cancels, and the deadline hangs up. */
export async function exchange(
  socketPath: string,
  method: string,
  params: object,
  {signal, softDeadline}: Pick<Deadline, 'signal' | 'softDeadline'>,
): Promise<ResponseMessage | undefined> {
  const request: RequestMessage = {jsonrpc: '2.0', id: REQUEST_ID, method, params}
  const framedRequest = frame(request)
  const socket = connect(socketPath)
  const hurry = (): void => void socket.write(frame(CANCELLATION))
  const hangUp = (): void => void socket.destroy()
  socket.write(framedRequest)
  if (softDeadline.aborted) hurry()
  softDeadline.addEventListener('abort', hurry)
  signal.addEventListener('abort', hangUp)

  const body = await new Promise<Buffer | undefined>((resolve) => {
    socket.on('data', bodyCollector(resolve))
    // The socket closes after any error.
    socket.on('error', () => {}).on('close', () => resolve(undefined))
  })
  softDeadline.removeEventListener('abort', hurry)
  signal.removeEventListener('abort', hangUp)
  hangUp()
  return body && JSON.parse(body.toString())
}

function frame(message: Message): string {
  const body = JSON.stringify(message)
  return `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`
}

/** Takes the chunks of one framed message, and hands on its body once that is whole. */
function bodyCollector(onBody: (body: Buffer) => void): (chunk: Buffer) => void {
  const chunks: Buffer[] = []
  let received = 0
  let header: RegExpExecArray | null = null
  return (chunk) => {
    chunks.push(chunk)
    received += chunk.length
    header ??= HEADER.exec(Buffer.concat(chunks).toString('latin1'))
    if (header && received >= header[0].length + Number(header[1]))
      onBody(Buffer.concat(chunks).subarray(header[0].length))
  }
}
