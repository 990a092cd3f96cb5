import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {entryAt, type NamedPath, realPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Confinement} from '../access/boundary.ts'
import {codecFor} from '../text/codec.ts'
import {type Content, Document, type EditContext} from '../text/document.ts'
import type {EncodingChoice} from '../text/encoding.ts'
import {GUESSABLE_ENCODINGS} from '../text/guess.ts'
import {withoutWarnings} from '../text/source.ts'
import {ChangeSet} from './change-set.ts'
import type {ChangeContext} from './context.ts'
import {keptContent, lostContent, type StoredChange} from './journal.ts'
import {digestAt} from './operations.ts'
import {refuseIfOutOfReach} from './preflight.ts'
import {
  type BufferStep,
  digestOf,
  type FolderStep,
  inverse,
  pathsOf,
  routeOf,
  type Step,
  type WriteStep,
} from './steps.ts'
import {placeInTrash} from './trash.ts'
import {fingerprintOf, readTree} from './tree.ts'

/** The steps that take a change back. It is a `conflict` unless all is still as the change left it. */
export async function planUndo(
  change: StoredChange,
  context: EditContext & Pick<ChangeContext, 'folders' | 'signal'>,
): Promise<ChangeSet> {
  const {boundary, signal} = context
  const changes = new ChangeSet()
  const conflict = (path: string, problem: string): ToolError =>
    new ToolError(
      'conflict',
      `${inline(path.startsWith('/') ? boundary.show(path) : path)} ${problem}, so change ${change.entry.id} was not undone`,
      'Undo the later changes first (list_changes shows them), or edit it back.',
    )

  for (const step of change.entry.steps.map(inverse).reverse()) {
    await checkDeadline(signal)
    for (const path of pathsOf(step)) refuseIfOutOfReach(path, boundary, step)
    if (step.action === 'write') {
      if (digestAt(step.path) !== step.before) throw conflict(step.path, 'has changed since')
      await addWrite(changes, change, step, context)
    } else if ('fingerprint' in step) {
      const move = step.action === 'trash' ? {...step, ...placeInTrash(step.path, context.folders)} : step
      const [from, to] = routeOf(move)
      if (!entryAt(from)) throw conflict(step.path, step.action === 'untrash' ? 'is no longer in the trash' : 'is gone')
      const tree = await readTree(from, signal)
      if ((await fingerprintOf(tree, signal)) !== step.fingerprint) throw conflict(step.path, 'has changed since')
      if (entryAt(to)) throw conflict(to, 'exists again')
      changes.relocate(move, tree)
    } else if (isPossible(step, changes.steps)) changes.add(step)
    else if (!step.isParent) throw conflict(step.path, 'has changed since')
  }
  for (const step of change.entry.buffers ?? []) {
    if (step.path !== null) boundary.admit(step.path)
    const present = await presentTextOf(step, context)
    if ((present ? digestOfText(present) : null) !== step.after)
      throw conflict(step.path ?? step.name, present ? 'has changed since' : 'is gone')
    const text = step.before === null ? undefined : formerContent(change, step.before).toString()
    const former = text === undefined ? undefined : {text, bytes: Buffer.from(text)}
    if (present && !present.buffer) changes.write(present.path.real, present, present.rewrite(text ?? ''))
    else changes.writeBuffer({...step, ...present?.buffer}, present, former)
  }
  return changes
}

const digestOfText = ({buffer, raw, view}: Document): string => digestOf(Buffer.from(buffer ? raw : view))

/** What was changed in a buffer may have been saved since, and the undo then belongs in the file. */
async function presentTextOf({name, path, after}: BufferStep, context: EditContext): Promise<Document | undefined> {
  const named = {real: path ?? '', shown: path === null ? name : context.boundary.show(path)}
  if (path !== null && entryAt(path)) return openAsSaved(named, after, context)
  const buffers = await context.bridge.callEmacs('buffers')
  const buffer = buffers.find((each) =>
    path === null ? each.name === name && !each.file : each.file && realPath(each.file) === path,
  )
  return buffer && Document.openBuffer(buffer, named, context)
}

/** Emacs may have saved the file in another encoding than is guessed. The digest of its text tells which. */
async function openAsSaved(path: NamedPath, digest: string | null, context: EditContext): Promise<Document> {
  const quiet = withoutWarnings(context)
  const document = await Document.open(path, quiet)
  if (document.encoding.basis !== 'guessed' || digestOfText(document) === digest) return document
  for (const name of GUESSABLE_ENCODINGS) {
    const other = await Document.of(path, document.bytes, quiet, {codec: await codecFor(name)}).catch(() => undefined)
    if (other && digestOfText(other) === digest) return other
  }
  return document
}

function formerContent(change: StoredChange, digest: string): Buffer {
  const former = keptContent(change, digest)
  if (!former) throw lostContent(change, digest)
  return former
}

async function addWrite(
  changes: ChangeSet,
  change: StoredChange,
  {path, before, after, mode}: WriteStep,
  context: Confinement,
): Promise<void> {
  const former = after === null ? undefined : formerContent(change, after)
  const present = before === null ? undefined : readFileSync(path)
  const named = {real: path, shown: context.boundary.show(path)}
  const restored = former && (await contentOf(named, former, context))
  // Two guesses could differ, and the diff would then show changes in lines whose bytes stay.
  const isGuess = restored instanceof Document && restored.encoding.basis === 'guessed'
  const sameGuess = isGuess ? {codec: restored.encoding.codec, isForMany: true} : undefined
  const replaced = present && (await contentOf(named, present, isGuess ? withoutWarnings(context) : context, sameGuess))
  const modeToKeep = after === null ? (entryAt(path)?.mode ?? 0) & 0o7777 : mode
  changes.write(path, replaced, restored, modeToKeep)
}

/** Bytes come back whatever they are, even if they no longer pass for text. Their text is only for the diff. */
const contentOf = (path: NamedPath, bytes: Buffer, context: Confinement, choice?: EncodingChoice): Promise<Content> =>
  Document.of(path, bytes, context, choice).catch(() => ({bytes, text: bytes.toString()}))

/** A folder is removed only if the steps before it leave it empty. */
function isPossible({action, path}: FolderStep, earlier: Step[]): boolean {
  if (action === 'mkdir') return !entryAt(path) && !earlier.some((step) => step.path === path)
  const leaving = new Set(earlier.map((step) => step.path))
  return entryAt(path)?.isDirectory() === true && readdirSync(path).every((name) => leaving.has(join(path, name)))
}
