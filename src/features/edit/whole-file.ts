import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {COOKIE_REACH, declaredEncoding} from '../../services/text/coding-cookie.ts'
import {Document} from '../../services/text/document.ts'
import {codecFor, UTF8} from '../../services/text/encoding.ts'

/** In UTF-8, unless the text has a coding cookie: Emacs and read_file would then read it in that. */
export async function newDocument(path: NamedPath, text: string): Promise<Document> {
  const declared = declaredEncoding(text.slice(0, COOKIE_REACH), text.slice(-COOKIE_REACH))
  const codec = declared === undefined ? undefined : await codecFor(declared)
  const empty = declared && codec ? Document.empty(path, declared, codec) : Document.empty(path, 'utf-8', UTF8)
  return empty.editRaw([{start: 0, end: 0, text}])
}

export const alreadyExists = ({shown}: NamedPath, hint: string): ToolError =>
  new ToolError('already_exists', `${inline(shown)} already exists`, hint)
