import {pathToFileURL} from 'node:url'
import type {Position} from 'vscode-languageserver-protocol'
import {byPath} from '../../../base/paging/first-sorted.ts'
import {head} from '../../../base/wording.ts'
import {codePoints} from '../../../services/text/cursor.ts'
import type {Place} from '../protocol/findings.ts'
import {filterOf, filterTestFor} from './trigrams.ts'

const MAX_LINE_WIDTH = 200

/** One version of a file's text, as `read_file` shows it. Within the daemon, a place in it is an offset. */
export class Source {
  #cachedLineStarts: number[] | undefined
  #cachedProtocolLineStarts: number[] | undefined
  #cachedTrigramFilter: Uint8Array | undefined

  constructor(
    readonly path: string,
    readonly text: string,
    /** It is not plain UTF-8. A server that read it for itself would count its columns otherwise, so it is always opened. */
    readonly hasOddEncoding = false,
    /** The name of its encoding, if that is only a guess. */
    readonly guessedEncoding?: string,
  ) {}

  get uri(): string {
    return pathToFileURL(this.path).href
  }

  get trigramFilter(): Uint8Array {
    this.#cachedTrigramFilter ??= filterOf(this.text)
    return this.#cachedTrigramFilter
  }

  get lineCount(): number {
    return this.#lineStarts.length - Number(this.text.endsWith('\n'))
  }

  /** Lines count from 1. */
  lineAt(offset: number): number {
    return indexAt(this.#lineStarts, offset) + 1
  }

  /** The line end is not included. */
  boundsOfLine(line: number): [start: number, end: number] {
    return [this.#lineStarts[line - 1] ?? this.text.length, (this.#lineStarts[line] ?? this.text.length + 1) - 1]
  }

  placeAt(offset: number): Place {
    const line = this.lineAt(offset)
    const [start, end] = this.boundsOfLine(line)
    const from = end - start > MAX_LINE_WIDTH ? Math.max(start, offset - MAX_LINE_WIDTH / 2) : start
    const shown = head(this.text.slice(from, end), MAX_LINE_WIDTH)
    const text = `${from > start ? '…' : ''}${shown.trim()}${from + shown.length < end ? '…' : ''}`
    return {path: this.path, line, column: codePoints(this.text.slice(start, offset)) + 1, text}
  }

  /** The reverse of `placeAt`. */
  offsetAt(line: number, column: number): number {
    const [start, end] = this.boundsOfLine(line)
    return start + unitsOfCodePoints(this.text.slice(start, end), column - 1)
  }

  /** The offset of a position of the protocol. */
  offsetOf({line, character}: Position, inCodePoints = false): number {
    const start = this.#protocolLineStarts[line] ?? this.text.length
    const end = (this.#protocolLineStarts[line + 1] ?? this.text.length + 1) - 1
    const units = inCodePoints ? unitsOfCodePoints(this.text.slice(start, end), character) : character
    return Math.min(start + units, end)
  }

  positionOf(offset: number, inCodePoints = false): Position {
    const line = indexAt(this.#protocolLineStarts, offset)
    const before = this.text.slice(this.#protocolLineStarts[line], offset)
    return {line, character: inCodePoints ? codePoints(before) : before.length}
  }

  get #lineStarts(): number[] {
    this.#cachedLineStarts ??= startsAfter(/\n/g, this.text)
    return this.#cachedLineStarts
  }

  /** For the protocol, a stray carriage return ends a line too. */
  get #protocolLineStarts(): number[] {
    this.#cachedProtocolLineStarts ??= this.text.includes('\r')
      ? startsAfter(/\r(?!\n)|\n/g, this.text)
      : this.#lineStarts
    return this.#cachedProtocolLineStarts
  }
}

export type SourceTest = (source: Source) => boolean

/** A quick test for the sources that contain `part`. With a `pattern`, that decides, and may ignore case. */
export function containing(part: string, pattern?: RegExp): SourceTest {
  const mayContain = filterTestFor(part)
  return (source) => mayContain(source.trigramFilter) && (pattern?.test(source.text) ?? source.text.includes(part))
}

/** The length, in UTF-16 units, of the first code points of a text. */
const unitsOfCodePoints = (text: string, count: number): number => [...text].slice(0, count).join('').length

const startsAfter = (lineEnd: RegExp, text: string): number[] => [
  0,
  ...[...text.matchAll(lineEnd)].map(({index}) => index + 1),
]

/** The index of the last start that is not after the offset. */
function indexAt(starts: number[], offset: number): number {
  let low = 0
  let high = starts.length - 1
  while (low < high) {
    const middle = (low + high + 1) >>> 1
    if ((starts[middle] ?? 0) <= offset) low = middle
    else high = middle - 1
  }
  return low
}

export interface Span {
  source: Source
  start: number
  end: number
}

export const placeOf = ({source, start}: Span): Place => source.placeAt(start)

export const textOf = ({source, start, end}: Span): string => source.text.slice(start, end)

export const keyOf = ({source, start}: Span): string => `${source.path}:${start}`

/** In the order of their files and places, with one span for each place. */
export const sortedSpans = <Item extends Span>(spans: Item[]): Item[] =>
  [...new Map(spans.map((span) => [keyOf(span), span])).values()].sort(
    (a, b) => byPath(a.source, b.source) || a.start - b.start,
  )

export const longestFirst = (a: Span, b: Span): number => b.end - b.start - (a.end - a.start)
