// oclif refuses a value that looks like a flag. No real argument can hold NUL, so that prefix marks one as data.
import type {FlagInput} from '@oclif/core/interfaces'
import {ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {suggest} from '../../base/nearest.ts'
import {quoteClipped} from '../../base/wording.ts'
import {readOption} from '../../services/config/options.ts'

export const unshield = (value: string): string => value.slice(1)

const shield = (value: string): string => `\0${value}`

/** A flag with its value, or without a name, a positional. */
export interface Word {
  /** As it was typed, with its dashes. */
  flag?: string
  value?: string
  /** Its place in the command line. */
  index: number
}

/** Pairs each flag that takes a value with the word after it, whatever that looks like. */
export function readWords(argv: string[], flags: FlagInput): Word[] {
  const words: Word[] = []
  for (let index = 0; index < argv.length; index++) {
    const text = argv[index] ?? ''
    if (text === '--')
      return [...words, ...argv.slice(index + 1).map((value, after) => ({value, index: index + 1 + after}))]
    const [, typed, value] = /^(--[^=]+|-[^\d=][^=]*)(?:=(.*))?$/s.exec(text) ?? []
    // A flag of one letter needs only one dash.
    const flag = typed?.length === 2 && definitionOf(`-${typed}`, flags) ? `-${typed}` : typed
    if (flag === undefined) words.push({value: text, index})
    else if (value === undefined && definitionOf(flag, flags)?.type === 'option')
      words.push({flag, index, value: argv[++index]})
    else words.push({flag, value, index})
  }
  return words
}

/** This is read apart from the other options, as even a bad command line is answered in the format asked for. */
export const readFormat = (words: Word[], env: Environment): string | undefined =>
  readOption('format', {flags: {format: words.findLast(({flag}) => flag === '--format')?.value}, env})

/** The command line in a form that oclif reads as it was meant. */
export function shieldWords(words: Word[], flags: FlagInput): string[] {
  return words.flatMap(({flag, value}) => {
    if (flag === undefined) return [shield(value ?? '')]
    const definition = definitionOf(flag, flags)
    if (!definition) {
      const known = Object.keys(flags).map((name) => `--${name}`)
      const hint = suggest(flag, known, 'See --help. Put -- before a value that starts with a dash.')
      throw new ToolError('invalid_input', `Unknown flag ${quoteClipped(flag)}`, hint)
    }
    if (definition.type === 'option') {
      if (value === undefined) throw new ToolError('invalid_input', `${flag} needs a value`, `${definition.summary}.`)
      return [flag, shield(value)]
    }
    if (value === undefined || value === 'true') return [flag]
    if (value === 'false') return []
    throw new ToolError(
      'invalid_input',
      `${flag} is a switch, and cannot be ${quoteClipped(value)}`,
      `Write ${flag} alone.`,
    )
  })
}

const definitionOf = (flag: string, flags: FlagInput): FlagInput[string] | undefined =>
  flag.startsWith('--') && Object.hasOwn(flags, flag.slice(2)) ? flags[flag.slice(2)] : undefined
