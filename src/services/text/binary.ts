import {isUtf8} from 'node:buffer'
import {isToolError, ToolError} from '../../base/errors.ts'
import {byteSize} from '../../base/wording.ts'
import {type Format, formatOf} from './formats.ts'
import {IMAGE_TYPE_NAMES, isViewableImage} from './image-types.ts'

/** Git looks at as many. */
export const BINARY_SAMPLE_BYTES = 8000

export const isPdf = (start: Buffer): boolean => formatOf(start) === 'pdf'

/** Whether the start of some bytes is valid UTF-8, but for a last character that the cut may go through. */
export const startsAsUtf8 = (start: Buffer): boolean =>
  [0, 1, 2, 3].some((cut) => isUtf8(start.subarray(0, start.length - cut)))

/** It is also true of UTF-16 and UTF-32, which are full of NULs. */
export function looksBinary(start: Buffer): boolean {
  const sample = start.toString('latin1', 0, BINARY_SAMPLE_BYTES)
  if (sample.includes('\0') || isPdf(start)) return true
  const controls = sample.match(/[\x01-\x06\x0e-\x1a\x1c-\x1f]/g)?.length ?? 0
  return controls > sample.length / 20 && !startsAsUtf8(start)
}

/** Lines of UTF-8 that look binary only for a stray NUL or a few, as a log may after a crash. */
export function hasStrayNuls(start: Buffer): boolean {
  const sample = start.subarray(0, BINARY_SAMPLE_BYTES)
  const nuls = sample.filter((byte) => byte === 0).length
  return nuls > 0 && nuls <= Math.max(1, sample.length / 100) && sample.includes('\n') && startsAsUtf8(sample)
}

const CONVERTED_ADVICE =
  'read_file shows a converted or unpacked text of such a file on disk. That text is not what the file stores, so it ' +
  'cannot be edited: write a new file, or ask the user to make the change.'

const FORMAT_ADVICE: Record<Format, string> = {
  pdf: CONVERTED_ADVICE,
  zip: CONVERTED_ADVICE,
  gzip: CONVERTED_ADVICE,
  tar: CONVERTED_ADVICE,
  image: 'It has no text to search or edit. read_file shows such an image on disk.',
}

interface BinaryContent {
  name: string
  head: Buffer
  size: number | null
  claimedType?: string
  /** The tool has the argument `encoding`, and the call has not tried it yet. */
  takesEncoding?: boolean
}

export async function binaryFile({name, head, size, claimedType, takesEncoding}: BinaryContent): Promise<ToolError> {
  const {fileTypeFromBuffer} = await import('file-type')
  const known = (await fileTypeFromBuffer(head).catch(() => undefined))?.mime
  const type = known ?? claimedType ?? 'application/octet-stream'
  const message = `${name} is a binary file (${type}${size === null ? '' : `, ${byteSize(size)}`})`
  const otherwise = takesEncoding && !known ? ' If it is text after all, pass its encoding, such as utf-16le.' : ''
  const hint = adviceOn(head, type) ?? `It has no text to show. Ask the user to open or convert it.${otherwise}`
  return new ToolError('binary_file', message, hint, {type, size})
}

/** Every `binary_file` has the type and the size of the file in its details. Any other error is left as it is. */
export async function addTypeAndSize(error: unknown, content: BinaryContent): Promise<unknown> {
  if (!isToolError(error, 'binary_file') || 'type' in error.details) return error
  return new ToolError(error.code, error.message, error.hint, (await binaryFile(content)).details)
}

function adviceOn(head: Buffer, type: string): string | undefined {
  const format = formatOf(head)
  if (format) return FORMAT_ADVICE[format]
  if (type === 'application/x-cfb')
    return 'It may be a doc, xls or ppt, or have a password. Ask the user to save it as docx, xlsx or pptx, without one.'
  if (/x-(xz|bzip2|7z|rar|lz)|zstd/.test(type))
    return 'Of archives, only zip, tar and gzip are read. Ask the user to unpack it.'
  if (type.startsWith('image/') && !isViewableImage(type))
    return `It has no text, and of images only ${IMAGE_TYPE_NAMES} are shown. Ask the user to convert it.`
  return hasStrayNuls(head)
    ? 'It looks like text with a stray NUL. search_in_files finds its lines if you pass it as path.'
    : undefined
}
