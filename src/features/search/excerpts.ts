import {head} from '../../base/wording.ts'
import {codePoints, longestPrefix, TextCursor} from '../../services/text/cursor.ts'
import type {Line} from '../../services/text/lines.ts'

/** A place in a text, as a searching program gives it. */
export interface Spot {
  line: number
  byte: number
}

export interface Excerpt extends Line {
  /** Of the spot, in code points. */
  column: number
  /** The line was too long, so the text is a window of it, with `…` at each cut. */
  isCut: boolean
}

/** The lines at these spots, in one pass that never holds a long line. A spot past the end has no excerpt. */
export function readExcerpts(
  chunks: AsyncIterable<string>,
  spots: Spot[],
  {width, byteLength}: {width: number; byteLength(text: string): number},
): Promise<Map<Spot, Excerpt>> {
  return TextCursor.over(chunks, async (cursor) => {
    const excerpts = new Map<Spot, Excerpt>()
    const restOfLine = async (): Promise<string> => (await cursor.peek(width + 3)).text.split(/\r?\n/, 1)[0] ?? ''
    let bytesSkipped = 0
    for (const spot of spots.toSorted((a, b) => a.line - b.line || a.byte - b.byte)) {
      if (spot.line !== cursor.line) bytesSkipped = 0
      await cursor.skipToLine(spot.line)
      if (cursor.column === 1 && (await cursor.peek(2)).text === '') break

      const isLong = cursor.column > 1 || (await restOfLine()).length > width
      const lead = Math.floor(width / 3)
      if (isLong) bytesSkipped += await cursor.skipInLine(spot.byte - bytesSkipped - lead, byteLength)
      const text = await restOfLine()
      excerpts.set(spot, {
        line: spot.line,
        column: cursor.column + codePoints(longestPrefix(text, spot.byte - bytesSkipped, byteLength)),
        text: `${cursor.column > 1 ? '…' : ''}${head(text, width)}${text.length > width ? '…' : ''}`,
        isCut: isLong,
      })
    }
    return excerpts
  })
}
