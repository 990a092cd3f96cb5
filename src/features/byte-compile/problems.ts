// What the compiler has said of a file, as the problems of an answer.
import {dirname} from 'node:path'
import {clip} from '../../base/wording.ts'
import type {Boundary} from '../../services/access/boundary.ts'
import {findLispFaults} from '../../services/syntax/lisp/lisp.ts'
import {positionAfter} from '../../services/text/lines.ts'
import type {Problem} from '../code/protocol/findings.ts'
import {ProblemFilter} from '../editor/problems.ts'
import type {CompilerMessage} from './isolated-emacs.ts'

const MAX_LINE_LENGTH = 200

interface CompiledText {
  path: string
  text: string
  isSandboxed: boolean
}

export function toProblems(found: CompilerMessage[], source: CompiledText, boundary: Boundary): Problem[] {
  const lines = source.text.split('\n')
  const filter = new ProblemFilter(boundary)
  // In the sandbox no closed file can be quoted, and to withhold a message that names one would tell that it exists.
  const folders = source.isSandboxed ? [] : [dirname(source.path)]
  const problems = found.map((each): Problem => {
    const isUnbalanced = each.cause === 'unclosed' || each.cause === 'unopened'
    const {line, column, severity, message} = isUnbalanced ? describeUnbalanced(each, source.text) : each
    return {
      path: source.path,
      line,
      column,
      text: clip((lines[line - 1] ?? '').trim(), MAX_LINE_LENGTH),
      severity,
      message: filter.showMessage(message, folders),
      code: null,
    }
  })
  // The compiler repeats itself where a macro uses its argument twice.
  return [...new Map(problems.map((each) => [`${each.line}:${each.column} ${each.message}`, each])).values()]
}

/** The compiler's own words say neither what is wrong nor where. */
function describeUnbalanced(problem: CompilerMessage, text: string): CompilerMessage {
  const [fault] = findLispFaults(text)
  if (!fault) return problem
  const position = positionAfter({line: 1, column: 1}, text.slice(0, fault.cause ?? fault.start))
  return {...problem, ...position, message: `${problem.message}: ${fault.message}`}
}
