import {splicesBetween} from '../core/changes/splices.ts'
import type {NamedPath} from '../core/confine/boundary.ts'
import {ToolError} from '../core/errors.ts'
import {inline} from '../core/wording.ts'
import {COOKIE_REACH, declaredEncoding} from '../text/coding-cookie.ts'
import {codecFor, UTF8} from '../text/encoding.ts'
import {Document} from './document.ts'
import {inStyleOf} from './replace.ts'

/** In UTF-8, unless the text has a coding cookie: Emacs and read_file would then read it in that. */
export async function newDocument(path: NamedPath, text: string): Promise<Document> {
  const declared = declaredEncoding(text.slice(0, COOKIE_REACH), text.slice(-COOKIE_REACH))
  const codec = declared === undefined ? undefined : await codecFor(declared)
  const empty = declared && codec ? Document.empty(path, declared, codec) : Document.empty(path, 'utf-8', UTF8)
  return empty.editRaw([{start: 0, end: 0, text}])
}

/** An overwrite is an edit of what differs, so the encoding, the mark and the line ends all stay. */
export function rewritten(document: Document, text: string): Document {
  const wanted = inStyleOf(document, document.hasBom ? text.replace(/^\ufeff/, '') : text)
  return document.edit(splicesBetween(document.view, wanted))
}

export const alreadyExists = ({shown}: NamedPath, hint: string): ToolError =>
  new ToolError('already_exists', `${inline(shown)} already exists`, hint)
