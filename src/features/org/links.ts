// The one reader of Org's links. `findLinks` gives each `OrgLink` that a text spells, wherever it stands, and
// `findLiveLinks` only those that Org takes for links. `addressOf` says what kind of place a link names.
import {blankLiteralBlocks} from './blocks.ts'

/** The types that lead to no note are known too, since what follows them is no link of its own. */
const TYPES = String.raw`(?:file(?:\+sys|\+emacs)?|id|docview|https?|ftp|mailto|doi|info|help|shell|elisp)`

/** Every repetition is bounded, so that thousands of links that never end take linear time. */
const BRACKETS = String.raw`\[\[((?:\\[^]|[^[\]\\]){1,1000})\](?:\[(?:(?!\[\[|\n[ \t]*\n)[^]){1,2000}?\])?\]`
const ANGLES = String.raw`<(${TYPES}:(?:[^>\n]|\n(?![ \t]*[>\n])){1,1000})>`
const PLAIN_LETTER = String.raw`[^[\] \t\n()<>]`
const PARENTHESES = String.raw`\(${PLAIN_LETTER}{0,200}\)`
const PLAIN_END = String.raw`(?:[^\p{P}\p{S}\s]|/|${PARENTHESES})`
const PLAIN = String.raw`(${TYPES}:(?<![\p{L}\p{N}]${TYPES}:)(?:${PLAIN_LETTER}|${PARENTHESES}){1,1000}${PLAIN_END})`

/** `=verbatim=` and `~code~`, which may stand just inside other emphasis. */
const VERBATIM = String.raw`(?<=(?:^|[\s\-('"{])[*/_+]{0,3})(?<mark>[=~])(?:\S|\S[^]{0,1000}?\S)\k<mark>(?=[*/_+]{0,3}(?:$|[\s\-.,;:!?'")}\\[]))`
const INLINE_CODE = String.raw`\bsrc_[^\s[{]{1,50}(?:\[[^\]]{0,500}\])?\{[^}]{0,1000}\}`
const EXPORT_SNIPPET = '@@[-A-Za-z0-9]{1,50}:[^]{0,1000}?@@'
const MACRO = String.raw`\{\{\{[-\w]{1,50}\([^]{0,1000}?\)\}\}\}`

const LINK = new RegExp([BRACKETS, ANGLES, PLAIN].join('|'), 'gu')
const LINK_OR_LITERAL = new RegExp([LINK.source, VERBATIM, INLINE_CODE, EXPORT_SNIPPET, MACRO].join('|'), 'gu')

