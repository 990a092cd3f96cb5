// read_file shows each line after its number, as in "12: text", and a model may copy that along with the text.
import type {Warn} from '../../base/answer.ts'

const LINE_NUMBER = /^\d+:(?: |$)/gm

/** A copy may start in the middle of a line, so the first of several needs no number. */
const LATER_LINE_WITHOUT_NUMBER = /\n(?!\d+:(?: |\r?\n|$)|$)/

/** The first line of read_file's answer. */
const VIEW_HEADING = /^.{1,1000}: lines? \d+(?:-\d+)? of .{1,200}\n/

const isNumbered = (text: string): boolean => text.search(LINE_NUMBER) === 0 && !LATER_LINE_WITHOUT_NUMBER.test(text)

/** Undefined if it has no numbers or nothing else, or if its first number does start a line of the file. */
export function withoutLineNumbers(text: string, fileText: string): string | undefined {
  const [number] = text.match(LINE_NUMBER) ?? []
  if (number === undefined || LATER_LINE_WITHOUT_NUMBER.test(text)) return undefined
  if (fileText.startsWith(number) || fileText.includes(`\n${number}`)) return undefined
  const bare = text.replace(LINE_NUMBER, '')
  return bare.trim() === '' ? undefined : bare
}

/** Such a file can be meant, so it is written all the same. */
export function warnIfNumbered(content: string, formerText: string, warn: Warn): void {
  if (!isNumbered(content.replace(VIEW_HEADING, '')) || isNumbered(formerText)) return
  warn(
    'Every line starts with a number, as in "12: ". If those came from read_file, write the text again without them.',
  )
}
