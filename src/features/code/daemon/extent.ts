// A whole definition, which is more than the range that a server gives: `export const`, decorators, the last semicolon.
import type {SymbolNode} from './symbols.ts'

const ANNOTATION = /^\s*(@\w|#\[|template\s*<|\[\[)/
export const COMMENT = /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s|$))/

export interface Extent {
  /** Where the comment above it starts; without one, the same as `start`. */
  commentStart: number
  start: number
  end: number
  /** False if it shares a line with other code. Then it is just the server's range. */
  isWholeLines: boolean
}

export function extentOf(symbol: SymbolNode, symbols: SymbolNode[]): Extent {
  const {source} = symbol
  const firstLine = source.lineAt(symbol.start)
  const [start] = source.boundsOfLine(firstLine)
  const [, end] = source.boundsOfLine(source.lineAt(symbol.end))
  const isWithin = (other: SymbolNode | undefined): boolean =>
    other !== undefined && (other === symbol || isWithin(other.parent))
  const isShared = symbols.some((other) => start <= other.at.start && other.at.start < end && !isWithin(other))
  if (isShared || !/^[\s;,]*(\/[/*].*|#.*)?$/.test(source.text.slice(symbol.end, end)))
    return {commentStart: symbol.start, start: symbol.start, end: symbol.end, isWholeLines: false}

  const extendUpwards = (line: number, pattern: RegExp): number =>
    line > 1 && pattern.test(source.text.slice(...source.boundsOfLine(line - 1)))
      ? extendUpwards(line - 1, pattern)
      : line
  const top = extendUpwards(firstLine, ANNOTATION)
  return {
    commentStart: source.boundsOfLine(extendUpwards(top, COMMENT))[0],
    start: source.boundsOfLine(top)[0],
    end,
    isWholeLines: true,
  }
}
