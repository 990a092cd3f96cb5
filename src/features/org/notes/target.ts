// What `links_to` names. It is written as a link would be, or is just a path, an ID, a title or an outline path.
import {ToolError} from '../../../base/errors.ts'
import {suggest} from '../../../base/nearest.ts'
import {entryAt, type NamedPath} from '../../../base/paths.ts'
import {clip, count, inline, listSome, quoteClipped} from '../../../base/wording.ts'
import {notFound} from '../../../services/access/not-found.ts'
import {Anchors, testForName} from '../anchors.ts'
import {isHeading, type OrgEntry} from '../entries.ts'
import {addressOf, findLinks, type LinkAddress} from '../links.ts'
import type {NoteFile} from './files.ts'
import type {NoteContext, NoteReader} from './reader.ts'

const MAX_CANDIDATES = 20
const ORG_FILE = /\.org(?:_archive)?$/i

const WHERE_ELSE = 'Name it with its file, as in a.org::*Title, or search other notes with path or user_notes.'

export interface LinkTarget {
  file?: NamedPath
  anchors: Anchors
  /** A heading of the file. Without one, the whole file is meant. */
  heading?: OrgEntry
  /** An ID that no file was found to have. */
  strayId?: string
  /** Why it was not found. Links may name it all the same, and are then broken or lead out of the files searched. */
  absence?: ToolError
}

export interface TargetSearch {
  files: NoteFile[]
  reader: NoteReader
  context: NoteContext
}

export async function findTarget(given: string, search: TargetSearch): Promise<LinkTarget> {
  const text = given.trim()
  const [link] = findLinks(text)
  const isWholeLink = link?.extent[0] === 0 && link.extent[1] === text.length
  const address = addressOf(isWholeLink ? link : {written: text, isInBrackets: false})
  if (address.kind === 'id') return findById(address, search)
  if (address.kind === 'file') return findInFile(address, search)
  return findByPathOrName(address.kind === 'internal' ? address.search : text, search)
}

/** A title may look like the name of a file, as `example.org` does. */
async function findByPathOrName(text: string, search: TargetSearch): Promise<LinkTarget> {
  const [path = '', ...rest] = text.split('::')
  const mayBeFile = ORG_FILE.test(path) || isFileWithinReach(path, search.context)
  if (!mayBeFile) return findByName(text, search)
  const asFile = await findInFile({path, search: rest.join('::')}, search)
  if (!asFile.absence) return asFile
  const asName = await findByName(text, search)
  return asName.absence ? asFile : asName
}

/** As `links_to` takes it. */
export const spellTarget = ({file, heading, strayId}: LinkTarget): string =>
  file ? `${file.shown}${heading ? `::${heading.line}` : ''}` : `id:${strayId}`

async function findById({id, search: below}: LinkAddress & {kind: 'id'}, search: TargetSearch): Promise<LinkTarget> {
  if (id.trim() === '') throw new ToolError('invalid_input', 'links_to has an empty ID', 'Write the ID after id:.')
  const found = await findEverywhere(id, (anchors) => anchors.lookUp('id', id), search)
  if (found.length === 0) {
    const absence = new ToolError('not_found', `No file that was searched has the ID ${quoteClipped(id)}`, WHERE_ELSE)
    if (below) throw absence
    return {anchors: new Anchors([]), strayId: id, absence}
  }
  const target = requireOne(id, found)
  if (!below) return target
  const entries = target.anchors.search(below, target.heading)
  return requireOne(below, targetsIn(target, entries), target)
}

async function findInFile(
  {path, search: name}: {path: string; search: string},
  search: TargetSearch,
): Promise<LinkTarget> {
  const file = await locateFile(path, search)
  const {reader, context} = search
  const target: LinkTarget = {file, anchors: new Anchors([])}
  if (!(await exists(file, context))) {
    const absence = notFound(file, context.boundary)
    if (name) throw absence
    return {...target, absence}
  }
  if (ORG_FILE.test(file.real) || ORG_FILE.test(file.spelt) || search.files.some(({real}) => real === file.real)) {
    const text = await reader.read(file)
    if (text === undefined) {
      const hint = 'Its IDs and headings are needed. The warnings say why it was not read.'
      throw new ToolError('failed', `${inline(file.shown)} could not be read`, hint)
    }
    target.anchors = await anchorsOf(file, text, reader)
  }
  if (!name) return target
  const {anchors} = target
  const entries = /^\d+$/.test(name) ? [anchors.atLine(Number(name)) ?? []].flat() : anchors.findCalled(name)
  return requireOne(name, targetsIn(target, entries.length > 0 ? entries : anchors.search(name)), target)
}

