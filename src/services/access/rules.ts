import {snakeCase} from '../../base/wording.ts'
import type {Effect, Rule} from '../config/permissions.ts'
import {pathRegExp, patternSource, resolvePattern} from './patterns.ts'

/** One thing that a call acts on. */
export interface Subject {
  kind: (typeof KINDS)[number]
  value: string
  /** Another name of the same thing, such as a path through a link. It can tighten a decision, but never loosen one. */
  alias?: string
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

export const namesTool = (pattern: string, {name, aliases = []}: Act['tool']): boolean =>
  [name, ...aliases].some((each) => textRegExp(snakeCase(pattern)).test(snakeCase(each)))

export const concerns = ({tool, effect}: Rule, act: Act): boolean =>
  (tool === undefined || namesTool(tool, act.tool)) && (effect === undefined || effect === act.effect)

/** For ask and deny: the first rule that covers any of the subjects, however it is spelt. */
export function ruleAgainst(rules: Rule[], act: Act, subjects: Subject[]): Rule | undefined {
  return rules.find((rule) => {
    if (!concerns(rule, act)) return false
    const covers = subjectTest(rule, act.home, 'i')
    return (
      !hasPattern(rule) || subjects.some(({kind, value, alias}) => covers(kind, value) || covers(kind, alias ?? value))
    )
  })
}

/** For allow: whether each subject is covered by some rule. */
export function isAllowed(rules: Rule[], act: Act, subjects: Subject[]): boolean {
  const own = rules.filter((rule) => concerns(rule, act))
  if (own.some((rule) => !hasPattern(rule))) return true
  const tests = own.map((rule) => subjectTest(rule, act.home, ''))
  const isCovered = ({kind, value}: Subject): boolean =>
    kind === 'command' && SHELL_OPERATOR.test(value)
      ? own.some(({command}) => command?.replace(/\\([*?\\])/g, '$1') === value)
      : tests.some((covers) => covers(kind, value))
  return subjects.length > 0 && subjects.every(isCovered)
}

const hasPattern = (rule: Rule): boolean => KINDS.some((kind) => rule[kind] !== undefined)

function subjectTest(
  {path, host, command, buffer}: Rule,
  home: string,
  flags: string,
): (kind: Subject['kind'], value: string) => boolean {
  const expressions = {
    path: path === undefined ? undefined : pathRegExp([resolvePattern(path, home)], flags),
    host: host === undefined ? undefined : textRegExp(host, 'i'),
    command: command === undefined ? undefined : textRegExp(command, flags),
    buffer: buffer === undefined ? undefined : textRegExp(buffer, flags),
  }
  return (kind, value) => expressions[kind]?.test(value) ?? false
}

/** Outside paths, `*` also covers slashes. */
export const textRegExp = (pattern: string, flags = ''): RegExp =>
  new RegExp(`^${patternSource(pattern).replaceAll('[^/]', '.')}$`, `s${flags}`)
