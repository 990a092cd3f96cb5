import {ToolError} from '../../base/errors.ts'
import {quoteClipped} from '../../base/wording.ts'

const TAG = /^[\p{L}\p{M}\p{N}_@#%]+$/u

/** It takes "a b", "a, b" and ":a:b:". */
export const splitTags = (text: string): string[] => text.split(/[\s,:]+/).filter(Boolean)

/** For tags that must all hold. Org's own syntax for matching would be taken for a tag that nothing has. */
export function parseTagFilter(text = ''): string[] {
  const tags = splitTags(text)
  if (!tags.some((tag) => /[|&]|^[+-]/.test(tag))) return tags
  const hint = 'Pass tags that must all hold, separated by spaces. For alternatives, call once for each.'
  throw new ToolError('invalid_input', `tag: ${quoteClipped(text)} has an operator, which is not supported`, hint)
}

/** For tags that are to be written. `argument` is their name, for an error. */
export function parseTags(text: string, argument: string): string[] {
  const tags = splitTags(text)
  const bad = tags.find((tag) => !TAG.test(tag))
  if (bad === undefined) return tags
  const hint = 'A tag has only letters, digits, _, @, # and %. Separate tags by spaces.'
  throw new ToolError('invalid_input', `${argument}: ${quoteClipped(bad)} is not a tag`, hint)
}
