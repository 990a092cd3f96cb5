// A wrong guess only garbles what is shown. But letters that are written in it damage the file, so these are refused.

import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {isWide, UTF8} from './codec.ts'
import {type Encoding, type EncodingChoice, HEAD_BYTES} from './encoding.ts'
import {encodingRemedy} from './encoding-notices.ts'

/** With fewer characters beyond ASCII than this, a Western text is often guessed to be something else. */
const ENOUGH_CHARACTERS = 20

interface GuessedFile {
  path: NamedPath
  bytes: Buffer
  raw: string
  encoding: Encoding
}

/** One stray byte gets UTF-8 guessed to be something else. */
export function refuseIfMostlyUtf8(file: GuessedFile, choice: EncodingChoice | undefined): void {
  const beyondAscii = file.bytes.toString('utf8', 0, HEAD_BYTES).replace(/[\0-\x7f]+/g, '')
  const sound = beyondAscii.replaceAll('\ufffd', '').length
  if (sound > 0 && sound >= beyondAscii.length - sound) throw mayBeOther(file, UTF8.name, ' with stray bytes', choice)
}

/** For a Western letter that is new to the file, and that the guess would store in other bytes than Latin-1 does. */
export function refuseIfGuessIsTooWeak(file: GuessedFile, newText: string, choice: EncodingChoice | undefined): void {
  const {basis, codec} = file.encoding
  const letters = basis === 'guessed' && !isWide(codec) ? newText.match(/[\xa0-\xff]/g) : null
  if (!letters) return
  const present = file.raw.replace(/[\0-\x7f]+/g, '')
  const isInDoubt = (letter: string): boolean =>
    !present.includes(letter) && !codec.encode(letter).equals(Buffer.from(letter, 'latin1'))
  if (present.length < ENOUGH_CHARACTERS && letters.some(isInDoubt))
    throw mayBeOther(file, 'windows-1252', ', as it has too few letters to tell', choice)
}

function mayBeOther({path, encoding}: GuessedFile, other: string, why: string, choice?: EncodingChoice): ToolError {
  const {name} = encoding.codec
  const message = `${inline(path.shown)} is guessed to be ${name}, but may be ${other}${why}`
  const hint = `Nothing was written. To say which it is, ${encodingRemedy(choice)}.`
  return new ToolError('ambiguous', message, hint, {encodings: [name, other]})
}
