import type {Outcome, Pageable} from '../../../base/answer.ts'
import {cutToFit} from '../../../base/paging/pieces.ts'
import {headAndTail, indented} from '../../../base/wording.ts'
import {cutLists, describeCuts, lengthToFit, listsIn} from '../../../services/changes/lists.ts'
import type {Repository} from '../repository.ts'
import type {PreparedWrite, WriteContext} from './context.ts'

/** What a write has to say of itself. */
export interface Report {
  summary: string
  data?: object
  content?: string
  outcome?: Outcome
  /** In place of all that git has printed. */
  output?: string
  /** For the journal. */
  diff: string
}

/** For a call that finds its work done, about which nobody need be asked. */
export const nothingToDo = (
  repository: Repository,
  report: Omit<Report, 'diff'>,
  {budget}: WriteContext,
): PreparedWrite => ({
  title: report.summary,
  preview: '',
  subjects: [],
  substance: null,
  effect: 'read',
  run: async () => toAnswer(repository, report, undefined, budget),
})

/** `made` is undefined where nothing was written, as in a dry run. `hookEdits` is the id of an earlier change. */
export function toAnswer(
  repository: Repository,
  {summary, data, content = '', outcome}: Omit<Report, 'diff'>,
  made: {id: string | null; hookEdits?: string; output: string} | undefined,
  budget: number,
): Pageable {
  const {id = null, hookEdits, output = ''} = made ?? {}
  const fullData = {written: made !== undefined, change_id: id, repository: repository.show(''), ...data, output}
  const listLength = lengthToFit(listsIn(fullData), budget)
  const cuts = describeCuts(fullData, listLength)
  const printed = output === '' ? '' : `Git and its hooks printed:\n${indented(headAndTail(output, budget / 4))}`
  const answer = cutToFit(printed + content, () => ({
    summary: id === null ? summary : `${summary}; written as change ${id}`,
    data: cutLists(fullData, listLength),
    changes: made ? [...(hookEdits ? [{id: hookEdits}] : []), {id}] : [],
    outcome,
  }))
  return {
    itemCount: answer.itemCount,
    withFirst(count) {
      const {warnings = [], truncated, ...rest} = answer.withFirst(count)
      return {...rest, truncated: truncated || cuts.length > 0, warnings: [...warnings, ...cuts]}
    },
  }
}
