import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {codecFor} from '../../services/text/codec.ts'
import {COOKIE_REACH, readCodingCookie} from '../../services/text/coding-cookie.ts'
import {Document} from '../../services/text/document.ts'
import {type Encoding, type EncodingChoice, PLAIN_UTF8} from '../../services/text/encoding.ts'

export async function newDocument(path: NamedPath, text: string, choice: EncodingChoice): Promise<Document> {
  const empty = Document.empty(path, await encodingOfNewFile(text, choice), choice)
  return empty.editRaw([{start: 0, end: 0, text: empty.hasBom ? text.replace(/^\ufeff/, '') : text}])
}

/** The one that the call names, else that of a coding cookie, in which Emacs and read_file will read it, else UTF-8. */
async function encodingOfNewFile(text: string, choice: EncodingChoice): Promise<Pick<Encoding, 'codec' | 'basis'>> {
  if (choice.codec) return {codec: choice.codec, basis: 'named'}
  const cookie = readCodingCookie(text.slice(0, COOKIE_REACH), text.slice(-COOKIE_REACH))
  const codec = cookie === undefined ? undefined : await codecFor(cookie)
  return codec ? {codec, basis: 'declared'} : PLAIN_UTF8
}

export const alreadyExists = ({shown}: NamedPath, hint: string): ToolError =>
  new ToolError('already_exists', `${inline(shown)} already exists`, hint)
