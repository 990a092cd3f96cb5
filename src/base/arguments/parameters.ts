// The kinds of argument that a tool can declare. They stay within the JSON Schema that every model provider accepts.
// A tool's `Parameters` name each `Parameter`, which holds its `ParameterSchema` and the rules that no schema can say.
// validate.ts checks a call against them, and `ArgumentsOf` is the type that the tool then receives.
import type {AdmittedPath} from '../paths.ts'

export interface ParameterSchema {
  type: 'string' | 'integer' | 'number' | 'boolean' | 'array'
  description: string
  enum?: readonly string[]
  minimum?: number
  default?: string | number | boolean
  items?: ParametersSchema | {type: 'string'}
}

export interface PathRules {
  /** What must be there. With `anything`, nothing need be. */
  expects: 'file' | 'folder' | 'file or folder' | 'something' | 'anything'
  /** A link at the end of the path is meant itself, not its target. */
  keepsLink?: boolean
  /** Names the path argument to start from, should the working directory lead outside that one's repository. */
  inRepositoryOf?: string
  /** Names a flag that takes the place of the default, which is then neither admitted nor received. */
  defaultYieldsTo?: string
}

export interface Parameter<Value = unknown> {
  schema: ParameterSchema
  required?: boolean
  /** A larger count is lowered to this, with a warning. */
  cap?: number
  path?: PathRules
  /** It is a file's text: of any length, with any character. An empty one is a value, unless it `needsText`. */
  verbatim?: {needsText?: boolean; mayBeLogged?: boolean}
  /** Of each item in a list. */
  fields?: Parameters
  /** The pipeline reads it itself: when it is true, the call counts as a read. */
  isDryRun?: true
  /** It leaves results out, so an empty answer names it if it was given. */
  isFilter?: true
  /** Never set. It carries the type that `run` receives. */
  value?: Value
}

export type Parameters = Record<string, Parameter>

export type ArgumentsOf<P extends Parameters> = {
  [Name in keyof P]: P[Name] extends Parameter<infer Value> ? Value : never
}

interface Presence<Value> {
  required?: true
  default?: Value
}

type Received<Value, Rules> = Rules extends {required: true} | {default: unknown; defaultYieldsTo?: undefined}
  ? Value
  : Value | undefined

export function text<const Rules extends Presence<string>>(
  description: string,
  rules?: Rules,
): Parameter<Received<string, Rules>> {
  return {schema: {type: 'string', description, default: rules?.default}, required: rules?.required}
}

export function content<const Rules extends {required?: true; needsText?: true}>(
  description: string,
  rules?: Rules,
): Parameter<Received<string, Rules>> {
  return {schema: {type: 'string', description}, required: rules?.required, verbatim: {needsText: rules?.needsText}}
}

/** At least one flat object. */
export function list<Fields extends Parameters>(description: string, fields: Fields): Parameter<ArgumentsOf<Fields>[]> {
  return {schema: {type: 'array', description, items: toJsonSchema(fields)}, required: true, fields}
}

/** The same, where an empty list counts as none. */
export function optionalList<Fields extends Parameters>(
  description: string,
  fields: Fields,
): Parameter<ArgumentsOf<Fields>[] | undefined> {
  return {...list(description, fields), required: false}
}

export function flag(description: string): Parameter<boolean> {
  return {schema: {type: 'boolean', description, default: false}}
}

export function choice<const Choice extends string, const Rules extends Presence<Choice>>(
  description: string,
  choices: readonly Choice[],
  rules?: Rules,
): Parameter<Received<Choice, Rules>> {
  return {schema: {type: 'string', description, enum: choices, default: rules?.default}, required: rules?.required}
}

export function integer<const Rules extends Presence<number> & {minimum?: number; cap?: number}>(
  description: string,
  rules?: Rules,
): Parameter<Received<number, Rules>> {
  const {required, default: usual, minimum, cap} = rules ?? {}
  // Some clients drop `default` from a schema, so the model reads the limits in the description.
  const limits = [usual && `default ${usual}`, cap && `at most ${cap}`].filter(Boolean).join(', ')
  return {
    schema: {
      type: 'integer',
      description: limits ? `${description} (${limits})` : description,
      minimum,
      default: usual,
    },
    required,
    cap,
  }
}

/** The pipeline admits the path before the tool sees it. */
export function path<const Rules extends Presence<string> & PathRules>(
  description: string,
  rules: Rules,
): Parameter<Received<AdmittedPath, Rules>> {
  return {schema: {type: 'string', description, default: rules.default}, required: rules.required, path: rules}
}

/** A list of paths, each of which the pipeline admits. One path alone counts as a list. */
export function paths<const Rules extends {required?: true} & PathRules>(
  description: string,
  rules: Rules,
): Parameter<Received<AdmittedPath[], Rules>> {
  return {schema: {type: 'array', description, items: {type: 'string'}}, required: rules.required, path: rules}
}

export const offset = (): Parameter<number> => integer('From next', {default: 0, minimum: 0})

export const dryRun = (): Parameter<boolean> => ({...flag('Preview; write nothing'), isDryRun: true})

export interface ParametersSchema {
  type: 'object'
  properties: Record<string, ParameterSchema>
  required: string[]
}

export function toJsonSchema(parameters: Parameters): ParametersSchema {
  const entries = Object.entries(parameters)
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(([name, {schema}]) => [name, schema])),
    required: entries.filter(([, {required}]) => required).map(([name]) => name),
  }
}
