// A `Rewind` works out what the files and buffers would be without some changes. It plays the inverse of their steps on
// a `TreeModel` and on a `RewoundText` for each text, and writes nothing. What stands in the way is a `Conflict`, and
// does not stop it. undo.ts makes a change of the result, and net-diff.ts a diff.

import {readdirSync, readFileSync, statSync} from 'node:fs'
import {basename, dirname} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {systemCode, ToolError, toToolError} from '../../base/errors.ts'
import {isWithin, realPath} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Config} from '../config/config.ts'
import {cautionFor} from '../emacs/admit-buffer.ts'
import {Document, MAX_FILE_BYTES} from '../text/document.ts'
import type {ChangeContext} from './context.ts'
import type {StoredChange} from './journal.ts'
import {describeLines} from './lists.ts'
import {isLocked} from './modes.ts'
import {toNamedPath} from './path-names.ts'
import {refuseIfOutOfReach} from './preflight.ts'
import {type Obstacle, RewoundText, type Version} from './rewound-text.ts'
import {
  type BufferStep,
  type FolderStep,
  finalPathOf,
  inverse,
  isRelocation,
  type LinkStep,
  type ModeStep,
  pathsOf,
  type RelocationStep,
  type Step,
  type TrashStep,
  type WriteStep,
} from './steps.ts'
import {type FileTree, fingerprintOf, readTree} from './tree.ts'
import {type Entry, type EntryPlace, knownEntriesOf, modelTree, newEntry, readEntry, TreeModel} from './tree-model.ts'

export type RewindContext = Pick<
  ChangeContext,
  'boundary' | 'bridge' | 'compute' | 'folders' | 'signal' | 'unsaved' | 'warn'
> & {config: Config}

export interface Conflict extends Obstacle {
  /** Of the file or buffer, as it is shown. */
  name: string
  /** Where it is no matter of content, as for a path outside the roots. */
  error?: ToolError
}

/** One thing that was done to the model. What a file holds is no part of it, nor is a mode. */
export type RewindAction =
  | {entry: Entry; step: FolderStep | LinkStep | {action: 'create' | 'remove'; path: string}}
  | {entry: Entry; step: RelocationStep; tree: FileTree; isAsOnDisk: boolean}

export class Rewind {
  readonly model = new TreeModel()
  readonly actions: RewindAction[] = []
  readonly texts = new Map<Entry, RewoundText>()
  /** Those without a file on the disk, by their path or else their name. */
  readonly buffers = new Map<string, RewoundText>()
  /** The entries whose mode has been set back, each with whether its owner could change it at some point. */
  readonly modes = new Map<Entry, {wasUnlocked: boolean}>()
  readonly conflicts: Conflict[] = []
  /** What goes back to its place with later changes in it, as it is shown. */
  readonly carried = new Set<string>()
  /** Why a model may not see the result unasked: its diff can have lines that were typed into a private buffer. */
  caution: string | undefined
  /** What has been put in the trash on the way back, by the place that the journal has for it. */
  readonly #trash = new Map<string, Entry | undefined>()
  /** What is missing is no conflict if an earlier change turns out to have made it. */
  readonly #missing = new Map<string, Conflict>()
  /** For each path, the folder in whose summary all of its steps are, if there is one. */
  readonly #summaries = new Map<string, string | undefined>()

  private constructor(
    readonly changes: StoredChange[],
    private readonly context: RewindContext,
  ) {}

  readonly summaryOf = (path: string): string | undefined => this.#summaries.get(path)

  /** The changes have the latest first. */
  static async of(changes: StoredChange[], context: RewindContext): Promise<Rewind> {
    const rewind = new Rewind(changes, context)
    for (const change of changes) await rewind.#takeOut(change)
    await rewind.#finish(changes.length > 1)
    return rewind
  }

