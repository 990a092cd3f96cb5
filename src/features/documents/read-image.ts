import type {Answer, Attachment} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {byteSize, inline} from '../../base/wording.ts'
import {type ByteOrigin, peek, streamOf} from './archives/origin.ts'
import type {Converter} from './conversion/converter.ts'

const MAX_BYTES = 100_000_000

interface ImageSource {
  origin: ByteOrigin
  path: NamedPath
}

interface ImageContext {
  converter: Converter
  signal: AbortSignal
}

interface AttachedImage {
  /** Such as "an image (image/png, 80x60, 2.1 kB)". */
  description: string
  facts: {media_type: string; width: number; height: number; size: number}
  warnings: string[]
  attachments: Attachment[]
}

export async function answerWithImage(image: ImageSource, data: object, context: ImageContext): Promise<Answer> {
  const {description, facts, warnings, attachments} = await attachImage(image, context)
  return {
    summary: `${inline(image.path.shown)}: ${description}`,
    data: {...data, kind: 'image', ...facts, lines: []},
    content: '',
    warnings,
    attachments,
  }
}

/** An attachment has to be a file: the image's own if that will do, or else a copy in the cache. */
export async function attachImage(
  {origin, path}: ImageSource,
  {converter, signal}: ImageContext,
): Promise<AttachedImage> {
  const name = inline(path.shown)
  const {head: bytes, isWhole} = await peek(streamOf(origin, signal), MAX_BYTES)
  if (!isWhole)
    throw new ToolError('too_large', `${name} is over ${byteSize(MAX_BYTES)}`, 'Ask the user for a smaller copy.')
  const {mediaType, width, height, isAnimated, copy} = await converter.fitImage({kind: 'image', origin: bytes, name})

  const attached = copy ?? {mediaType, bytes}
  const hash = await converter.cache.hashOf(attached.bytes, signal)
  const file =
    typeof origin === 'string' && !copy
      ? origin
      : converter.cache.write(`image-${hash.slice(0, 16)}.${attached.mediaType.replace('image/', '')}`, attached.bytes)
  const scaling = copy && copy.width < width ? `, scaled down to ${copy.width}x${copy.height}` : ''
  const warnings = isAnimated ? ['It is animated, and only its first frame is attached.'] : []
  if (file === undefined)
    warnings.push(`The image is not attached: ${inline(converter.cache.folder)} cannot be written.`)
  return {
    description: `an image (${mediaType}, ${width}x${height}, ${byteSize(bytes.length)})${scaling}`,
    facts: {media_type: mediaType, width, height, size: bytes.length},
    warnings,
    attachments: file === undefined ? [] : [{path: file, mediaType: attached.mediaType}],
  }
}
