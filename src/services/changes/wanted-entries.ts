// For a caller that knows how files should end up, but not by which steps: a shell command's overlay, or git. It gives a
// `WantedEntry` for each path, and `planEntries` plays the way there on a `TreeModel`. The same entries over the same
// disk always give the same steps, as an approval is a digest of those.

import {readFileSync, statSync} from 'node:fs'
import {basename, dirname} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {ancestry, linkTarget} from '../../base/paths.ts'
import {listSome} from '../../base/wording.ts'
import {type Content, Document, MAX_FILE_BYTES} from '../text/document.ts'
import {ChangeSet} from './change-set.ts'
import {opaque, openContent} from './contents.ts'
import type {ChangeContext} from './context.ts'
import {type FoundMove, findMoves} from './find-moves.ts'
import {mergeIntoBuffer, replaceInBuffer} from './into-buffer.ts'
import {MAX_MERGED_BYTES} from './journal.ts'
import {refuseIfLinkLeadsAstray} from './links.ts'
import {isLocked, isUsualMode, SET_GROUP_ID, SET_ID, unlocked} from './modes.ts'
import {showInline, toNamedPath} from './path-names.ts'
import {PathSet} from './path-set.ts'
import {refuseIfOutOfReach, refuseIfUnwritable, refuseIfVital} from './preflight.ts'
import {isRewrite, pathsOf} from './steps.ts'
import {placeInTrash} from './trash.ts'
import {type FileTree, fingerprintOf, readTree} from './tree.ts'
import {type Entry, newEntry, TreeModel} from './tree-model.ts'
import {toWantedTree, type WantedEntry, type WantedState, type WantedTree} from './wanted-tree.ts'

export type {WantedEntry}

export interface WantedOptions {
  /** Folders (big trees that git ignores) whose changes the preview sums up in one part, one line each. */
  summarised?: string[]
  /** For a file with unsaved changes: whether the change is merged into its buffer, or replaces that text. */
  unsaved?: 'merge' | 'replace'
}

export type PlanContext = Pick<
  ChangeContext,
  'boundary' | 'bridge' | 'compute' | 'folders' | 'signal' | 'unsaved' | 'warn'
>

type WantedFile = Extract<WantedState, {kind: 'file'}>

/** The entries may be in any order. Missing parents are made, and what is already so is no step. */
export const planEntries = (wanted: WantedEntry[], options: WantedOptions, context: PlanContext): Promise<ChangeSet> =>
  new Planner(wanted, options, context).plan()

class Planner {
  readonly #model = new TreeModel()
  readonly #wanted: WantedTree
  readonly #changes: ChangeSet
  readonly #takenInTrash = new Set<string>()
  /** What has been written to each file with several names, by its inode. */
  readonly #hardLinked = new Map<string, WantedFile>()
  /** The paths that do not get the set-id bit that is wanted for them. */
  readonly #withoutSetId = new Set<string>()

  constructor(
    wanted: WantedEntry[],
    private readonly options: WantedOptions,
    private readonly context: PlanContext,
  ) {
    const summarised = new Set(options.summarised)
    this.#changes = new ChangeSet((path) => [...ancestry(path)].findLast((folder) => summarised.has(folder)))
    this.#wanted = toWantedTree(wanted, this.#model)
  }

