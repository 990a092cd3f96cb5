// The system calls that change files. All but a long copy are synchronous, so no deadline or signal handler runs between them.
import * as fs from 'node:fs'
import {dirname} from 'node:path'
import {fullDisk, systemCode, ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {entryAt} from '../../base/paths.ts'
import {findProgram, missingProgram} from '../../base/process/programs.ts'
import {runProgram, runToEnd} from '../../base/process/run.ts'
import {clip} from '../../base/wording.ts'
import {permissionsOf} from './modes.ts'

const {O_APPEND, O_WRONLY, O_NOFOLLOW, O_NONBLOCK} = fs.constants

const SYNCS_AT_ONCE = 32

function withFile(path: string, flags: string | number, mode: number | undefined, use: (file: number) => void): void {
  const file = fs.openSync(path, flags, mode)
  try {
    use(file)
  } finally {
    fs.closeSync(file)
  }
}

function withSyncedFile(path: string, flags: string | number, use: (file: number) => void): void {
  withFile(path, flags, undefined, (file) => {
    use(file)
    fs.fsyncSync(file)
  })
}

/** Fails if the path exists, even as a dangling link. Without a mode, the umask decides. It is not synced. */
export const createDraft = (path: string, content: Buffer | string, mode?: number): void =>
  withFile(path, 'wx', mode, (file) => {
    fs.writeFileSync(file, content)
    if (mode !== undefined) fs.fchmodSync(file, mode)
  })

/** The same, so that it outlasts a power cut. */
export function createFile(path: string, content: Buffer | string, mode?: number): void {
  createDraft(path, content, mode)
  syncFile(path)
}

/** A file that its owner may not read cannot be opened again, and is left to the system. */
const ignoreIfUnreadable = (error: unknown): void => {
  if (systemCode(error) !== 'EACCES') throw error
}

export function syncFile(path: string): void {
  try {
    withSyncedFile(path, 'r', () => {})
  } catch (error) {
    ignoreIfUnreadable(error)
  }
}

/** Several at a time, since a file system can then write them out together. */
export async function syncFiles(paths: string[], signal: AbortSignal): Promise<void> {
  if (paths.length <= SYNCS_AT_ONCE) {
    for (const path of paths) syncFile(path)
    return
  }
  const sync = async (path: string): Promise<void> => {
    const file = await fs.promises.open(path, 'r')
    await file.sync().finally(() => file.close())
  }
  for (let start = 0; start < paths.length; start += SYNCS_AT_ONCE) {
    await Promise.all(paths.slice(start, start + SYNCS_AT_ONCE).map((path) => sync(path).catch(ignoreIfUnreadable)))
    signal.throwIfAborted()
  }
}

/**
 * Writes a file that can take another's place, once drafts.ts has given it that one's mode and attributes. False if it
 * cannot be given that one's owner, or be made there at all.
 */
export function createTwin(path: string, bytes: Buffer, {uid, gid}: fs.Stats): boolean {
  try {
    withFile(path, 'wx', 0o600, (file) => {
      fs.fchownSync(file, uid, gid)
      fs.writeFileSync(file, bytes)
    })
    return true
  } catch (error) {
    if (!['EPERM', 'EACCES', 'EINVAL', 'EROFS', 'ENOTSUP'].includes(systemCode(error) ?? '')) throw error
    discard(path)
    return false
  }
}

/**
 * Keeps the file itself, and so its hard links and its owner, but can be interrupted halfway. The length is settled
 * first, so that what another program appends meanwhile lands behind the new content.
 */
export function overwriteInPlace(path: string, bytes: Buffer): void {
  const flags = O_WRONLY | O_NOFOLLOW | O_NONBLOCK
  withSyncedFile(path, flags, (file) => {
    const {mode, size} = fs.fstatSync(file)
    if (bytes.length < size) fs.ftruncateSync(file, bytes.length)
    if (bytes.length > size)
      withSyncedFile(path, flags | O_APPEND, (end) => fs.writeFileSync(end, bytes.subarray(size)))
    fs.writeFileSync(file, bytes.subarray(0, size))
    // A write clears the set-id bits.
    if (fs.fstatSync(file).mode !== mode) fs.fchmodSync(file, permissionsOf({mode}))
  })
}

/** Renames so that it outlasts a power cut, where the file system can promise that. */
export function rename(from: string, to: string): void {
  fs.renameSync(from, to)
  syncFolder(dirname(to))
}

export function syncFolder(folder: string): void {
  try {
    syncFile(folder)
  } catch {
    // The rename has happened, and must not be taken for a failure.
  }
}

/** Without a mode, the umask decides. */
export function createFolder(path: string, mode: number | undefined): void {
  fs.mkdirSync(path, mode)
  if (mode === undefined || permissionsOf(fs.lstatSync(path)) === mode) return
  try {
    fs.chmodSync(path, mode)
  } catch (error) {
    fs.rmdirSync(path)
    throw error
  }
}

/** Undefined where there is nothing, or a link, which has no mode of its own. */
export function modeAt(path: string): number | undefined {
  const entry = entryAt(path)
  return entry && !entry.isSymbolicLink() ? permissionsOf(entry) : undefined
}

export function discard(path: string): void {
  const entry = entryAt(path)
  if (!entry) return
  if (entry.isDirectory()) makeFoldersWritable(Buffer.from(path))
  fs.rmSync(path, {recursive: true, force: true})
}

/** Nothing can be removed from a read-only folder. The paths are bytes, since a name need not be UTF-8. */
function makeFoldersWritable(folder: Buffer): void {
  const {mode, uid} = fs.lstatSync(folder)
  if ((mode & 0o700) !== 0o700 && uid === process.getuid?.()) fs.chmodSync(folder, mode | 0o700)
  for (const entry of fs.readdirSync(folder, {withFileTypes: true, encoding: 'buffer'})) {
    if (entry.isDirectory()) makeFoldersWritable(Buffer.concat([folder, Buffer.from('/'), entry.name]))
  }
}

/** With modes, owners, times and links, which Node's own copy does not keep. */
export function copyTree(from: string, to: string, env: Environment): void {
  checkCopy(runToEnd(findCp(env), ['-a', '--', from, to], {env: inEnglish(env)}), to)
}

/** The same, but the signal ends it. */
export async function copyTreeUntil(signal: AbortSignal, from: string, to: string, env: Environment): Promise<void> {
  const output = runProgram({
    program: 'cp',
    executable: findCp(env),
    args: ['-a', '--', from, to],
    cwd: '/',
    env: inEnglish(env),
    signal,
    succeeded: (exit) => checkCopy(exit, to),
  })
  // It prints nothing, so its first output is its end.
  await output.next()
}

function findCp(env: Environment): string {
  const cp = findProgram('cp', env)
  if (cp === undefined) throw missingProgram('cp', 'A move to another file system')
  return cp
}

const inEnglish = (env: Environment): Environment => ({...env, LC_ALL: 'C'})

function checkCopy({status, stderr}: {status: number | undefined; stderr: string}, to: string): true {
  if (status === 0) return true
  if (stderr.includes('No space left on device')) throw fullDisk('ENOSPC', dirname(to))
  if (/Dis[ck] quota exceeded/.test(stderr)) throw fullDisk('EDQUOT', dirname(to))
  throw new ToolError(
    'failed',
    `The copy to the other file system failed: ${clip(stderr.trim(), 400)}`,
    'Tell the user.',
  )
}
