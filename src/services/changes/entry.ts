// What the journal knows of one change, and the check that a stored one is fit to act on. See docs/undo.md.
import {isObject} from '../../base/json.ts'
import type {GitStep} from './git-steps.ts'
import type {BufferStep, Step} from './steps.ts'

export const JOURNAL_VERSION = 1

export interface JournalEntry {
  version: number
  id: string
  time: string
  tool: string
  summary: string
  conversation: string | null
  undoes: string | null
  /** The later changes that it takes back too. */
  alsoUndoes?: string[]
  /** It takes back all that its conversation has done to a text, or all of a move. */
  isWholeRevert?: true
  steps: Step[]
  buffers?: BufferStep[]
  git?: GitStep[]
}

export const idsUndoneBy = ({undoes, alsoUndoes = []}: JournalEntry): string[] =>
  undoes === null ? [] : [undoes, ...alsoUndoes]

type Test = (value: unknown) => boolean

const textLike =
  (pattern: RegExp): Test =>
  (value) =>
    typeof value === 'string' && pattern.test(value)

const orNull =
  (test: Test): Test =>
  (value) =>
    value === null || test(value)

const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value)

const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test)

function objectWith(keys: Record<string, Test>): Test {
  const tests = Object.entries(keys)
  return (value) => isObject(value) && tests.every(([key, test]) => test(value[key]))
}

const text = textLike(/^/)
const path = textLike(/^\/[^\0]*$/)
const digest = orNull(textLike(/^[0-9a-f]{64}$/))

const STEPS = [
  objectWith({action: textLike(/^write$/), path, before: digest, after: digest, mode: optional(Number.isInteger)}),
  objectWith({action: textLike(/^(mkdir|rmdir)$/), path}),
  objectWith({action: textLike(/^chmod$/), path, oldMode: Number.isInteger, newMode: Number.isInteger}),
  objectWith({action: textLike(/^(un)?link$/), path, target: text}),
  objectWith({action: textLike(/^move$/), path, destination: path, fingerprint: text}),
  objectWith({action: textLike(/^(un)?trash$/), path, trashed: path, info: orNull(path), fingerprint: text}),
]

const commit = orNull(textLike(/^[0-9a-f]{40,64}$/))
const branch = textLike(/^refs\/heads\/[^\0- ]+$/)

const gitState = objectWith({
  branch: orNull(branch),
  commit,
  merge: orNull(objectWith({heads: text, message: text, mode: text})),
  index: listOf(textLike(/^[A-Z] \d{6} [0-9a-f]+ \d\t.+$/)),
})

const GIT_STEPS = [
  objectWith({action: textLike(/^branch$/), repository: path, branch, before: commit, after: commit}),
  objectWith({
    action: textLike(/^(commit|switch|merge|fast-forward|abort)$/),
    repository: path,
    before: gitState,
    after: gitState,
  }),
]

const hasShapeOfEntry = objectWith({
  version: (value) => value === JOURNAL_VERSION,
  id: textLike(/^[0-9a-z]+$/),
  time: (value) => typeof value === 'string' && !Number.isNaN(Date.parse(value)),
  tool: text,
  summary: text,
  conversation: orNull(text),
  undoes: orNull(text),
  alsoUndoes: optional(listOf(text)),
  steps: listOf((step) => STEPS.some((fits) => fits(step))),
  git: optional(listOf((step) => GIT_STEPS.some((fits) => fits(step)))),
  buffers: optional(
    listOf(objectWith({name: text, path: orNull(path), folder: optional(orNull(text)), before: digest, after: digest})),
  ),
})

export const isEntry = (value: unknown): value is JournalEntry => hasShapeOfEntry(value)

export const isFromLaterRelease = (value: unknown): boolean =>
  isObject(value) && typeof value.version === 'number' && value.version > JOURNAL_VERSION
