import {ToolError} from '../../base/errors.ts'
import {snakeCase} from '../../base/wording.ts'
import type {Effect, Rule} from '../config/permissions.ts'
import {type Purpose, pathGlobs, pathRegExp, textRegExp} from './patterns.ts'

/** One thing that a call acts on. */
export interface Subject {
  kind: (typeof KINDS)[number]
  value: string
  /** Another name of the same thing, such as a path through a link. It can tighten a decision, but never loosen one. */
  alias?: string
  /** It goes to the trash along with its folder. */
  isDiscarded?: boolean
}

export const pathSubject = ({real, spelt}: {real: string; spelt: string}): Subject => ({
  kind: 'path',
  value: real,
  alias: spelt,
})

/** What rules are matched against, beside the subjects. */
export interface Act {
  tool: {name: string; aliases?: string[]}
  effect: Effect
  /** What `~` stands for in the rules. */
  home: string
}

const KINDS = ['path', 'host', 'command', 'buffer'] as const

/** After one of these a shell starts another command, so a wildcard that allows must not cover them. */
const SHELL_OPERATOR = /[;&|`<>\n]|\$\(/

export function namesTool(pattern: string, {name, aliases = []}: Act['tool']): boolean {
  const expression = textRegExp(snakeCase(pattern))
  return [name, ...aliases].some((each) => expression.test(snakeCase(each)))
}

export const concerns = ({tool, effect}: Rule, act: Act): boolean =>
  (tool === undefined || namesTool(tool, act.tool)) && (effect === undefined || effect === act.effect)

/** For ask and deny: the first rule that covers any of the subjects, however it is spelt. */
export function ruleAgainst(rules: Rule[], act: Act, subjects: Subject[]): Rule | undefined {
  return rules.find((rule) => {
    if (!concerns(rule, act)) return false
    const covers = subjectTest(rule, act.home, 'close')
    return (
      !hasPattern(rule) || subjects.some(({kind, value, alias}) => covers(kind, value) || covers(kind, alias ?? value))
    )
  })
}

export const deniedBy = (rule: Rule): ToolError =>
  new ToolError(
    'denied',
    `The user's config denies this: ${JSON.stringify(rule)}`,
    'Do not work around it. Tell the user what you wanted to do.',
    {rule},
  )

/** For allow: whether each subject is covered by some rule. */
export function isAllowed(rules: Rule[], act: Act, subjects: Subject[]): boolean {
  const own = rules.filter((rule) => concerns(rule, act))
  if (own.some((rule) => !hasPattern(rule))) return true
  const tests = own.map((rule) => subjectTest(rule, act.home, 'open'))
  const isCovered = ({kind, value}: Subject): boolean =>
    kind === 'command' && SHELL_OPERATOR.test(value)
      ? own.some(({command}) => command?.replace(/\\([*?\\])/g, '$1') === value)
      : tests.some((covers) => covers(kind, value))
  return subjects.length > 0 && subjects.every(isCovered)
}

/** What deny rules close to every write, whichever tool makes it. */
export function closedToWrites(rules: Rule[], home: string): RegExp {
  const globs = rules.flatMap(({effect, path}) => (effect === 'write' && path ? pathGlobs(path, 'close', home) : []))
  return pathRegExp(globs, 'i')
}

/** The patterns of the paths that deny rules close to `read_file`. No language server may quote those. */
export const closedToReading = (rules: Rule[], home: string): string[] =>
  rules.flatMap((rule) => (rule.path && concerns(rule, readingAct(home)) ? rule.path : []))

export const readingAct = (home: string): Act => ({
  tool: {name: 'read_file', aliases: ['read-text-file']},
  effect: 'read',
  home,
})

const hasPattern = (rule: Rule): boolean => KINDS.some((kind) => rule[kind] !== undefined)

/** A rule that closes ignores case, and one that opens does so only for a host. */
function subjectTest(
  {path, host, command, buffer}: Rule,
  home: string,
  purpose: Purpose,
): (kind: Subject['kind'], value: string) => boolean {
  const flags = purpose === 'close' ? 'i' : ''
  const expressions = {
    path: path === undefined ? undefined : pathRegExp(pathGlobs(path, purpose, home), flags),
    host: host === undefined ? undefined : textRegExp(host, 'i'),
    command: command === undefined ? undefined : textRegExp(command, flags, purpose),
    buffer: buffer === undefined ? undefined : textRegExp(buffer, flags, purpose),
  }
  return (kind, value) => expressions[kind]?.test(value) ?? false
}
