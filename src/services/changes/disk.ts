// The system calls that change files. They are synchronous, so no deadline or signal handler runs between them.
import * as fs from 'node:fs'
import {dirname} from 'node:path'
import {systemCode, ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {findProgram, missingProgram} from '../../base/process/programs.ts'
import {runToEnd} from '../../base/process/run.ts'

const {O_WRONLY, O_NOFOLLOW, O_NONBLOCK} = fs.constants

function withFile(path: string, flags: string | number, mode: number | undefined, use: (file: number) => void): void {
  const file = fs.openSync(path, flags, mode)
  try {
    use(file)
    fs.fsyncSync(file)
  } finally {
    fs.closeSync(file)
  }
}

/** Fails if the path exists, even as a dangling link. Without a mode, the umask decides. */
export const createFile = (path: string, content: Buffer | string, mode?: number): void =>
  withFile(path, 'wx', mode, (file) => {
    fs.writeFileSync(file, content)
    if (mode !== undefined) fs.fchmodSync(file, mode)
  })

/** Writes a file that can take another's place. False if it cannot be given that one's owner, or be made there at all. */
export function createTwin(path: string, bytes: Buffer, original: string, env: Environment): boolean {
  const {uid, gid, mode} = fs.statSync(original)
  try {
    withFile(path, 'wx', 0o600, (file) => {
      fs.fchownSync(file, uid, gid)
      fs.writeFileSync(file, bytes)
      copyAttributes(original, path, env)
      fs.fchmodSync(file, mode & 0o7777)
    })
    return true
  } catch (error) {
    if (!['EPERM', 'EACCES', 'EINVAL', 'EROFS', 'ENOTSUP'].includes(systemCode(error) ?? '')) throw error
    discard(path)
    return false
  }
}

/** Keeps the file itself, and so its hard links and its owner, but can be interrupted halfway. */
export const overwriteInPlace = (path: string, bytes: Buffer): void =>
  withFile(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK, undefined, (file) => {
    const {mode} = fs.fstatSync(file)
    fs.writeFileSync(file, bytes)
    fs.ftruncateSync(file, bytes.length)
    // A write clears the set-id bits.
    if (fs.fstatSync(file).mode !== mode) fs.fchmodSync(file, mode & 0o7777)
  })

/** Renames so that it outlasts a power cut, where the file system can promise that. */
export function rename(from: string, to: string): void {
  fs.renameSync(from, to)
  try {
    withFile(dirname(to), 'r', undefined, () => {})
  } catch {
    // The rename has happened, and must not be taken for a failure.
  }
}

export function discard(path: string): void {
  if (fs.lstatSync(path, {throwIfNoEntry: false})) fs.rmSync(path, {recursive: true, force: true})
}

/** With modes, owners, times and links, which Node's own copy does not keep. */
export function copyTree(from: string, to: string, env: Environment): void {
  const cp = findProgram('cp', env)
  if (cp === undefined) throw missingProgram('cp', 'A move to another file system')
  const {status, stderr} = runToEnd(cp, ['-a', '--', from, to], {env})
  if (status !== 0)
    throw new ToolError('failed', `The copy to the other file system failed: ${stderr}`, 'Tell the user.')
}

/** Node cannot reach access control lists and extended attributes. GNU cp can; any other just fails. */
function copyAttributes(from: string, to: string, env: Environment): void {
  const cp = findProgram('cp', env)
  if (cp !== undefined) runToEnd(cp, ['--attributes-only', '--preserve=mode,xattr', '--', from, to], {env})
}
