// To a command's overlay, a move is a removal and a copy. Here the two are paired again, so that the preview reads as
// what was meant and buffers follow their files.
import {readFileSync} from 'node:fs'
import {basename, dirname} from 'node:path'
import {checkDeadline} from '../../base/deadline.ts'
import {addToGroup} from '../../base/groups.ts'
import {PathSet} from './path-set.ts'
import {digestOf} from './steps.ts'
import {bytesOf, type FileTree, subtreeOf, type TreeEntry} from './tree.ts'
import type {WantedState} from './wanted-tree.ts'

export interface FoundMove {
  tree: FileTree
  destination: string
}

/**
 * `leaving` has what goes, and `arriving` what is wanted at free paths. A single file is paired only where `isShown`
 * holds for both of its paths, since builds are full of files that are alike by chance.
 */
export async function findMoves(
  leaving: FileTree[],
  arriving: WantedState[],
  isShown: (path: string) => boolean,
  signal: AbortSignal,
): Promise<FoundMove[]> {
  if (leaving.length === 0 || arriving.length === 0) return []
  const arrivals = new Arrivals(arriving, isShown)
  const moves: FoundMove[] = []
  const moved = new PathSet()
  // Folders come first, so that no file is taken out of one that moves whole. Then come the files that keep their name.
  const rounds = [
    (tree: FileTree, index: number) => arrivals.findFolder(tree, index),
    (tree: FileTree, index: number) => arrivals.findFile(tree, index, {keepsName: true}),
    (tree: FileTree, index: number) => arrivals.findFile(tree, index, {keepsName: false}),
  ]
  for (const findDestination of rounds) {
    for (const tree of leaving) {
      for (const [index, {suffix}] of tree.entries.entries()) {
        await checkDeadline(signal)
        const path = tree.top + suffix
        if (moved.covers(path) || (index > 0 && !isShown(path))) continue
        const destination = findDestination(tree, index)
        if (destination === undefined) continue
        moves.push({tree: subtreeOf(tree, index), destination})
        moved.add(path)
        arrivals.taken.add(destination)
      }
    }
  }
  return moves
}

class Arrivals {
  readonly taken = new PathSet()
  readonly #byPath: Map<string, WantedState>
  /** The folders, by the name of each thing in them. */
  readonly #folders = new Map<string, string[]>()
  /** The files by their digest, and by that with their name. Each list has the first path last. */
  readonly #files = new Map<string, string[]>()
  readonly #sizes = new Set<number>()

  constructor(
    arriving: WantedState[],
    private readonly isShown: (path: string) => boolean,
  ) {
    this.#byPath = new Map(arriving.map((entry) => [entry.path, entry]))
    for (const entry of arriving.toReversed()) {
      const {path} = entry
      if (this.#byPath.has(dirname(path))) addToGroup(this.#folders, basename(path), dirname(path))
      if (entry.kind !== 'file' || !isShown(path)) continue
      const digest = digestOf(entry.bytes)
      for (const key of [digest, `${digest}/${basename(path)}`]) addToGroup(this.#files, key, path)
      this.#sizes.add(entry.bytes.length)
    }
  }

  /** One that has all of its names, and the same bytes in at least half of its files: `mv` is often followed by `sed`. */
  findFolder(tree: FileTree, index: number): string | undefined {
    if (tree.entries[index]?.kind !== 'folder') return undefined
    const [, ...inside] = subtreeOf(tree, index).entries
    const files = inside.filter(({kind}) => kind === 'file')
    const fits = (folder: string): boolean =>
      !this.taken.overlaps(folder) &&
      inside.every(({suffix, kind}) => this.#byPath.get(folder + suffix)?.kind === kind) &&
      2 * files.filter((file) => hasBytesOf(this.#byPath.get(folder + file.suffix), file)).length >= files.length
    return inside[0] && this.#folders.get(basename(inside[0].suffix))?.findLast(fits)
  }

  findFile({top, entries}: FileTree, index: number, {keepsName}: {keepsName: boolean}): string | undefined {
    const file = entries[index]
    if (file?.kind !== 'file' || !this.#sizes.has(file.size) || !this.isShown(top + file.suffix)) return undefined
    // Any two empty files are alike, so one in a folder that goes is not taken to have moved out.
    const bytes = file.size > 0 || index === 0 ? readIfAllowed(file) : undefined
    if (!bytes) return undefined
    const paths = this.#files.get(digestOf(bytes) + (keepsName ? `/${basename(top + file.suffix)}` : '')) ?? []
    while (paths.length > 0 && this.taken.covers(paths.at(-1) ?? '')) paths.pop()
    return paths.at(-1)
  }
}

const hasBytesOf = (wanted: WantedState | undefined, file: TreeEntry): boolean =>
  wanted?.kind === 'file' && wanted.bytes.length === file.size && readIfAllowed(file)?.equals(wanted.bytes) === true

function readIfAllowed({rawPath}: TreeEntry): Buffer | undefined {
  try {
    return readFileSync(bytesOf(rawPath))
  } catch {
    return undefined
  }
}
