// What replace_in_files does to one text, whether its pattern is literal or a regular expression.
import {checkDeadline, type Deadline} from '../../base/deadline.ts'
import {isToolError, ToolError} from '../../base/errors.ts'
import {inline} from '../../base/wording.ts'
import type {Document} from '../../services/text/document.ts'
import {withLineFeeds} from '../../services/text/line-ends.ts'
import {type Splice, splicesBetween} from '../../services/text/splices.ts'
import {parseRegex, parseTemplate, type Regex, type ReplacementTemplate} from './regex.ts'
import {type Edited, occursIn, replace} from './replace.ts'
import {refuseIfMaySplitCharacter} from './split-characters.ts'

type Timing = Pick<Deadline, 'compute' | 'signal'>

export interface Substitution extends Pick<Regex, 'clue' | 'ignoresCase'> {
  /** Undefined if nothing matches. */
  applyTo(document: Document, context: Timing): Promise<Edited | undefined>
}

export const literalSubstitution = (oldText: string, newText: string): Substitution => ({
  clue: oldText,
  ignoresCase: false,
  applyTo: async (document, context) =>
    occursIn(document, oldText) ? replace(document, {oldText, newText, all: true}, context) : undefined,
})

export function regexSubstitution(pattern: string, replacement: string): Substitution {
  const regex = parseRegex(withLineFeeds(pattern))
  const template = parseTemplate(withLineFeeds(replacement), regex)
  return {...regex, applyTo: (document, context) => replaceByRegex(document, regex, template, context)}
}

async function replaceByRegex(
  document: Document,
  regex: Regex,
  template: ReplacementTemplate,
  {compute, signal}: Timing,
): Promise<Edited | undefined> {
  const {view, path} = document
  const afterWideLetters = new Set<string>()
  let count = 0
  function* splices(): Generator<Splice> {
    for (const {at, match} of findMatches(view, regex)) {
      count++
      if (match[0] !== '' && view.charCodeAt(at - 1) > 0x7f) afterWideLetters.add(match[0])
      for (const {start, end, text} of splicesBetween(match[0], template(match)))
        yield {start: at + start, end: at + end, text}
    }
  }
  let edited: Document | undefined
  try {
    edited = compute(() => (findMatches(view, regex).next().done ? undefined : document.edit(splices())))
  } catch (error) {
    // The engine's own stack overflows with a RangeError.
    if (!isToolError(error, 'timeout') && !(error instanceof RangeError)) throw error
    const hint = 'Nothing was written. Avoid a repeat within a repeat, such as (a+)+, or narrow path or glob.'
    throw new ToolError('timeout', `The pattern did not get to the end of ${inline(path.shown)}`, hint)
  }
  for (const text of afterWideLetters) {
    await checkDeadline(signal)
    await refuseIfMaySplitCharacter(document, text)
  }
  return edited && {document: edited, count}
}

function* findMatches(text: string, {expression, spansLines}: Regex): Generator<{at: number; match: RegExpExecArray}> {
  for (let start = 0; start < text.length; ) {
    const feed = spansLines ? -1 : text.indexOf('\n', start)
    const end = feed === -1 ? text.length : feed
    const part = text.slice(start, end)
    // `matchAll` copies the expression, which takes longer than to try it on a line.
    for (const match of part.search(expression) === -1 ? [] : part.matchAll(expression)) {
      // No line starts after the final line feed.
      if (match.index < part.length || !part.endsWith('\n')) yield {at: start + match.index, match}
    }
    start = end + 1
  }
}
