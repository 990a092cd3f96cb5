import * as z from 'zod/mini'
import {toDotPath} from 'zod/v4/core'
import {ToolError} from '../../base/errors.ts'
import {parseJson, parseJsonObject} from '../../base/json.ts'
import {suggest} from '../../base/nearest.ts'
import {EFFECTS, type Rule} from './permissions.ts'

const AN_OBJECT = 'must be an object'
const listOf = <Item extends z.ZodMiniType>(item: Item) => z.optional(z.array(item, 'must be a list'))
const string = z.string('must be a string')
const boolean = z.boolean('must be true or false')
const folder = string.check(z.regex(/^(\/|~\/|~$)/, 'must be an absolute path, or start with ~'))
const pattern = string.check(z.minLength(1, 'must not be empty'))

const rule = z
  .strictObject(
    {
      tool: z.optional(pattern),
      effect: z.optional(z.enum(EFFECTS, `must be one of ${EFFECTS.join(', ')}`)),
      path: z.optional(pattern.check(z.regex(/^(?!\.\.?(\/|$))/, 'must not be relative to a working directory'))),
      host: z.optional(pattern),
      command: z.optional(pattern),
      buffer: z.optional(pattern),
    },
    AN_OBJECT,
  )
  .check(
    z.refine((keys) => Object.keys(keys).length > 0, 'must name a tool, an effect or a pattern'),
    z.refine(
      ({path, host, command, buffer}) => [path, host, command, buffer].filter(Boolean).length < 2,
      'can have only one of path, host, command and buffer',
    ),
  )

const search = z
  .strictObject(
    {
      provider: z.enum(['searxng', 'brave', 'duckduckgo'], 'must be searxng, brave or duckduckgo'),
      url: z.optional(
        string.check(z.refine((url) => /^https?:/.test(url) && URL.canParse(url), 'must be an http or https URL')),
      ),
      api_key: z.optional(string.check(z.regex(/^[!-~]+$/, 'must be ASCII without spaces'))),
    },
    AN_OBJECT,
  )
  .check(
    z.refine(({provider, url}) => provider !== 'searxng' || url !== undefined, 'needs a url for searxng'),
    z.refine(({provider, api_key}) => provider !== 'brave' || api_key !== undefined, 'needs an api_key for brave'),
  )

const host = pattern.check(z.regex(/^[^/\s]+$/, 'must be a host, without a scheme or a path'))

/** Patterns to add to a built-in list, and exceptions from it. */
const amendments = z.optional(z.strictObject({add: listOf(pattern), allow: listOf(pattern)}, AN_OBJECT))

const anyObject = z.optional(z.record(z.string(), z.unknown(), AN_OBJECT))
const positive = z.optional(z.number('must be a number').check(z.positive('must be above 0')))

const languageServer = z.strictObject(
  {
    cmd: listOf(pattern),
    extensions: listOf(pattern),
    language_id: z.optional(pattern),
    root_markers: listOf(pattern),
    settings: anyObject,
    initialization_options: anyObject,
    name_characters: z.optional(string),
    runs_project_code: z.optional(boolean),
  },
  AN_OBJECT,
)

const schema = z.strictObject({
  roots: listOf(folder),
  secrets: amendments,
  private_modes: amendments,
  babel: z.optional(
    z.strictObject(
      {languages: listOf(pattern), allow_lisp: z.optional(boolean), max_sessions: positive, idle_minutes: positive},
      AN_OBJECT,
    ),
  ),
  permissions: z.optional(z.strictObject({allow: listOf(rule), ask: listOf(rule), deny: listOf(rule)}, AN_OBJECT)),
  lsp: z.optional(
    z.strictObject(
      {
        servers: z.optional(z.record(z.string(), languageServer, AN_OBJECT)),
        max_servers: positive,
        idle_minutes: positive,
      },
      AN_OBJECT,
    ),
  ),
  transcript: z.optional(
    z.strictObject(
      {enabled: z.optional(boolean), folded: z.optional(z.record(z.string(), boolean, AN_OBJECT))},
      AN_OBJECT,
    ),
  ),
  shell: z.optional(
    z.strictObject({enabled: z.optional(boolean), folders: listOf(folder), job_minutes: positive}, AN_OBJECT),
  ),
  web: z.optional(
    z.strictObject({allow_hosts: listOf(host), deny_hosts: listOf(host), search: z.optional(search)}, AN_OBJECT),
  ),
})

export type Config = z.infer<typeof schema>

export const parseConfig = (bytes: Buffer, file: string): Config => checkConfig(parseJsonObject(bytes, file), file)

/** A JSON list of allow rules, from elsewhere than the config file. */
export function parseRules(json: string, origin: string): Rule[] {
  return checkConfig({permissions: {allow: parseJson(json, origin)}}, origin).permissions?.allow ?? []
}

export const findMistakes = (bytes: Buffer, file: string): ToolError[] =>
  schema.safeParse(parseJsonObject(bytes, file)).error?.issues.flatMap((issue) => mistakesOf(issue, file)) ?? []

function checkConfig(value: unknown, file: string): Config {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  throw result.error.issues.flatMap((issue) => mistakesOf(issue, file))[0]
}

function mistakesOf(issue: z.core.$ZodIssue, file: string): ToolError[] {
  const advice = `Ask the user to mend ${file}.`
  const mistake = (path: PropertyKey[], problem: string, hint: string): ToolError =>
    new ToolError('invalid_input', `The config key ${toDotPath(path)} ${problem}`, hint, {file, key: toDotPath(path)})
  if (issue.code !== 'unrecognized_keys') return [mistake(issue.path, issue.message, advice)]
  // A key that belongs elsewhere is not its own correction.
  const hintFor = (key: string): string =>
    suggest(
      key,
      keysOf(schema).filter((other) => other !== key),
      advice,
    )
  return issue.keys.map((key) => mistake([...issue.path, key], 'is unknown', hintFor(key)))
}

/** The names of all keys, at any depth. */
function keysOf(type: z.core.$ZodType): string[] {
  if (type instanceof z.ZodMiniOptional) return keysOf(type.def.innerType)
  if (type instanceof z.ZodMiniArray) return keysOf(type.def.element)
  if (type instanceof z.ZodMiniRecord) return keysOf(type.def.valueType)
  if (!(type instanceof z.ZodMiniObject)) return []
  return Object.entries<z.core.$ZodType>(type.shape).flatMap(([key, inner]) => [key, ...keysOf(inner)])
}
