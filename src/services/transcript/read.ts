import type {LoggedCall} from '../../../types/extension.d.ts'
import type {Warn} from '../../base/answer.ts'
import type {Folders} from '../../base/folders.ts'
import {isObject} from '../../base/json.ts'
import {count} from '../../base/wording.ts'
import {readLines, TRANSCRIPT_VERSION} from './store.ts'

/** What `gtools refuse` writes. */
export type Refusal = Pick<LoggedCall, 'version' | 'question'> & {decision: 'refused'}

/** The calls in the order in which they started. A call that asked is replaced by what came of its question. */
export function readCalls(folders: Folders, conversation: string | undefined, warn: Warn): LoggedCall[] {
  const calls: LoggedCall[] = []
  /** For each question that has no answer yet, the index of its call. */
  const openQuestions = new Map<string | null, number>()
  const replaced = new Set<string | null>()
  let skipped = 0
  for (const line of readLines(folders, conversation)) {
    const record = parseRecord(line)
    if (!record) {
      skipped++
      continue
    }
    const index = openQuestions.get(record.question) ?? calls.length
    const asked = calls[index]
    if (asked && 'id' in record) replaced.add(asked.id)
    if ('id' in record) calls[index] = {...record, time: asked?.time ?? record.time}
    else if (asked) calls[index] = {...asked, decision: 'refused', error: 'denied', request: asked.summary}
    if (record.decision === 'asked' && record.question !== null) openQuestions.set(record.question, index)
    else openQuestions.delete(record.question)
  }
  if (skipped > 0)
    warn(`${count(skipped, 'line')} of the log could not be read, being damaged or from a later release.`)
  return calls
    .filter(({parent}) => !replaced.has(parent))
    .sort((a, b) => (a.time < b.time ? -1 : Number(a.time > b.time)))
}

function parseRecord(line: string): LoggedCall | Refusal | undefined {
  try {
    const record = JSON.parse(line)
    if (record.version !== TRANSCRIPT_VERSION) return undefined
    if (!('id' in record)) return record
    if (!isObject(record.arguments)) return undefined
    return record.outcome === undefined ? upgradeFirstRelease(record) : record
  } catch {
    return undefined
  }
}

/** Release 0.1.0 logged no outcome. Two of its tools could fail at their work, and said so only in their summaries. */
function upgradeFirstRelease(call: LoggedCall): LoggedCall {
  const {tool, summary, error} = call
  const canFail = tool === 'run_shell_command' || tool === 'execute_org_babel_buffer'
  const hasFailed = error !== null || (canFail && /^(\d+ )?failed/.test(summary))
  return {...call, outcome: hasFailed ? 'failed' : 'done', bare_summary: summary.startsWith(`${tool} is done`)}
}
