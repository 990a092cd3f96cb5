// What an answer says when a file may have been misread.
import type {Warn} from '../../base/answer.ts'
import {byPath} from '../../base/paging/first-sorted.ts'
import {count, inline} from '../../base/wording.ts'
import type {Encoding, EncodingChoice} from './encoding.ts'

const MAX_FILES_NAMED = 3

export interface DecodedFile {
  /** As results show it. */
  path: string
  encoding: Encoding
}

/** How to have a file read otherwise, to follow a comma. A tool without the argument must not ask for it. */
export const encodingRemedy = (choice: EncodingChoice | undefined): string =>
  choice ? 'pass encoding' : 'add an Emacs coding cookie to the file, or call read_file, which takes encoding'

export const guessNotice = (list: string, choice: EncodingChoice | undefined): string =>
  `The encoding is a guess for ${list}. If text looks wrong or is not found, ${encodingRemedy(choice)}` +
  (choice ? ' (utf-8 if only a few bytes are damaged).' : '.')

export const laterBytesNotice = (path: string, choice: EncodingChoice | undefined): string =>
  `${inline(path)} was taken for UTF-8 by its first 4 MiB, which is a guess: later bytes are not valid in it. If text ` +
  `looks wrong or is not found, ${encodingRemedy(choice)}.`

/** "a (koi8-r), b (big5), c (big5), and 7 others". */
export function listFiles(files: {path: string; note: string}[]): string {
  const named = files.toSorted(byPath).slice(0, MAX_FILES_NAMED)
  const rest = files.length > named.length ? [`and ${count(files.length - named.length, 'other')}`] : []
  return [...named.map(({path, note}) => `${inline(path)} (${note})`), ...rest].join(', ')
}

/** One warning for each kind of doubt, however many files it concerns. */
export function warnOfEncodings(files: DecodedFile[], choice: EncodingChoice | undefined, warn: Warn): void {
  const remedy = encodingRemedy(choice)
  const warnOf = (noteOf: (encoding: Encoding) => string | false | undefined, say: (list: string) => string): void => {
    const noted = new Map<string, Set<string>>()
    for (const {path, encoding} of files) {
      const note = noteOf(encoding)
      if (note) noted.set(path, (noted.get(path) ?? new Set<string>()).add(note))
    }
    if (noted.size > 0) warn(say(listFiles([...noted].map(([path, notes]) => ({path, note: [...notes].join(', ')})))))
  }
  warnOf(
    ({unknownCookie}) => unknownCookie,
    (list) => `gtools lacks the coding that is declared in ${list}, and went by the bytes.`,
  )
  warnOf(
    ({basis, codec}) => basis === 'guessed' && codec.name,
    (list) => guessNotice(list, choice),
  )
  warnOf(
    ({undecodable}) => undecodable,
    (list) =>
      `gtools cannot decode ${list}, so text beyond ASCII is garbled. That is a guess; if it is wrong, ${remedy}.`,
  )
  warnOf(
    ({isAlsoUtf8, basis, codec}) => isAlsoUtf8 && `${basis} as ${codec.name}`,
    (list) => `Valid UTF-8 was read in another encoding: ${list}. If text looks wrong, ${remedy}.`,
  )
}
