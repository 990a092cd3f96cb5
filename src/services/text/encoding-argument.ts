import {type Parameter, text} from '../../base/arguments/parameters.ts'
import {ToolError} from '../../base/errors.ts'
import {quoteClipped} from '../../base/wording.ts'
import {codecFor} from './codec.ts'
import type {EncodingChoice} from './encoding.ts'
import {standardName} from './encoding-names.ts'

export const encodingParameter = (description = 'If misread: cp1251, sjis'): Parameter<string | undefined> =>
  text(description)

/** Emacs's names for leaving the choice open, and for taking each byte as a character. */
const UNDECIDED = /^(undecided|unix|dos|mac)$/
const RAW_BYTES = /^(raw-text|no-conversion|binary)$/

/** Checks the `encoding` argument of a call, which need not have been given. */
export async function parseEncoding(given: string | undefined): Promise<EncodingChoice> {
  if (given === undefined) return {}
  const name = standardName(given).replace(RAW_BYTES, 'iso-8859-1')
  if (UNDECIDED.test(name)) return {}
  const leavesOrderOpen = /^utf-(16|32)$/.test(name)
  const codec = await codecFor(leavesOrderOpen ? `${name}le` : name)
  if (codec) return {codec, leavesOrderOpen, wantsMark: leavesOrderOpen || /with-signature|-sig$/i.test(given)}
  throw new ToolError(
    'invalid_input',
    `encoding ${quoteClipped(given)} is not one that gtools can decode`,
    'Pass a name such as utf-8, utf-16le, windows-1252, latin-2, koi8-r, shift_jis, gbk or big5, or leave it out.',
    {argument: 'encoding'},
  )
}
