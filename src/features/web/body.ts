import {decodeBuffer} from 'encoding-sniffer'
import {ResultType, Sniffer} from 'encoding-sniffer/sniffer'
import {ToolError} from '../../base/errors.ts'
import {byteSize, clip} from '../../base/wording.ts'
import {HEAD_BYTES, isPlainUtf8} from '../../services/text/encoding.ts'
import {guessEncoding} from '../../services/text/guess.ts'
import {decompress} from './decompress.ts'
import {connectionError, type WebResponse} from './request.ts'

const MAX_BYTES = 20_000_000

/** Browsers look at 1,024 bytes first, but honour a later `<meta>` too. */
const META_SEARCH_BYTES = 16_384

const LONGEST_BYTE_ORDER_MARK = 3

export const mediaTypeOf = ({header}: WebResponse): string =>
  header('content-type')?.split(';')[0]?.trim().toLowerCase() ?? ''

/** Decompressed, in pieces as it arrives. */
async function* chunksOf(response: WebResponse, signal: AbortSignal): AsyncGenerator<Buffer> {
  try {
    yield* decompress(response.body, response.header('content-encoding'))
  } catch (error) {
    signal.throwIfAborted()
    throw connectionError(response.url, error)
  }
}

/** `inspect` sees the first bytes, and may throw to spare the download. */
export async function readBody(
  response: WebResponse,
  signal: AbortSignal,
  inspect?: (start: Buffer) => Promise<void>,
): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of chunksOf(response, signal)) {
    if (size === 0) await inspect?.(chunk)
    size += chunk.length
    if (Math.max(size, Number(response.header('content-length') ?? 0)) > MAX_BYTES) {
      throw new ToolError(
        'too_large',
        `The body is larger than ${byteSize(MAX_BYTES)}`,
        'Look for a page with just the part you need.',
      )
    }
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** As a browser does: by the byte order mark, the header, `<meta>` if it is HTML, and else by a guess. */
export async function decodeBody(
  bytes: Buffer,
  {header}: WebResponse,
  {isHtml}: {isHtml: boolean},
): Promise<{text: string; guessedEncoding?: string}> {
  const options = {
    transportLayerEncodingLabel: /charset\s*=\s*["']?([^"';\s]+)/i.exec(header('content-type') ?? '')?.[1],
    maxBytes: isHtml ? META_SEARCH_BYTES : LONGEST_BYTE_ORDER_MARK,
  }
  const sniffer = new Sniffer(options)
  sniffer.write(bytes)
  // Browsers refuse a few encodings, which the standard calls "replacement". Their ASCII is still worth showing.
  const isDeclared = sniffer.resultType !== ResultType.DEFAULT && sniffer.encoding !== 'replacement'
  if (isDeclared) return {text: decodeBuffer(bytes, options)}

  const guess = isPlainUtf8({head: bytes, size: bytes.length}) ? 'utf-8' : await guessEncoding(bytes, HEAD_BYTES)
  const {encoding} = new Sniffer({userEncoding: guess})
  const userEncoding = encoding === 'replacement' ? 'utf-8' : encoding
  const guessedEncoding = guess === 'utf-8' ? undefined : userEncoding.toLowerCase()
  return {text: decodeBuffer(bytes, {userEncoding}), guessedEncoding}
}

/** The error quotes the start of the body, which often says what is wrong. `hidden` must not be repeated from it. */
export async function httpError(response: WebResponse, signal: AbortSignal, hidden: string[] = []): Promise<ToolError> {
  const {status, url, header} = response
  let bytes = Buffer.alloc(0)
  try {
    for await (const chunk of chunksOf(response, signal)) {
      bytes = Buffer.concat([bytes, chunk])
      if (bytes.length > META_SEARCH_BYTES) break
    }
  } catch {
    // The status says enough without a body.
  }
  const isHtml = mediaTypeOf(response).includes('html')
  const {text: whole} = await decodeBody(bytes.subarray(0, 4 * META_SEARCH_BYTES), response, {isHtml})
  const text = isHtml ? whole.replace(/<(script|style|nav|header)\b.*?(<\/\1>|$)|<[^<>]*>/gis, ' ') : whole
  const body = clip(
    hideSecrets(text, hidden)
      .replace(/[\s\0]+/g, ' ')
      .trim(),
    500,
  )
  const details = {status, body, retry_after: header('retry-after')}
  return new ToolError('http_error', `${url.host} answered ${status}${body && `: ${body}`}`, adviceOn(status), details)
}

export const hideSecrets = (text: string, secrets: string[]): string =>
  secrets.reduce((rest, secret) => rest.replaceAll(secret, '(hidden)'), text)

function adviceOn(status: number): string {
  if (status === 404 || status === 410) return 'Check the URL, or look for the page with web_search.'
  if (status === 429) return 'That is a rate limit. Wait before calling again.'
  return status >= 500
    ? 'The fault is with the server. Try later, or try another source.'
    : 'The server refuses. Try another source.'
}
