// A change is a list of steps, each of which has an inverse. The journal stores them as they are: see docs/undo.md.
import {createHash} from 'node:crypto'
import {existsSync} from 'node:fs'
import {asPrefix, isWithin, linkTarget} from '../../base/paths.ts'
import type {Secrets} from '../access/secrets.ts'
import type {BufferPlace} from '../emacs/shapes.ts'

interface AnyStep {
  /** It finds its paths as earlier steps of its change leave them, and so cannot be prepared ahead. */
  isDependent?: true
  /** The folder around it, which git ignores, and whose steps are shown as one. */
  summarisedIn?: string
  /** It is shown by itself, but its path is an output that git ignores, as the steps of a summary are. */
  isOutput?: true
}

export interface WriteStep extends AnyStep {
  action: 'write'
  path: string
  /** Digests of the content. Null where there is no file. */
  before: string | null
  after: string | null
  /** Of a file that is made or removed. */
  mode?: number
}

export interface FolderStep extends AnyStep {
  action: 'mkdir' | 'rmdir'
  path: string
  /** It is there only to hold another step's file. */
  isParent?: true
  /** Without one, the umask decides. */
  mode?: number
}

export interface ModeStep extends AnyStep {
  action: 'chmod'
  path: string
  oldMode: number
  newMode: number
}

export interface LinkStep extends AnyStep {
  action: 'link' | 'unlink'
  path: string
  /** As the symbolic link spells it. */
  target: string
}

export interface MoveStep extends AnyStep {
  action: 'move'
  path: string
  destination: string
  fingerprint: string
}

export interface TrashStep extends AnyStep {
  action: 'trash' | 'untrash'
  path: string
  /** Where it lies in the trash, and the file that tells file managers where it came from. */
  trashed: string
  info: string | null
  fingerprint: string
}

/** A change has these beside its steps. Emacs carries out all of them at once. */
export interface BufferStep extends BufferPlace {
  /** Digests of its text in UTF-8. Null where there is no buffer. */
  before: string | null
  after: string | null
}

export type RelocationStep = MoveStep | TrashStep

export type Step = WriteStep | FolderStep | ModeStep | LinkStep | RelocationStep

export const digestOf = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex')

const numbers = new WeakMap<Step[], Map<Step, number>>()

/** Its place among the steps of a change that is under way, which are asked about one by one. */
export function numberOf(steps: Step[], step: Step): number {
  const known = numbers.get(steps) ?? new Map(steps.map((each, number) => [each, number]))
  numbers.set(steps, known)
  return known.get(step) ?? -1
}

export function inverse(step: Step): Step {
  switch (step.action) {
    case 'write':
      return {...step, before: step.after, after: step.before}
    case 'move':
      return {...step, path: step.destination, destination: step.path}
    case 'mkdir':
    case 'rmdir':
      return {...step, action: step.action === 'mkdir' ? 'rmdir' : 'mkdir'}
    case 'chmod':
      return {...step, oldMode: step.newMode, newMode: step.oldMode}
    case 'link':
    case 'unlink':
      return {...step, action: step.action === 'link' ? 'unlink' : 'link'}
    case 'trash':
    case 'untrash':
      return {...step, action: step.action === 'trash' ? 'untrash' : 'trash'}
  }
}

/** The user's paths that a step names. */
export const pathsOf = (step: Step): string[] => (step.action === 'move' ? [step.path, step.destination] : [step.path])

/** Where the step's entry ends up, or for one that goes, where it was. */
export const finalPathOf = (step: Step): string => (step.action === 'move' ? step.destination : step.path)

export const isRelocation = (step: Step): step is RelocationStep => 'fingerprint' in step

export const isRewrite = (step: Step): boolean => step.action === 'write' && step.before !== null && step.after !== null

/** Whether it only makes or removes a folder that holds another step's file. */
export const isIncidental = (step: Step): boolean => 'isParent' in step && step.isParent === true

/** Where a step that relocates takes its entry from, and where to. */
export function routeOf(step: RelocationStep): [from: string, to: string] {
  if (step.action === 'move') return [step.path, step.destination]
  return step.action === 'trash' ? [step.path, step.trashed] : [step.trashed, step.path]
}

/** All paths that a step changes, with any in the trash. */
export const endsOf = (step: Step): string[] => (isRelocation(step) ? routeOf(step) : [step.path])

/** Whether a path of one list is, holds or lies in a path of the other. */
export const pathsOverlap = (some: string[], others: string[]): boolean =>
  some.some((one) => others.some((other) => isWithin(one, other) || isWithin(other, one)))

/** It does not fail where a link in a loop has taken the place of a folder above the path. */
const isThere = (path: string): boolean => existsSync(path) || linkTarget(path) !== undefined

/** Whether a path that a step names is secret. What a step writes is judged apart, by its text. */
export function isSecretIn(step: Step, path: string, secrets: Secrets): boolean {
  if (isRelocation(step)) return secrets.has(path, routeOf(step).find(isThere) ?? path)
  if (step.action === 'mkdir' || step.action === 'rmdir') return secrets.has(asPrefix(path))
  return 'target' in step ? secrets.has(path) : secrets.hasAlready(path)
}
