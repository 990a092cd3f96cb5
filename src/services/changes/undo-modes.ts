// The steps of an undo that set modes back. What is read-only is unlocked before any other step needs it, and what
// becomes read-only is locked last.

import {byPath} from '../../base/paging/first-sorted.ts'
import type {ChangeSet} from './change-set.ts'
import {isLocked, unlocked} from './modes.ts'
import type {Rewind} from './rewind.ts'
import type {Entry} from './tree-model.ts'

/** The mode that an entry has while the other steps are carried out. */
export function workingModeOf(entry: Entry, {modes, texts}: Rewind): number | undefined {
  const {kind, mode, sourceMode} = entry
  if (mode === undefined) return undefined
  if (sourceMode === undefined) return kind === 'folder' ? unlocked(kind, mode) : mode
  if (!isLocked(kind, sourceMode) || !modes.get(entry)?.wasUnlocked) return sourceMode
  // A file is removed whatever its mode.
  if (texts.has(entry) && !texts.get(entry)?.bytes) return sourceMode
  return unlocked(kind, mode)
}

/** `pathOf` tells where each entry is by then, and leaves out those whose turn it is not. */
export function addUnlockings(changes: ChangeSet, rewind: Rewind, pathOf: (entry: Entry) => string | undefined): void {
  for (const {entry, path} of inOrderOfPaths(rewind.modes.keys(), pathOf))
    addModeChange(changes, path, entry.sourceMode, workingModeOf(entry, rewind))
}

export function addFinalModes(changes: ChangeSet, rewind: Rewind): void {
  const folders = rewind.actions.flatMap(({entry, step}) => (step.action === 'mkdir' ? entry : []))
  const entries = new Set([...rewind.modes.keys(), ...folders])
  for (const {entry, path} of inOrderOfPaths(entries, (each) => rewind.model.pathOf(each)).reverse())
    addModeChange(changes, path, workingModeOf(entry, rewind), entry.mode)
}

/** What goes to the trash may be restored by another undo, and must then have the modes that it had there before. */
export function addModesForTrash(changes: ChangeSet, rewind: Rewind, entry: Entry, path: string, isTop = true): void {
  for (const [name, child] of entry.children)
    if (child) addModesForTrash(changes, rewind, child, `${path}/${name}`, false)
  // A read-only folder could not be moved there.
  if (isTop && entry.kind === 'folder' && isLocked('folder', entry.mode ?? 0)) return
  addModeChange(changes, path, workingModeOf(entry, rewind), entry.mode)
}

const inOrderOfPaths = (
  entries: Iterable<Entry>,
  pathOf: (entry: Entry) => string | undefined,
): {entry: Entry; path: string}[] =>
  [...entries]
    .flatMap((entry) => {
      const path = pathOf(entry)
      return path === undefined ? [] : {entry, path}
    })
    .sort(byPath)

function addModeChange(changes: ChangeSet, path: string, oldMode?: number, newMode?: number): void {
  if (oldMode !== undefined && newMode !== undefined && oldMode !== newMode)
    changes.append({action: 'chmod', path, oldMode, newMode})
}
