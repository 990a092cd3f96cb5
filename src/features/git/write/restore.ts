// Git checks the files out into a scratch folder, with its filters and line ends. From there they take the write path.

import {dirname, join} from 'node:path'
import {ToolError} from '../../../base/errors.ts'
import {type AdmittedPath, ancestry, entryAt, realPath} from '../../../base/paths.ts'
import {byteSize, count, inline, listSome, quoteClipped} from '../../../base/wording.ts'
import {secretError, WITHHELD_WARNING} from '../../../services/access/secrets.ts'
import {permissionsOf} from '../../../services/changes/modes.ts'
import type {Proposal} from '../../../services/changes/proposal.ts'
import {planEntries, type WantedEntry} from '../../../services/changes/wanted-entries.ts'
import {MAX_FILE_BYTES} from '../../../services/text/document.ts'
import {holdsPrivateKey} from '../../../services/text/file.ts'
import {findSides, readConflicts} from '../conflicts.ts'
import {DIFF_FLAGS} from '../environment.ts'
import {joinNames, type Repository, type RepositoryFile, splitNames} from '../repository.ts'
import {resolveCommit} from '../revisions.ts'
import type {WriteContext} from './context.ts'
import {entryForGit, isSecretEntry, readDiskEntry} from './disk-entry.ts'
import {INDEX_TAGS} from './index-entries.ts'
import {covers, openWithFiles, pathspecsOf} from './named-files.ts'
import {copyIndex, type ScratchIndex} from './scratch-index.ts'
import {MODES} from './tree-changes.ts'
import {requireTrust} from './trust.ts'

interface RestoreArguments {
  files: AdmittedPath[]
  ref: string | undefined
  path: AdmittedPath | undefined
}

export async function planRestore(args: RestoreArguments, context: WriteContext): Promise<Proposal> {
  const {ref} = args
  const {repository, files} = await openWithFiles(args, context)
  await requireTrust(repository, {onlyFilters: true}, context)
  const scratch = copyIndex(repository)
  const tracked = await listEntries(scratch.git, files)
  if (ref === undefined) await refuseIfConflicted(repository, files)
  const conflicted = ref === undefined ? undefined : await loadVersion(scratch.git, files, ref)
  const source = await listEntries(scratch.git, files)

  const origin = ref === undefined ? 'the index' : quoteClipped(ref)
  const known = [...tracked.keys(), ...source.keys()]
  const unknown = files.find((file) => !known.some((name) => covers(file, name)))
  if (unknown) throw await explainUnknown(scratch.git, unknown, origin)
  if (conflicted) {
    // The other files of a folder have no sides.
    for (const name of known.filter((each) => !conflicted.has(each))) {
      tracked.delete(name)
      source.delete(name)
    }
  }

  const present = await checkOut(scratch, await findDiffering(scratch.git, files, source), source)
  const gone = [...tracked.keys()].filter(
    (name) => !source.has(name) && entryForGit(repository.pathOf(name))?.isDirectory() === false,
  )
  const removals = gone.map((name): WantedEntry => ({path: repository.pathOf(name), kind: 'nothing'}))
  const wanted = [...present, ...removals].filter((entry) => !skipIfSecret(repository, entry, files))
  const changes = await planEntries(wanted, {unsaved: 'replace'}, context)
  if (ref === undefined) await warnOfStaged(repository, files)
  const what = files.length > 3 ? count(files.length, 'path') : listSome(files.map(({shown}) => inline(shown)))
  return {
    verb: ['restore', 'restored'],
    object: `${conflicted && files.some(({name}) => !conflicted.has(name)) ? 'the conflicted files in ' : ''}${what} from ${origin}`,
    changes,
  }
}

async function explainUnknown(git: Repository, file: RepositoryFile, origin: string): Promise<ToolError> {
  const shown = inline(file.shown)
  const records = splitNames(await git.text(['ls-files', '-t', '-z', ...pathspecsOf([file])]))
  if (records.some((record) => record.startsWith(INDEX_TAGS.skipWorkTree))) {
    return new ToolError(
      'invalid_input',
      `${shown} is outside the sparse checkout, or marked skip-worktree, so git keeps it out of the work tree`,
      'git_show with file reads it. To have it on disk, ask the user to run git sparse-checkout add, or to remove the mark.',
    )
  }
  const hint = entryAt(file.real)
    ? 'move_to_trash removes a file that git does not track.'
    : 'For a file that was deleted, pass a ref that has it, such as HEAD.'
  return new ToolError('not_found', `${shown} is not in ${origin}`, hint)
}

/** The blob of each name that can be checked out. Git has none yet for a file that is only meant to be added. */
async function listEntries(git: Repository, files: RepositoryFile[]): Promise<Map<string, string>> {
  const flags = ['--name-only', '-z', '--diff-filter=A', '--ita-invisible-in-index', '--ignore-submodules']
  const intended = new Set(splitNames(await git.text(['diff-files', ...flags, ...pathspecsOf(files)])))
  const entries = new Map<string, string>()
  for await (const record of git.fields(['ls-files', '--stage', '-t', '-z', ...pathspecsOf(files)])) {
    const [, tag, mode, hash = '', name = ''] = /^(\w) (\d+) (\w+) \d\t(.*)$/s.exec(record) ?? []
    if (mode === MODES.submodule) leaveSubmodule(git, name, files)
    else if (name.includes('\ufffd'))
      git.context.warn(`${inline(git.show(name))} is left as it is, as its name is not UTF-8.`)
    else if (tag !== INDEX_TAGS.skipWorkTree && !intended.has(name)) entries.set(name, hash)
  }
  return entries
}

