// Which of the images that a run has written go to the model.

import {extname, resolve} from 'node:path'
import type {Attachment} from '../../../base/answer.ts'
import {tryTargetAt} from '../../../base/entries.ts'
import {addToGroup} from '../../../base/groups.ts'
import {tryRealPath} from '../../../base/paths.ts'
import {inline, listSome} from '../../../base/wording.ts'
import {type Boundary, boundaryOfReads, type Confinement} from '../../../services/access/boundary.ts'
import type {Config} from '../../../services/config/config.ts'
import {isWithinReach} from '../../../services/emacs/reach.ts'
import {readPart} from '../../../services/text/file.ts'
import {HEADER_BYTES, objectionToImage} from '../../images/limits.ts'
import type {BabelRun} from './run.ts'

const MAX_IMAGES = 4

/** By how a file of the type starts. */
const MEDIA_TYPES = {
  'image/png': /^\x89PNG\r\n.{18}/s,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
}

const IMAGE_EXTENSION = /^\.(png|jpe?g|gif|webp|svg|pdf|e?ps|tiff?|bmp)$/i

/** A name may be in quotes, or stand alone as a word. */
const SEPARATORS = [/["'\n]/, /[\s"'`()[\]<>=,;:|]/]

export function attachImages(run: BabelRun, folder: string, context: Confinement & {config: Config}): Attachment[] {
  const boundary = boundaryOfReads(context)
  const attachments: Attachment[] = []
  const leftOut = new Map<string, string[]>()
  for (const path of findImages(run, folder, boundary)) {
    const verdict = tryToAttach(path, attachments.length, boundary)
    if (typeof verdict === 'string') addToGroup(leftOut, verdict, inline(boundary.show(path)))
    else attachments.push(verdict)
  }
  for (const [reason, names] of leftOut) context.warn(`Not attached: ${listSome(names)}, as ${reason}.`)
  return attachments
}

/** The `:file` of each block, and the images that its code or output names and that have changed during the run. */
function findImages({outcomes, startedAt}: BabelRun, textFolder: string, boundary: Boundary): string[] {
  const isImage = (name: string): boolean => IMAGE_EXTENSION.test(extname(name))
  const paths = [...outcomes].flatMap(([{body}, {status, output, file, folder}]) => {
    if (status !== 'ok') return []
    const names = SEPARATORS.flatMap((separator) => `${body}\n${output}`.split(separator))
    const named = [...new Set(names.filter(isImage))]
      .flatMap((name) => [resolve(textFolder, name), resolve(folder ?? textFolder, name)])
      .filter((path) => wasWrittenSince(path, startedAt) && isWithinReach(path, boundary))
    return file && isImage(file.path) ? [file.path, ...named] : named
  })
  return [...new Map(paths.map((path) => [tryRealPath(path), path])).values()]
}

function wasWrittenSince(path: string, time: number): boolean {
  const entry = tryTargetAt(path)
  return entry?.isFile() === true && entry.ctimeMs >= time
}

/** The attachment, or the reason why there is none. */
function tryToAttach(path: string, attached: number, boundary: Boundary): Attachment | string {
  if (!isWithinReach(path, boundary)) return 'that is outside the roots or secret'
  try {
    const {size, bytes: header} = readPart(path, 0, HEADER_BYTES)
    const start = header.toString('latin1')
    const [mediaType = ''] = Object.entries(MEDIA_TYPES).find(([, signature]) => signature.test(start)) ?? []
    const objection = objectionToImage(mediaType, size, header)
    if (objection) return objection
    if (attached === MAX_IMAGES) return `an answer has at most ${MAX_IMAGES} images; run a block alone to see its own`
    return {path: tryRealPath(path), mediaType}
  } catch {
    return 'that can no longer be read'
  }
}
