import {ToolError} from '../../base/errors.ts'
import {head, inline} from '../../base/wording.ts'
import {lineEnd} from '../../services/text/differences.ts'
import type {Document} from '../../services/text/document.ts'
import {numbered, splitLines} from '../../services/text/lines.ts'
import {countLines} from '../../services/text/unified-diff.ts'

const SHOWN = {lines: 12, length: 1500}

/** Never a fuzzy edit: the caller sees the nearest text, and decides. */
export function noMatch({path, view}: Document, wanted: string): ToolError {
  const message = `The text does not occur in ${inline(path.shown)}`
  const near = lookalike(view, wanted) ?? nearestPassage(view, wanted)
  if (!near)
    return new ToolError('no_match', message, 'Nothing there is like it. Call read_file, and copy the text exactly.')
  const lines = numbered(splitLines(near.text, near.line)).trimEnd()
  return new ToolError(
    'no_match',
    message,
    `${diagnosis(wanted, near.text)} If it is the place you mean, copy it exactly:\n${lines}`,
    {
      nearest: near,
    },
  )
}

function diagnosis(wanted: string, near: string): string {
  const holds = (simplify: (text: string) => string): boolean => simplify(near).includes(simplify(wanted))
  if (/[\u00a0\u202f]/.test(near + wanted) && holds((text) => text.replace(/[\u00a0\u202f]/g, ' ')))
    return 'This differs only in a no-break space, U+00A0 or U+202F.'
  if (holds((text) => text.replace(/\s+/g, ''))) return 'This differs only in white space.'
  if (holds((text) => text.toLowerCase())) return 'This differs only in case.'
  if (holds((text) => text.normalize()))
    return 'This differs only in how its accents are composed; leave those letters out.'
  if (holds((text) => text.replace(/^\d+: ?/gm, ''))) return 'The line numbers are no part of the file.'
  return 'This is the nearest text.'
}

/** A passage that looks the very same, but for how its accents and spaces are stored. */
function lookalike(text: string, wanted: string): {line: number; text: string} | undefined {
  const looks = (some: string): string => some.normalize().replace(/[\u00a0\u202f]/g, ' ')
  const seen = looks(text)
  const at = seen.indexOf(looks(wanted))
  if (at === -1) return undefined
  const line = countLines(seen, 0, at === 0 ? 0 : seen.lastIndexOf('\n', at - 1) + 1) + 1
  const lines = text.split('\n', line - 1 + Math.min(countLines(wanted), SHOWN.lines)).slice(line - 1)
  return {line, text: excerpt(`${lines.join('\n')}\n`, wanted)}
}

/** The run of lines that shares the most letter triples with the wanted text, in one pass over the file. */
function nearestPassage(text: string, wanted: string): {line: number; text: string} | undefined {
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
  return {line: countLines(text, 0, best.start) + 1, text: excerpt(text.slice(best.start, end), wanted)}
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
