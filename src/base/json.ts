import {readByteOrderMark} from './byte-order-mark.ts'
import {messageOf, ToolError} from './errors.ts'

const MAX_DEPTH = 100

/** Reads JSON as editors and shells save it: UTF-8, or UTF-16 with a byte order mark. */
export function parseJson(source: Buffer | string, origin: string): unknown {
  let value: unknown
  try {
    value = JSON.parse(typeof source === 'string' ? source.replace(/^\ufeff/, '') : decode(source))
  } catch (error) {
    const hint = 'JSON is UTF-8, has double quotes, and has no comments and no comma after a last item.'
    // V8 quotes the text around the mistake, which in the config may be a key.
    const reason = messageOf(error).replace(/, (\.\.\.)?".*/s, '')
    throw new ToolError('invalid_input', `${origin} is not valid JSON: ${reason}`, hint)
  }
  refuseIfDeep(value, origin)
  return value
}

/** JSON can be read at any depth, but whatever writes or copies it runs out of stack. */
export function refuseIfDeep(value: unknown, origin: string, depth = 0): void {
  if (typeof value !== 'object' || value === null) return
  if (depth >= MAX_DEPTH) {
    const message = `${origin} is nested more than ${MAX_DEPTH} deep`
    throw new ToolError('invalid_input', message, 'Look for brackets that were repeated by mistake.')
  }
  for (const inner of Object.values(value)) refuseIfDeep(inner, origin, depth + 1)
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

export function parseJsonObject(source: Buffer | string, origin: string): Record<string, unknown> {
  const value = parseJson(source, origin)
  if (isObject(value)) return value
  throw new ToolError(
    'invalid_input',
    `${origin} is not a JSON object`,
    'It must be one JSON object, such as {"name": "value"}.',
  )
}

/** JSON is Unicode by its standard, and may hold settings and paths, so nothing is guessed and no bad byte passes. */
const decode = (bytes: Buffer): string => new TextDecoder(readByteOrderMark(bytes)?.name, {fatal: true}).decode(bytes)

/** JSON that any parser takes: half of a surrogate pair becomes U+FFFD. */
export function toJson(value: unknown, indent?: number): string {
  const json = JSON.stringify(value, null, indent)
  // Such a half is written as an escape. The walk that mends it is several times slower.
  if (!/\\ud[89a-f]/.test(json)) return json
  return JSON.stringify(
    value,
    (_key, inner: unknown) => (typeof inner === 'string' ? inner.toWellFormed() : inner),
    indent,
  )
}