function leaveSubmodule(git: Repository, name: string, files: RepositoryFile[]): void {
  const shown = inline(git.show(name))
  if (files.some((file) => file.name === name))
    throw new ToolError('invalid_input', `${shown} is a submodule`, 'To restore files in it, pass it as path.')
  git.context.warn(`The submodule ${shown} is left as it is.`)
}

async function refuseIfConflicted(repository: Repository, files: RepositoryFile[]): Promise<void> {
  const conflicts = await readConflicts(
    repository,
    files.map(({name}) => name),
  )
  if (conflicts.size === 0) return
  const message = `In conflict, so the index has no one version: ${repository.listNames([...conflicts.keys()])}`
  throw new ToolError('conflict', message, 'Pass ref: ours, theirs or base.')
}

/** Puts a commit's version of the files into the scratch index, or one side of their conflicts, whose names it returns. */
async function loadVersion(git: Repository, files: RepositoryFile[], ref: string): Promise<Set<string> | undefined> {
  const found = []
  for (const file of files) found.push(await findSides(git, file, ref))
  if (found.includes(undefined)) {
    await git.text(['reset', '--quiet', await resolveCommit(git, ref), ...pathspecsOf(files)])
    return undefined
  }
  const conflicts = new Map(found.flatMap((each) => [...(each ?? [])]))
  const records = [...conflicts].flatMap(([name, {side, sides}]) => {
    const version = sides[side]
    const anyHash = Object.values(sides)[0]?.hash
    return [`0 ${anyHash} 0\t${name}\0`, ...(version ? [`${version.mode} ${version.hash} 0\t${name}\0`] : [])]
  })
  await git.text(['update-index', '-z', '--index-info'], {input: records.join('')})
  return new Set(conflicts.keys())
}

/** Of a folder, only what may differ is checked out. */
async function findDiffering(git: Repository, files: RepositoryFile[], source: Map<string, string>): Promise<string[]> {
  const touched = splitNames(
    await git.text(['diff-files', '--name-only', '-z', '--ignore-submodules', ...pathspecsOf(files)]),
  )
  const differing = new Set([...touched, ...files.map(({name}) => name)])
  const unsaved = await git.context.unsaved.buffers()
  return [...source.keys()].filter((name) => differing.has(name) || unsaved.has(git.pathOf(name)))
}

async function checkOut(
  {git, folder}: ScratchIndex,
  names: string[],
  source: Map<string, string>,
): Promise<WantedEntry[]> {
  const sizes = await git.text(['cat-file', '--batch-check=%(objectsize)'], {
    input: names.map((name) => `${source.get(name)}\n`).join(''),
  })
  const bytes = sizes.split('\n').reduce((sum, size) => sum + (Number(size) || 0), 0)
  if (bytes > MAX_FILE_BYTES) {
    const message = `These files have ${byteSize(bytes)}, more than the 100 MiB that one call restores`
    throw new ToolError('too_large', message, 'Name fewer files, or ask the user.', {limit: MAX_FILE_BYTES})
  }
  const target = join(realPath(folder), 'files')
  await git.text(['checkout-index', `--prefix=${target}/`, '-z', '--stdin'], {input: joinNames(names)})
  const tracksModes = (await git.tryText(['config', '--type=bool', 'core.fileMode']))?.trim() !== 'false'
  return names.map((name) => {
    const path = git.pathOf(name)
    const entry = {...readDiskEntry(join(target, name)), path}
    refuseIfInTheWay(git, name)
    const present = entryForGit(path)
    if (entry.kind !== 'file' || !present?.isFile()) return entry
    return {...entry, mode: mergeModes(permissionsOf(present), tracksModes ? entry.mode : present.mode)}
  })
}

/** Git knows only whether a file is executable, so its other permissions stay. */
function mergeModes(present: number, wanted: number): number {
  if ((present & 0o100) === (wanted & 0o100)) return present
  return wanted & 0o100 ? present | ((present & 0o444) >> 2) : present & ~0o111
}

/** A folder may hold files that git does not track. */
function refuseIfInTheWay(git: Repository, name: string): void {
  const obstacle = entryForGit(git.pathOf(name))?.isDirectory()
    ? name
    : [...ancestry(dirname(name))].findLast((folder) => entryForGit(git.pathOf(folder))?.isDirectory() === false)
  if (obstacle === undefined) return
  const message = `${inline(git.show(obstacle))} is in the way of the file ${inline(git.show(name))}`
  throw new ToolError('conflict', message, 'Move it elsewhere, or to the trash, first.')
}

/** A secret that is named is refused, and one in a folder is passed over. */
function skipIfSecret({context}: Repository, entry: WantedEntry, files: RepositoryFile[]): boolean {
  const {boundary, warn} = context
  const {path} = entry
  const isSecret =
    boundary.secrets.hasAlready(path) || holdsPrivateKey(path, boundary) || isSecretEntry(entry, boundary)
  if (isSecret && files.some(({real}) => real === path)) throw secretError(boundary.show(path))
  if (isSecret) warn(WITHHELD_WARNING)
  return isSecret
}

async function warnOfStaged(repository: Repository, files: RepositoryFile[]): Promise<void> {
  const staged = splitNames(
    await repository.text(['diff', ...DIFF_FLAGS, '--cached', '--name-only', '-z', ...pathspecsOf(files)]),
  )
  if (staged.length === 0) return
  const names = repository.listNames(staged)
  repository.context.warn(`What is staged stays in ${names}. For the last commit's version, pass HEAD as ref.`)
}
