import {Chalk} from 'chalk'
import type {Envelope, Reply} from '../../base/envelope.ts'
import {toJson} from '../../base/json.ts'
import {textView, type ViewPart} from '../../base/text-view.ts'
import type {Prompt} from '../../services/access/prompt.ts'

const chalk = new Chalk({level: process.env.NO_COLOR || process.env.TERM === 'dumb' ? 0 : 1})

/** All that a terminal would act on, but for tab and line feed. That includes the marks that reorder text. */
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g

const escapeControls = (text: string): string =>
  text.replace(CONTROL, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`)

const STYLES: Record<ViewPart, (text: string) => string> = {
  summary: chalk.bold,
  error: chalk.bold.red,
  content: paintPatch,
  warning: chalk.yellow,
  advice: chalk.dim,
}

export const paintText = (reply: Reply): string => textView(reply, (part, text) => STYLES[part](escapeControls(text)))

export function paintPrompt({question, detail = '', kind, choices}: Prompt): string {
  const listed = kind === 'approval' ? [] : choices.map(({label}, index) => `\n${index + 1}. ${escapeControls(label)}`)
  return `${paintPatch(escapeControls(detail.replace(/(?<=.)$/, '\n')))}${chalk.bold(escapeControls(question))}${listed.join('')}`
}

export function paintJson(envelope: Envelope): string {
  const painted = escapeControls(toJson(envelope, 2)).replace(
    /("[^"\\]*(?:\\.[^"\\]*)*")(:?)|[-\w.]+/g,
    (token, string?: string, colon?: string) => {
      if (string === undefined) return chalk.yellow(token)
      return colon ? `${chalk.cyan(string)}:` : chalk.green(string)
    },
  )
  return `${painted}\n`
}

function paintPatch(content: string): string {
  if (!/^@@ /m.test(content)) return content
  return content
    .replace(/^@@.*/gm, (line) => chalk.cyan(line))
    .replace(/^\+.*/gm, (line) => chalk.green(line))
    .replace(/^-.*/gm, (line) => chalk.red(line))
}
