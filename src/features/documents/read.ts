// What read_file answers for a file that is no plain text.
import type {Answer, Pageable} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {inline, quoteClipped} from '../../base/wording.ts'
import type {DaemonContext} from '../../services/daemon/client.ts'
import {addTypeAndSize, BINARY_SAMPLE_BYTES} from '../../services/text/binary.ts'
import type {EncodingChoice} from '../../services/text/encoding.ts'
import {type ReadContext, readPart} from '../../services/text/file.ts'
import {type Format, formatOf, isNotebook} from '../../services/text/formats.ts'
import {type PassageArguments, pagePassage} from '../../services/text/passage-page.ts'
import {bufferText, madeText, type TextSource, UNKNOWN_SIZE} from '../../services/text/source.ts'
import type {Archive} from './archives/archive.ts'
import {findMember, listEntries, pathOfMember} from './archives/members.ts'
import {type Contents, openContents, openPacked, zipAt} from './contents.ts'
import {converterFor} from './converter-of-call.ts'
import {DOCUMENT_KINDS} from './formats/conversion.ts'
import {decodeData, FOLDED_LINE, foldNotebook, splitNotebook} from './notebook.ts'
import {answerWithDocument} from './read-document.ts'
import {answerWithImage} from './read-image.ts'

export interface ReadRequest extends PassageArguments {
  path: NamedPath
  member: string | undefined
  /** What is read lies in an archive. */
  isMember?: boolean
  choice: EncodingChoice
}

type FormatContext = ReadContext & DaemonContext & {budget: number}

export async function readFormat(
  format: Format,
  request: ReadRequest,
  context: FormatContext,
): Promise<Answer | Pageable> {
  const {size, bytes: head} = readPart(request.path.real, 0, BINARY_SAMPLE_BYTES)
  const data = {path: request.path.shown, member: request.member, size}
  try {
    return await answerWithContents(await openAsSeen(format, request, context), request, data, context)
  } catch (error) {
    throw await addTypeAndSize(error, {name: request.path.shown, head, size})
  }
}

async function openAsSeen(
  format: Format,
  {path, member, choice}: ReadRequest,
  context: FormatContext,
): Promise<Contents> {
  // Emacs shows a compressed text unpacked, so that can have unsaved changes.
  const unsaved = format === 'gzip' && member === undefined ? await context.unsaved.textOf(path.real) : undefined
  if (unsaved === undefined || unsaved.includes('\0'))
    return openContents({origin: path.real, path, format}, context, choice)
  return {type: 'text', source: bufferText(unsaved, path, context.boundary), path}
}

async function answerWithContents(
  contents: Contents,
  request: ReadRequest,
  data: object,
  context: FormatContext,
): Promise<Answer | Pageable> {
  const {member} = request
  const {path} = contents
  if (contents.type === 'archive') return answerWithArchive(contents.archive, path, request, data, context)
  if (contents.type === 'text') {
    if (isNotebook(path.real)) return answerWithNotebook(contents.source, {...request, path}, data, context)
    refuseIfMemberIsGiven(request)
    const about = {title: `${inline(path.shown)}, unpacked`, data: {...data, kind: 'text'}, takesEncoding: true}
    return pagePassage(contents.source, request, about, context.budget)
  }

  const converter = converterFor(context)
  if (contents.type === 'image') {
    refuseIfMemberIsGiven(request)
    return answerWithImage(contents, data, {...context, converter})
  }
  const {unit} = DOCUMENT_KINDS[contents.kind]
  if (member === undefined || unit === 'page' || unit === 'sheet' || (unit === 'slide' && /^\d+$/.test(member)))
    return answerWithDocument(contents, {...request, section: member}, data, {...context, converter})
  // The pictures and comments of a document are members of its zip file.
  const archive = await zipAt(contents.origin, inline(path.shown), context.signal)
  return answerWithArchive(archive, path, request, data, context)
}

async function answerWithArchive(
  archive: Archive,
  path: NamedPath,
  request: ReadRequest,
  data: object,
  context: FormatContext,
): Promise<Answer | Pageable> {
  const found =
    request.member === undefined ? undefined : await findMember(archive, {path, member: request.member}, context)
  if (found?.type === 'file') {
    const contents = await openPacked(found.read, pathOfMember(path, found.name), context, request.choice)
    return answerWithContents(contents, {...request, member: undefined, isMember: true}, data, context)
  }
  const folder = found?.name
  const source = {...madeText('', UNKNOWN_SIZE), chunks: () => listEntries(archive, {path, folder}, context)}
  const title = `${inline(path.shown)}, the entries of an archive${folder ? ` in ${inline(folder)}/` : ''} (member reads one)`
  return pagePassage(source, request, {title, data: {...data, kind: 'archive'}}, context.budget)
}

/** For a text on disk that is a notebook, or of which a member is asked. */
export function readNotebook(
  source: TextSource,
  request: ReadRequest,
  context: FormatContext,
): Promise<Answer | Pageable> {
  const {path, member} = request
  if (!isNotebook(path.real)) refuseIfMemberIsGiven(request)
  return answerWithNotebook(source, request, {path: path.shown, member}, context)
}

async function answerWithNotebook(
  source: TextSource,
  request: ReadRequest,
  data: object,
  context: FormatContext,
): Promise<Answer | Pageable> {
  const {path, member} = request
  if (member === undefined) {
    const folded = {...source, chunks: () => foldNotebook(source.chunks(), {hasMembers: !request.isMember})}
    const isHidden = (line: string): boolean => line.startsWith(FOLDED_LINE)
    return pagePassage(
      folded,
      request,
      {title: inline(path.shown), data, takesEncoding: true, isHidden},
      context.budget,
    )
  }
  for await (const piece of splitNotebook(source.chunks())) {
    if (typeof piece === 'string' || String(piece.number) !== member) continue
    const origin = decodeData(piece)
    if (formatOf(origin) !== 'image') break
    const image = {origin, path: {...path, shown: `image ${member} of ${path.shown}`}}
    return answerWithImage(image, data, {...context, converter: converterFor(context)})
  }
  const message = `${inline(path.shown)} has no image ${quoteClipped(member)} that can be shown`
  throw new ToolError('not_found', message, 'Leave member out. The note on each image has its number.')
}

function refuseIfMemberIsGiven({path, member}: Pick<ReadRequest, 'path' | 'member'>): void {
  if (member === undefined) return
  const message = `${inline(path.shown)} has no members: it is no archive, workbook or other document`
  throw new ToolError('invalid_input', message, 'Leave member out.', {argument: 'member'})
}
