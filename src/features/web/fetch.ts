import {quoteClipped} from '../../base/wording.ts'
import {evidentEncoding, isPdf, looksBinary} from '../../services/text/encoding.ts'
import {binaryFile} from '../../services/text/source.ts'
import {pdfText} from '../documents/pdf-text.ts'
import {decodeBody, httpError, mediaTypeOf, readBody} from './body.ts'
import type {Choice, Extracted} from './html/extract.ts'
import {fragmentOf} from './html/section.ts'
import type {WebContext} from './request.ts'
import {get} from './request.ts'

const ACCEPT = 'text/html, application/xhtml+xml, text/*;q=0.9, application/json;q=0.9, */*;q=0.5'

export interface WebPage extends Omit<Extracted, 'part'> {
  /** After redirects. */
  url: string
  status: number
  content_type: string
  part: Extracted['part'] | 'body' | 'PDF text'
}

export async function fetchPage(url: URL, choice: Choice & {raw: boolean}, context: WebContext): Promise<WebPage> {
  const response = await get(url, {accept: ACCEPT, hosts: context.config.web ?? {}}, context)
  if (response.status >= 300) throw await httpError(response, context.signal)

  // The bytes decide, as servers call TypeScript a video and a PDF a stream of octets.
  const type = mediaTypeOf(response)
  const name = quoteClipped(response.url.href)
  const refuseIfBinary = async (start: Buffer): Promise<void> => {
    const claimsText =
      /^\s*</.test(start.toString('latin1', 0, 99)) || /charset="?utf-16/i.test(response.header('content-type') ?? '')
    const isPicture = /^(image|audio|font)\/(?!svg)/.test(type)
    if (isPdf(start) || claimsText || evidentEncoding(start) || !(isPicture || looksBinary(start))) return
    throw await binaryFile(name, start, Number(response.header('content-length')) || null, type || undefined)
  }
  const bytes = await readBody(response, context.signal, refuseIfBinary)
  await refuseIfBinary(bytes)

  const about = {url: response.url.href, status: response.status, content_type: type}
  const isHtml = readsAsHtml(type, bytes)
  if (fragmentOf(url) !== '' && (!isHtml || choice.raw))
    context.warn('A #fragment applies only to HTML that is not raw.')
  if (choice.selector !== undefined && (!isHtml || choice.raw))
    context.warn('selector applies only to HTML that is not raw.')
  if (isPdf(bytes))
    return {...about, title: null, part: 'PDF text', content: (await pdfText(bytes, name, context)).text}
  const text = await decodeBody(bytes, response, {isHtml})
  if (!isHtml || choice.raw) return {...about, title: null, part: 'body', content: text}
  const {extract} = await import('./html/extract.ts')
  return {...about, ...(await extract(text, response.url, choice, context))}
}

/** Many servers call their JSON HTML, and some call their pages nothing. */
function readsAsHtml(type: string, bytes: Buffer): boolean {
  const start = bytes.toString('latin1', 0, 200)
  if (type === '') return /^\W*<(!doctype html|html)/i.test(start)
  return /^(text\/html|application\/xhtml\+xml)$/.test(type) && !/^\s*(\[\s*)?\{\s*"/.test(start)
}
