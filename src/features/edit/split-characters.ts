import {ToolError} from '../../base/errors.ts'
import {BEYOND_ASCII} from '../../base/unicode.ts'
import {inline} from '../../base/wording.ts'
import {isWide} from '../../services/text/codec.ts'
import type {Document} from '../../services/text/document.ts'
import {withLineFeeds} from '../../services/text/line-ends.ts'
import {readingsWithTrailBytes} from '../../services/text/trail-bytes.ts'

/**
 * A guess can be wrong. Text in ASCII matches under any guess, so the caller would not notice. Such a match is refused
 * if it is the end of a character in another encoding in which the whole file is valid.
 */
export async function refuseIfMaySplitCharacter(document: Document, given: string): Promise<void> {
  const {basis, codec} = document.encoding
  const isInDoubt = basis === 'guessed' || document.turnsInvalidLater
  if (!isInDoubt || isWide(codec) || BEYOND_ASCII.test(given)) return
  const wanted = withLineFeeds(given)
  const matches = [...placesOf(wanted, document.view)]
  if (!matches.some((at) => document.view.charCodeAt(at - 1) > 0x7f)) return

  for await (const {name, text} of readingsWithTrailBytes(document.bytes)) {
    if ([...placesOf(wanted, withLineFeeds(text, document.lineEnding))].length >= matches.length) continue
    throw new ToolError(
      'ambiguous',
      `The encoding of ${inline(document.path.shown)} is a guess, and in ${name} a match is half of a character`,
      `Nothing was written. Pass encoding: ${name}, ${codec.name}, or whichever makes read_file show it rightly.`,
      {encodings: [codec.name, name]},
    )
  }
}

function* placesOf(wanted: string, text: string): Generator<number> {
  for (let at = text.indexOf(wanted); at !== -1; at = text.indexOf(wanted, at + 1)) yield at
}
