// The conflicts that a merge has left, as the model needs them to go on: which files, and which lines in them.
import {isToolError, ToolError} from '../../../base/errors.ts'
import {entryAt} from '../../../base/paths.ts'
import {clip, count, inline, lineRange} from '../../../base/wording.ts'
import {WITHHELD_WARNING} from '../../../services/access/secrets.ts'
import {openSaved} from '../../../services/text/file.ts'
import {readWhole} from '../../../services/text/source.ts'
import {describeSides, findMarkedPassages, type MarkedPassage, readConflicts} from '../conflicts.ts'
import {isLfsPointer, readFilters} from '../filters.ts'
import type {Repository} from '../repository.ts'

export interface ReportedConflict {
  path: string
  conflict: string
  /** Empty where git has written no markers, as into a binary file or one that a side has deleted. */
  lines: MarkedPassage[]
  /** The filter that has kept git from merging its lines. */
  filter?: string
}

const MAX_FILE_BYTES = 10_000_000
const MAX_QUOTED_LINES = 60
const MAX_LINE_LENGTH = 300

const HOW_TO_CONCLUDE =
  'then call git_commit with all of them in files. ' +
  'With ref base, ours or theirs, git_show gives that version of a file, and git_restore takes it whole.\n'

/** The text has the list first, so that a cut takes only quotations. */
export async function reportConflicts(
  repository: Repository,
): Promise<{total: number; conflicts: ReportedConflict[]; text: string}> {
  const all = await readConflicts(repository)
  const filters = await readFilters(repository, [...all.keys()])
  const conflicts: ReportedConflict[] = []
  let quotations = ''
  for (const [name, sides] of all) {
    if (repository.skipIfSecret(name)) continue
    const path = repository.show(name)
    const lines = await readLines(repository, name)
    const passages = isLfsPointer(lines) ? [] : findMarkedPassages(lines)
    const filter = passages.length === 0 && sides.ours && sides.theirs ? filters.get(name) : undefined
    conflicts.push({path, conflict: describeSides(sides), lines: passages, filter})
    quotations += passages.map((passage) => `\n${inline(path)}\n${quotePassage(lines, passage)}`).join('')
  }
  const secrets = all.size - conflicts.length
  const secretsLine = secrets > 0 ? `${count(secrets, 'secret file')}, which the user must resolve\n` : ''
  const advice = `${conflicts.every(({lines}) => lines.length > 0) ? 'Edit each file' : 'Resolve each file as its line says'}, ${HOW_TO_CONCLUDE}`
  return {total: all.size, conflicts, text: advice + conflicts.map(conflictLine).join('') + secretsLine + quotations}
}

function conflictLine({path, conflict, lines, filter}: ReportedConflict): string {
  const places = lines.map(({start, end}) => lineRange(start, end - start + 1)).join(', ')
  const otherwise = filter
    ? `the filter ${inline(filter)} stores it as a pointer or encrypted, so no lines were merged; take one side with git_restore, and edit that if need be`
    : 'no lines to show; keep, restore or trash the file as a whole'
  return `${conflict} ${inline(path)}: ${places || otherwise}\n`
}

async function readLines(repository: Repository, name: string): Promise<string[]> {
  const {context} = repository
  const real = repository.pathOf(name)
  const entry = entryAt(real)
  if (!entry?.isFile() || entry.size > MAX_FILE_BYTES) return []
  try {
    const text = await readWhole(await openSaved({real, shown: repository.show(name)}, context))
    return text.split(/\r?\n/)
  } catch (error) {
    if (!(error instanceof ToolError)) throw error
    if (isToolError(error, 'denied')) context.warn(WITHHELD_WARNING)
    return []
  }
}

function quotePassage(lines: string[], {start, end}: MarkedPassage): string {
  const last = Math.min(end, start + MAX_QUOTED_LINES - 1)
  const quoted = lines.slice(start - 1, last).map((line, index) => `${start + index}\t${clip(line, MAX_LINE_LENGTH)}\n`)
  return quoted.join('') + (last < end ? `[read_file has the rest, to line ${end}]\n` : '')
}
