// What Flymake and Flycheck have found in a buffer. No check is ever started from here.
import {inline} from '../../base/wording.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import type {AdmittedBuffer} from '../../services/emacs/admit-buffer.ts'
import type {BufferCheck} from '../../services/emacs/shapes.ts'
import {ProblemFilter, type ShownProblem, warnOfWithheld} from './problems.ts'

/** With these words, a C compiler reports at an `#include` what it has found in that file. */
const FROM_INCLUDED_FILE = /^In (?:file )?include/i

const DOUBTS: Record<Exclude<BufferCheck['state'], 'finished'>, string> = {
  running: 'is still running, so its diagnostics may be old or incomplete',
  stale: 'has not run since the text changed, so its diagnostics may be stale',
  unchecked: 'is on, but has not checked the text, or has failed to',
}

/** The problems that a model may see, in a buffer with this `text`. It warns of all that makes them doubtful. */
export function confineChecks(
  checks: BufferCheck[],
  {buffer, path}: AdmittedBuffer,
  text: string,
  context: Confinement,
): ShownProblem[] {
  const {boundary, warn} = context
  const filter = new ProblemFilter(boundary)
  const folder = buffer.folder ?? boundary.workingDirectory
  const ownPath = buffer.file && path.shown
  const lines = text.split('\n')

  return checks.flatMap(({checker, state, failed, problems}) => {
    const source = `${checker} in ${inline(path.shown)}`
    if (state !== 'finished') warn(`${source} ${DOUBTS[state]}.`)
    if (failed.length > 0) warn(`${source} could not run ${failed.join(', ')}.`)
    const open = problems.filter(({file}) => file === null || !filter.isClosed(boundary.absolute(file, folder)))
    warnOfWithheld(problems.length - open.length, checker, context)
    return open.map(({file, line, column, severity, message, code}) => {
      const cause = line !== null && FROM_INCLUDED_FILE.test(message) ? lines[line - 1] : undefined
      return {
        path: file === null ? ownPath : boundary.show(boundary.absolute(file, folder)),
        line,
        column,
        severity,
        message: filter.showMessage(message, [folder], cause),
        code,
      }
    })
  })
}
