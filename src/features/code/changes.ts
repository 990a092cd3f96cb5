// From what a server proposes to a change set, which takes the write path as any other does.

import {checkDeadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {count, inline} from '../../base/wording.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import {deniedBy, readingAct, ruleAgainst} from '../../services/access/rules.ts'
import {ChangeSet} from '../../services/changes/change-set.ts'
import {Document} from '../../services/text/document.ts'
import {splicesBetween} from '../../services/text/splices.ts'
import type {CodeContext} from './context.ts'
import type {IntroducedProblems, Problem, Rewrite} from './protocol/findings.ts'
import {confineResults, problemLine} from './views.ts'

const PROBLEMS_SHOWN = 10

export async function changeSetOf(
  rewrites: Rewrite[],
  context: Pick<CodeContext, 'boundary' | 'bridge' | 'signal' | 'unsaved' | 'warn'>,
): Promise<ChangeSet> {
  const changes = new ChangeSet()
  for (const {path, before, after} of rewrites) {
    await checkDeadline(context.signal)
    const document = await Document.open(context.boundary.admit(path), context)
    if (document.view !== before)
      throw new ToolError(
        'conflict',
        `${inline(document.path.shown)} has changed meanwhile`,
        'Nothing was written. Repeat the call.',
      )
    changes.write(path, document, await document.edit(splicesBetween(before, after)).checked(context))
  }
  return changes
}

/** Warns of what a change breaks, and returns that as data. */
export function reportIntroduced(
  {problems: all, checked, affected, obstacle}: IntroducedProblems,
  context: Confinement,
): {introduced_diagnostics: Problem[]; files_checked: number} {
  const problems = confineResults(all, context)
  const shown = problems.slice(0, PROBLEMS_SHOWN)
  const lines = shown.map((problem) => `\n  ${problemLine(problem).trimEnd()}`).join('')
  if (problems.length > 0) context.warn(`The change introduces ${count(problems.length, 'diagnostic')}:${lines}`)
  if (obstacle) context.warn(`The change was not fully checked, as ${obstacle}. Call diagnostics once it is saved.`)
  else if (checked < affected)
    context.warn(`${checked} of ${count(affected, 'file')} checked for new diagnostics; call diagnostics for the rest.`)
  return {introduced_diagnostics: shown, files_checked: checked}
}

/** The diff of a rename would show lines of files that the call has not named. */
export function refuseIfUnreadable(
  rewrites: Rewrite[],
  {config, folders}: Pick<CodeContext, 'config' | 'folders'>,
): void {
  const rules = config.permissions?.deny?.filter(({path}) => path !== undefined) ?? []
  const subjects = rewrites.map(({path}) => ({kind: 'path', value: path}) as const)
  const rule = ruleAgainst(rules, readingAct(folders.home), subjects)
  if (rule) throw deniedBy(rule)
}
