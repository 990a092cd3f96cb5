import * as z from 'zod/mini'
import {toDotPath} from 'zod/v4/core'
import {ToolError} from '../errors.ts'
import {parseJsonObject} from '../json.ts'
import {suggest} from '../nearest.ts'

const AN_OBJECT = 'must be an object'
const listOf = <Item extends z.ZodMiniType>(item: Item) => z.optional(z.array(item, 'must be a list'))
const string = z.string('must be a string')
const folder = string.check(z.regex(/^(\/|~\/|~$)/, 'must be an absolute path, or start with ~'))
const pattern = string.check(z.minLength(1, 'must not be empty'))

const schema = z.strictObject({
  roots: listOf(folder),
  secrets: z.optional(z.strictObject({add: listOf(pattern), allow: listOf(pattern)}, AN_OBJECT)),
})

export type Config = z.infer<typeof schema>

export function parseConfig(bytes: Buffer, file: string): Config {
  const result = schema.safeParse(parseJsonObject(bytes, file))
  if (result.success) return result.data

  const [issue] = result.error.issues as [z.core.$ZodIssue]
  const unknownKey = issue.code === 'unrecognized_keys' ? issue.keys[0] : undefined
  const key = toDotPath(unknownKey === undefined ? issue.path : [...issue.path, unknownKey])
  const advice = `Ask the user to mend ${file}.`
  const [problem, hint] =
    unknownKey === undefined ? [issue.message, advice] : ['is unknown', suggest(unknownKey, keysOf(schema), advice)]
  throw new ToolError('invalid_input', `The config key ${key} ${problem}`, hint, {file, key})
}

/** The names of all keys, at any depth. */
function keysOf(type: z.core.$ZodType): string[] {
  if (type instanceof z.ZodMiniOptional) return keysOf(type.def.innerType)
  if (!(type instanceof z.ZodMiniObject)) return []
  return Object.entries<z.core.$ZodType>(type.shape).flatMap(([key, inner]) => [key, ...keysOf(inner)])
}
