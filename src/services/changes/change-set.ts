// A tool gathers each `Step` that it wants in a `ChangeSet`, and returns that in a `Proposal`.
// preflight.ts checks it, preview.ts shows it, and transaction.ts carries it out whole or not at all. journal.ts keeps
// it as a `JournalEntry`, from which undo.ts makes the inverse change.
import {dirname} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import {ancestry, entryAt} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {BufferPlace} from '../emacs/shapes.ts'
import type {Content} from '../text/document.ts'
import {isOpaque} from './contents.ts'
import {
  type BufferStep,
  digestOf,
  endsOf,
  finalPathOf,
  isRelocation,
  isRewrite,
  pathsOf,
  type RelocationStep,
  type Step,
  type WriteStep,
} from './steps.ts'
import type {FileTree} from './tree.ts'

export class ChangeSet {
  readonly steps: Step[] = []
  readonly buffers: BufferStep[] = []
  readonly #contents = new Map<string, Content>()
  readonly #trees = new Map<Step, FileTree>()
  /** The latest appended step of each path, and the folders above those. */
  readonly #touched = new Map<string, Step>()
  readonly #aboveTouched = new Set<string>()
  readonly #addedPaths = new Set<string>()

  /** `summaryOf` gives the folder in whose summary the appended steps of a path are shown, if any. */
  constructor(readonly summaryOf: (path: string) => string | undefined = () => undefined) {}

  /** Undefined stands for no file. Writing what is there already is no step. */
  write(path: string, before: Content | undefined, after: Content | undefined, mode?: number): this {
    if (before?.buffer) return this.writeBuffer(before.buffer, before, after)
    const step = {action: 'write', path, before: this.#keep(before), after: this.#keep(after), mode} as const
    return step.before === step.after ? this : this.add(step)
  }

  writeBuffer(place: BufferPlace, before: Content | undefined, after: Content | undefined): this {
    const step = {...place, before: this.#keep(before), after: this.#keep(after)}
    if (step.before !== step.after) this.buffers.push(step)
    return this
  }

  get isEmpty(): boolean {
    return this.steps.length + this.buffers.length === 0
  }

  textOf(digest: string | null): string {
    return digest === null ? '' : this.content(digest).text
  }

  /** `tree` is what the step takes along. */
  relocate(step: RelocationStep, tree: FileTree): this {
    this.#trees.set(step, tree)
    return this.#addWithParents(step)
  }

  add(step: Exclude<Step, RelocationStep>): this {
    return this.#addWithParents(step)
  }

  /** For a step that may build on those before it. The disk says nothing of that, so no parent is made for it. */
  append(given: Step, tree?: FileTree): this {
    const isDependent = this.dependsOnEarlier(given) || undefined
    const isOutput = pathsOf(given).every((path) => this.summaryOf(path) === path) || undefined
    const step: Step = {...given, isDependent, summarisedIn: this.#summaryAround(given), isOutput}
    if (tree) this.#trees.set(step, tree)
    for (const path of endsOf(step)) {
      this.#touched.set(path, step)
      for (const folder of ancestry(dirname(path))) this.#aboveTouched.add(folder)
    }
    this.steps.push(step)
    return this
  }

  appendWrite(path: string, before: Content | undefined, after: Content | undefined, mode?: number): this {
    return this.append({action: 'write', path, before: this.#keep(before), after: this.#keep(after), mode})
  }

  dependsOnEarlier(step: Step): boolean {
    const isInTheWay = (path: string, isAbove: boolean): boolean => {
      const earlier = this.#touched.get(path)
      if (!earlier || earlier.isDependent) return earlier !== undefined
      // A new folder is made ahead, and a file keeps its mode when it is rewritten.
      return isAbove ? earlier.action !== 'mkdir' : !(step.action === 'chmod' && isRewrite(earlier))
    }
    return endsOf(step).some(
      (path) =>
        [...ancestry(path)].some((each) => isInTheWay(each, each !== path)) ||
        (isRelocation(step) && this.#aboveTouched.has(path)),
    )
  }

  treeOf(step: RelocationStep): FileTree {
    return this.#trees.get(step) as FileTree
  }

  /** What the changes replace or remove, or what they write, by its digest. */
  contentsOn(side: 'before' | 'after'): Map<string, Buffer> {
    const digests = [...this.steps, ...this.buffers].flatMap((step) => ('before' in step ? (step[side] ?? []) : []))
    return new Map(digests.map((digest) => [digest, this.content(digest).bytes]))
  }

  contentsOf({before, after}: WriteStep | BufferStep): [before: Content | undefined, after: Content | undefined] {
    return [before === null ? undefined : this.content(before), after === null ? undefined : this.content(after)]
  }

  content(digest: string): Content {
    return this.#contents.get(digest) as Content
  }

  /** Adds a step, after those that make its missing parents. */
  #addWithParents(step: Step): this {
    const parents = [...ancestry(dirname(finalPathOf(step)))]
    const existing = parents.findIndex((parent) => entryAt(parent))
    const base = parents[existing] ?? '/'
    if (!entryAt(base)?.isDirectory()) {
      throw new ToolError(
        'invalid_input',
        `${inline(base)} is not a folder, so nothing can be put in it`,
        'Choose another path.',
      )
    }
    for (const path of parents.slice(0, existing).reverse()) {
      if (!this.#addedPaths.has(path)) this.steps.push({action: 'mkdir', path, isParent: true})
      this.#addedPaths.add(path)
    }
    this.steps.push(step)
    this.#addedPaths.add(step.path)
    return this
  }

  /** What happens to the folder as a whole, or crosses its edge, is shown by itself. */
  #summaryAround(step: Step): string | undefined {
    const folder = this.summaryOf(step.path)
    if (folder === step.path && !('isParent' in step && step.isParent)) return undefined
    return pathsOf(step).every((path) => this.summaryOf(path) === folder) ? folder : undefined
  }

  #keep(content: Content | undefined): string | null {
    if (!content) return null
    const digest = digestOf(content.bytes)
    // A file in a summary is not decoded, but another with the same bytes may have to be shown.
    if (!(isOpaque(content) && this.#contents.has(digest))) this.#contents.set(digest, content)
    return digest
  }
}
