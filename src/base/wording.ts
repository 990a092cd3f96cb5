/** `count(1, 'match', 'matches')` is "1 match". */
export const count = (amount: number, one: string, many = `${one}s`): string => `${amount} ${amount === 1 ? one : many}`

/** At most `length` UTF-16 units from the start, never half of a character. */
export const head = (text: string, length: number): string =>
  text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, '')

export const clip = (text: string, length: number): string => (text.length <= length ? text : `${head(text, length)}…`)

/** The first of the longest, or an empty text if there is none. */
export const longestOf = (texts: string[]): string =>
  texts.reduce((longest, text) => (text.length > longest.length ? text : longest), '')

/** Each line keeps its line feed, so that joined they are the text. */
export const linesWithEnds = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []

/** A name as it is, or as a JSON string when it would break its line or could not be copied from it. */
export const inline = (name: string): string => (/[\0-\x1f]|^[" ]| $/.test(name) ? JSON.stringify(name) : name)

/** The caller's own text, short enough to repeat in a summary or an error. */
export const quoteClipped = (text: string): string => inline(clip(text, 100))

export const oneLine = (text: string): string => text.replace(/\s*[\r\n]\s*/g, ' ')

const MAX_LISTED = 5

/** For a sentence: "a, b, c, d, e and 2 more". */
export function listSome(names: string[], most = MAX_LISTED): string {
  const rest = names.length - most
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '')
}

export const lineRange = (first: number, length: number): string =>
  length > 1 ? `lines ${first}-${first + length - 1}` : `line ${first}`

export function byteSize(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3))
  return power === 0 ? `${bytes} B` : `${(bytes / 1000 ** power).toFixed(1)} ${' kMGT'[power]}B`
}

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

export const snakeCase = (name: string): string => name.replaceAll('-', '_')

export const kebabCase = (name: string): string => name.replaceAll('_', '-')

/** Somebody's text within a preview, where none of its lines must pass for one of ours, or for part of a diff. */
export const indented = (text: string): string => `${text.replace(/\n$/, '').replace(/^/gm, '    ')}\n`

/** A text of which perhaps only the ends were kept. */
export interface Ends {
  head: string
  tail: string
  length: number
}

/** The start and the end of a text, `length` UTF-16 units in all. */
export function headAndTail(text: string | Ends, length: number): string {
  const whole = typeof text === 'string' ? {head: text, tail: text, length: text.length} : text
  if (whole.length <= Math.min(length, whole.head.length)) return whole.head
  const start = head(whole.head, Math.ceil(length / 2))
  const end = whole.tail.slice(-Math.floor(length / 2)).replace(/^[\udc00-\udfff]/, '')
  return `${start}\n[${whole.length - start.length - end.length} characters left out]\n${end}`
}

/** To name a file after some text. It is FNV-1a, since `node:crypto` takes milliseconds to load. */
export function shortHash(text: string): string {
  let hash = 0xcbf29ce484222325n
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n)
  return hash.toString(36)
}

/** A word of a command line that a person may copy. */
export const quoteForShell = (word: string): string =>
  /^\w[\w./~-]*$|^[.-][\w-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`
