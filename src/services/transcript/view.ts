// How one call is shown: as usual, or as the user's extensions have it.
import type {Display, Group, Gtools, LoggedCall, View} from '../../../types/extension.d.ts'
import type {Warn} from '../../base/answer.ts'
import {messageOf} from '../../base/errors.ts'
import {isObject} from '../../base/json.ts'

/** What extensions have registered, each with its file. */
export interface TranscriptStyle {
  displays: Map<string, Display & {file: string}>
  groups: (Group & {file: string})[]
  wrappers: {file: string; renderer: Parameters<Gtools['transcript']['wrap']>[0]}[]
}

export function viewOf(call: LoggedCall, style: TranscriptStyle, warn: Warn, depth = 0): View {
  const wrapper = style.wrappers[depth]
  const next = (inner = call): View => viewOf(inner, style, warn, depth + 1)
  if (wrapper) return warnIfFails(wrapper.file, warn, () => asView(wrapper.renderer(call, next))) ?? next()
  const display = style.displays.get(call.tool)
  const usual = usualView(call)
  if (!display) return usual
  const ownView = (): unknown =>
    display.render?.(call) ?? {
      title: display.title?.(call) ?? usual.title,
      body: display.body?.(call),
      compact: display.compact?.(call) ?? usual.compact,
    }
  return warnIfFails(display.file, warn, () => asView(ownView())) ?? usual
}

/** Runs code of an extension. If that throws, the result is undefined and the answer has a warning. */
export function warnIfFails<Value>(file: string | undefined, warn: Warn, work: () => Value): Value | undefined {
  try {
    return work()
  } catch (error) {
    warn(`A display of ${file} failed: ${messageOf(error)}`)
    return undefined
  }
}

function usualView(call: LoggedCall): View {
  const {tool, summary, error, decision, request, arguments: args} = call
  const subject = Object.values(args).find((value) => typeof value === 'string')
  const compact = subject ?? tool
  if (decision === 'asked') return {title: `${tool}: asked to ${summary}`, compact}
  if (request !== undefined) return {title: `${tool}: the user refused to ${request}`, compact}
  if (call.bare_summary) return {title: [tool, subject].filter(Boolean).join(' '), compact}
  // The summary of an error may not say what the call was about.
  const label = error && subject && !summary.includes(subject) ? `${tool} ${subject}` : tool
  return {title: `${label}: ${summary}`, compact}
}

function asView(value: unknown): View {
  if (typeof value === 'string') return {title: value}
  if (!isObject(value) || typeof value.title !== 'string')
    throw new Error('it must give a string, or an object with a title')
  const textOf = (part: unknown): string | undefined => (part === undefined || part === null ? undefined : String(part))
  return {title: value.title, body: textOf(value.body), compact: textOf(value.compact)}
}