  async plan(): Promise<ChangeSet> {
    const {boundary, signal, warn} = this.context
    const entries = [...this.#wanted.entries.values()]
    const leaving = await this.#findLeaving(entries)
    const vacated = new PathSet(leaving.map(({top}) => top))
    const arriving = entries.filter(
      ({path, kind}) => kind !== 'nothing' && !vacated.covers(path) && !this.#model.find(path),
    )
    const moves = await findMoves(leaving, arriving, (path) => !this.#isSummarised(path), signal)

    for (const entry of entries) this.#unlock(entry)
    for (const move of moves) await this.#move(move, vacated)
    const moved = new PathSet(moves.map(({tree}) => tree.top))
    for (const {top, entries} of leaving) {
      const rest = entries.filter(({suffix}) => !moved.covers(top + suffix))
      if (rest.length > 0) await this.#remove({top, entries: rest})
    }
    for (const entry of entries) await this.#put(entry)
    this.#refuseIfStillReadOnly()
    // What is in a folder comes first, as that may be locked afterwards.
    for (const entry of entries.toReversed()) this.#setMode(entry)

    if (this.#withoutSetId.size > 0) {
      const names = listSome([...this.#withoutSetId].map((path) => showInline(path, boundary)))
      warn(`No tool sets a set-user-id or set-group-id bit, so that is left out of the mode of ${names}.`)
    }
    return this.#changes
  }

  /** What is on the disk where nothing is wanted, or something of another kind. */
  async #findLeaving(entries: WantedState[]): Promise<FileTree[]> {
    const {boundary, signal} = this.context
    const leaving: FileTree[] = []
    const vacated = new PathSet()
    for (const wanted of entries) {
      await checkDeadline(signal)
      const {path} = wanted
      const present = vacated.covers(path) ? undefined : this.#model.find(path)
      if (!present || (present.kind === wanted.kind && (wanted.kind !== 'link' || wanted.target === present.target)))
        continue
      if (wanted.kind === 'folder' && wanted.mode === undefined && !this.#wanted.cleared.covers(path)) {
        const message = `${showInline(path, boundary)} is not a folder, so nothing can be put in it`
        throw new ToolError('conflict', message, 'Move it out of the way first.')
      }
      if (!boundary.contains(path)) throw boundary.outside(path)
      if (present.kind === 'folder') refuseIfVital(path, boundary)
      leaving.push(await readTree(path, signal))
      vacated.add(path)
    }
    return leaving
  }

  async #move({tree, destination}: FoundMove, vacated: PathSet): Promise<void> {
    for (const path of [...ancestry(dirname(destination))].reverse()) this.#makeFolder(path)
    for (const path of [...ancestry(dirname(tree.top))].reverse()) if (vacated.covers(path)) this.#unlockToLeave(path)
    if (dirname(destination) !== dirname(tree.top)) this.#unlockToLeave(tree.top)
    const fingerprint = await fingerprintOf(tree, this.context.signal)
    this.#changes.append({action: 'move', path: tree.top, destination, fingerprint}, tree)
    this.#place(this.#model.find(tree.top) as Entry, destination)
  }

  /** The journal keeps a file. A folder, or a file too large for that, goes to the trash. */
  async #remove(tree: FileTree): Promise<void> {
    const {folders, signal} = this.context
    await checkDeadline(signal)
    const path = tree.top
    const entry = this.#model.find(path) as Entry
    const {kind, mode, target} = entry
    if (target !== undefined) this.#changes.append({action: 'unlink', path, target})
    else if (kind === 'folder' && tree.entries.length === 1) this.#changes.append({action: 'rmdir', path, mode})
    else if (kind === 'file' && statSync(path).size <= MAX_MERGED_BYTES)
      this.#changes.appendWrite(path, await this.#open(path, readFileSync(path)), undefined, mode)
    else {
      const place = placeInTrash(path, folders, this.#takenInTrash)
      this.#takenInTrash.add(place.trashed)
      this.#unlockToLeave(path)
      this.#changes.append({action: 'trash', path, ...place, fingerprint: await fingerprintOf(tree, signal)}, tree)
    }
    this.#model.remove(entry)
  }

  async #put(wanted: WantedState): Promise<void> {
    await checkDeadline(this.context.signal)
    const {path} = wanted
    const present = this.#model.find(path)
    // What has been moved here may be read-only too.
    this.#unlock(wanted)
    if (wanted.kind === 'folder') this.#makeFolder(path)
    else if (wanted.kind === 'link') this.#makeLink(path, wanted.target, present?.target)
    else if (wanted.kind === 'file' && present?.source !== undefined) await this.#rewrite(wanted, present.source)
    else if (wanted.kind === 'file') {
      const mode = this.#allowedMode(path, wanted.mode, 0)
      this.#changes.appendWrite(path, undefined, await this.#open(path, wanted.bytes), mode)
    }
  }

  #makeFolder(path: string): void {
    if (this.#model.find(path)) return
    const wanted = this.#wanted.entries.get(path)
    const inherited = this.#inheritedBit(path)
    const given = wanted?.kind === 'folder' ? wanted.mode : undefined
    const mode = given === undefined ? undefined : unlocked('folder', this.#allowedMode(path, given, inherited))
    const isParent = this.#wanted.parents.has(path) && (given === undefined || isUsualMode('folder', given))
    this.#changes.append({action: 'mkdir', path, isParent: isParent || undefined, mode})
    this.#place({...newEntry('folder'), mode}, path)
  }

  /** Only a link that has moved here with its folder can have a `formerTarget`. */
  #makeLink(path: string, target: string, formerTarget: string | undefined): void {
    if (target === formerTarget) return
    const targetAt = (each: string): string | undefined => {
      const wanted = this.#wanted.entries.get(each)
      if (wanted) return wanted.kind === 'link' ? wanted.target : undefined
      return linkTarget(each)
    }
    refuseIfLinkLeadsAstray({path, target}, targetAt, this.context.boundary)
    if (formerTarget !== undefined) this.#changes.append({action: 'unlink', path, target: formerTarget})
    this.#changes.append({action: 'link', path, target})
  }

  /** The file is at `source` until the change is made. */
  async #rewrite(wanted: WantedFile, source: string): Promise<void> {
    const {context} = this
    const {path, bytes} = wanted
    const {size, nlink, dev, ino} = statSync(source, {bigint: true})
    if (size > MAX_FILE_BYTES) throw tooLarge(path, context)
    const former = readFileSync(source)
    const replacesBuffer = this.options.unsaved === 'replace'
    if (former.equals(bytes) && !replacesBuffer) return
    const buffer = await context.unsaved.bufferToChange(source)
    if (former.equals(bytes) && !buffer) return

    const open = (content: Buffer, earlier?: Content): Promise<Content> =>
      buffer
        ? openContent(toNamedPath(path, context.boundary), content, context, earlier)
        : this.#open(path, content, earlier)
    const before = await open(former)
    const after = await open(bytes, before)
    if (buffer) {
      refuseIfOutOfReach(source, context.boundary)
      const present = await Document.openBuffer(buffer, toNamedPath(source, context.boundary), context)
      const edited = replacesBuffer ? replaceInBuffer(present, after) : mergeIntoBuffer(present, before, after, context)
      this.#changes.write(source, present, edited)
    } else if (nlink === 1n || this.#isSummarised(path) || this.#isFirstName(`${dev}:${ino}`, wanted))
      this.#changes.appendWrite(path, before, after)
  }

  /** A file with hard links is overwritten in place, which does for all of its names. */
  #isFirstName(inode: string, wanted: WantedFile): boolean {
    const first = this.#hardLinked.get(inode) ?? wanted
    this.#hardLinked.set(inode, first)
    if (first.bytes.equals(wanted.bytes)) return first === wanted
    const [one, other] = [first, wanted].map(({path}) => showInline(path, this.context.boundary))
    const message = `${one} and ${other} are hard links to one file, so they cannot get different content`
    throw new ToolError('conflict', message, 'Remove one of them first, in a call of its own.')
  }

