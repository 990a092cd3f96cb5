// The syntax errors that a change introduces. They are only warned of, so that a broken file can be mended in steps.
import {checkDeadline} from '../../base/deadline.ts'
import {isToolError} from '../../base/errors.ts'
import {count, inline, listSome} from '../../base/wording.ts'
import {isJson, isMarkup, type LanguageName, languageOf} from '../syntax/model/languages.ts'
import {positionAfter, type TextPosition} from '../text/lines.ts'
import type {ChangeSet} from './change-set.ts'
import {isOpaque, viewOf} from './contents.ts'
import type {ChangeContext} from './context.ts'

export interface SyntaxErrorPlace {
  path: string
  line: number
  column: number
  message: string
}

export interface SyntaxReport {
  errors: SyntaxErrorPlace[]
  warnings: string[]
}

interface FoundError {
  error: SyntaxErrorPlace
  warning: string
}

interface ChangedText {
  shown: string
  language: LanguageName
  before: string
  after: string
}

/** Later errors in a file mostly follow from its first. */
const MAX_PER_FILE = 3
const MAX_WARNED = 10

/** A change of very many files is not held up for longer than this. */
const MAX_CHECKING_MS = 5000

export async function checkSyntax(
  changes: ChangeSet,
  {boundary, signal, softDeadline}: Pick<ChangeContext, 'boundary' | 'signal' | 'softDeadline'>,
): Promise<SyntaxReport> {
  const found: FoundError[] = []
  const unchecked: string[] = []
  const stopAt = Date.now() + MAX_CHECKING_MS
  for (const text of changedTexts(changes, (path) => boundary.show(path))) {
    await checkDeadline(signal)
    const errors = softDeadline.aborted || Date.now() > stopAt ? undefined : await checkText(text)
    if (errors) found.push(...errors)
    else unchecked.push(inline(text.shown))
  }
  const warnings = found.slice(0, MAX_WARNED).map(({warning}) => warning)
  const rest = found.slice(MAX_WARNED).map(({error}) => inline(error.path))
  if (rest.length > 0)
    warnings.push(`It introduces ${count(rest.length, 'more syntax error')}, in ${listSome([...new Set(rest)])}.`)
  if (unchecked.length > 0)
    warnings.push(`The syntax of ${listSome(unchecked)} was not checked, as that would take too long.`)
  return {errors: found.map(({error}) => error), warnings}
}

/** What a build has written into an ignored folder is nobody's to mend. */
function* changedTexts(changes: ChangeSet, show: (path: string) => string): Generator<ChangedText> {
  const writes = changes.steps.flatMap((step) =>
    step.action === 'write' && !step.summarisedIn && !step.isOutput ? step : [],
  )
  for (const step of [...writes, ...changes.buffers]) {
    const [before, after] = changes.contentsOf(step)
    if (!after || isOpaque(after)) continue
    const name = 'action' in step ? step.path : (step.path ?? step.name)
    const language = languageOf(name, viewOf(after))
    if (language && !isMarkup(language))
      yield {shown: step.path === null ? name : show(name), language, before: viewOf(before), after: viewOf(after)}
  }
}

/** Undefined if the text is too large to be checked. */
async function checkText({shown, language, before, after}: ChangedText): Promise<FoundError[] | undefined> {
  const {maxLengthOf} = await import('../syntax/syntax.ts')
  if (Math.max(before.length, after.length) > maxLengthOf(language)) return undefined
  const {findIntroducedFaults} = await import('../syntax/introduced.ts')
  const introduced = await findIntroducedFaults(language, before, after).catch((error) => {
    if (!isToolError(error, 'too_large')) throw error
  })
  if (!introduced) return undefined
  const positionOf = (offset: number): TextPosition => positionAfter({line: 1, column: 1}, after.slice(0, offset))
  return introduced.faults.slice(0, MAX_PER_FILE).map(({offset, message, change}, index) => {
    const {line, column} = positionOf(offset)
    const changeLine = positionOf(change ?? offset).line
    const cause = Math.abs(changeLine - line) > 1 ? ` (the change is at line ${changeLine})` : ''
    const doubt = index === 0 ? doubtAbout(language, introduced.hadFaults) : ''
    return {
      error: {path: shown, line, column, message},
      warning: `The change introduces a syntax error at ${inline(shown)}:${line}: ${message}${cause}.${doubt}`,
    }
  })
}

/** The readers of Lisp and JSON are exact, and a grammar is not. */
function doubtAbout(language: LanguageName, hadFaults: boolean): string {
  if (language === 'c' || language === 'cpp') return ' Macros are not expanded, so one can look like an error.'
  if (language === 'lisp' || isJson(language)) return ''
  if (hadFaults) return ' The file did not parse before either, so this may follow from that.'
  return ' The parser is no compiler, and can mistake rare syntax for an error.'
}
