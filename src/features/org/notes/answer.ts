// How a search of notes is worded.
import type {Pageable, Warn} from '../../../base/answer.ts'
import {describePage, pageable} from '../../../base/paging/page.ts'
import {clip, count, inline, quoteClipped} from '../../../base/wording.ts'
import type {SkippedNotes} from './reader.ts'
import type {Note, NoteQuery, Notes} from './search.ts'
import {type LinkTarget, spellTarget} from './target.ts'

export function answerWithNotes(query: NoteQuery, notes: Notes, warn: Warn): Pageable {
  const {fileCount, matchCount, skipped, target} = notes
  const advice = adviceOn(query, notes)
  if (advice) warn(advice)
  if (target?.absence) {
    // "No backlinks" would say that the target is there.
    if (matchCount === 0) throw target.absence
    const consequence = target.file ? 'these links are broken' : 'only links by that ID were found, which may be broken'
    warn(`${target.absence.message}, so ${consequence}.`)
  }
  const subject = [
    query.query && `for ${quoteClipped(query.query)}`,
    query.tag && `tagged ${quoteClipped(query.tag)}`,
    query.todo && `in state ${quoteClipped(query.todo)}`,
    target && `linking to ${describeTarget(target)}`,
    `in ${count(fileCount, 'Org file')}`,
  ]
    .filter(Boolean)
    .join(' ')
  return pageable(notes.page, (page) => ({
    summary: describePage(page, 'entry', 'entries', subject) + describeOwnLinks(notes) + describeGaps(notes),
    data: {
      entries: page.items,
      total: page.total ?? null,
      files_searched: fileCount,
      ...(hasSkipped(skipped) && {files_skipped: skipped}),
      ...(target && {target: {path: target.file?.shown ?? null, line: target.heading?.line ?? null}}),
    },
    content: page.items.map(noteView).join(''),
  }))
}

function describeOwnLinks({matchCount, ownLinkCount}: Notes): string {
  if (ownLinkCount === 0) return ''
  if (ownLinkCount === matchCount) return '; only that file itself has such links among those searched'
  return `; the last ${ownLinkCount === 1 ? 'one is' : `${ownLinkCount} are`} in that file itself`
}

const hasSkipped = ({binary, unreadable}: SkippedNotes): boolean => binary + unreadable > 0

function adviceOn(
  {path, inUserNotes, tag, todo, linksTo}: NoteQuery,
  {matchCount, fileCount, skipped, isComplete, missingTerms}: Notes,
): string | undefined {
  if (!isComplete || (fileCount === 0 && hasSkipped(skipped))) return undefined
  if (fileCount === 0) {
    const byPath = 'the folder of the notes as path; find_file_by_name *.org finds it.'
    if (inUserNotes || !path) return `No Org file was found among the user's notes. Pass ${byPath}`
    const place = path.shown === '.' ? 'the working directory' : inline(path.shown)
    return `No Org file is in ${place}. Set user_notes for the user's agenda files and org-directory, or pass ${byPath}`
  }
  if (missingTerms.length > 0) {
    return `No file ${hasSkipped(skipped) ? 'that was searched ' : ''}has: ${missingTerms.map(quoteClipped).join(', ')}.`
  }
  if (matchCount > 0 || tag || todo || linksTo) return undefined
  return 'Each word occurs, but no one entry has all in its own text. Try fewer.'
}

function describeTarget(target: LinkTarget): string {
  const {file, heading} = target
  const title = heading?.outline.at(-1)
  return file && title ? `${quoteClipped(title)} (${inline(spellTarget(target))})` : quoteClipped(spellTarget(target))
}

function describeGaps({matchCount, isWalked, skipped, hasLeftOut}: Notes): string {
  return [
    matchCount === 0 && isWalked && ', hidden, ignored and linked files aside',
    ...Object.entries(skipped).map(
      ([kind, amount]) => amount > 0 && `; ${count(amount, `${kind} file was`, `${kind} files were`)} not searched`,
    ),
    hasLeftOut && "; some of the user's notes are out of reach",
  ]
    .filter(Boolean)
    .join('')
}

function noteView(note: Note): string {
  const {path, file_title, line, end_line, todo, priority, outline, tags, excerpt, link_lines} = note
  const own = [todo, priority && `[#${priority}]`, outline.at(-1)].filter(Boolean).join(' ')
  const title = [
    file_title && `(${file_title})`,
    clip([...outline.slice(0, -1), own].join(' > '), 300),
    tags.length > 0 && `:${tags.join(':')}:`,
  ]
    .filter(Boolean)
    .join(' ')
  const where = link_lines ? `${link_lines.length > 1 ? 'lines' : 'line'} ${link_lines.join(', ')}: ` : ''
  return `${inline(path)}:${line}${end_line > line ? `-${end_line}` : ''}: ${title}\n${excerpt && `  ${where}${excerpt}\n`}`
}