  /** The preflight cannot tell this for a step that builds on another, and its undo would then be refused. */
  #refuseIfStillReadOnly(): void {
    for (const step of this.#changes.steps.filter(({action, isDependent}) => isDependent && action !== 'chmod')) {
      for (const path of isRewrite(step) ? [step.path] : pathsOf(step).map((each) => dirname(each))) {
        const {kind = 'other', mode, source} = this.#model.find(path) ?? {}
        if (source !== undefined && mode !== undefined && isLocked(kind, mode))
          refuseIfUnwritable(source, this.context.boundary)
      }
    }
  }

  /** A mode that makes something writable comes before the steps that need that. */
  #unlock(wanted: WantedState): void {
    const {kind, mode} = this.#model.find(wanted.path) ?? {}
    if (kind !== wanted.kind || mode === undefined || !('mode' in wanted) || wanted.mode === undefined) return
    if (isLocked(kind, mode) && !isLocked(kind, wanted.mode)) this.#setMode(wanted)
  }

  /** A read-only folder can neither be emptied nor given another parent. The command has had to unlock it too. */
  #unlockToLeave(path: string): void {
    const {kind, mode} = this.#model.find(path) as Entry
    if (kind === 'folder' && mode !== undefined) this.#setMode({path, kind, mode: unlocked(kind, mode)})
  }

  #setMode(wanted: WantedState): void {
    const {path} = wanted
    const entry = this.#model.find(path)
    if (entry?.mode === undefined || !('mode' in wanted) || wanted.mode === undefined) return
    const oldMode = entry.mode
    // A folder that was made anew inherits the bit. One that was moved has it only because an overlay moves by copying.
    const inherited = entry.kind === 'folder' ? this.#inheritedBit(path) & ~oldMode : 0
    const hasMoved = entry.source !== undefined && entry.source !== path
    entry.mode = this.#allowedMode(path, hasMoved ? wanted.mode & ~inherited : wanted.mode, oldMode | inherited)
    if (entry.mode !== oldMode) this.#changes.append({action: 'chmod', path, oldMode, newMode: entry.mode})
  }

  #inheritedBit(folder: string): number {
    return (this.#model.find(dirname(folder))?.mode ?? 0) & SET_GROUP_ID
  }

  /** A set-id bit may stay, but none is added. */
  #allowedMode(path: string, wanted: number, present: number): number {
    const added = wanted & SET_ID & ~present
    if (added !== 0) this.#withoutSetId.add(path)
    return wanted & 0o7777 & ~added
  }

  async #open(path: string, bytes: Buffer, earlier?: Content): Promise<Content> {
    if (bytes.length > MAX_FILE_BYTES) throw tooLarge(path, this.context)
    if (this.#isSummarised(path)) return opaque(bytes)
    return openContent(toNamedPath(path, this.context.boundary), bytes, this.context, earlier)
  }

  #place(entry: Entry, path: string): void {
    this.#model.put(entry, {parent: this.#model.find(dirname(path)) as Entry, name: basename(path)})
  }

  #isSummarised(path: string): boolean {
    return this.#changes.summaryOf(path) !== undefined
  }
}

const tooLarge = (path: string, {boundary}: PlanContext): ToolError =>
  new ToolError(
    'too_large',
    `${showInline(path, boundary)} is, or would become, larger than the 100 MiB that can be changed and undone`,
    'Ask the user to make this change.',
    {limit: MAX_FILE_BYTES},
  )
