// A Jupyter notebook is read as the JSON that it is, since an edit needs the real text. Only the base64 of its images
// is folded away, and every line keeps its number.
import {byteSize} from '../../base/wording.ts'
import {FOLD_MARK} from '../../services/text/formats.ts'
import {isViewableImage} from '../../services/text/image-types.ts'

/** An output or an attachment, whose base64 may be a list of lines; or a data URL in Markdown or HTML. */
const DATA_START =
  /"(?<key>image\/(?!svg)[\w.-]{1,20}|application\/pdf)":\s{0,40}(?<list>\[\s{0,80})?"|data:(?<url>[\w/.+-]{1,40});base64,/

const LONGEST_START = 200

const BASE64 = /[A-Za-z0-9+/=]+|\\[n/]/y
const BASE64_LINES = /[A-Za-z0-9+/=]+|\\[n/]|",\s*"/y

/** Less than this is cheaper than its note. */
const LEAST_TO_FOLD = 100

/** Stands for a line that holds nothing but folded base64. */
export const FOLDED_LINE = '\ufdd0'

export interface EmbeddedData {
  /** Counted from 1, among those that are folded. */
  number: number
  mediaType: string
  /** As it stands in the file. */
  encoded: string
}

export const decodeData = ({encoded}: EmbeddedData): Buffer => Buffer.from(encoded.replaceAll('\\n', ''), 'base64')

/** The notebook's text, and between its pieces the data to fold. */
export async function* splitNotebook(chunks: AsyncIterable<string> | string[]): AsyncGenerator<string | EmbeddedData> {
  let pending = ''
  let data: {mediaType: string; body: RegExp; encoded: string} | undefined
  let number = 0

  /** Unless the text is at its end, its last characters wait for what follows them. */
  function* advance(isAtEnd: boolean): Generator<string | EmbeddedData> {
    for (;;) {
      if (!data) {
        const start = DATA_START.exec(pending)
        const end = start ? start.index + start[0].length : Math.max(0, pending.length - (isAtEnd ? 0 : LONGEST_START))
        yield pending.slice(0, end)
        pending = pending.slice(end)
        if (!start) return
        const {key, url = '', list} = start.groups ?? {}
        data = {mediaType: key ?? url, body: list ? BASE64_LINES : BASE64, encoded: ''}
      }
      const length = lengthOfRun(pending, data.body)
      data.encoded += pending.slice(0, length)
      pending = pending.slice(length)
      if (!isAtEnd && pending.length < LONGEST_START) return
      const {mediaType, encoded} = data
      yield encoded.length < LEAST_TO_FOLD ? encoded : {number: ++number, mediaType, encoded}
      data = undefined
    }
  }

  for await (const chunk of chunks) {
    pending += chunk
    yield* advance(false)
  }
  yield* advance(true)
}

function lengthOfRun(text: string, piece: RegExp): number {
  let length = 0
  for (piece.lastIndex = 0; piece.test(text); ) length = piece.lastIndex
  return length
}

/** `hasMembers` is false where no call could ask for one of its images. */
export async function* foldNotebook(
  chunks: AsyncIterable<string> | string[],
  {hasMembers = true} = {},
): AsyncGenerator<string> {
  for await (const piece of splitNotebook(chunks)) yield typeof piece === 'string' ? piece : noteFor(piece, hasMembers)
}

function noteFor(data: EmbeddedData, hasMembers: boolean): string {
  const {number, mediaType, encoded} = data
  const size = byteSize(decodeData(data).length)
  const canBeShown = hasMembers && isViewableImage(mediaType)
  const note = `[${mediaType}, ${size}${canBeShown ? `, member ${number}` : ''}, ${FOLD_MARK}]`
  return note + `\n${FOLDED_LINE}`.repeat(encoded.split('\n').length - 1)
}

/** For a notebook that is read without line numbers, and cannot be edited. */
export async function foldWhole(notebook: string): Promise<string> {
  let text = ''
  for await (const piece of foldNotebook([notebook], {hasMembers: false})) text += piece
  return text.replaceAll(`\n${FOLDED_LINE}`, '')
}
