// Messages as lines on standard input and output. The SDK's own transport closes without a word at 10 MB, and copies
// all of a message again for each piece of it that arrives.
import type {Readable} from 'node:stream'
import {deserializeMessage, serializeMessage} from '@modelcontextprotocol/sdk/shared/stdio.js'
import type {Transport} from '@modelcontextprotocol/sdk/shared/transport.js'
import {ErrorCode, type JSONRPCMessage, type RequestId} from '@modelcontextprotocol/sdk/types.js'
import {write} from '../../base/process/write.ts'
import {byteSize} from '../../base/wording.ts'
import {MAX_INPUT_BYTES} from '../../pipeline/command/input.ts'

const ID = String.raw`"id"\s*:\s*(-?\d+|"[ !#-[\]-~]*")`
const OTHER_KEYS = String.raw`(?:\s*,?\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*")*`

/** Clients write the id either before the parameters or after them. */
const ID_AT_START = new RegExp(String.raw`^\s*\{${OTHER_KEYS}\s*,?\s*${ID}`)
const ID_AT_END = new RegExp(String.raw`${ID}${OTHER_KEYS}\s*\}\s*$`)
const ID_REACH = 1000

export class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void
  onclose?: () => void
  /** Resolves once all that was sent so far is written. It has the error, if something could not be. */
  written: Promise<Error | undefined> = Promise.resolve(undefined)
  /** Of the line that is arriving. Past the limit, only its ends are kept. */
  #pieces: Buffer[] = []
  #size = 0

  constructor(private readonly input: Readable) {}

  async start(): Promise<void> {
    this.input.on('data', this.#receive)
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const bytes = Buffer.from(serializeMessage(message))
    this.written = this.written.then((error) => error ?? write(1, bytes))
    // Calls must not go on to change files when nobody hears of it.
    if (await this.written) this.input.destroy()
  }

  async close(): Promise<void> {
    this.input.off('data', this.#receive).pause()
    this.onclose?.()
  }

  readonly #receive = (chunk: Buffer): void => {
    let start = 0
    for (let end = chunk.indexOf('\n'); end !== -1; end = chunk.indexOf('\n', start)) {
      this.#keep(chunk.subarray(start, end))
      this.#finishLine()
      start = end + 1
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start))
  }

  #keep(piece: Buffer): void {
    this.#pieces.push(piece)
    this.#size += piece.length
    if (this.#size > MAX_INPUT_BYTES) this.#pieces.splice(2, this.#pieces.length - 4)
  }

  #finishLine(): void {
    const line = Buffer.concat(this.#pieces).toString()
    const isTooLarge = this.#size > MAX_INPUT_BYTES
    this.#pieces = []
    this.#size = 0
    if (isTooLarge) {
      const problem = `The request is larger than ${byteSize(MAX_INPUT_BYTES)}. Nothing was done. Split the call.`
      this.#refuse(line, ErrorCode.InvalidRequest, problem)
    } else if (line.trim() !== '') {
      this.#deliver(line)
    }
  }

  #deliver(line: string): void {
    let message: JSONRPCMessage
    try {
      message = deserializeMessage(line)
    } catch (error) {
      const code = error instanceof SyntaxError ? ErrorCode.ParseError : ErrorCode.InvalidRequest
      this.#refuse(line, code, 'The line is not one JSON-RPC message. Nothing was done.')
      return
    }
    this.onmessage?.(message)
  }

  #refuse(line: string, code: ErrorCode, message: string): void {
    void this.send({jsonrpc: '2.0', id: findId(line), error: {code, message}})
  }
}

/** Of a request that cannot be parsed, whose client would otherwise wait for its answer. */
function findId(line: string): RequestId | undefined {
  const [, id] = ID_AT_START.exec(line.slice(0, ID_REACH)) ?? ID_AT_END.exec(line.slice(-ID_REACH)) ?? []
  if (id === undefined) return undefined
  return id.startsWith('"') ? id.slice(1, -1) : Number(id)
}
