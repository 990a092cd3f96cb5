import {pipeline, Readable, type Transform} from 'node:stream'
import {createBrotliDecompress, createGunzip, createInflate, createInflateRaw} from 'node:zlib'
import {getEncoding} from 'encoding-sniffer/sniffer'
import {ToolError} from '../../base/errors.ts'
import {byteSize, clip} from '../../base/wording.ts'
import {codecFor, decodeAll, evidentEncoding, likeliestEncoding, UTF8} from '../../services/text/encoding.ts'
import {connectionError, type WebResponse} from './request.ts'

const MAX_BYTES = 20_000_000

/** Browsers look at 1,024 bytes first, but honour a later `<meta>` too. */
const META_REACH = 16_384

export const mediaTypeOf = ({header}: WebResponse): string =>
  header('content-type')?.split(';')[0]?.trim().toLowerCase() ?? ''

/** Decompressed, in pieces as it arrives. */
async function* chunksOf(response: WebResponse, signal: AbortSignal): AsyncGenerator<Buffer> {
  try {
    const codings =
      response
        .header('content-encoding')
        ?.toLowerCase()
        .match(/[\w-]+/g) ?? []
    const applied = codings.filter((coding) => !['identity', 'none', 'utf-8'].includes(coding))
    yield* applied.reduceRight<AsyncIterable<Buffer>>(decompressed, response.body)
  } catch (error) {
    signal.throwIfAborted()
    throw connectionError(response.url, error)
  }
}

async function* decompressed(source: AsyncIterable<Buffer>, coding: string): AsyncGenerator<Buffer> {
  const chunks = source[Symbol.asyncIterator]()
  const first = await chunks.next()
  if (first.done) return
  async function* all(): AsyncGenerator<Buffer> {
    yield first.value
    yield* {[Symbol.asyncIterator]: () => chunks}
  }
  yield* pipeline(Readable.from(all()), decompressor(coding, first.value), () => {})
}

function decompressor(coding: string, start: Buffer): Transform {
  if (coding === 'gzip' || coding === 'x-gzip') return createGunzip()
  if (coding === 'br') return createBrotliDecompress()
  if (coding !== 'deflate') {
    throw new ToolError(
      'failed',
      `The server compressed its answer with ${clip(coding, 20)}, which was not asked for`,
      'Try another source.',
    )
  }
  // Servers disagree on whether deflate has a zlib header.
  return (start.readUInt8() & 0x0f) === 8 ? createInflate() : createInflateRaw()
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

/** By the byte order mark, the header, `<meta>` if it is HTML, and else as UTF-8 unless it plainly is not. */
export async function decodeBody(bytes: Buffer, {header}: WebResponse, {isHtml}: {isHtml: boolean}): Promise<string> {
  const evident = evidentEncoding(bytes)
  const declared = getEncoding(bytes, {
    transportLayerEncodingLabel: /charset\s*=\s*["']?([^"';\s]+)/i.exec(header('content-type') ?? '')?.[1],
    maxBytes: isHtml ? META_REACH : 1,
    defaultEncoding: likeliestEncoding(bytes, true),
  })
  const codec = (await codecFor(evident?.name ?? declared.toLowerCase())) ?? UTF8
  return decodeAll(codec, bytes.subarray(evident?.bomLength))
}

/** With the start of the body, which often says what is wrong. `hidden` must not be repeated from it. */
export async function httpError(response: WebResponse, signal: AbortSignal, hidden: string[] = []): Promise<ToolError> {
  const {status, url, header} = response
  let bytes = Buffer.alloc(0)
  try {
    for await (const chunk of chunksOf(response, signal)) {
      bytes = Buffer.concat([bytes, chunk])
      if (bytes.length > META_REACH) break
    }
  } catch {
    // The status is the news.
  }
  const isHtml = mediaTypeOf(response).includes('html')
  const whole = await decodeBody(bytes.subarray(0, 4 * META_REACH), response, {isHtml})
  const text = isHtml ? whole.replace(/<(script|style|nav|header)\b.*?(<\/\1>|$)|<[^<>]*>/gis, ' ') : whole
  const body = clip(
    hidden
      .reduce((rest, secret) => rest.replaceAll(secret, '(hidden)'), text)
      .replace(/[\s\0]+/g, ' ')
      .trim(),
    500,
  )
  const details = {status, body, retry_after: header('retry-after')}
  return new ToolError('http_error', `${url.host} answered ${status}${body && `: ${body}`}`, adviceOn(status), details)
}

function adviceOn(status: number): string {
  if (status === 404 || status === 410) return 'Check the URL, or look for the page with web_search.'
  if (status === 429) return 'That is a rate limit. Wait before calling again.'
  return status >= 500
    ? 'The fault is with the server. Try later, or try another source.'
    : 'The server refuses. Try another source.'
}
