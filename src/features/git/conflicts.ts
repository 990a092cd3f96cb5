// Files in conflict: the versions that the index has of each, and the markers that git has written into it.
import {ToolError} from '../../base/errors.ts'
import {inline} from '../../base/wording.ts'
import type {Blob} from './blob.ts'
import {literalPathspec, type Repository, type RepositoryFile} from './repository.ts'
import {tryResolve} from './revisions.ts'
import {CONFLICTS} from './status.ts'

/** In the order of git's stages. */
const SIDES = ['base', 'ours', 'theirs'] as const

export type Side = (typeof SIDES)[number]

/** A side is missing where it does not have the file. */
export type Sides = Partial<Record<Side, {mode: string; hash: string}>>

export interface SideOfConflict {
  side: Side
  sides: Sides
}

/** By git's names. Secrets are among them. */
export async function readConflicts(repository: Repository, names: string[] = []): Promise<Map<string, Sides>> {
  const conflicts = new Map<string, Sides>()
  for await (const record of repository.fields(['ls-files', '--unmerged', '-z', '--', ...names.map(literalPathspec)])) {
    const [, mode = '', hash = '', stage, name = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? []
    conflicts.set(name, {...conflicts.get(name), [SIDES[Number(stage) - 1] as Side]: {mode, hash}})
  }
  return conflicts
}

/** "both modified", as git_status has it. */
export function describeSides({base, ours, theirs}: Sides): string {
  const letterOf = (own: unknown, other: unknown): string => {
    if (base) return own ? 'U' : 'D'
    return own || !other ? 'A' : 'U'
  }
  return CONFLICTS[letterOf(ours, theirs) + letterOf(theirs, ours)] as string
}

/**
 * The conflicts in a file or a folder. Undefined if the ref is no side of one there. A branch of such a name counts only
 * where there is none.
 */
export async function findSides(
  repository: Repository,
  file: RepositoryFile | undefined,
  ref: string,
): Promise<Map<string, SideOfConflict> | undefined> {
  const side = SIDES.find((each) => each === ref)
  if (!side) return undefined
  const conflicts = file ? [...(await readConflicts(repository, [file.name]))] : []
  if (conflicts.length > 0) return new Map(conflicts.map(([name, sides]) => [name, {side, sides}]))
  if (await tryResolve(repository, ref)) return undefined
  throw new ToolError(
    'not_found',
    file ? `${inline(file.shown)} is not in conflict, so it has no version "${side}"` : `"${side}" needs a file`,
    'Pass a file that git_status lists as conflicted. During a merge, the two commits are HEAD and MERGE_HEAD.',
  )
}

/** The same for one file. */
export async function findSide(
  repository: Repository,
  file: RepositoryFile | undefined,
  ref: string,
): Promise<SideOfConflict | undefined> {
  const conflicts = await findSides(repository, file, ref)
  if (!file || !conflicts) return undefined
  if (conflicts.has(file.name)) return conflicts.get(file.name)
  const hint = `Pass one of the files in conflict: ${repository.listNames([...conflicts.keys()])}.`
  throw new ToolError('invalid_input', `${inline(file.shown)} is a folder`, hint)
}

export async function blobOfSide(
  repository: Repository,
  file: RepositoryFile,
  {side, sides}: SideOfConflict,
): Promise<Blob> {
  const hash = sides[side]?.hash
  if (!hash) {
    const message = `${inline(file.shown)} has no version "${side}": ${describeSides(sides)}`
    throw new ToolError('not_found', message, `It has: ${Object.keys(sides).join(', ')}.`)
  }
  const [, type, size] = (await repository.text(['cat-file', '--batch-check'], {input: `${hash}\n`})).split(' ')
  if (type === 'blob') return {hash, size: Number(size)}
  const message = `${inline(file.shown)} is a submodule, which in "${side}" is at ${hash}`
  throw new ToolError('invalid_input', message, 'Pass that commit as ref, and the submodule as path.')
}

/** The attribute `conflict-marker-size` can make them longer. */
const OUTER_MARKER = /^(<{7,}|>{7,}|\|{7,})( |\r?$)/

/** A heading may be underlined in the same way. */
const MIDDLE_MARKER = /^={7}\r?$/

/** The numbers of the lines that are markers. */
export const findMarkers = (lines: string[], {withMiddle}: {withMiddle: boolean}): number[] =>
  lines.flatMap((line, index) => (OUTER_MARKER.test(line) || (withMiddle && MIDDLE_MARKER.test(line)) ? index + 1 : []))

export interface MarkedPassage {
  start: number
  end: number
}

/** Each from its line `<<<<<<<` to its line `>>>>>>>`. */
export function findMarkedPassages(lines: string[]): MarkedPassage[] {
  const passages: MarkedPassage[] = []
  let start: number | undefined
  for (const number of findMarkers(lines, {withMiddle: false})) {
    const line = lines[number - 1] ?? ''
    if (line.startsWith('<')) start ??= number
    else if (line.startsWith('>') && start !== undefined) {
      passages.push({start, end: number})
      start = undefined
    }
  }
  return passages
}
