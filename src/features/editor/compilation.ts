// The errors of a compilation buffer, with paths that the other tools take.
import {dirname} from 'node:path'
import {tryTargetAt} from '../../base/entries.ts'
import {escapeRegExp, inline} from '../../base/wording.ts'
import type {AdmittedBuffer, BufferContext} from '../../services/emacs/admit-buffer.ts'
import type {Compilation} from '../../services/emacs/shapes.ts'
import {explainCaution, ProblemFilter, SEVERITY_RANK, type ShownProblem, warnOfWithheld} from './problems.ts'

export interface Build extends Pick<Compilation, 'command' | 'status'> {
  buffer: string
  /** Errors come before warnings. Null if the buffer is private. */
  problems: (ShownProblem & {output_line: number})[] | null
}

export async function readCompilation(
  {buffer, caution}: AdmittedBuffer,
  context: Pick<BufferContext, 'boundary' | 'bridge' | 'warn'>,
): Promise<Build> {
  const {boundary, bridge, warn} = context
  const {name, file} = buffer
  if (caution) {
    warn(explainCaution(caution))
    return {buffer: name, command: null, status: null, problems: null}
  }
  const {command, status, problems, isWhole} = await bridge.callEmacs('compilation', {name, file})
  if (!isWhole) warn(`${inline(name)} is long, and only the errors of its first part were counted.`)

  const filter = new ProblemFilter(boundary)
  const folder = buffer.folder ?? boundary.workingDirectory
  const open = problems.flatMap((problem) => {
    const folders = [...new Set(problem.folders.map((each) => boundary.absolute(each, folder)))]
    const candidates = folders.map((each) => boundary.absolute(problem.file, each))
    const found = candidates.find((each) => tryTargetAt(each)?.isFile())
    if ((found ? [found] : candidates).some((each) => filter.isClosed(each))) return []
    // Without its file, the line of output is left as it is.
    const message = found ? withoutPlace(problem) : problem.message
    return {
      path: found ? boundary.show(found) : null,
      line: found ? problem.line : null,
      column: found ? problem.column : null,
      severity: problem.severity,
      message: filter.showMessage(message, found ? [...folders, dirname(found)] : folders),
      output_line: problem.outputLine,
    }
  })
  warnOfWithheld(problems.length - open.length, inline(name), context)
  open.sort((a, b) => SEVERITY_RANK[a.severity] - SEVERITY_RANK[b.severity])
  return {buffer: name, command, status, problems: open}
}

/** Most compilers start a line as `a.c:3:5: error: ` or `a.ts(3,5): error `, which the answer has in fields of their own. */
function withoutPlace({file, message}: Compilation['problems'][number]): string {
  const place = String.raw`^\s*(?:\./)?${escapeRegExp(file)}(?::\d[\d:.-]*|\([\d,]+\):?) +`
  return message.replace(new RegExp(`${place}(?:(?:error|warning):? +)?`, 'i'), '')
}
