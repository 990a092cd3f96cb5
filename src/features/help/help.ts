// Emacs's own help. Each look-up in answers.ts takes a `HelpContext`, and asks through `callAnyEmacs`: the user's running
// Emacs if that is free, and else a batch one. An `Answered` result says which it was. info.ts reads the Info manuals.
import type {Deadline} from '../../base/deadline.ts'
import type {Environment} from '../../base/folders.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import {callBatchEmacs} from '../../services/emacs/batch.ts'
import type {Bridge} from '../../services/emacs/bridge.ts'
import type {EmacsParameters, EmacsResult, OperationVia} from '../../services/emacs/operations.ts'

/** What a user's Emacs usually has loaded, and a bare one does not even autoload. */
const USUAL_LIBRARIES = [
  'cl-extra',
  'cl-macs',
  'cl-seq',
  'map',
  'pcase',
  'ring',
  'rx',
  'text-property-search',
  'thingatpt',
  'time-date',
]

const FILLER_WORD = /^(a|an|the|of|in|on|to|for|from|with|by|is|are|do|does|how|i|can|and|or|that|it|emacs|elisp)$/

const WORD_ENDING = /(?<=\w{4})(ing|ed|es|(?<!s)s|e)$/

const SECRET_NAME =
  /passw|passphrase|secret|token|credential|cookie|oauth|auth-source|authinfo|api-?key|(^|-)(keys?|auth|pass|pin|pwd?|pat|creds?)$|-(backends?|providers?|environment)$|kill-ring/i

/** What a look-up needs of a call. Each function takes the part that it uses. */
export interface HelpContext extends Confinement, Pick<Deadline, 'compute' | 'signal'> {
  bridge: Bridge
  budget: number
  env: Environment
}

export interface Answered<Result> {
  result: Result
  emacs: 'live' | 'batch'
}

export async function callAnyEmacs<Name extends OperationVia<'bridge'> & OperationVia<'batch'>>(
  operation: Name,
  parameters: EmacsParameters<Name>,
  {bridge, env, signal}: Pick<HelpContext, 'bridge' | 'env' | 'signal'>,
): Promise<Answered<EmacsResult<Name>>> {
  const live = await bridge.callEmacsIfFree(operation, parameters, 'a batch Emacs was asked instead')
  if (live !== undefined) return {result: live, emacs: 'live'}
  const result = await callBatchEmacs(operation, parameters, {env, signal, libraries: USUAL_LIBRARIES})
  return {result, emacs: 'batch'}
}

export const describeEmacs = ({emacs}: Answered<unknown>): string =>
  emacs === 'live' ? "the user's running Emacs" : "a batch Emacs, without the user's packages"

export const looksSecret = (name: string | null): boolean => SECRET_NAME.test(name ?? '')

/** The words of a question that carry its meaning, cut to their stems. */
export function keywordsOf(query: string): string[] {
  const all = query.toLowerCase().match(/[^\s,?"'`()_-]+/g) ?? [query]
  const meaningful = all.filter((word) => !FILLER_WORD.test(word))
  const words = meaningful.length > 0 ? meaningful : all
  return [...new Set(words.map((word) => word.replace(WORD_ENDING, '')))]
}
