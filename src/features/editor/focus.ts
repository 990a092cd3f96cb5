// The user's place in the buffer that they were last in, with the text and the diagnostics that belong to it.
import {inline} from '../../base/wording.ts'
import {isSecretText} from '../../services/access/secret-text.ts'
import type {AdmittedBuffer, BufferContext} from '../../services/emacs/admit-buffer.ts'
import type {BufferCheck, BufferFocus, BufferPosition, LineSpan} from '../../services/emacs/shapes.ts'
import {confineChecks} from './checks.ts'
import {explainCaution, SEVERITY_RANK, type ShownProblem} from './problems.ts'

const LINES_AROUND_POINT = 5

/** The text that the user most likely means. */
export interface FocusText {
  of: 'selection' | 'definition' | 'point'
  start: BufferPosition
  lastLine: number
  text: string
  /** False if Emacs has sent only the start of it. */
  isWhole: boolean
}

export interface Focus extends AdmittedBuffer, Pick<BufferFocus, 'projectRoot' | 'point' | 'narrowing' | 'selection'> {
  definition: Exclude<BufferFocus['definition'], 'unknown'>
  /** Null where the text is withheld, and the diagnostics with it. */
  excerpt: FocusText | null
  checks: BufferCheck[]
  problems: ShownProblem[]
}

export async function readFocus(
  admitted: AdmittedBuffer,
  context: Pick<BufferContext, 'boundary' | 'bridge' | 'warn'> & {budget: number},
): Promise<Focus> {
  const {boundary, bridge, budget, warn} = context
  const {buffer, caution} = admitted
  const id = {name: buffer.name, file: buffer.file}
  const found = await bridge.callEmacs('buffer-focus', {...id, withText: caution === undefined, maxLength: budget})
  const {text, projectRoot, point, narrowing, selection} = found
  const place = {...admitted, projectRoot, point, narrowing}

  if (text === null || isSecretText(text, admitted.path.real, boundary)) {
    warn(explainWithheld(admitted, text))
    const bounds = selection && {...selection, text: null}
    return {...place, selection: bounds, definition: null, excerpt: null, checks: [], problems: []}
  }
  if (buffer.isStale) warn(`The file of ${inline(buffer.name)} has changed since it was read; read_file shows that.`)
  if (found.definition === 'unknown') warn('Emacs could not tell which definition point is in.')
  const definition = found.definition === 'unknown' ? null : found.definition
  const checks = await bridge.callEmacs('buffer-checks', id)
  const problems = confineChecks(checks, admitted, text, context).sort(byRelevance(admitted, point))
  return {
    ...place,
    selection,
    definition,
    excerpt: chooseExcerpt(text, {point, selection, definition}),
    checks,
    problems,
  }
}

function explainWithheld({buffer, caution}: AdmittedBuffer, text: string | null): string {
  if (caution) return explainCaution(caution)
  return `The text of ${inline(buffer.name)} was withheld, as it is ${text === null ? 'too large' : 'a secret'}.`
}

function chooseExcerpt(
  text: string,
  {point, selection, definition}: Pick<Focus, 'point' | 'selection' | 'definition'>,
): FocusText {
  if (selection?.text) {
    const {start, end, isRectangle, length} = selection
    const lastLine = end.column === 1 && !isRectangle ? end.line - 1 : end.line
    return {of: 'selection', start, lastLine, text: selection.text, isWhole: [...selection.text].length === length}
  }
  const {first, last}: LineSpan = definition?.lines ?? {
    first: Math.max(1, point.line - LINES_AROUND_POINT),
    last: point.line + LINES_AROUND_POINT,
  }
  const lines = text.split(/(?<=\n)/, last).slice(first - 1)
  return {
    of: definition ? 'definition' : 'point',
    start: {line: first, column: 1},
    lastLine: first + lines.length - 1,
    text: lines.join(''),
    isWhole: true,
  }
}

/** "This error" is the one on the line of point, or else the nearest of the worst. */
function byRelevance({path}: AdmittedBuffer, point: BufferPosition): (a: ShownProblem, b: ShownProblem) => number {
  const distanceOf = (problem: ShownProblem): number =>
    problem.line !== null && (problem.path ?? path.shown) === path.shown
      ? Math.abs(problem.line - point.line)
      : Number.MAX_SAFE_INTEGER
  return (a, b) =>
    Math.sign(distanceOf(a)) - Math.sign(distanceOf(b)) ||
    SEVERITY_RANK[a.severity] - SEVERITY_RANK[b.severity] ||
    distanceOf(a) - distanceOf(b)
}
