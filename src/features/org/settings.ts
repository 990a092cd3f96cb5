// The lines `#+NAME: value` of an Org file that Org itself takes for settings, as far as they bear on reading notes.
// One in a block of code or other literal text is none.
import {addToGroup} from '../../base/groups.ts'
import {blankLiteralBlocks, LITERAL_BLOCKS} from './blocks.ts'

const NAMES = ['TITLE', 'TODO', 'SEQ_TODO', 'TYP_TODO', 'FILETAGS', 'TAGS', 'LINK', 'SETUPFILE'] as const

const CLUE = new RegExp(`#\\+(?:${NAMES.join('|')}):`, 'gi')
const SETTING = /^[ \t]*#\+(\S*):(.*)/s

/** A verse may hold links, but no settings. */
const BLOCKS_WITHOUT_SETTINGS = [...LITERAL_BLOCKS, 'verse']

/** The values under each name, in the order of the file. */
export type FileSettings = Map<(typeof NAMES)[number], string[]>

export function settingsOf(text: string): FileSettings {
  const settings: FileSettings = new Map()
  for (const line of blankLiteralBlocks(throughLastSetting(text).split('\n'), BLOCKS_WITHOUT_SETTINGS)) {
    const [, written, value = ''] = SETTING.exec(line) ?? []
    const name = written && NAMES.find((each) => each === written.toUpperCase())
    if (name) addToGroup(settings, name, value.trim())
  }
  return settings
}

/** A file's own settings after those of its setup files. Their titles are not the file's. */
export function mergeSettings(inherited: FileSettings[], own: FileSettings): FileSettings {
  if (inherited.length === 0) return own
  const valuesOf = (name: (typeof NAMES)[number]): string[] =>
    (name === 'TITLE' ? [own] : [...inherited, own]).flatMap((settings) => settings.get(name) ?? [])
  return new Map(NAMES.map((name) => [name, valuesOf(name)]))
}

export const titleOf = (settings: FileSettings): string => settings.get('TITLE')?.join(' ') ?? ''

/** Settings mostly stand at the top, and nothing after the next heading bears on them. */
function throughLastSetting(text: string): string {
  const last = [...text.matchAll(CLUE)].at(-1)
  if (!last) return ''
  const heading = text.slice(last.index).search(/\n\*+ /)
  return heading === -1 ? text : text.slice(0, last.index + heading)
}
