// The texts that a search finds in a file that is no plain text: one for a document, and one for each member of an archive.
import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {WITHHELD_WARNING} from '../../services/access/secrets.ts'
import type {EncodingChoice} from '../../services/text/encoding.ts'
import type {Format} from '../../services/text/formats.ts'
import {madeText, refuseIfKey, type TextSource} from '../../services/text/source.ts'
import {mayBeSecret, pathOfMember, plainName} from './archives/members.ts'
import {type Contents, type OpenContext, openContents, openPacked} from './contents.ts'
import type {Converter} from './conversion/converter.ts'
import {DOCUMENT_KINDS, sectionAt} from './formats/conversion.ts'
import {placesOfGap, refuseIfScan} from './gaps.ts'
import {withoutMarkdown} from './plain-text.ts'

/** Where a line lies, in the terms of its file. */
export interface PlaceInDocument {
  member?: string
  page?: number
  slide?: number
  sheet?: string
}

export interface InnerText {
  shown: string
  /** It can be read once, and only until the next text is taken. */
  source: TextSource
  placeOf(line: number): PlaceInDocument
  /** What the text lacks that could have held words. */
  leftOut: string[]
  /** Its lines end where the page does, in the middle of a sentence. */
  breaksLines?: boolean
}

export interface TextsContext extends OpenContext {
  converter: Converter
}

/** A text is opened only when that is asked for, as to open it may be to convert it. */
export interface TextOpener {
  isMember: boolean
  open(): Promise<InnerText>
  /** To ask when the archive has been read: a later entry may replace this one, or link to it under a secret name. */
  isVoid?(): boolean
}

export async function* textsIn(
  path: NamedPath,
  format: Format,
  context: TextsContext,
  choice: EncodingChoice,
): AsyncGenerator<TextOpener> {
  const contents = await openContents({origin: path.real, path, format}, context, choice)
  if (contents.type !== 'archive') return yield {isMember: false, open: () => textOf(contents, undefined, context)}
  const lastPositions = new Map<string, number>()
  let entryCount = 0
  for await (const entry of contents.archive()) {
    const {type, name, size, read, isHardLink, target = ''} = entry
    const position = entryCount++
    lastPositions.set(plainName(name), position)
    if (type === 'folder') continue
    if (mayBeSecret(path, name, context.boundary)) {
      context.warn(WITHHELD_WARNING)
      if (isHardLink) lastPositions.delete(plainName(target))
    } else if (type === 'file' && size > 0) {
      const open = async (): Promise<InnerText> => {
        const packed = await openPacked(read, pathOfMember(path, name), context, {...choice, isForMany: true})
        return textOf(packed, plainName(name), context)
      }
      yield {isMember: true, open, isVoid: () => lastPositions.get(plainName(name)) !== position}
    }
  }
}

async function textOf(
  contents: Exclude<Contents, {type: 'archive'}>,
  member: string | undefined,
  {converter, boundary}: TextsContext,
): Promise<InnerText> {
  const {shown} = contents.path
  const name = inline(shown)
  if (contents.type === 'text') return {shown, source: contents.source, placeOf: () => ({member}), leftOut: []}
  if (contents.type === 'image')
    throw new ToolError('binary_file', `${name} is an image`, 'Call read_file to see it.', {type: 'image'})

  const {kind, origin} = contents
  const conversion = await converter.convert({kind, origin, name})
  refuseIfKey(conversion.text, contents.path, boundary)
  refuseIfScan(kind, conversion, name)
  const {unit} = DOCUMENT_KINDS[kind]
  const unread = (['no text', 'garbled', 'damaged', 'comments'] as const).flatMap((gap) => {
    const where = placesOfGap(kind, conversion.sections, gap)
    return where === undefined ? [] : `${where} (${gap})`
  })
  return {
    shown,
    source: madeText(kind === 'pdf' || unit === 'sheet' ? conversion.text : withoutMarkdown(conversion.text)),
    breaksLines: kind === 'pdf',
    placeOf(line) {
      const section = sectionAt(conversion, line)?.name
      return unit && section ? {member, [unit]: unit === 'sheet' ? section : Number(section)} : {member}
    },
    leftOut: [
      ...unread,
      ...conversion.leftOut.map(({what}) => what),
      ...(conversion.isCutShort ? ['all after the limit on its text'] : []),
    ],
  }
}
