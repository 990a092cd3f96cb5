import type {Deadline} from '../../base/deadline.ts'
import type {Environment} from '../../base/folders.ts'
import type {Confinement} from '../../services/access/boundary.ts'
import {callBatchEmacs} from '../../services/emacs/batch.ts'
import type {Bridge} from '../../services/emacs/bridge.ts'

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

const FILLERS = /^(a|an|the|of|in|on|to|for|from|with|by|is|are|do|does|how|i|can|and|or|that|it|emacs|elisp)$/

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

export interface SymbolFacts {
  name: string
  type: string
  signature: string | null
  doc: string
  library: string | null
  aliasOf: string | null
  obsolete: string | null
}

export async function callAnyEmacs<Result>(
  operation: string,
  data: object,
  context: Pick<HelpContext, 'bridge' | 'env' | 'signal'>,
): Promise<Answered<Result>> {
  const live = await context.bridge.callEmacsIfFree<Result>(operation, data, 'a batch Emacs was asked instead')
  if (live !== undefined) return {result: live, emacs: 'live'}
  const result = await callBatchEmacs<Result>(operation, {...data, libraries: USUAL_LIBRARIES}, context)
  return {result, emacs: 'batch'}
}

export const whichEmacs = ({emacs}: Answered<unknown>): string =>
  emacs === 'live' ? "the user's running Emacs" : "a batch Emacs, without the user's packages"

export const looksSecret = (name: string | null): boolean => SECRET_NAME.test(name ?? '')

/** The words of a question that carry its meaning, cut to their stems. */
export function wordsOf(query: string): string[] {
  const all = query.toLowerCase().match(/[^\s,?"'`()_-]+/g) ?? [query]
  const telling = all.filter((word) => !FILLERS.test(word))
  return [
    ...new Set(
      (telling.length > 0 ? telling : all).map((word) => word.replace(/(?<=\w{4})(ing|ed|es|(?<!s)s|e)$/, '')),
    ),
  ]
}
