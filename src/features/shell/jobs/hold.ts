// Which changes of a writable command are offered to the write path.
import {basename, dirname, join, relative} from 'node:path'
import {tryToList} from '../../../base/entries.ts'
import {isWithin} from '../../../base/paths.ts'
import {inline, listSome} from '../../../base/wording.ts'
import {saveCapture} from '../overlay/capture.ts'
import {foldersAbove} from '../overlay/ignored.ts'
import {withNamesBefore} from '../overlay/names-before.ts'
import type {WrittenEntry} from '../overlay/upper.ts'
import {readEnds} from './output.ts'
import type {Job, Settlement} from './store.ts'

const SEARCHED_LENGTH = 50_000

/** A new empty file with the name of a secret. */
interface EmptyCopy {
  secret: string
  copy: string
}

export function holdChanges(
  job: Job,
  changed: WrittenEntry[],
  ignored: Set<string>,
): Pick<Settlement, 'isHeld' | 'notes'> {
  const copies = findEmptyCopies(job, changed)
  const obstacles = findMountsInTheWay(job, changed, copies)
  if (obstacles.length > 0) {
    const cause = `it seems to have stopped halfway at ${listNames(obstacles)}, and no command can move or remove a repository or a secret`
    return {isHeld: false, notes: [`Nothing was changed, as ${cause}. move_file and move_to_trash can.`]}
  }

  const special = changed.filter(({name, kind}) => kind === 'other' && !name.includes('\ufffd'))
  const captured = changed.filter((entry) => !special.includes(entry))
  if (captured.length > 0) saveCapture(job.home, withNamesBefore(captured, job.home), ignored)
  const notes = [
    ...noteOn('No command can remove a secret, so this stays', findLeftAlone(job.facts.masked, job, captured)),
    ...noteOn(
      'Sockets and pipes are left out',
      special.map(({name}) => name),
    ),
    ...noteOn(
      'A secret reads as empty, so its copy is empty',
      copies.map(({copy}) => copy),
    ),
  ]
  return {isHeld: captured.length > 0, notes}
}

const listNames = (names: string[]): string => listSome(names.map(inline))

const noteOn = (statement: string, names: string[]): string[] =>
  names.length > 0 ? [`${statement}: ${listNames(names)}.`] : []

const namesInProject = (paths: string[], project: string): string[] =>
  paths.filter((path) => isWithin(project, path)).map((path) => relative(project, path))

function findEmptyCopies({facts, project}: Job, changed: WrittenEntry[]): EmptyCopy[] {
  const secrets = new Map(namesInProject(facts.masked, project).map((name) => [basename(name), name]))
  return changed.flatMap(({name, kind, size, real}) => {
    const secret = secrets.get(basename(name))
    return secret !== undefined && kind === 'file' && size === 0 && real === 'nothing' ? {secret, copy: name} : []
  })
}

/** `mv` and `rm -r` fail at a mount of the sandbox, but go on with all around it. That would tear the folder apart. */
function findMountsInTheWay(job: Job, changed: WrittenEntry[], copies: EmptyCopy[]): string[] {
  const {facts, project, ending} = job
  const hasFailed =
    ending?.status !== 0 || /resource busy|Read-only file system|EBUSY|EROFS/.test(readEnds(job, SEARCHED_LENGTH).tail)
  const thinned = new Set(changed.filter(({kind}) => kind === 'nothing').map(({name}) => dirname(name)))
  const isAmidRemovals = (name: string): boolean => foldersAbove(name).some((folder) => thinned.has(folder))
  const copied = copies.map(({secret}) => secret)
  const inTheWay = hasFailed
    ? [...namesInProject([...facts.readOnly, ...facts.masked], project).filter(isAmidRemovals), ...copied]
    : [...findLeftAlone(facts.readOnly, job, changed), ...copied.filter(isAmidRemovals)]
  return [...new Set(inTheWay)]
}

/** Those of the mounts beside which the command has removed all else. That shows even if it has hidden its errors. */
function findLeftAlone(mounts: string[], {facts, project}: Job, changed: WrittenEntry[]): string[] {
  const removed = new Set(changed.filter(({kind}) => kind === 'nothing').map(({name}) => name))
  const all = namesInProject([...facts.readOnly, ...facts.masked], project)
  const thinned = new Set([...removed].map((name) => dirname(name)))
  const isEmptied = (folder: string): boolean =>
    thinned.has(folder) &&
    tryToList(join(project, folder))
      .map(({name}) => join(folder, name))
      .every((name) => removed.has(name) || all.some((mount) => isWithin(name, mount)))
  return namesInProject(mounts, project).filter((name) => dirname(name) !== '.' && isEmptied(dirname(name)))
}
