// What hooks write to the files of a commit, as a formatter does. The journal has that as a change of its own, right
// before the commit's. So the undo of the commit touches no file, and earlier edits can still be shown and undone.

import {relative} from 'node:path'
import {toToolError} from '../../../base/errors.ts'
import {ChangeSet} from '../../../services/changes/change-set.ts'
import {previewUpTo} from '../../../services/changes/preview.ts'
import {recordMadeChange} from '../../../services/changes/transaction.ts'
import type {Repository} from '../repository.ts'
import {readStatus} from '../status.ts'
import type {WriteContext} from './context.ts'
import type {Snapshot} from './snapshot.ts'

const MAX_DIFF_LENGTH = 200_000

/** Tells of them in a warning, and returns the id of their change, if there is one. */
export async function journalHookEdits(
  repository: Repository,
  snapshot: Snapshot,
  write: {tool: string; hasCommitted(): boolean},
  context: WriteContext,
): Promise<string | undefined> {
  const touched = snapshot.findChanged()
  if (touched.length === 0) return undefined
  const hasCommitted = write.hasCommitted()
  const warnOfNoUndo = (reason: string): undefined => {
    context.warn(
      `${repository.listNames(touched)} changed while the hooks ran. undo_change cannot take that back, as ${reason}.`,
    )
  }
  try {
    const uncommitted = hasCommitted ? await findUnstaged(repository, touched) : []
    if (uncommitted.length > 0) {
      const names = repository.listNames(uncommitted)
      context.warn(`${names} changed while the hooks ran, and that is not in the commit. It counts as the user's edit.`)
    }
    const changes = await snapshot.changesSince({decodes: true, except: uncommitted})
    if (!(changes instanceof ChangeSet)) return warnOfNoUndo(changes)
    if (changes.isEmpty) return undefined
    const names = new Set(changes.steps.map(({path}) => relative(repository.layout.top, path)))
    const what = `hook rewrote ${repository.listNames([...names])}`
    const doubt = hasCommitted ? '' : ' (unless the user saved just then)'
    const {text} = await previewUpTo(MAX_DIFF_LENGTH, changes, context)
    const about = {tool: write.tool, summary: `a commit's ${what}${doubt}`, conversation: context.conversation}
    const id = await recordMadeChange(changes, about, text, context)
    context.warn(
      `A ${what} on disk${doubt}, so read before you edit. That is change ${id}, which undo_change can take back.`,
    )
    return id
  } catch (error) {
    return warnOfNoUndo(`it is not in the journal: ${toToolError(error).message}`)
  }
}

/** A hook stages what it formats. Anything else may be a save by the user, which no undo must take from them. */
async function findUnstaged(repository: Repository, names: string[]): Promise<string[]> {
  const {entries} = await readStatus(repository.withFilters(), 'no')
  const unstaged = new Set(entries.filter(({area}) => area === 'unstaged').map(({path}) => path))
  return names.filter((name) => unstaged.has(repository.show(name)))
}
