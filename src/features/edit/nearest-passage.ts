// Where a text is most like one that does not occur in it.
import {head} from '../../base/wording.ts'
import {lineEnd} from '../../services/text/differences.ts'
import {lineStartOf} from '../../services/text/line-ends.ts'
import {countLines} from '../../services/text/unified-diff.ts'

const SHOWN = {lines: 12, length: 1500}

export interface NearText {
  line: number
  text: string
}

/** The lines in which the wanted text occurs once both are simplified. That must leave the line ends alone. */
export function findSimplified(text: string, wanted: string, simplify: (text: string) => string): NearText | undefined {
  const simple = simplify(text)
  const at = simple.indexOf(simplify(wanted))
  if (at === -1) return undefined
  const line = lineAt(simple, at)
  const lines = text.split('\n', line - 1 + Math.min(countLines(wanted), SHOWN.lines)).slice(line - 1)
  return {line, text: excerpt(`${lines.join('\n')}\n`, wanted)}
}

export const lineAt = (text: string, offset: number): number => countLines(text, 0, lineStartOf(text, offset)) + 1

/** The run of lines that shares the most letter triples with the wanted text, in one pass over the file. */
export function findNearest(text: string, wanted: string): NearText | undefined {
  const known = new Uint8Array(1 << 21)
  let size = 0
  eachTriple(wanted, 0, wanted.length, (triple) => {
    known[triple] = 1
    size++
  })
  const height = countLines(wanted)
  const window: {start: number; score: number}[] = []
  let sum = 0
  let best = {start: -1, score: size / 2}
  let start = 0
  for (let index = 0; start < text.length; index++) {
    const end = lineEnd(text, start)
    let hits = 0
    let misses = 0
    eachTriple(text, start, end, (triple) => {
      if (known[triple]) hits++
      else misses++
    })
    const score = Math.min(hits, size) - Math.min(misses, size) / 4
    sum += score - (window[index % height]?.score ?? 0)
    window[index % height] = {start, score}
    if (sum > best.score) best = {start: window[(index + 1) % height]?.start ?? 0, score: sum}
    start = end
  }
  if (best.start === -1) return undefined

  let end = best.start
  for (let line = 0; line < Math.min(height, SHOWN.lines); line++) end = lineEnd(text, end)
  return {line: lineAt(text, best.start), text: excerpt(text.slice(best.start, end), wanted)}
}

/** Visits each run of three characters within a line, ignoring white space and the case of ASCII letters. */
function eachTriple(text: string, start: number, end: number, visit: (triple: number) => void): void {
  let triple = 0
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at)
    if (code === 10) triple = 0
    if (code <= 32) continue
    triple = ((triple << 7) | ((code | 32) % 128)) & 0x1fffff
    visit(triple)
  }
}

/** Of a very long line, the part around the longest word that is wanted. */
function excerpt(passage: string, wanted: string): string {
  if (passage.length <= SHOWN.length) return passage
  const words =
    wanted
      .slice(0, SHOWN.length)
      .match(/\w+/g)
      ?.sort((a, b) => b.length - a.length) ?? []
  const firstLine = passage.slice(0, lineEnd(passage, 0))
  const at = words.map((word) => firstLine.indexOf(word)).find((index) => index !== -1) ?? 0
  const start = Math.max(0, at - SHOWN.length / 3)
  return `${start > 0 ? '…' : ''}${head(passage.slice(start), SHOWN.length)}…`
}
