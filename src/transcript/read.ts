import type {LoggedCall} from '../../types/extension.d.ts'
import {isObject} from '../core/json.ts'
import {readLines, TRANSCRIPT_VERSION} from '../core/transcript/store.ts'
import {count} from '../core/wording.ts'

/** What `gtools refuse` writes. */
export type Refusal = Pick<LoggedCall, 'version' | 'question'> & {decision: 'refused'}

/** In the order in which they started. A call that asked makes way for what came of it. */
export function readCalls(conversation: string | undefined, warn: (message: string) => void): LoggedCall[] {
  const calls: LoggedCall[] = []
  const asking = new Map<string | null, number>()
  const replaced = new Set<string | null>()
  let skipped = 0
  for (const line of readLines(conversation)) {
    const record = parse(line)
    if (!record) {
      skipped++
      continue
    }
    const index = asking.get(record.question) ?? calls.length
    const asked = calls[index]
    if (asked && 'id' in record) replaced.add(asked.id)
    if ('id' in record) calls[index] = {...record, time: asked?.time ?? record.time}
    else if (asked) calls[index] = {...asked, decision: 'refused', error: 'denied'}
    if (record.decision === 'asked' && record.question !== null) asking.set(record.question, index)
    else asking.delete(record.question)
  }
  if (skipped > 0)
    warn(`${count(skipped, 'line')} of the log could not be read, being damaged or from a later release.`)
  return calls
    .filter(({parent}) => !replaced.has(parent))
    .sort((a, b) => (a.time < b.time ? -1 : Number(a.time > b.time)))
}

function parse(line: string): LoggedCall | Refusal | undefined {
  try {
    const record = JSON.parse(line)
    return record.version === TRANSCRIPT_VERSION && (!('id' in record) || isObject(record.arguments))
      ? record
      : undefined
  } catch {
    return undefined
  }
}
