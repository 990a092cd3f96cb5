import {dirname} from 'node:path'
import {isToolError, ToolError} from '../../../base/errors.ts'
import type {AdmittedPath} from '../../../base/paths.ts'
import {inline} from '../../../base/wording.ts'
import type {Subject} from '../../../services/access/rules.ts'
import {admitBuffer, type BufferContext, refuseIfStale} from '../../../services/emacs/admit-buffer.ts'
import {Document, type EditContext} from '../../../services/text/document.ts'
import type {EncodingChoice} from '../../../services/text/encoding.ts'
import {warnIfChoiceIsUnused} from '../../../services/text/source.ts'

/** The Org text whose blocks are to run, and into which their results go. */
export interface OrgSource {
  title: string
  /** Its name, if it is a buffer that was asked for. */
  buffer?: string
  /** Where blocks run. */
  folder: string
  file: string | null
  subjects: Subject[]
  /** Its text as it is now. */
  open(): Promise<Document>
}

export async function orgSourceOf(
  name: string | undefined,
  file: AdmittedPath | undefined,
  context: BufferContext & EditContext,
  choice: EncodingChoice,
): Promise<OrgSource> {
  if (file && name === undefined)
    return {
      title: inline(file.shown),
      folder: dirname(file.real),
      file: file.real,
      subjects: [],
      open: () => Document.open(file, context, choice),
    }
  if (file || name === undefined)
    throw new ToolError(
      'invalid_input',
      'Give either buffer or path',
      'Pass the name of an Org buffer, or the path of an Org file.',
    )

  const {buffer, path, subjects, caution} = await admitBuffer(name, context).catch((error: unknown) => {
    const isMissing = isToolError(error, 'not_found') || isToolError(error, 'emacs_unavailable')
    if (!isMissing || !/\.org$/i.test(name)) throw error
    throw new ToolError(error.code, error.message, `If it is a file, pass it as path. ${error.hint}`)
  })
  refuseIfStale(buffer)
  warnIfChoiceIsUnused(path, choice, context.warn)
  if (caution) throw new ToolError('denied', `No blocks are run from it: ${caution}`, 'Copy them to an Org buffer.')
  if (buffer.isRemote || buffer.folder === null) throw context.boundary.outside(`The folder of ${buffer.name}`)
  return {
    title: `the buffer ${inline(buffer.name)}`,
    buffer: buffer.name,
    folder: context.boundary.admit(buffer.folder).real,
    file: buffer.file,
    subjects,
    open: () => Document.openBuffer(buffer, path, context),
  }
}
