// The text that a definition takes up: its whole lines, as far as it has them to itself.

import {lineStartOf} from '../../../services/text/line-ends.ts'
import type {Inspection} from '../protocol/findings.ts'
import {infoOf, type SymbolNode} from './symbols.ts'

/** What may stand on its lines beside it. A server's range may leave out words such as `pub`. */
const BEFORE = /^[\w\s]*$/
const AFTER = /^[\s;,]*?(\s*(?:\/[/*]|#).*)?$/
const AFTER_IN_LISP = /^\s*?(\s*;.*)?$/

export interface Extent {
  /** Where the comment above it starts; without one, the same as `start`. */
  commentStart: number
  start: number
  end: number
  startsLine: boolean
  endsLine: boolean
  /** The comment on its last line, with the space before that. */
  lastComment: string
}

export function extentOf({source, commentStart, start, end, definer}: SymbolNode): Extent {
  const {text} = source
  const lineStart = lineStartOf(text, start)
  const [, lineEnd] = source.boundsOfLine(source.lineAt(end))
  const startsLine = BEFORE.test(text.slice(lineStart, start))
  const after = (definer ? AFTER_IN_LISP : AFTER).exec(text.slice(end, lineEnd))
  const endsLine = after !== null
  return {
    commentStart: startsLine ? lineStartOf(text, commentStart) : start,
    start: startsLine ? lineStart : start,
    end: startsLine && endsLine ? lineEnd : end,
    startsLine,
    endsLine,
    lastComment: startsLine ? (after?.[1] ?? '') : '',
  }
}

/** In Lisp, the body starts with its autoload cookie. */
export function describeBody(symbol: SymbolNode): Pick<Inspection, 'symbol' | 'body'> {
  const {source, cookieStart} = symbol
  const extent = extentOf(symbol)
  const start = cookieStart === undefined ? extent.start : lineStartOf(source.text, cookieStart)
  return {symbol: infoOf(symbol), body: {start_line: source.lineAt(start), text: source.text.slice(start, extent.end)}}
}
