// The images of a result. A client passes them on as they are, and a provider refuses a whole conversation over one
// that it cannot take. The limits are those of lisp/gtools-image.el.
import {readFileSync, statSync} from 'node:fs'
import type {ImageContent} from '@modelcontextprotocol/sdk/types.js'
import type {ListedAttachment} from '../../base/envelope.ts'
import {inline, listSome} from '../../base/wording.ts'
import {isPng, readPng} from '../../features/desktop/image.ts'

const MEDIA_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp']
const MAX_IMAGES = 8
/** As base64, this is 5 MB. */
const MAX_BYTES = 3_750_000
const MAX_TOTAL_BYTES = 8_000_000
const MAX_SIDE = 8000

export interface ReadImages {
  images: ImageContent[]
  /** Says which are attached. */
  note: string
  /** Say which are not, and why. */
  warnings: string[]
}

export function readImages(attachments: ListedAttachment[]): ReadImages {
  const images: ImageContent[] = []
  const attached: string[] = []
  const leftOut = new Map<string, string[]>()
  const noRoom = {problem: `the limit is ${MAX_IMAGES} images and ${MAX_TOTAL_BYTES / 1e6} MB at a time`}
  let room = MAX_TOTAL_BYTES
  for (const attachment of attachments) {
    const found = images.length < MAX_IMAGES ? readImage(attachment) : noRoom
    const taken = 'bytes' in found && found.bytes.length > room ? noRoom : found
    if ('problem' in taken) {
      leftOut.set(taken.problem, [...(leftOut.get(taken.problem) ?? []), attachment.path])
      continue
    }
    room -= taken.bytes.length
    attached.push(attachment.path)
    images.push({type: 'image', mimeType: attachment.media_type, data: taken.bytes.toString('base64')})
  }
  return {
    images,
    note: attached.length > 0 ? `${subjectFor(attached)} attached: ${attached.map(inline).join(', ')}\n` : '',
    warnings: [...leftOut].map(
      ([problem, paths]) => `${subjectFor(paths)} not attached, as ${problem}: ${listSome(paths.map(inline))}`,
    ),
  }
}

const subjectFor = (paths: string[]): string => (paths.length === 1 ? 'Image' : 'Images')

function readImage({path, media_type: mediaType}: ListedAttachment): {bytes: Buffer} | {problem: string} {
  if (!MEDIA_TYPES.includes(mediaType)) return {problem: 'models take only PNG, JPEG, GIF and WebP'}
  try {
    const entry = statSync(path, {throwIfNoEntry: false})
    if (!entry?.isFile()) return {problem: 'the file is gone'}
    if (entry.size > MAX_BYTES) return {problem: `the file is over ${MAX_BYTES / 1e6} MB; make a smaller one`}
    const bytes = readFileSync(path)
    return hasLongSide(bytes) ? {problem: `a side is over ${MAX_SIDE} pixels; make a smaller one`} : {bytes}
  } catch {
    return {problem: 'the file cannot be read'}
  }
}

function hasLongSide(bytes: Buffer): boolean {
  if (!isPng(bytes)) return false
  const {width, height} = readPng(bytes)
  return Math.max(width, height) > MAX_SIDE
}