async function findByName(name: string, search: TargetSearch): Promise<LinkTarget> {
  const found = await findEverywhere(name, (anchors) => anchors.findCalled(name), search)
  if (found.length > 0) return requireOne(name, found)
  const message = `No file that was searched has the name, title, heading or ID ${quoteClipped(name)}`
  return {anchors: new Anchors([]), strayId: name, absence: new ToolError('not_found', message, WHERE_ELSE)}
}

/** From the working directory, or else as the end of a note's path, since notes are searched from anywhere. */
async function locateFile(path: string, {files, context}: TargetSearch): Promise<NoteFile> {
  if (path === '') throw new ToolError('invalid_input', 'links_to has an empty path', 'Write the path after file:.')
  const {boundary} = context
  const withThatEnding = files.filter(({real, spelt}) => real.endsWith(`/${path}`) || spelt.endsWith(`/${path}`))
  const [first, second] = withThatEnding
  if (!first || isFileWithinReach(path, context)) return boundary.admit(path)
  if (!second) return first
  throw ambiguityError(
    path,
    withThatEnding.map(({shown}) => ({links_to: shown, title: ''})),
  )
}

function isFileWithinReach(path: string, {boundary}: NoteContext): boolean {
  try {
    return entryAt(boundary.admit(path).real)?.isFile() === true
  } catch {
    // A title need not be a path that may be reached, or a path at all.
    return false
  }
}

const exists = async ({real}: NamedPath, {unsaved}: NoteContext): Promise<boolean> =>
  entryAt(real) !== undefined || (await unsaved.buffers()).has(real)

async function anchorsOf(file: NoteFile, text: string, reader: NoteReader): Promise<Anchors> {
  const {entries} = await reader.parse(file, text)
  return reader.computeOver(text, () => new Anchors([...entries]))
}

/** It stops when there are too many matches to list, as each holds on to the text of its file. */
async function findEverywhere(
  name: string,
  find: (anchors: Anchors) => OrgEntry[],
  {files, reader}: TargetSearch,
): Promise<LinkTarget[]> {
  const mayHaveName = testForName(name)
  const found: LinkTarget[] = []
  for (const file of files) {
    const text = await reader.read(file)
    if (text === undefined || !reader.computeOver(text, () => mayHaveName(text))) continue
    const anchors = await anchorsOf(file, text, reader)
    const entries = reader.computeOver(text, () => find(anchors))
    found.push(...targetsIn({file, anchors}, entries.slice(0, MAX_CANDIDATES + 1)))
    if (found.length > MAX_CANDIDATES) break
  }
  return found
}

const targetsIn = ({file, anchors}: LinkTarget, entries: OrgEntry[]): LinkTarget[] =>
  entries.map((entry) => ({file, anchors, heading: isHeading(entry) ? entry : undefined}))

function requireOne(name: string, found: LinkTarget[], within?: LinkTarget): LinkTarget {
  const [first, second] = found
  if (first && !second) return first
  if (first) {
    throw ambiguityError(
      name,
      found.map((each) => ({links_to: spellTarget(each), title: clip(each.heading?.outline.join('/') ?? '', 100)})),
    )
  }
  const titles = within?.anchors.entries.flatMap(({outline}) => outline.slice(-1)) ?? []
  const hint = suggest(name.replace(/^\*+/, ''), titles, 'Pass the file alone for the links to any part of it.')
  throw new ToolError('not_found', `${inline(within?.file?.shown ?? '')} has no heading ${quoteClipped(name)}`, hint)
}

function ambiguityError(name: string, all: {links_to: string; title: string}[]): ToolError {
  const candidates = all.slice(0, MAX_CANDIDATES)
  const amount = all.length > MAX_CANDIDATES ? `more than ${MAX_CANDIDATES} places` : count(all.length, 'place')
  const listed = listSome(candidates.map(({links_to, title}) => inline(links_to) + (title && ` (${title})`)))
  return new ToolError('ambiguous', `${quoteClipped(name)} names ${amount}`, `Pass one as links_to: ${listed}.`, {
    candidates,
  })
}
