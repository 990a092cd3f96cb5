// The references that a move breaks, worded for a model.
import {byPath} from '../../base/paging/first-sorted.ts'
import {isWithin} from '../../base/paths.ts'
import {clip, count, inline} from '../../base/wording.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import type {BrokenReference, BrokenReferences} from './broken.ts'
import {nameFolder} from './candidates.ts'
import {afterMove, type PathMove} from './disk/path-move.ts'
import type {ReferenceKind} from './readers/by-language.ts'

const MAX_LINE_WIDTH = 160
const MAX_BYTES_LISTED = 6000

/** Up to this many, each is quoted. Any more are listed by file. */
const MAX_QUOTED = 15

export interface ReportedReference {
  /** As after the move. */
  path: string
  line: number
  text: string
  kind: ReferenceKind
  /** Where the file or folder that it means lies after the move. */
  target: string
}

export interface ReferenceReport {
  broken_references: ReportedReference[]
  /** False if the search was cut short. A warning says why. */
  references_complete: boolean
}

/** Warns of them, and returns them as data. `folders` are those that were searched. */
export function reportReferences(
  move: PathMove,
  {references, gaps, folders}: BrokenReferences,
  {boundary, budget, warn}: Confinement & {budget: number},
): ReferenceReport {
  const show = (path: string): string => boundary.show(afterMove(move, path))
  const toReported = (list: BrokenReference[]): ReportedReference[] =>
    list
      .map((each) => ({
        path: show(each.holder),
        line: each.line,
        text: quote(each),
        kind: each.kind,
        target: show(each.target),
      }))
      .sort((a, b) => byPath(a, b) || a.line - b.line)
  const incoming = toReported(references.filter(({target}) => isWithin(move.from, target)))
  const outgoing = toReported(references.filter(({target}) => !isWithin(move.from, target)))
  const room = Math.min(MAX_BYTES_LISTED, budget / 5)

  if (incoming.length > 0) {
    const scope = `searched: ${nameFolder(folders.at(-1) ?? folders[0], boundary)}, without ignored and secret files`
    warn(`Still referring to the old path: ${describeCount(incoming)} (${scope}).${listReferences(incoming, room)}`)
  }
  if (outgoing.length > 0) {
    const what = 'Relative references of the moved files that break'
    warn(`${what}: ${describeCount(outgoing)}.${listReferences(outgoing, room)}`)
  }
  for (const gap of gaps) warn(`More may refer to the old path, as ${gap}. Look with search_in_files.`)
  return {broken_references: [...incoming, ...outgoing], references_complete: gaps.length === 0}
}

/** Such as "3 lines in 2 files". */
export function describeCount(references: Pick<ReportedReference, 'path' | 'line'>[]): string {
  const lines = new Set(references.map(({path, line}) => `${line} ${path}`))
  return `${count(lines.size, 'line')} in ${count(new Set(references.map(({path}) => path)).size, 'file')}`
}

function quote({lineText, column}: BrokenReference): string {
  const start = lineText.length > MAX_LINE_WIDTH ? Math.max(0, column - MAX_LINE_WIDTH / 2) : 0
  return (start > 0 ? '…' : '') + clip(lineText.slice(start).trim().toWellFormed(), MAX_LINE_WIDTH)
}

function listReferences(references: ReportedReference[], room: number): string {
  const quoted = [...new Set(references.map(({path, line, text}) => `\n  ${inline(path)}:${line}: ${text}`))]
  if (quoted.length <= MAX_QUOTED && Buffer.byteLength(quoted.join('')) <= room) return quoted.join('')

  const linesByFile = new Map<string, Set<number>>()
  for (const {path, line} of references) linesByFile.set(path, (linesByFile.get(path) ?? new Set<number>()).add(line))
  let list = ''
  let unlisted = linesByFile.size
  for (const [path, lines] of linesByFile) {
    const entry = `\n  ${inline(path)}:${clip([...lines].join(', '), MAX_LINE_WIDTH)}`
    if (Buffer.byteLength(list + entry) > room)
      return `${list}\n  and ${count(unlisted, 'more file')}; search_in_files finds them`
    list += entry
    unlisted--
  }
  return list
}
