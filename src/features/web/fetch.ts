// Fetching one page. `getWithRedirects` takes each hop past the address guard and gives a `WebResponse`, body.ts
// decompresses and decodes that, and ../html reduces it to its main text. `fetchPage` joins them into a `WebPage`.
import {quoteClipped} from '../../base/wording.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import type {DaemonContext} from '../../services/daemon/client.ts'
import {addTypeAndSize, binaryFile, looksBinary} from '../../services/text/binary.ts'
import {isWide} from '../../services/text/codec.ts'
import {chooseEncoding, sampleOf} from '../../services/text/encoding.ts'
import {formatOf, isNotebook} from '../../services/text/formats.ts'
import type {ConvertedDownload} from '../documents/download.ts'
import type {Choice, Extracted} from '../html/extract.ts'
import {fragmentOf} from '../html/section.ts'
import {decodeBody, httpError, mediaTypeOf, readBody} from './body.ts'
import {getWithRedirects, type WebContext, type WebResponse} from './request.ts'

const ACCEPT_HTML = 'text/html, application/xhtml+xml, text/*;q=0.9, application/json;q=0.9, */*;q=0.5'
const ACCEPT_MARKDOWN =
  'text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, text/*;q=0.8, application/json;q=0.8, */*;q=0.5'

export interface WebPage extends Omit<Extracted, 'part'> {
  /** After redirects. */
  url: string
  status: number
  content_type: string
  /** It is set for a page that declares no encoding, and is not UTF-8. */
  guessed_encoding?: string
  part: Extracted['part'] | ConvertedDownload['part'] | 'body'
  attachments?: ConvertedDownload['attachments']
}

export async function fetchPage(
  url: URL,
  choice: Choice & {raw: boolean},
  context: WebContext & Confinement & DaemonContext,
): Promise<WebPage> {
  const headersFor = (hop: URL): {accept: string} => ({accept: needsHtml(hop, choice) ? ACCEPT_HTML : ACCEPT_MARKDOWN})
  const response = await getWithRedirects(url, {headersFor, hosts: context.config.web ?? {}}, context)
  if (response.status >= 300) throw await httpError(response, context.signal)

  const type = mediaTypeOf(response)
  const bytes = await readBody(response, context.signal, (start) => refuseIfBinary(start, response))
  await refuseIfBinary(bytes, response)

  const about = {url: response.url.href, status: response.status, content_type: type}
  const format = formatOf(bytes)
  const isHtml = !format && readsAsHtml(type, bytes)
  const isExtracted = isHtml && !choice.raw
  if (!isExtracted && fragmentOf(url) !== '') context.warn('A #fragment applies only to HTML that is not raw.')
  if (!isExtracted && choice.selector !== undefined) context.warn('selector applies only to HTML that is not raw.')
  if (format) {
    const name = quoteClipped(response.url.href)
    const {convertDownload} = await import('../documents/download.ts')
    try {
      return {...about, title: null, ...(await convertDownload({bytes, format, name}, context))}
    } catch (error) {
      throw await addTypeAndSize(error, {name, head: bytes, size: bytes.length})
    }
  }
  const {text, guessedEncoding} = await decodeBody(bytes, response, {isHtml})
  const decoded = {...about, guessed_encoding: guessedEncoding}
  if (text.slice(0, 10).includes('\0'))
    context.warn('The page is not in the encoding that it declares, so it is garbled.')
  if (!isHtml && !choice.raw && isNotebook(response.url.pathname))
    return {
      ...decoded,
      title: null,
      part: 'body',
      content: await (await import('../documents/notebook.ts')).foldWhole(text),
    }
  if (!isExtracted) return {...decoded, title: null, part: 'body', content: text}
  const {extractInTime} = await import('../html/extract-in-time.ts')
  return {...decoded, ...(await extractInTime(text, response.url, choice, context))}
}

/** The bytes decide, as servers call TypeScript a video and a PDF a stream of octets. */
async function refuseIfBinary(start: Buffer, response: WebResponse): Promise<void> {
  const type = mediaTypeOf(response)
  const claimsText =
    /^\s*</.test(start.toString('latin1', 0, 99)) || /charset="?utf-16/i.test(response.header('content-type') ?? '')
  const isPicture = /^(image|audio|font)\/(?!svg)/.test(type)
  if (formatOf(start) || claimsText || !(isPicture || looksBinary(start))) return
  // UTF-16 looks binary too.
  const encoding = await chooseEncoding(sampleOf(start))
  if (encoding && (encoding.bomLength > 0 || isWide(encoding.codec))) return
  const size = Number(response.header('content-length')) || null
  throw await binaryFile({name: quoteClipped(response.url.href), head: start, size, claimedType: type || undefined})
}

/** Where no HTML is needed, a site's own Markdown is better than any conversion. A redirect may add a fragment on the way. */
const needsHtml = (url: URL, {raw, selector, fullPage}: Choice & {raw: boolean}): boolean =>
  raw || fullPage || selector !== undefined || fragmentOf(url) !== ''

/** Many servers call their JSON HTML, and some call their pages nothing. */
function readsAsHtml(type: string, bytes: Buffer): boolean {
  const start = bytes.toString('latin1', 0, 200)
  if (type === '') return /^\W*<(!doctype html|html)/i.test(start)
  return /^(text\/html|application\/xhtml\+xml)$/.test(type) && !/^\s*(\[\s*)?\{\s*"/.test(start)
}
