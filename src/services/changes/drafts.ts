// New content waits beside its file as a draft. What makes a draft fit to be renamed into place, a run of `cp` and a sync,
// costs little more for a thousand files than for one, so `Drafts` does it for all of them together.
import {chmodSync, mkdirSync, type Stats, symlinkSync} from 'node:fs'
import {join} from 'node:path'
import type {Environment} from '../../base/folders.ts'
import {findProgram} from '../../base/process/programs.ts'
import {runToEnd} from '../../base/process/run.ts'
import {createDraft, createTwin, discard, syncFile, syncFiles} from './disk.ts'
import {permissionsOf} from './modes.ts'

interface Twin {
  draft: string
  original: string
  mode: number
}

/** So many paths always fit on a command line. */
const TWINS_PER_RUN = 200
/** For so few, a run of `cp` each is as quick. */
const FEW_TWINS = 3

export class Drafts {
  readonly #twins: Twin[] = []
  readonly #unsynced: string[] = []

  /** `folder` is that of the change in the journal. */
  constructor(
    private readonly folder: string,
    private readonly env: Environment,
  ) {}

  add(draft: string, bytes: Buffer, mode: number | undefined): void {
    createDraft(draft, bytes, mode)
    this.#unsynced.push(draft)
  }

  /** False if no other file can take the place of the original. */
  addTwin(draft: string, bytes: Buffer, original: string, stats: Stats): boolean {
    if (!createTwin(draft, bytes, stats)) return false
    this.#twins.push({draft, original, mode: permissionsOf(stats)})
    this.#unsynced.push(draft)
    return true
  }

  async finish(signal: AbortSignal): Promise<void> {
    this.#finishTwins()
    await syncFiles(this.#unsynced.splice(0), signal)
  }

  /** For a rollback, which cannot wait. */
  finishAtOnce(): void {
    this.#finishTwins()
    for (const draft of this.#unsynced.splice(0)) syncFile(draft)
  }

  #finishTwins(): void {
    const twins = this.#twins.splice(0)
    if (twins.length <= FEW_TWINS) {
      for (const {original, draft} of twins) this.#copyAttributes([original, draft])
    } else {
      for (let start = 0; start < twins.length; start += TWINS_PER_RUN)
        this.#copyForMany(twins.slice(start, start + TWINS_PER_RUN))
    }
    for (const {draft, mode} of twins) chmodSync(draft, mode)
  }

  /** cp takes many files only into a folder, under their own names. So both sides are links that are named by number. */
  #copyForMany(twins: Twin[]): void {
    const from = join(this.folder, 'originals')
    const to = join(this.folder, 'twins')
    try {
      for (const folder of [from, to]) mkdirSync(folder)
      for (const [number, {original, draft}] of twins.entries()) {
        symlinkSync(original, `${from}/${number}`)
        symlinkSync(draft, `${to}/${number}`)
      }
      this.#copyAttributes([...twins.map((_, number) => `${from}/${number}`), to])
    } finally {
      for (const folder of [from, to]) discard(folder)
    }
  }

  /** Node cannot reach access control lists and extended attributes. GNU cp can; any other just fails. */
  #copyAttributes(paths: string[]): void {
    const {env} = this
    const cp = findProgram('cp', env)
    if (cp !== undefined) runToEnd(cp, ['--attributes-only', '--preserve=mode,xattr', '--', ...paths], {env})
  }
}
