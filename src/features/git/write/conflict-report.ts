// The conflicts that a merge has left, as the model needs them to go on: which files, and which lines in them.
import {isToolError, ToolError} from '../../../base/errors.ts'
import {entryAt} from '../../../base/paths.ts'
import {clip, count, inline, lineRange} from '../../../base/wording.ts'
import {WITHHELD_WARNING} from '../../../services/access/secrets.ts'
import {openSaved} from '../../../services/text/file.ts'
import {describeSides, findMarkedPassages, type MarkedPassage, readConflicts} from '../conflicts.ts'
import type {Repository} from '../repository.ts'

export interface ReportedConflict {
  path: string
  conflict: string
  /** Empty where git has written no markers, as into a binary file or one that a side has deleted. */
  lines: MarkedPassage[]
}

const MAX_FILE_BYTES = 10_000_000
const MAX_QUOTED_LINES = 60
const MAX_LINE_LENGTH = 300

/** The text has the list first, so that a cut takes only quotations. */
export async function reportConflicts(
  repository: Repository,
): Promise<{total: number; conflicts: ReportedConflict[]; text: string}> {
  const all = await readConflicts(repository)
  const conflicts: ReportedConflict[] = []
  let quotations = ''
  for (const [name, sides] of all) {
    if (repository.skipIfSecret(name)) continue
    const path = repository.show(name)
    const lines = await readLines(repository, name)
    const passages = findMarkedPassages(lines)
    conflicts.push({path, conflict: describeSides(sides), lines: passages})
    quotations += passages.map((passage) => `\n${inline(path)}\n${quote(lines, passage)}`).join('')
  }
  const secrets = all.size - conflicts.length
  const aside = secrets > 0 ? `${count(secrets, 'secret file')}, which the user must resolve\n` : ''
  return {total: all.size, conflicts, text: conflicts.map(conflictLine).join('') + aside + quotations}
}

function conflictLine({path, conflict, lines}: ReportedConflict): string {
  const places = lines.map(({start, end}) => lineRange(start, end - start + 1)).join(', ')
  return `${conflict} ${inline(path)}: ${places || 'no lines to show; keep, restore or trash the file as a whole'}\n`
}

async function readLines(repository: Repository, name: string): Promise<string[]> {
  const {context} = repository
  const real = repository.pathOf(name)
  const entry = entryAt(real)
  if (!entry?.isFile() || entry.size > MAX_FILE_BYTES) return []
  try {
    let text = ''
    for await (const chunk of (await openSaved({real, shown: repository.show(name)}, context)).chunks()) text += chunk
    return text.split(/\r?\n/)
  } catch (error) {
    if (!(error instanceof ToolError)) throw error
    if (isToolError(error, 'denied')) context.warn(WITHHELD_WARNING)
    return []
  }
}

function quote(lines: string[], {start, end}: MarkedPassage): string {
  const last = Math.min(end, start + MAX_QUOTED_LINES - 1)
  const quoted = lines.slice(start - 1, last).map((line, index) => `${start + index}\t${clip(line, MAX_LINE_LENGTH)}\n`)
  return quoted.join('') + (last < end ? `[read_file has the rest, to line ${end}]\n` : '')
}