  async #takeOut(change: StoredChange): Promise<void> {
    const {steps, buffers = []} = change.entry
    for (const step of buffers) await this.#attempt(step.path ?? step.name, () => this.#rewindBuffer(change, step))
    for (const step of steps.map(inverse).reverse()) {
      await this.#attempt(step.path, async () => {
        for (const path of pathsOf(step))
          refuseIfOutOfReach(path, this.context.boundary, step, this.model.realEntry(path))
        this.#noteSummary(step)
        if (step.action === 'write') await this.#rewindWrite(change, step)
        else if (isRelocation(step)) await this.#relocate(step)
        else if (step.action === 'chmod') this.#changeMode(step)
        else if ('target' in step) this.#makeOrRemoveLink(step)
        else this.#makeOrRemoveFolder(step)
      })
    }
  }

  async #finish(isSeries: boolean): Promise<void> {
    for (const text of [...this.texts.values(), ...this.buffers.values()]) {
      await this.#attempt(text.path.shown, () => text.settle())
      // No buffer outlives its Emacs, and that must not keep the files of a saved chat from being restored.
      if (isSeries && text.buffer && !text.present && text.obstacles.length > 0)
        this.context.warn(`The buffer ${inline(text.path.shown)} is gone, and the changes in it with it.`)
      else this.conflicts.push(...text.obstacles.map((obstacle) => ({...obstacle, name: text.path.shown})))
    }
    this.conflicts.push(...this.#missing.values())
  }

  async #attempt(path: string, work: () => Promise<void>): Promise<void> {
    await checkDeadline(this.context.signal)
    try {
      await work()
    } catch (cause) {
      const error = systemCode(cause) === 'EACCES' ? toToolError(cause) : cause
      if (!(error instanceof ToolError) || ['timeout', 'cancelled'].includes(error.code)) throw error
      this.conflicts.push({...this.#conflict(path, error.message), error})
    }
  }

  #conflict(path: string, problem: string): Conflict {
    return {name: path.startsWith('/') ? this.context.boundary.show(path) : path, problem, lines: []}
  }

  #noteConflict(path: string, problem: string): void {
    this.conflicts.push(this.#conflict(path, problem))
  }

  #noteSummary(step: Step): void {
    for (const path of pathsOf(step)) {
      const isShownAlone = this.#summaries.has(path) && this.#summaries.get(path) === undefined
      this.#summaries.set(path, isShownAlone ? undefined : step.summarisedIn)
    }
  }

  #noteMissing(path: string, problem = 'is gone'): void {
    if (!this.#missing.has(path)) this.#missing.set(path, this.#conflict(path, problem))
  }

  async #rewindWrite(change: StoredChange, {path, before, after, mode}: WriteStep): Promise<void> {
    const version = (digest: string | null): Version => ({change, digest, isOfBuffer: false})
    if (before === null) {
      const entry = {...newEntry('file'), mode}
      this.model.put(entry, this.#makeRoomAt(path))
      this.actions.push({entry, step: {action: 'create', path}})
      const text = new RewoundText(toNamedPath(path, this.context.boundary), undefined, undefined, this.context)
      this.texts.set(entry, text)
      return text.takeOut(version(null), version(after))
    }
    const entry = this.model.find(path)
    if (!entry) {
      if (after === null) this.#missing.delete(path)
      else this.#noteMissing(path)
      return
    }
    const text = await this.#textOf(entry, path)
    await text?.takeOut(version(before), version(after))
    if (!text || text.bytes) return
    this.model.remove(entry)
    this.actions.push({entry, step: {action: 'remove', path}})
  }

  /** What was changed in a buffer may have been saved since, and the undo then belongs in the file. */
  async #rewindBuffer(change: StoredChange, step: BufferStep): Promise<void> {
    const {path, before, after} = step
    if (path !== null) this.context.boundary.admit(path)
    const entry = path === null ? undefined : this.model.find(path)
    const text = entry && path !== null ? await this.#textOf(entry, path) : await this.#textOfBuffer(step)
    const version = (digest: string | null): Version => ({change, digest, isOfBuffer: true})
    await text?.takeOut(version(after), version(before))
  }

  /** If the file has unsaved changes, this is the text of its buffer. */
  async #textOf(entry: Entry, path: string): Promise<RewoundText | undefined> {
    const {source, isTrashed, kind} = entry
    if (this.texts.has(entry)) return this.texts.get(entry)
    if (source === undefined || kind !== 'file' || statSync(source).size > MAX_FILE_BYTES) {
      this.#noteConflict(path, 'has changed since')
      return undefined
    }
    const {context} = this
    const named = toNamedPath(isTrashed ? path : source, this.context.boundary)
    let unsaved: Document | undefined
    await this.#attempt(path, async () => {
      const buffer = isTrashed ? undefined : await context.unsaved.bufferToChange(source)
      unsaved = buffer && (await Document.openBuffer(buffer, named, context))
    })
    const text = new RewoundText(named, unsaved?.bytes ?? readFileSync(source), unsaved?.buffer, context)
    this.texts.set(entry, text)
    return text
  }

  async #textOfBuffer({before: _before, after: _after, ...place}: BufferStep): Promise<RewoundText> {
    const {name, path} = place
    const known = this.buffers.get(path ?? name)
    if (known) return known
    const named = path === null ? {real: '', shown: name} : toNamedPath(path, this.context.boundary)
    const buffer = (await this.context.bridge.callEmacs('buffers')).find((each) =>
      path === null ? each.name === name && !each.file && !each.listsFolder : each.file && realPath(each.file) === path,
    )
    if (buffer) this.caution ??= cautionFor(buffer, this.context.config)
    const present = buffer && (await Document.openBuffer(buffer, named, this.context))
    const text = new RewoundText(named, present?.bytes, {...place, ...present?.buffer}, this.context)
    this.buffers.set(path ?? name, text)
    return text
  }

  async #relocate(step: RelocationStep): Promise<void> {
    const {signal} = this.context
    const destination = finalPathOf(step)
    const entry = step.action === 'untrash' ? await this.#takeFromTrash(step) : this.model.find(step.path)
    if (!entry) this.#noteMissing(step.path, step.action === 'untrash' ? 'is no longer in the trash' : 'is gone')
    if (step.action !== 'untrash') this.#moveMissing(step.path, step.action === 'move' ? destination : undefined)
    if (!entry) return

    const {isAsOnDisk, ...tree} = await modelTree(entry, step.path, signal)
    const fingerprint = await fingerprintOf(tree, signal)
    const texts = [...knownEntriesOf(entry)].flatMap((each) => this.texts.get(each) ?? [])
    if (step.action === 'trash') for (const text of texts) await text.settle()
    // Only what is as it was at that step can be held to its fingerprint.
    const isComparable = isAsOnDisk && texts.length === 0
    const hasChanged = isComparable ? fingerprint !== step.fingerprint : texts.some(({isMerged}) => isMerged)
    if (step.action === 'trash') {
      if (hasChanged) this.#noteConflict(step.path, 'has changed since')
      this.model.remove(entry)
      this.#trash.set(step.trashed, entry)
    } else {
      if (hasChanged) this.carried.add(this.context.boundary.show(step.path))
      this.model.put(entry, this.#makeRoomAt(destination))
    }
    this.actions.push({entry, step: {...step, fingerprint}, tree, isAsOnDisk})
  }

  /** A name in the trash is soon used again, so only its fingerprint tells that an entry is the one. */
  async #takeFromTrash({trashed, fingerprint}: TrashStep): Promise<Entry | undefined> {
    const {signal} = this.context
    let entry = this.#trash.get(trashed)
    if (!this.#trash.has(trashed)) {
      entry = readEntry(trashed, true)
      if (entry && (await fingerprintOf(await readTree(trashed, signal), signal)) !== fingerprint) return undefined
    }
    this.#trash.set(trashed, undefined)
    return entry
  }

  #moveMissing(from: string, to: string | undefined): void {
    for (const [path, conflict] of [...this.#missing].filter(([each]) => isWithin(from, each))) {
      this.#missing.delete(path)
      if (to !== undefined) this.#missing.set(to + path.slice(from.length), conflict)
    }
  }

  /** Only the bits that the step has changed are set back, so a later change of the others is kept. */
  #changeMode({path, oldMode, newMode}: ModeStep): void {
    const entry = this.model.find(path)
    if (!entry) {
      this.#noteMissing(path)
      return
    }
    const mode = entry.mode ?? oldMode
    const changed = oldMode ^ newMode
    if (entry.kind === 'link' || ![oldMode & changed, newMode & changed].includes(mode & changed)) {
      this.#noteConflict(path, 'has been given another mode since')
      return
    }
    entry.mode = (mode & ~changed) | (newMode & changed)
    this.modes.set(entry, {wasUnlocked: this.modes.get(entry)?.wasUnlocked || !isLocked(entry.kind, entry.mode)})
  }

  #makeOrRemoveLink({action, path, target}: LinkStep): void {
    const entry = this.model.find(path)
    const step = {action, path, target}
    if (action === 'link' && entry?.target !== target) {
      const link = {...newEntry('link'), target}
      this.model.put(link, this.#makeRoomAt(path))
      this.actions.push({entry: link, step})
    } else if (action === 'unlink' && !entry) this.#missing.delete(path)
    else if (action === 'unlink' && entry?.target === target) {
      this.model.remove(entry)
      this.actions.push({entry, step})
    } else if (action === 'unlink') this.#noteConflict(path, 'has changed since')
  }

  #makeOrRemoveFolder({action, path, isParent, mode}: FolderStep): void {
    const entry = this.model.find(path)
    const step = {action, path, isParent}
    if (action === 'mkdir' && !entry) {
      const folder = {...newEntry('folder'), mode}
      this.model.put(folder, this.#makeRoomAt(path))
      this.actions.push({entry: folder, step})
    } else if (action === 'rmdir' && !entry) this.#missing.delete(path)
    else if (action === 'rmdir' && entry && isEmptyFolder(entry)) {
      this.model.remove(entry)
      this.actions.push({entry, step})
    } else if (!isParent) this.#noteConflict(path, 'has changed since')
  }

  /** Makes room at a path, and the folders above it. What is in the way is somebody else's, and a conflict. */
  #makeRoomAt(path: string): EntryPlace {
    const occupant = this.model.find(path)
    if (occupant) {
      this.#noteConflict(path, 'exists again')
      this.model.remove(occupant)
    }
    let parent = this.model.find(dirname(path))
    if (parent?.kind !== 'folder') {
      parent = newEntry('folder')
      this.model.put(parent, this.#makeRoomAt(dirname(path)))
      this.actions.push({entry: parent, step: {action: 'mkdir', path: dirname(path), isParent: true}})
    }
    return {parent, name: basename(path)}
  }
}

function isEmptyFolder({kind, source, children}: Entry): boolean {
  if (kind !== 'folder' || [...children.values()].some(Boolean)) return false
  return source === undefined || readdirSync(source).every((name) => children.has(name))
}

/** Such as "a.txt has changed since at lines 3-4, 9". */
export function describeConflict({name, problem, lines, error}: Conflict): string {
  if (error) return problem
  return `${inline(name)} ${problem}${lines.length > 0 ? ` at ${describeLines(lines)}` : ''}`
}
