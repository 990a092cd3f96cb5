// Which changes of a writable command are offered to the write path.
import {basename, join, relative} from 'node:path'
import {entryAt, isWithin} from '../../../base/paths.ts'
import {inline, listSome} from '../../../base/wording.ts'
import {saveCapture} from '../overlay/capture.ts'
import {foldersAbove} from '../overlay/ignored.ts'
import {withNamesBefore} from '../overlay/names-before.ts'
import type {WrittenEntry} from '../overlay/upper.ts'
import {readEnds} from './output.ts'
import type {Job, Settlement} from './store.ts'

const CACHE_NAME = /^(__pycache__|\..*cache|\.coverage|\.vite(-temp)?)$/

const SEARCHED_LENGTH = 50_000

export function holdChanges(
  job: Job,
  changed: WrittenEntry[],
  ignored: Set<string>,
): Pick<Settlement, 'isHeld' | 'notes'> {
  const obstacles = findMountsInTheWay(job, changed)
  if (obstacles.length > 0) {
    const cause = `it seems to have stopped halfway at ${listNames(obstacles)}, and no command can move or remove a repository or a secret`
    return {isHeld: false, notes: [`Nothing was changed, as ${cause}. move_file and move_to_trash can.`]}
  }

  const caches = new Set(changed.flatMap((entry) => cacheOf(entry, job.project, ignored) ?? []))
  const special = changed.filter(({name, kind}) => kind === 'other' && !name.includes('\ufffd'))
  const captured = changed.filter((entry) => !special.includes(entry) && !cacheOf(entry, job.project, ignored))
  if (captured.length > 0) saveCapture(job.home, withNamesBefore(captured, job.home), ignored)
  const notes = [
    ...noteOn('Ignored caches are left out', [...caches]),
    ...noteOn(
      'Sockets and pipes are left out',
      special.map(({name}) => name),
    ),
    ...noteOn(
      'A secret reads as empty, so its copy is empty',
      findEmptyCopies(job, captured).map(({copy}) => copy),
    ),
  ]
  return {isHeld: captured.length > 0, notes}
}

const listNames = (names: string[]): string => listSome(names.map(inline))

const noteOn = (statement: string, names: string[]): string[] =>
  names.length > 0 ? [`${statement}: ${listNames(names)}.`] : []

/**
 * The cache that an entry is written to. Such a by-product would bury the diff, and the user's next run would make it
 * stand in the way of an undo. One in a new folder stays, since that may be a folder that has moved.
 */
function cacheOf({name, kind}: WrittenEntry, project: string, ignored: Set<string>): string | undefined {
  if (kind === 'nothing' || !ignored.has(name)) return undefined
  const cache = [...foldersAbove(name), name].find((each) => CACHE_NAME.test(basename(each)))
  return cache !== undefined && entryAt(join(project, cache, '..'))?.isDirectory() ? cache : undefined
}

const namesInProject = (paths: string[], project: string): string[] =>
  paths.filter((path) => isWithin(project, path)).map((path) => relative(project, path))

function findEmptyCopies({facts, project}: Job, changed: WrittenEntry[]): {secret: string; copy: string}[] {
  const secrets = new Map(namesInProject(facts.masked, project).map((name) => [basename(name), name]))
  return changed.flatMap(({name, kind, size, real}) => {
    const secret = secrets.get(basename(name))
    return secret !== undefined && kind === 'file' && size === 0 && real === 'nothing' ? {secret, copy: name} : []
  })
}

/** `mv` and `rm -r` fail at a mount of the sandbox, but go on with all around it. That would tear the folder apart. */
function findMountsInTheWay(job: Job, changed: WrittenEntry[]): string[] {
  const {facts, project, ending} = job
  const hasFailed =
    ending?.status !== 0 || /resource busy|Read-only file system|EBUSY|EROFS/.test(readEnds(job, SEARCHED_LENGTH).tail)
  if (!hasFailed) return []
  const thinned = new Set(changed.filter(({kind}) => kind === 'nothing').map(({name}) => join(name, '..')))
  const amidRemovals = namesInProject([...facts.readOnly, ...facts.masked], project).filter((name) =>
    foldersAbove(name).some((folder) => thinned.has(folder)),
  )
  return [...new Set([...amidRemovals, ...findEmptyCopies(job, changed).map(({secret}) => secret)])]
}
