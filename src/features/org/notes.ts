// Org files as notes. `searchNotes` takes a `NoteQuery`, splits each file that has its words into `OrgEntry`s
// (entries.ts), and returns a `Note` for each entry that fits. It needs no Emacs. Source blocks, which do, are in babel/.
import {basename} from 'node:path'
import type {Warn} from '../../base/answer.ts'
import {checkDeadline, type Deadline} from '../../base/deadline.ts'
import {type ToolError, toToolError} from '../../base/errors.ts'
import {tolerateTimeout} from '../../base/paging/page.ts'
import {type AdmittedPath, entryAt, isWithin, type NamedPath} from '../../base/paths.ts'
import {clip, inline} from '../../base/wording.ts'
import {skipIfSecret} from '../../services/access/boundary.ts'
import type {Encoding, EncodingChoice} from '../../services/text/encoding.ts'
import {type DecodedFile, warnOfEncodings} from '../../services/text/encoding-notices.ts'
import {openText} from '../../services/text/file.ts'
import {withLineFeeds} from '../../services/text/line-ends.ts'
import {readWhole, withoutWarnings} from '../../services/text/source.ts'
import {findByName} from '../search/find.ts'
import {namePattern} from '../search/path-pattern.ts'
import type {SearchContext} from '../search/scope.ts'
import {entriesOf, type OrgEntry} from './entries.ts'

const EXCERPT = {before: 60, length: 200}
const MAX_NAMED_FILES = 5

/** One pass over a text of more characters may outlast the deadline. */
const LONG_TEXT = 1_000_000

export interface NoteQuery {
  query: string
  tag: string | undefined
  todo: string | undefined
  choice: EncodingChoice
}

export interface Note {
  path: string
  outline: string[]
  todo: string | null
  tags: string[]
  line: number
  end_line: number
  excerpt: string
}

/** Only those that are shown need their excerpt. */
type Found = Omit<Note, 'excerpt'> & {excerpt(): string}

export interface Notes {
  /** Those with the words in their heading come first. */
  notes: Found[]
  /** Of the files that were searched. */
  fileCount: number
  /** How many Org files could not be searched. */
  skipped: {binary: number; unreadable: number}
  isComplete: boolean
  /** The words that no file has at all. */
  missing: string[]
}

interface SkippedFile {
  path: string
  error: ToolError
}

const collapseSpace = (text: string): string => text.normalize('NFC').replace(/\s+/g, ' ')

/** Notes are remembered loosely, so neither case nor the accents of Latin letters count. */
const foldLetters = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[\u00a0-\u036f\u1e00-\u1eff]/g, (letter) => letter.normalize('NFKD').replace(/[\u0300-\u036f]/g, ''))

export async function searchNotes(
  place: AdmittedPath,
  {query, tag, todo, choice}: NoteQuery,
  context: SearchContext & Pick<Deadline, 'compute'>,
): Promise<Notes> {
  const passOver = <T>(text: string, work: () => T): T => (text.length > LONG_TEXT ? context.compute(work) : work())
  const terms = [...foldLetters(collapseSpace(query)).matchAll(/"([^"]+)"|(\S+)/g)]
    .map(([, phrase, word = '']) => phrase ?? word)
    .filter((term) => term !== '*')
  const tags = foldLetters(tag ?? '')
    .split(/[:, ]+/)
    .filter(Boolean)
  const states = (todo ?? '').split(/[|,\s]+/).filter(Boolean)
  const fits = (entry: OrgEntry): boolean =>
    tags.every((wanted) => entry.tags.some((own) => foldLetters(own) === wanted)) &&
    (states.length === 0 || states.some((state) => state.toLowerCase() === entry.todo?.toLowerCase())) &&
    hasAll(`${entry.heading} ${entry.body}`, terms)

  const {files, isComplete} = await orgFiles(place, context)
  const missing = new Set(terms)
  const inHeading: Found[] = []
  const inBody: Found[] = []
  const decoded: DecodedFile[] = []
  const skipped: SkippedFile[] = []
  const knownKeywords = states.map((state) => state.toUpperCase())
  const found = (complete: boolean): Notes => ({
    notes: [...inHeading, ...inBody],
    fileCount: decoded.length,
    skipped: countSkipped(skipped),
    isComplete: complete,
    missing: [...missing],
  })
  try {
    for (const real of files) {
      await checkDeadline(context.softDeadline)
      const path = context.boundary.show(real)
      const file = await readOrg({real, shown: path}, {...choice, isForMany: real !== place.real}, context)
      if ('error' in file) {
        skipped.push(file)
        continue
      }
      const {text, encoding} = file
      decoded.push({path, encoding})
      const present = passOver(text, () => termsIn(text, terms))
      for (const term of present) missing.delete(term)
      if (present.length < terms.length) continue
      for (const entry of passOver(text, () => entriesOf(text, knownKeywords))) {
        await checkDeadline(context.softDeadline)
        if (!passOver(entry.body, () => fits(entry))) continue
        const {outline, line, endLine} = entry
        const note = {
          path,
          outline,
          todo: entry.todo,
          tags: entry.tags,
          line,
          end_line: endLine,
          excerpt: () => passOver(entry.body, () => excerptOf(entry, terms)),
        }
        if (hasAll(entry.heading, terms)) inHeading.push(note)
        else inBody.push(note)
      }
    }
    return found(isComplete)
  } catch (error) {
    tolerateTimeout(error, inHeading.length + inBody.length > 0, context.warn)
    return found(false)
  } finally {
    warnOfEncodings(decoded, choice, context.warn)
    warnOfSkipped(skipped, context.warn)
  }
}

