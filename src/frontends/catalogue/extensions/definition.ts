// What an extension hands over is checked at once, so that a mistake is named when it loads and not when it is used.
import * as z from 'zod/mini'
import {toDotPath} from 'zod/v4/core'
import {suggest} from '../../../base/nearest.ts'
import {EFFECTS, MODES} from '../../../services/config/permissions.ts'

const callable = z.custom((value) => typeof value === 'function', 'must be a function')
const hook = z.optional(callable)
const string = z.string('must be a string')
const oneOf = (choices: readonly string[]) => z.enum(choices, `must be one of ${choices.join(', ')}`)
const listOf = (item: z.ZodMiniType) => z.optional(z.array(item, 'must be a list'))
const objectOf = (shape: z.core.$ZodShape) => z.strictObject(shape, 'must be an object')

const display = objectOf({title: hook, body: hook, compact: hook, render: hook})

const SHAPES = {
  tool: objectOf({
    name: string.check(z.regex(/^[a-z][a-z0-9_]{0,63}$/, 'must be lower case, with digits and underscores')),
    execute: callable,
    description: z.optional(string),
    parameters: z.optional(z.unknown()),
    effect: z.optional(oneOf(EFFECTS)),
    category: z.optional(string),
    tags: listOf(string),
    summary: z.optional(z.union([string, callable], 'must be a string or a function')),
    modes: listOf(oneOf(MODES)),
    permissionDefaults: z.optional(
      objectOf(Object.fromEntries(MODES.map((mode) => [mode, z.optional(oneOf(['allow', 'ask', 'deny']))]))),
    ),
    approvalPatterns: hook,
    preflight: hook,
    paths: z.optional(z.union([z.array(string), callable], 'must be a list of arguments, or a function')),
    override: z.optional(z.boolean('must be true or false')),
    display: z.optional(display),
  }),
  middleware: objectOf({onCall: hook, onResult: hook, onResponse: hook}),
  display,
  group: objectOf({
    name: string,
    select: objectOf({
      tools: listOf(string),
      categories: listOf(string),
      tags: listOf(string),
      effects: listOf(oneOf(EFFECTS)),
    }),
    min: z.optional(z.int('must be a whole number')),
    bucket: hook,
    view: z.optional(oneOf(['folded', 'open'])),
  }),
  renderer: callable,
}

export function checkShape<Value>(kind: keyof typeof SHAPES, value: Value): Value {
  const shape = SHAPES[kind]
  const [issue] = shape.safeParse(value).error?.issues ?? []
  if (!issue) return value
  if (issue.code !== 'unrecognized_keys') throw new Error(`${toDotPath([kind, ...issue.path])} ${issue.message}`)
  const [key = ''] = issue.keys
  throw new Error(
    `${toDotPath([kind, ...issue.path, key])} is unknown. ${suggest(key, 'shape' in shape ? Object.keys(shape.shape) : [], '')}`.trim(),
  )
}
