// The problems that a change would add, by the server's diagnostics before and after it.
import {ToolError} from '../../../base/errors.ts'
import type {CheckedFiles, IntroducedProblems, Problem, Rewrite} from '../protocol/findings.ts'
import {checkWithServer} from './diagnostics.ts'
import type {Session} from './session.ts'

/** How many of the files that a change may have broken are checked. */
const MAX_RECHECKED = 40

/** Checks a change before it is made. A problem that differs only in the renamed name is not new. */
export async function findIntroducedProblems(
  session: Session,
  rewrites: Rewrite[],
  dependents: string[],
  rename?: {oldName: string; newName: string},
): Promise<IntroducedProblems> {
  const affected = [...new Set([...rewrites.map(({path}) => path), ...dependents])].filter(
    (path) => !session.call.closed.has(path),
  )
  const paths = affected.slice(0, MAX_RECHECKED)
  const check = async (): Promise<CheckedFiles> => {
    const progress: CheckedFiles = {problems: [], checked: []}
    await checkWithServer(session, await session.sourcesOf(paths), progress)
    return progress
  }
  const identityOf = ({path, message}: Problem): string =>
    `${path} ${rename ? message.replaceAll(rename.newName, rename.oldName) : message}`
  try {
    const formerProblems = (await check()).problems.map(identityOf)
    const texts = [
      ...session.unsaved.map(({path, text}) => [path, text]),
      ...rewrites.map(({path, after}) => [path, after]),
    ]
    await session.synchronize(Object.fromEntries(texts))
    const problems: Problem[] = []
    const after = await check()
    for (const problem of after.problems) {
      // Each former problem accounts for just one of the present ones.
      const index = formerProblems.indexOf(identityOf(problem))
      if (index === -1) problems.push(problem)
      else formerProblems.splice(index, 1)
    }
    const {compiler} = session.server.connection.launch
    if (!compiler) return {problems, checked: after.checked.length, affected: affected.length}
    const obstacle = `${session.spec.name} finds only some errors, and ${compiler.name} reads only saved files`
    return {problems, checked: 0, affected: affected.length, obstacle}
  } catch (error) {
    // The change is sound without this, and the caller is told that nothing was compared.
    if (error instanceof ToolError) return {problems: [], checked: 0, affected: affected.length}
    throw error
  }
}
