import {createInterface} from 'node:readline'
import type {Prompt} from '../../services/access/prompt.ts'
import {paintPrompt} from './terminal.ts'

/** One reader for all questions, so that no line is lost between them. */
let lines: AsyncIterator<string> | undefined

/** On standard error, so that standard output stays one envelope. An empty line, like the end of input, is no answer. */
export async function askAtTerminal(prompt: Prompt, signal: AbortSignal): Promise<string | null> {
  lines ??= createInterface({input: process.stdin, terminal: false})[Symbol.asyncIterator]()
  const aborted = new Promise<{value: undefined}>((resolve) =>
    signal.addEventListener('abort', () => resolve({value: undefined})),
  )
  const {kind, choices} = prompt
  process.stderr.write(paintPrompt(prompt))
  for (;;) {
    process.stderr.write(kind === 'approval' ? ' [y/N] ' : '\n> ')
    const line: string = (await Promise.race([lines.next(), aborted])).value?.trim() ?? ''
    if (kind === 'approval') return /^y(es)?$/i.test(line) ? 'yes' : 'no'
    if (line === '' || choices.length === 0) return line || null
    const chosen = choices.find(({value}) => value === line) ?? choices[Number(line) - 1]
    if (chosen) return chosen.value
    process.stderr.write(`Type a number from 1 to ${choices.length}.`)
  }
}
