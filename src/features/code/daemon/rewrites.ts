// What the renames of all languages share.
import {ToolError} from '../../../base/errors.ts'
import {addToGroup} from '../../../base/groups.ts'
import {quoteClipped} from '../../../base/wording.ts'
import {applySplices} from '../../../services/text/splices.ts'
import type {Rewrite} from '../protocol/findings.ts'
import type {Span} from './source.ts'

export type SpanEdit = Span & {text: string}

/** The edits are in order, and do not overlap. */
export function rewritesOf(edits: SpanEdit[]): Rewrite[] {
  const byPath = new Map<string, SpanEdit[]>()
  for (const edit of edits) addToGroup(byPath, edit.source.path, edit)
  return [...byPath].map(([path, inFile]) => {
    const before = inFile[0]?.source.text ?? ''
    return {path, before, after: applySplices(before, inFile)}
  })
}

export const invalidName = (name: string): ToolError =>
  new ToolError(
    'invalid_input',
    `${quoteClipped(name)} is not a valid name here`,
    'Pass one identifier that is no keyword.',
    {
      argument: 'new_name',
    },
  )

export function refuseIfUnchanged(oldName: string, newName: string): void {
  if (oldName !== newName) return
  throw new ToolError('invalid_input', `It is already called ${quoteClipped(newName)}`, 'Pass another new_name.', {
    argument: 'new_name',
  })
}
