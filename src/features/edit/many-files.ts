// Several edits, each on the text that those before it have left.
import {statSync} from 'node:fs'
import {ItemErrors} from '../../base/arguments/items.ts'
import {checkDeadline, type Deadline} from '../../base/deadline.ts'
import {ToolError, toToolError} from '../../base/errors.ts'
import {type AdmittedPath, entryAt} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import {admitPath} from '../../services/access/admit-arguments.ts'
import {Document, type EditContext, MAX_FILE_BYTES} from '../../services/text/document.ts'
import {type EncodingChoice, isChosen} from '../../services/text/encoding.ts'
import {parseEncoding} from '../../services/text/encoding-argument.ts'
import {replace, type TextReplacement} from './replace.ts'

/** All the files are in memory at once, in several forms. Together they may be as large as one file may be. */
export const MAX_TOTAL_BYTES = MAX_FILE_BYTES

export interface FileEdit extends TextReplacement {
  /** Admitted, but perhaps not there. */
  path: AdmittedPath
  encoding: string | undefined
}

export interface EditedFile {
  before: Document
  after: Document
}

/** A bad edit does not stop it, so that the error can name them all. */
export async function editFiles(
  edits: FileEdit[],
  usualChoice: EncodingChoice,
  context: EditContext & Pick<Deadline, 'compute' | 'signal'>,
): Promise<{files: EditedFile[]; matches: number}> {
  const located = edits.map((edit) => ({edit, ...identifyFile(edit.path.real)}))
  const sizes = new Map(located.map(({identity, size}) => [identity, size]))
  const files = new Map<string, EditedFile>()
  const withBadEdit = new Set<string>()
  const errors = new ItemErrors('edits')
  let matches = 0
  for (const [index, {edit, identity}] of located.entries()) {
    refuseIfLargeTogether([...sizes.values()])
    await checkDeadline(context.signal)
    try {
      const {before, after} = await openFor(edit, files.get(identity), usualChoice, context)
      files.set(identity, {before, after})
      const {document, count} = await replace(after, edit, context)
      files.set(identity, {before, after: document})
      sizes.set(identity, Math.max(before.bytes.length, document.bytes.length))
      matches += count
    } catch (cause) {
      const {code, message, hint, details} = toToolError(cause)
      if (code === 'timeout' || code === 'cancelled') throw cause
      const mayFollow = code === 'no_match' && withBadEdit.has(identity)
      const doubt = mayFollow ? ', perhaps because an earlier edit of it failed' : ''
      errors.add(index, new ToolError(code, message + doubt, hint, details))
      withBadEdit.add(identity)
    }
  }
  errors.throwIfAny()
  refuseIfLargeTogether([...sizes.values()])
  return {files: [...files.values()], matches}
}

/** By inode, since two hard links are one file. */
export function identifyFile(path: string): {identity: string; size: number} {
  if (!entryAt(path)) return {identity: path, size: 0}
  const {dev, ino, size} = statSync(path, {bigint: true})
  return {identity: `${dev}:${ino}`, size: Number(size)}
}

function refuseIfLargeTogether(sizes: number[]): void {
  const total = sizes.reduce((sum, size) => sum + size, 0)
  // A single file has the same limit, and a message of its own.
  if (sizes.length === 1 || total <= MAX_TOTAL_BYTES) return
  const message = `The ${sizes.length} files are, or would become, larger than the 100 MiB that one call can edit`
  throw new ToolError('too_large', message, 'Split the edits over several calls.', {limit: MAX_TOTAL_BYTES})
}

async function openFor(
  {path, encoding}: FileEdit,
  known: EditedFile | undefined,
  usualChoice: EncodingChoice,
  context: EditContext,
): Promise<EditedFile> {
  const choice = encoding === undefined ? usualChoice : await parseEncoding(encoding)
  if (!known) {
    const neverSaved = entryAt(path.real) ? [] : [...(await context.unsaved.buffers()).keys()]
    const file = admitPath(path.spelt, {expects: 'file'}, context.boundary, neverSaved)
    const before = await Document.open(file, context, choice)
    return {before, after: before}
  }
  const {buffer, encoding: inUse} = known.before
  if (encoding === undefined || buffer || isChosen(inUse.codec, choice)) return known
  const message = `An earlier edit has read ${inline(path.shown)} as ${inUse.codec.name}`
  throw new ToolError('invalid_input', message, 'Pass encoding with the first edit of a file.')
}

export function describeFiles(files: EditedFile[]): string {
  const [first, ...others] = files
  if (first && others.length === 0) return first.before.title
  const guesses = files.filter(({before}) => before.encoding.basis === 'guessed').length
  return `${files.length} files${guesses > 0 ? ` (the encoding of ${guesses} is a guess)` : ''}`
}
