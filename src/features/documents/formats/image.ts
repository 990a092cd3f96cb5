// Makes an image fit for a model. Each one is decoded, since a provider refuses a whole request over a damaged one.
import {PhotonImage, resize, SamplingFilter} from '@silvia-odwyer/photon-node'
import {imageMeta} from 'image-meta'
import {ToolError} from '../../../base/errors.ts'
import {imageTypeOfExtension} from '../../../services/text/image-types.ts'
import {MAX_SIDE} from '../../images/image.ts'
import {MAX_IMAGE_BYTES} from '../../images/limits.ts'
import {damaged} from '../archives/archive.ts'

/** The decoded image takes four bytes for each, and the library holds it more than once. */
const MAX_PIXELS = 64_000_000

const JPEG_QUALITY = 85

export interface ImageJob {
  kind: 'image'
  origin: Uint8Array
  name: string
  /** Its copy is a PNG, however large. */
  staysPng?: boolean
}

export interface ImageFormat {
  mediaType: string
  width: number
  height: number
}

export interface FittedImage extends ImageFormat {
  isAnimated: boolean
  /** What to attach in its place, if it cannot go as it is. */
  copy?: ImageFormat & {bytes: Uint8Array}
}

export function fitImage({origin: bytes, name, staysPng}: ImageJob): FittedImage {
  const {type = '', width, height, orientation = 1, animated: isAnimated = false} = imageMeta(bytes)
  if (width * height > MAX_PIXELS) {
    const message = `${name} has ${width}x${height} pixels, and the most is ${MAX_PIXELS / 1e6} million`
    throw new ToolError('too_large', message, 'Ask the user for a smaller copy.', {limit: MAX_PIXELS})
  }
  const mediaType = imageTypeOfExtension(type) ?? 'image/png'
  const original = {mediaType, isAnimated, ...uprightSize(width, height, orientation)}
  const decoded = decode(bytes, name)
  const factor = Math.max(1, Math.max(width, height) / MAX_SIDE)
  if (factor === 1 && bytes.length <= MAX_IMAGE_BYTES && orientation === 1 && !isAnimated) {
    decoded.free()
    return original
  }

  const shrink = (side: number): number => Math.max(1, Math.round(side / factor))
  const image = turnUpright(resize(decoded, shrink(width), shrink(height), SamplingFilter.Triangle), orientation)
  decoded.free()
  const encoded = staysPng ? {mediaType, bytes: image.get_bytes()} : encode(image, mediaType)
  return {...original, copy: {width: image.get_width(), height: image.get_height(), ...encoded}}
}

function decode(bytes: Uint8Array, name: string): PhotonImage {
  try {
    return PhotonImage.new_from_byteslice(bytes)
  } catch {
    // The library only traps, without a reason.
    throw damaged(name, 'the image cannot be decoded')
  }
}

/** PNG keeps text sharp, but is too large for a photo. */
function encode(image: PhotonImage, originalType: string): {mediaType: string; bytes: Uint8Array} {
  const png = originalType === 'image/jpeg' ? undefined : image.get_bytes()
  if (png && png.length <= MAX_IMAGE_BYTES) return {mediaType: 'image/png', bytes: png}
  return {mediaType: 'image/jpeg', bytes: image.get_bytes_jpeg(JPEG_QUALITY)}
}

/** EXIF's orientations from 5 on swap the sides. */
const uprightSize = (width: number, height: number, orientation: number): {width: number; height: number} =>
  orientation >= 5 ? {width: height, height: width} : {width, height}

/** A camera stores its pixels as the sensor had them, and a copy loses the tag that says which way is up. */
function turnUpright(image: PhotonImage, orientation: number): PhotonImage {
  if (orientation === 1) return image
  const stored = {width: image.get_width(), height: image.get_height()}
  const {width, height} = uprightSize(stored.width, stored.height, orientation)
  const mirrorsColumns = [2, 3, 7, 8].includes(orientation)
  const mirrorsRows = [3, 4, 6, 7].includes(orientation)
  const source = new Uint32Array(image.get_raw_pixels().buffer)
  const target = source.map((_, index) => {
    const x = index % width
    const y = Math.floor(index / width)
    const [column, row] = orientation >= 5 ? [y, x] : [x, y]
    const storedColumn = mirrorsColumns ? stored.width - 1 - column : column
    const storedRow = mirrorsRows ? stored.height - 1 - row : row
    return source[storedRow * stored.width + storedColumn] ?? 0
  })
  return new PhotonImage(new Uint8Array(target.buffer), width, height)
}