function countSkipped(files: SkippedFile[]): Notes['skipped'] {
  const binary = files.filter(({error}) => error.code === 'binary_file').length
  return {binary, unreadable: files.length - binary}
}

function warnOfSkipped(files: SkippedFile[], warn: Warn): void {
  for (const {path, error} of files.slice(0, MAX_NAMED_FILES)) {
    if (error.code === 'denied') warn('A file that may not be read was passed over.')
    else warn(`${inline(path)} was passed over: ${error.message}.`)
  }
}

function termsIn(text: string, terms: string[]): string[] {
  // Only a phrase can run across a line break.
  const haystack = foldLetters(terms.some((term) => /[^!-~]/.test(term)) ? collapseSpace(text) : text)
  return terms.filter((term) => haystack.includes(term))
}

const hasAll = (text: string, terms: string[]): boolean => termsIn(text, terms).length === terms.length

export async function orgFiles(
  {real}: AdmittedPath,
  context: SearchContext,
): Promise<{files: string[]; isComplete: boolean}> {
  if (!entryAt(real)?.isDirectory()) return {files: [real], isComplete: true}
  const query = {
    pattern: namePattern('*.org', real, context.folders.home),
    type: 'file',
    offset: 0,
    limit: 1_000_000,
  } as const
  const {items, rest} = await findByName({folder: real, hidden: false, ignored: false}, query, context)
  const neverSaved = [...(await context.unsaved.buffers()).keys()].filter(
    (file) =>
      isWithin(real, file) && /^[^.].*\.org$/i.test(basename(file)) && !entryAt(file) && !skipIfSecret(file, context),
  )
  return {files: [...items, ...neverSaved], isComplete: rest === 'none'}
}

/** A file that was named must be readable. Any other is passed over. */
async function readOrg(
  path: NamedPath,
  choice: EncodingChoice,
  context: SearchContext,
): Promise<{text: string; encoding: Encoding} | SkippedFile> {
  try {
    const source = await openText(path, withoutWarnings({...context, signal: context.softDeadline}), choice)
    return {text: withLineFeeds(await readWhole(source), source.lineEnding), encoding: source.encoding}
  } catch (error) {
    if (!choice.isForMany) throw error
    context.softDeadline.throwIfAborted()
    return {path: path.shown, error: toToolError(error)}
  }
}

function excerptOf({body}: OrgEntry, terms: string[]): string {
  const text = collapseSpace(withoutProperties(body)).trim()
  const folded = foldLetters(text)
  const places = terms.map((term) => folded.indexOf(term)).filter((place) => place !== -1)
  const first = places.length > 0 ? Math.min(...places) : 0
  if (first <= EXCERPT.before) return clip(text, EXCERPT.length)
  const start = Math.min(first, text.indexOf(' ', first - EXCERPT.before) + 1 || first)
  return `…${clip(text.slice(start), EXCERPT.length)}`
}

/** Only the first start of a drawer is tried, since a search from each of many that never end takes quadratic time. */
function withoutProperties(body: string): string {
  const start = body.search(/^[ \t]*:PROPERTIES:$/im)
  return start === -1 ? body : body.slice(0, start) + body.slice(start).replace(/^.*?:END:(?=\n)/is, '')
}
