// Which tags satisfy a search for some. A group tag also stands for its members, and for theirs in turn.
import type {Warn} from '../../../base/answer.ts'
import type {Deadline} from '../../../base/deadline.ts'
import {quoteClipped} from '../../../base/wording.ts'
import type {OrgPlaces} from '../../../services/emacs/org-shapes.ts'
import type {FileSettings} from '../settings.ts'
import {parseTagFilter} from '../tag-names.ts'
import {translateEmacsRegExp} from './emacs-regexp.ts'
import {foldLetters} from './words.ts'

type TagGroups = OrgPlaces['tagGroups']

/** `[ Group : a b ]`, or the same in braces. Spaces set those apart from the braces of a regular expression. */
const GROUP = /(?<!\S)[[{] (\S+) : ((?:(?![[\]{}] )\S+ )*)[\]}](?!\S)/g

const isRegExp = (member: string): boolean => /^\{.+\}$/.test(member)

/** `work(w)` has a key for choosing it. */
const withoutKey = (tag: string): string => tag.replace(/\(.\)$/u, '')

export class TagFilter {
  readonly #wanted: string[]
  /** Whether a member's regular expression matches a tag, for each pair that was tried. */
  readonly #regExpMatches = new Map<string, boolean>()

  constructor(
    tags: string,
    private readonly userGroups: TagGroups,
    private readonly context: Pick<Deadline, 'compute'> & {warn: Warn},
  ) {
    this.#wanted = parseTagFilter(tags).map(foldLetters)
  }

  /** A test of an entry's tags, in a file with these settings. */
  inFile(settings: FileSettings): (tags: string[]) => boolean {
    if (this.#wanted.length === 0) return () => true
    const groups = [...groupsIn(settings), ...this.userGroups]
    const choices = this.#wanted.map((tag) => expandGroups(tag, groups))
    return (tags) => choices.every((members) => tags.some((tag) => this.#isAmong(tag, members)))
  }

  #isAmong(tag: string, members: string[]): boolean {
    const folded = foldLetters(tag)
    return members.some((member) => (isRegExp(member) ? this.#matches(member, tag) : member === folded))
  }

  #matches(member: string, tag: string): boolean {
    const key = `${member} ${tag}`
    let matches = this.#regExpMatches.get(key)
    if (matches === undefined) {
      const pattern = translateEmacsRegExp(member.slice(1, -1))
      if (!pattern) this.context.warn(`${quoteClipped(member)} in a tag group was not understood, and matched no tag.`)
      // A file's expression may backtrack without end.
      matches = pattern !== undefined && this.context.compute(() => pattern.test(tag))
      this.#regExpMatches.set(key, matches)
    }
    return matches
  }
}

function groupsIn(settings: FileSettings): TagGroups {
  const words = (settings.get('TAGS') ?? []).join(' ').replace(/\s+/g, ' ')
  return [...words.matchAll(GROUP)].map(([, tag = '', members = '']) => ({
    tag: withoutKey(tag),
    members: members.split(' ').filter(Boolean).map(withoutKey),
  }))
}

/** The folded tag with all that it stands for. Groups may hold each other. */
function expandGroups(wanted: string, groups: TagGroups): string[] {
  const reached = new Set([wanted])
  for (const name of reached) {
    const members = groups.filter(({tag}) => foldLetters(tag) === name).flatMap((group) => group.members)
    for (const member of members) reached.add(isRegExp(member) ? member : foldLetters(member))
  }
  return [...reached]
}
