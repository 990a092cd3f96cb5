// What a move or a trashing may take along. A repository or a secret goes after a question, but no secret may be
// uncovered, and nothing else may take a secret's name.

import {dirname} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {isWithin} from '../../base/paths.ts'
import {listSome} from '../../base/wording.ts'
import type {Boundary} from '../access/boundary.ts'
import type {ChangeSet} from './change-set.ts'
import type {ChangeContext} from './context.ts'
import {showInline} from './path-names.ts'
import {isGitFolder, LEAVE_IT} from './preflight.ts'
import {isRelocation, type RelocationStep, routeOf} from './steps.ts'
import {bytesOf, type FileTree} from './tree.ts'

type CargoContext = Pick<ChangeContext, 'boundary' | 'signal'>

/** Names the repositories and secrets that the changes take along. Undefined if there are none. */
export async function checkCargo(changes: ChangeSet, context: CargoContext): Promise<string | undefined> {
  const cargo: string[][] = []
  for (const step of changes.steps) {
    if (isRelocation(step)) cargo.push(await cargoOf(step, changes.treeOf(step), context))
  }
  const names = cargo.flat()
  return names.length > 0 ? listSome(names) : undefined
}

async function cargoOf(step: RelocationStep, {entries}: FileTree, {boundary, signal}: CargoContext): Promise<string[]> {
  const repositories = new Set<string>()
  const secrets: string[] = []
  for (const {suffix, rawPath} of entries) {
    await checkDeadline(signal)
    const path = step.path + suffix
    // The entry of a dependent step is not yet where that step will find it.
    const onDisk = bytesOf(rawPath).toString()
    if (/\/\.git$/i.test(suffix)) repositories.add(dirname(path))
    const isBareHead = /\/HEAD$/i.test(suffix) && !/\/\.git\//i.test(suffix) && isGitFolder(dirname(onDisk))
    if (isBareHead) repositories.add(dirname(path))
    // All that is in a secret folder goes by that folder's name.
    const isInLatest = secrets.length > 0 && isWithin(secrets.at(-1) ?? '', path)
    if (checkSecrecy(step, suffix, onDisk, boundary) && !isInLatest) secrets.push(path)
  }
  return [
    ...[...repositories].map((path) => `the git repository ${showInline(path, boundary)}`),
    ...secrets.map((path) => `the secret ${showInline(path, boundary)}`),
  ]
}

/** Whether an entry is a secret. It throws if the step would change that. */
function checkSecrecy(step: RelocationStep, suffix: string, onDisk: string, boundary: Boundary): boolean {
  const [from, to] = routeOf(step)
  const source = from + suffix
  const target = to + suffix
  const wasSecret = boundary.secrets.has(source, onDisk)
  const willBeSecret = boundary.secrets.has(target, onDisk)
  if (wasSecret === willBeSecret) return wasSecret
  // No program looks for its secrets in the trash, where `.env.example` may become `.env.2.example`.
  const isOnlyInTrash = step.action === 'trash' ? willBeSecret : step.action === 'untrash' && wasSecret
  if (isOnlyInTrash) return false
  const problem = wasSecret
    ? `The secret ${showInline(source, boundary)} would be no secret as ${showInline(target, boundary)}`
    : `${showInline(source, boundary)} would take the place of the secret ${showInline(target, boundary)}`
  throw new ToolError('denied', problem, LEAVE_IT)
}