/** A comment, a line of fixed width, or the template of an abbreviation. */
const LITERAL_LINE = /^[ \t]*(?:[#:](?: |$)|#\+link:)/i
/** A heading, a row of a table, a keyword, a property, or an empty line. */
const SINGLE_LINE = /^\*+ |^[ \t]*(?:\||#\+|:\S+:|$)/
const ITEM_START = /^[ \t]*(?:[-+*]|\d+[.)])(?:[ \t]|$)|^\[fn:/
const TABLE_ROW = /^[ \t]*\|/

const TYPE_START = new RegExp(`^${TYPES}:`)
const FILE_TYPE = /^(?:file(?:\+\w+)?|docview):(?:\/\/(?=\/))?/
const PATH_START = /^(?:\.\.?|~)?\//

export interface OrgLink {
  /** Without its brackets and its description. */
  written: string
  /** Where `written` starts in the text. */
  offset: number
  /** The range of the whole link. */
  extent: [start: number, end: number]
  isInBrackets: boolean
}

/** `search` names a place within the file, or below the ID. An `internal` link searches its own file. */
export type LinkAddress =
  | {kind: 'file'; path: string; search: string}
  | {kind: 'id'; id: string; search: string}
  | {kind: 'internal'; search: string}
  | {kind: 'other'}

/** What the first word of a link in brackets stands for, as `#+LINK:` and `org-link-abbrev-alist` say. */
export type LinkAbbreviations = ReadonlyMap<string, string>

export const findLinks = (text: string): OrgLink[] => matchLinks(text, LINK)

/**
 * Each with the index of its line. Blocks of code, comments and verbatim text hold none. As for org-roam and for
 * `org-open-at-point`, the value of a property or of a keyword may.
 */
export function findLiveLinks(lines: string[]): {link: OrgLink; lineIndex: number}[] {
  const found = []
  for (const {text, firstIndex} of paragraphsOf(blankLiteralBlocks(lines))) {
    let lineIndex = firstIndex
    let lineEnd = text.indexOf('\n')
    for (const link of matchLinks(text, LINK_OR_LITERAL)) {
      for (; lineEnd !== -1 && lineEnd < link.offset; lineIndex++) lineEnd = text.indexOf('\n', lineEnd + 1)
      found.push({link, lineIndex})
    }
  }
  return found
}

export function addressOf(
  {written, isInBrackets}: Pick<OrgLink, 'written' | 'isInBrackets'>,
  abbreviations?: LinkAbbreviations,
): LinkAddress {
  const oneLine = written.includes('\n') ? written.split(/\s*\n\s*/).join(isInBrackets ? ' ' : '') : written
  const link = isInBrackets ? expandAbbreviation(unescapeBrackets(oneLine), abbreviations) : oneLine
  const colons = link.indexOf('::')
  const place = colons === -1 ? link : link.slice(0, colons)
  const search = colons === -1 ? '' : link.slice(colons + 2)
  if (place.startsWith('id:')) return {kind: 'id', id: place.slice('id:'.length), search}
  if (FILE_TYPE.test(link) || PATH_START.test(link)) {
    // `file:::*Heading` names no path, and so its own file.
    const [path = '', ...rest] = link.replace(FILE_TYPE, '').split('::')
    return {kind: 'file', path, search: rest.join('::')}
  }
  return TYPE_START.test(link) ? {kind: 'other'} : {kind: 'internal', search: link}
}

function matchLinks(text: string, pattern: RegExp): OrgLink[] {
  const links: OrgLink[] = []
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const {0: whole, 1: inBrackets, 2: inAngles, 3: plain, index} = match
    const written = inBrackets ?? inAngles ?? plain
    if (written === undefined) continue
    const offset = index + (inBrackets ? '[['.length : whole.indexOf(written))
    links.push({written, offset, extent: [index, index + whole.length], isInBrackets: inBrackets !== undefined})
  }
  return links
}

/** The stretches of text that no link and no emphasis can reach out of. */
function* paragraphsOf(lines: string[]): Generator<{text: string; firstIndex: number}> {
  const standsAlone = (line: string): boolean => SINGLE_LINE.test(line) || LITERAL_LINE.test(line)
  const continues = (line: string | undefined): boolean =>
    line !== undefined && !standsAlone(line) && !ITEM_START.test(line)
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? ''
    const firstIndex = index
    if (TABLE_ROW.test(line)) yield* line.split('|').map((text) => ({text, firstIndex}))
    else if (!standsAlone(line)) {
      while (continues(lines[index + 1])) index++
      yield {text: lines.slice(firstIndex, index + 1).join('\n'), firstIndex}
    } else if (!LITERAL_LINE.test(line)) yield {text: line, firstIndex}
  }
}

/** Backslashes escape only before a bracket and at the end, where each two stand for one. */
const unescapeBrackets = (link: string): string =>
  link.includes('\\') ? link.replace(/\\+(?=[[\]]|$)/g, (run) => run.slice(0, run.length >> 1)) : link

function expandAbbreviation(link: string, abbreviations?: LinkAbbreviations): string {
  if (!abbreviations?.size) return link
  const [, name = '', tag = ''] = /^([^:]*)(?:::?(.*))?$/s.exec(link) ?? []
  const template = abbreviations.get(name)
  if (template === undefined) return link
  if (template.includes('%s')) return template.replace('%s', () => tag)
  return template.includes('%h') ? template.replace('%h', encodeURIComponent(tag.toWellFormed())) : template + tag
}
