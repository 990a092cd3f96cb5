// Why a pattern matches in none of the files. Each likely slip is tried, and the first that would match is named.
import {checkDeadline, type Deadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {inEitherForm} from '../../base/unicode.ts'
import {escapeRegExp, inline} from '../../base/wording.ts'
import {Document, type EditContext} from '../../services/text/document.ts'
import {withoutWarnings} from '../../services/text/source.ts'
import {literalSubstitution, regexSubstitution, type Substitution} from './substitution.ts'

const MAX_FILES_TRIED = 200

interface FailedReplacement {
  pattern: string
  replacement: string
  regex: boolean
}

type Slip = [substitute: () => Substitution, explain: (file: string) => string]

const USUAL_ADVICE =
  'Look with search_in_files. To reach a hidden file, name it in path or glob; to reach an ignored one, in path.'

function slipsOf({pattern, replacement, regex}: FailedReplacement): Slip[] {
  const asRegex = (source: string) => () => regexSubstitution(source, '$&')
  const asText = (text: string) => () => literalSubstitution(text, text)
  const source = regex ? pattern : escapeRegExp(pattern)
  const slips: (Slip | false)[] = [
    // Mere punctuation, or a letter or two, is found everywhere and proves nothing.
    /[\p{L}\p{N}]{3}/u.test(replacement) &&
      !pattern.includes(replacement) && [
        asText(replacement),
        (file) => `The replacement is already in ${file}, so this may have been done before.`,
      ],
    regex && [asText(pattern), (file) => `As plain text it is in ${file}: leave regex out.`],
    // A group that repeats could take any time, in a text that was never meant for a regular expression.
    !regex &&
      !/\)[*+{]/.test(pattern) && [
        asRegex(pattern),
        (file) => `As a regular expression it matches in ${file}: set regex.`,
      ],
    [asRegex(`(?i)${source}`), (file) => `In another case it is in ${file}. With regex, a leading (?i) ignores case.`],
    regex && [
      asRegex(`(?:${pattern})|\\n(?!)`),
      (file) => `Across lines it matches in ${file}. For that, write \\n in the pattern, or start it with (?s).`,
    ],
    !regex && [
      asRegex(source.trim().replace(/\s+/g, '(?:\\s|\\n)*')),
      (file) => `With other white space it is in ${file}. Copy it from there.`,
    ],
    !regex && [
      asRegex(source.replace(/['"`‘’“”]/g, '[\'"`‘’“”]')),
      (file) => `With other quotes it is in ${file}. Copy it from there.`,
    ],
    [
      asRegex(source.replace(/\p{L}\p{M}*/gu, inEitherForm)),
      (file) => `With its accents composed another way it is in ${file}. With regex, write \\S+ for those letters.`,
    ],
  ]
  return slips.filter((slip) => slip !== false)
}

/** `where` ends the message. `findFiles` gives those in which a substitution may match. */
export async function noMatchAnywhere(
  attempt: FailedReplacement,
  where: string,
  findFiles: (substitution: Substitution) => Promise<NamedPath[]>,
  context: EditContext & Pick<Deadline, 'compute' | 'signal' | 'softDeadline'>,
): Promise<ToolError> {
  const withHint = (hint: string): ToolError => new ToolError('no_match', `Nothing matches ${where}`, hint)
  for (const [substitute, explain] of slipsOf(attempt)) {
    try {
      const substitution = substitute()
      for (const path of (await findFiles(substitution)).slice(0, MAX_FILES_TRIED)) {
        await checkDeadline(context.softDeadline)
        const document = await Document.open(path, withoutWarnings(context)).catch(() => undefined)
        if (document && (await substitution.applyTo(document, context))) return withHint(explain(inline(path.shown)))
      }
    } catch (error) {
      if (!(error instanceof ToolError) || error.code === 'cancelled') throw error
      if (error.code === 'timeout') break
    }
  }
  return withHint(USUAL_ADVICE)
}
