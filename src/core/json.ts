import {ToolError} from './errors.ts'

/** Reads a JSON object as editors and shells save it: UTF-8, or UTF-16 with a byte order mark. */
export function parseJsonObject(source: Buffer | string, origin: string): Record<string, unknown> {
  const hint = 'It must be one JSON object in UTF-8, such as {"name": "value"}.'
  let value: unknown
  try {
    value = JSON.parse(typeof source === 'string' ? source.replace(/^\ufeff/, '') : decode(source))
  } catch (error) {
    throw new ToolError('invalid_input', `${origin} is not valid JSON: ${(error as Error).message}`, hint)
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new ToolError('invalid_input', `${origin} is not a JSON object`, hint)
  }
  return value as Record<string, unknown>
}

function decode(bytes: Buffer): string {
  const encoding = {fffe: 'utf-16le', feff: 'utf-16be'}[bytes.toString('hex', 0, 2)] ?? 'utf-8'
  return new TextDecoder(encoding, {fatal: true}).decode(bytes)
}

/** JSON that any parser takes: half of a surrogate pair becomes U+FFFD. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, (_key, inner: unknown) => (typeof inner === 'string' ? inner.toWellFormed() : inner), indent)
