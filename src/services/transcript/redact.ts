// The transcript holds no text of a file, and nothing that looks like a credential.
import type {Parameters} from '../../base/arguments/parameters.ts'
import {isObject} from '../../base/json.ts'
import {clip} from '../../base/wording.ts'

const MAX_LENGTH = 300
const MAX_ITEMS = 20

const SECRET_WORD =
  'passw(?:or)?d|_pass\\b|passphrase|pwd|secret|token|credential|authorization|cookie|signature|(?:api|access|private)[-_]?key|\\bkey|\\bsig'

const PRIVATE_ARGUMENT = new RegExp(`${SECRET_WORD}|_key$|^(content|contents|body)$`, 'i')

/** In each of these, the first group is what comes before the secret, and is kept. */
const SECRETS = [
  /(\/\/)[^/\s@]+(?=@)/g,
  /( (?:-u|--user) +[^\s:]+:)\S+/g,
  /(\b(?:Bearer|Basic) +)[\w.~+/=-]{8,}/g,
  new RegExp(`((?:${SECRET_WORD})\\w*["']?\\s*[=:]\\s*|--(?:${SECRET_WORD})\\w* +)(?:"[^"]*"|'[^']*'|[^\\s&]+)`, 'gi'),
  /()\b(?:sk-[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|AKIA[0-9A-Z]{16}|AIza[\w-]{30,}|eyJ[\w-]{10,}\.[\w.-]+)/g,
]

export const redacted = (text: string): string =>
  SECRETS.reduce((rest, pattern) => rest.replace(pattern, '$1[hidden]'), clip(text, MAX_LENGTH))

export function loggedArguments(parameters: Parameters, given: Record<string, unknown>): Record<string, unknown> {
  const toLogged = (name: string, value: unknown): unknown => {
    const {verbatim, fields} = parameters[name] ?? {}
    if (Array.isArray(value))
      return value
        .slice(0, MAX_ITEMS)
        .map((item) => (fields && isObject(item) ? loggedArguments(fields, item) : toLogged(name, item)))
    if (typeof value !== 'string') return value
    const isText = (verbatim && !verbatim.mayBeLogged) || /\n/.test(value) || value.length > MAX_LENGTH
    return isText || PRIVATE_ARGUMENT.test(name) ? `[${Buffer.byteLength(value)} bytes]` : redacted(value)
  }
  return Object.fromEntries(Object.entries(given).map(([name, value]) => [name, toLogged(name, value)]))
}
