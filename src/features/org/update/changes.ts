// What a call of org_update_entry asks for, checked before Org sees it.
import {ToolError} from '../../../base/errors.ts'
import {quoteClipped} from '../../../base/wording.ts'
import type {EntryChanges} from '../../../services/emacs/org-shapes.ts'
import {parseOrgDate} from '../dates.ts'
import {parseTags, splitTags} from '../tag-names.ts'

export interface ChangeArguments
  extends Partial<Record<'todo' | 'scheduled' | 'deadline' | 'priority' | 'tags' | 'refile_to', string>> {
  properties?: EntryChanges['properties']
  archive: boolean
}

export function parseChanges(args: ChangeArguments): EntryChanges {
  const {todo, scheduled, deadline, priority, tags, properties, refile_to, archive} = args
  if (![todo, scheduled, deadline, priority, tags, properties, refile_to, archive].some(Boolean)) {
    const hint = 'Pass todo, scheduled, deadline, priority, tags, properties, refile_to or archive.'
    throw new ToolError('invalid_input', 'The call names nothing to change', hint)
  }
  if (refile_to && archive)
    throw new ToolError('invalid_input', 'An entry cannot be both refiled and archived', 'Pass refile_to or archive.')
  return {
    todo: todo && (isNone(todo) ? 'none' : todo.trim()),
    scheduled: parseDate(scheduled, 'scheduled'),
    deadline: parseDate(deadline, 'deadline'),
    priority: priority && (isNone(priority) ? 'none' : priority.replace(/^\s*\[?#?|\]?\s*$/g, '').toUpperCase()),
    tags: tags === undefined ? undefined : parseTagChange(tags),
    properties: properties?.map(parseProperty),
    archive,
  }
}

/** An empty argument is one that the model does not mean, so it takes a word to remove something. */
const isNone = (text: string): boolean => text.trim().toLowerCase() === 'none'

function parseDate(text: string | undefined, argument: string): EntryChanges['scheduled'] {
  if (text === undefined) return undefined
  return isNone(text) ? 'none' : parseOrgDate(text, argument)
}

/** `+a -b` adds and removes. Without a sign, the words are all of the entry's own tags. */
function parseTagChange(text: string): EntryChanges['tags'] {
  const words = isNone(text) ? [] : splitTags(text)
  const tagsOf = (some: string[]): string[] => some.flatMap((word) => parseTags(word.replace(/^[+-]/, ''), 'tags'))
  return {
    add: tagsOf(words.filter((word) => !word.startsWith('-'))),
    remove: tagsOf(words.filter((word) => word.startsWith('-'))),
    keepsOthers: words.some((word) => /^[+-]/.test(word)),
  }
}

function parseProperty({name, value}: {name: string; value?: string}): {name: string; value?: string} {
  const bare = name.replace(/^:|:$/g, '')
  if (!/^\S+$/.test(bare))
    throw new ToolError('invalid_input', `${quoteClipped(name)} is not the name of a property`, 'Pass one word.')
  // The user's own agenda would evaluate a diary form.
  if (/[\r\n]|<%%\(/.test(`${bare} ${value}`)) {
    const hint = 'A value is one line of text. Put anything else into the entry with edit_file.'
    throw new ToolError('invalid_input', `The property ${quoteClipped(bare)} has a line break or a diary form`, hint)
  }
  return {name: bare, value: value && !isNone(value) ? value.trim() || undefined : undefined}
}
