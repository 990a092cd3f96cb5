// What a command line plainly runs. This is a courtesy and no boundary: the sandbox is that.
import {basename} from 'node:path'

const TOKEN = /(?<!\S)#[^\n]*|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\{\}|[^\s;&|()`"'\\])+|[;&|()`\n]/gs

const HERE_DOCUMENT = /(<<-?\s*['"]?(\w+)['"]?.*\n)[\s\S]*?^\t*\2$/gm

/** After one of these, and its options, the real command follows. */
const PREFIXES =
  /^(\w+=.*|sudo|doas|env|command|builtin|exec|nohup|nice|time|timeout|xargs|busybox|eval|if|then|elif|else|do|while|until|[!{]|-.*|[\d.]+[smh]?|\{\}|%|[A-Z_]+|\d*[<>].*)$/s

const DESTRUCTIVE = /^(rm|rmdir|unlink|mv|dd|chmod|chown|chgrp|shred|truncate|wipefs|mkfs(\..*)?)$/

const DESTRUCTIVE_FORMS =
  /^(git (-\S+ (\S+ )?)*(clean(?!.* (-\w*n|--dry-run))|restore|rm|mv|reset --hard|checkout --)|(find|rsync) (.* )?--?delete\S*)( |$)/

/** The words of each simple command, from its program on. */
export function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]]
  for (const [token] of line.replace(HERE_DOCUMENT, '$1').replaceAll('command -v', 'which').matchAll(TOKEN)) {
    if (token.startsWith('#')) continue
    const words = commands.at(-1) as string[]
    const word = token.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs, '$1$2$3')
    if (/^([;&|()`\n]|-exec(dir)?)$/.test(token)) commands.push([])
    else if (/^(ba|da|z)?sh$/.test(words[0] ?? '') && /^-\w*c$/.test(words.at(-1) ?? ''))
      commands.push(...simpleCommands(word), [])
    else if (words.length > 0) words.push(word)
    else if (!PREFIXES.test(word)) words.push(basename(word))
  }
  return commands.filter((words) => words.length > 0)
}

export const findDestructiveCommand = (line: string): string | undefined =>
  simpleCommands(line)
    .find((words) => DESTRUCTIVE.test(words[0] ?? '') || DESTRUCTIVE_FORMS.test(words.join(' ')))
    ?.join(' ')
