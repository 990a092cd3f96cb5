// A reference is broken if it leads somewhere before the move, and afterwards does not lead to the same file.
import {dirname, extname} from 'node:path'
import {checkDeadline, type Deadline} from '../../base/deadline.ts'
import {tryEntryAt} from '../../base/entries.ts'
import {isToolError, systemCode} from '../../base/errors.ts'
import {isWithin} from '../../base/paths.ts'
import {inline, listSome} from '../../base/wording.ts'
import {openSaved} from '../../services/text/file.ts'
import {withLineFeeds} from '../../services/text/line-ends.ts'
import {readWhole, withoutWarnings} from '../../services/text/source.ts'
import type {SearchContext} from '../search/scope.ts'
import {findMoveCandidates, foldersToSearch, namesOf} from './candidates.ts'
import {afterMove, type PathMove} from './disk/path-move.ts'
import {DiskView} from './disk/view.ts'
import {type ReferenceKind, referenceRulesOf, referencesIn} from './readers/by-language.ts'
import type {PathReference} from './readers/reference.ts'

const MAX_FILE_BYTES = 4_000_000
const MAX_READING_MS = 10_000

export interface LinePlace {
  line: number
  /** The whole line, and where in it the place is. */
  lineText: string
  column: number
}

export interface BrokenReference extends LinePlace, Pick<PathReference, 'offset' | 'locate'> {
  /** The file that holds it, and the one that it means, both as they lie before the move. */
  holder: string
  target: string
  kind: ReferenceKind
}

export interface BrokenReferences {
  references: BrokenReference[]
  /** Why there may be more. */
  gaps: string[]
  /** Those that were searched, nearest first. */
  folders: [string, ...string[]]
}

export async function findBrokenReferences(
  move: PathMove,
  context: SearchContext & Pick<Deadline, 'compute'>,
): Promise<BrokenReferences> {
  const {boundary} = context
  const folders = foldersToSearch(move, boundary)
  const before = new DiskView(move, boundary, folders[0])
  const after = new DiskView(move, boundary, folders[0], new Map())
  const {files, gaps} = await findMoveCandidates(move, context)
  const unsaved = await context.unsaved.texts()
  for (const path of Object.keys(unsaved)) {
    if (folders.some((folder) => isWithin(folder, path)) && !boundary.secrets.has(path)) files.add(path)
  }

  const references: BrokenReference[][] = []
  const unread: string[] = []
  const endOfReading = Date.now() + MAX_READING_MS
  for (const holder of [...files].sort()) {
    await checkDeadline(context.signal)
    if (context.softDeadline.aborted || Date.now() > endOfReading) {
      gaps.push('there was no time to read each file that has the name')
      break
    }
    const text = unsaved[holder] ?? (await readSaved(holder, move, context))
    if (text === undefined) unread.push(inline(boundary.show(holder)))
    else references.push(context.compute(() => findBrokenIn(holder, text, before, after)))
    if (!(holder in unsaved) && holder !== move.from) await context.unsaved.warnOfUnseen(holder)
  }
  if (unread.length > 0) gaps.push(`${listSome(unread)} could not be read, or had over ${MAX_FILE_BYTES / 1e6} MB`)
  return {references: references.flat(), gaps: [...new Set([...gaps, ...describeUnreadImports(move)])], folders}
}

/** Empty for a file that is binary or holds a key. Undefined for one that should have been read, and was not. */
async function readSaved(path: string, move: PathMove, context: SearchContext): Promise<string | undefined> {
  if ((tryEntryAt(path)?.size ?? 0) > MAX_FILE_BYTES) {
    // Any other file is here because it has the name. The moved one may be a film or a table.
    const {import: imports, link} = referenceRulesOf(path)
    return path === move.from && !imports && !link ? '' : undefined
  }
  try {
    const source = await openSaved({real: path, shown: path}, withoutWarnings(context))
    return withLineFeeds(await readWhole(source), source.lineEnding)
  } catch (cause) {
    context.signal.throwIfAborted()
    if (isToolError(cause, 'binary_file') || isToolError(cause, 'denied')) return ''
    if (systemCode(cause) === undefined) throw cause
    return undefined
  }
}

/** One for each line and target, in the order of the text. */
function findBrokenIn(holder: string, text: string, before: DiskView, after: DiskView): BrokenReference[] {
  const {move} = before
  const isMoved = isWithin(move.from, holder)
  const names = namesOf(move)
  const hasName = (part: string): boolean => names.some((name) => part.includes(name))
  const lineOf = lineFinder(text)
  const broken = new Map<string, BrokenReference>()
  const references = referencesIn(holder, text, (line) => isMoved || hasName(line))
  for (const {written, offset, kind, locate} of references.sort((a, b) => a.offset - b.offset)) {
    if (!(isMoved || hasName(written) || /^[./]+$/.test(written))) continue
    const target = locate(holder, before)
    if (target === undefined || !(isMoved || isWithin(move.from, target))) continue
    if (locate(afterMove(move, holder), after) === afterMove(move, target)) continue
    const place = lineOf(offset)
    const key = `${place.line} ${target}`
    if (!broken.has(key)) broken.set(key, {holder, target, kind, offset, locate, ...place})
  }
  return [...broken.values()]
}

/** For offsets that come in order. */
export function lineFinder(text: string): (offset: number) => LinePlace {
  const lines = text.split('\n')
  let index = 0
  let start = 0
  return (offset) => {
    while (index < lines.length - 1 && start + (lines[index]?.length ?? 0) < offset) {
      start += (lines[index]?.length ?? 0) + 1
      index++
    }
    return {line: index + 1, lineText: lines[index] ?? '', column: offset - start}
  }
}

function describeUnreadImports({from, to, isFolder}: PathMove): string[] {
  if (isFolder) return []
  if (extname(from) === '.go' && dirname(from) !== dirname(to))
    return ['a Go file in another folder is in another package, and the uses of its names were not looked for']
  return referenceRulesOf(from).hasUnreadImports ? [`the imports of ${extname(from)} files are not followed`] : []
}
