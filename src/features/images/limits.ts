// A provider refuses a whole conversation over one image that it cannot take. lisp/gtools-image.el has the same limits.
import {IMAGE_TYPE_NAMES, isViewableImage} from '../../services/text/image-types.ts'
import {isPng, readPng} from './image.ts'

/** As base64, this is 5 MB. */
export const MAX_IMAGE_BYTES = 3_750_000

/** For an image that goes as it is. One that gtools scales down gets the smaller `MAX_SIDE`. */
const MAX_ACCEPTED_SIDE = 8000

/** So many of its first bytes tell all about an image that counts here. */
export const HEADER_BYTES = 32

/** Why a model must not get this image, if there is a reason. */
export function objectionToImage(mediaType: string, size: number, header: Buffer): string | undefined {
  if (!isViewableImage(mediaType)) return `models take only ${IMAGE_TYPE_NAMES}`
  if (size > MAX_IMAGE_BYTES) return `the file is over ${MAX_IMAGE_BYTES / 1e6} MB; make a smaller one`
  const {width = 0, height = 0} = isPng(header) ? readPng(header) : {}
  if (Math.max(width, height) <= MAX_ACCEPTED_SIDE) return undefined
  return `a side is over ${MAX_ACCEPTED_SIDE} pixels; make a smaller one`
}
