// A rename, as `rename_symbol` and `preview_rename` both plan it.
import {ToolError} from '../../base/errors.ts'
import type {AdmittedPath} from '../../base/paths.ts'
import {count, inline, listSome} from '../../base/wording.ts'
import type {ChangeSet} from '../../services/changes/change-set.ts'
import {changeSetOf, refuseIfUnreadable, reportIntroduced} from './changes.ts'
import {callServers} from './client.ts'
import type {CodeContext} from './context.ts'
import {positionOf} from './parameters.ts'
import type {ProposedRename} from './protocol/findings.ts'
import {type Finding, QUESTIONS, type SymbolPosition} from './protocol/operations.ts'
import {reportUncounted, reportUnresolved} from './uncounted.ts'
import {confineResults, symbolLine} from './views.ts'

const NAMESAKES_SHOWN = 10

type RenameArguments = SymbolPosition & {path: AdmittedPath; new_name: string}

export interface PlannedRename {
  /** What is renamed, such as "a to b, 3 times in 2 files". */
  object: string
  changes: ChangeSet
  data: object
  isComplete: boolean
}

export async function proposeRename(args: RenameArguments, context: CodeContext): Promise<Finding<ProposedRename>> {
  const finding = await callServers(QUESTIONS.rename, args.path, {...positionOf(args), newName: args.new_name}, context)
  refuseIfUnreadable(finding.result.rewrites, context)
  return finding
}

export function refuseIfPartial({result, doubts}: Finding<ProposedRename>, context: CodeContext): void {
  const {places, total} = reportUnresolved(result, context)
  if (total === 0 && doubts.length === 0) return
  const listed = listSome([...new Set(places.map(({path, line}) => `${inline(path)}:${line}`))])
  const reasons = total > 0 ? [`${count(total, 'place')} in code may also be this ${result.oldName} (${listed})`] : []
  const hint =
    doubts.length > 0
      ? 'Mend that or try again shortly; preview_rename shows what is known, and allow_partial renames that much.'
      : 'Look at them. Then repeat the call with allow_partial, and edit those that are this symbol yourself.'
  const message = `Nothing was renamed, as it could be incomplete: ${[...doubts, ...reasons].join('; ')}`
  throw new ToolError('not_ready', message, hint, {unresolved: places, unresolved_total: total})
}

/** Also warns of what the rename leaves, and of what it breaks. */
export async function planRename(
  {result, doubts, sources}: Finding<ProposedRename>,
  newName: string,
  context: CodeContext,
): Promise<PlannedRename> {
  const {oldName, rewrites, alsoRenamed} = result
  const changes = await changeSetOf(rewrites, context)
  warnOfNeighbours(result, newName, context)
  const uncounted = reportUncounted(oldName, result, 'left unchanged', context)
  const isComplete = doubts.length === 0 && uncounted.unresolved_total === 0
  const extent = `${count(result.count, 'time')} in ${count(rewrites.length, 'file')}${isComplete ? '' : ', perhaps not everywhere'}`
  return {
    object: `${oldName} to ${newName}, ${extent}`,
    changes,
    data: {
      old_name: oldName,
      count: result.count,
      complete: isComplete,
      sources,
      ...(alsoRenamed.length > 0 && {also_renamed: alsoRenamed}),
      ...uncounted,
      ...reportIntroduced(result.introduced, context),
    },
    isComplete,
  }
}

function warnOfNeighbours(
  {oldName, clashes, namesakes, alsoRenamed}: ProposedRename,
  newName: string,
  context: CodeContext,
): void {
  const {boundary, warn} = context
  const files = clashes.filter((path) => !boundary.secrets.has(path)).map((path) => inline(boundary.show(path)))
  if (files.length > 0)
    warn(`The name ${newName} is already used in ${listSome(files)}; check that the two do not collide.`)
  const methods = confineResults(namesakes, context).slice(0, NAMESAKES_SHOWN)
  if (methods.length > 0) {
    const lines = methods.map((symbol) => `\n  ${symbolLine(symbol).trimEnd()}`).join('')
    warn(`Other methods keep the name ${oldName}. Rename any that overrides or implements this one:${lines}`)
  }
  if (alsoRenamed.length > 0)
    warn(
      `The names that its definition makes change too: ${listSome(alsoRenamed.map(({from, to}) => `${from} to ${to}`))}.`,
    )
}
