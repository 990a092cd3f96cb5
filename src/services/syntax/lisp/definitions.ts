import {climberOver, type FlatDefinition, startsItsLine, type TextRange, toSignature} from '../model/model.ts'
import {type Defined, definedBy, docstringOf, slotsOf} from './definers.ts'
import type {LispFile} from './file.ts'
import {type Form, headOf, isPrefixed} from './reader.ts'

export const AUTOLOAD_COOKIE = /^;;;###(\w+-)?autoload\b/

/** Three semicolons start a heading of the file, which does not belong to the definition below it. */
const HEADING = /^;;;(?!###)|^#!|-\*-/

const MAX_SHOWN_VALUE = 40

/** Each definition at the top, or within a form such as `when` or `with-eval-after-load`. */
export function* definitionsIn(forms: Form[]): Generator<[Form, Defined]> {
  for (const form of forms) {
    if (form.type !== 'list' || isPrefixed(form)) continue
    const defined = definedBy(form)
    if (defined) yield [form, defined]
    if (!defined || defined.kind === 'package') yield* definitionsIn(form.items)
  }
}

export function describeDefinitions({forms, comments}: LispFile, text: string): FlatDefinition[] {
  const textOf = ({start, end}: TextRange): string => text.slice(start, end)
  const ownLines = comments.filter((comment) => startsItsLine(text, comment.start) && !HEADING.test(textOf(comment)))
  const climbComments = climberOver(ownLines, text)
  // A cookie with a form after it autoloads that form, which as a rule is a stand-in for the definition below.
  const cookies = ownLines.filter((comment) => AUTOLOAD_COOKIE.test(textOf(comment)))

  return [...definitionsIn(forms)].flatMap(([form, defined]) => {
    const {start, end} = form
    const commentStart = climbComments(start)
    const docstring = docstringOf(defined)
    const definition: FlatDefinition = {
      name: defined.name.name,
      kind: defined.kind,
      nameStart: defined.name.start,
      start,
      end,
      commentStart,
      signature: signatureOf(form, defined, textOf),
      docstring: docstring && unescapeString(textOf(docstring)),
      definer: headOf(form),
      cookieStart: cookies.find((cookie) => commentStart <= cookie.start && cookie.start < start)?.start,
      scopeName: defined.kind === 'package' ? null : undefined,
    }
    const slots = slotsOf(defined).map(({name, whole}) => ({
      name: name.name,
      kind: 'field',
      nameStart: name.start,
      start: whole.start,
      end: whole.end,
      commentStart: climbComments(whole.start),
      signature: name.name,
    }))
    return [definition, ...slots]
  })
}

/** Up to its argument list, or with its value or its parent if that is short. */
function signatureOf(form: Form, defined: Defined, textOf: (range: TextRange) => string): string {
  const [next] = defined.rest
  const isShort = next !== undefined && next !== docstringOf(defined) && next.end - next.start <= MAX_SHOWN_VALUE
  const isShown = defined.takesParameters || (isShort && !next.name.startsWith(':') && defined.kind !== 'struct')
  const last = (isShown ? next : undefined) ?? form.items[1] ?? form
  const head = defined.kind === 'struct' ? `(${headOf(form)} ${defined.name.name}` : textOf({...form, end: last.end})
  return `${toSignature(head.replace(/(?<=\s);.*/g, ''))})`
}

/** Any other escape is kept, as it means something to Emacs's help. */
const unescapeString = (literal: string): string => literal.slice(1, -1).replace(/\\\r?\n|\\(["\\(])/g, '$1')
