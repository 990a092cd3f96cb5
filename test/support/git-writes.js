import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {expect} from 'vitest'
import {eventually} from './emacs.js'
import {PROJECT, repository} from './sandbox.js'

export const NORMAL = {flags: ['--permission-mode', 'normal']}
export const APPLY = {flags: ['--permission-mode', 'apply']}
export const PLAN = {flags: ['--permission-mode', 'plan']}

export const approving = ({details}, {flags} = NORMAL) => ({flags: [...flags, '--approve', details.token]})

export function withIdentity(box) {
  return box.write({'../.gitconfig': '[user]\nname = The User\nemail = user@example.com\n'})
}

/** A repository whose user has a name, in a conversation. */
export function writable(files) {
  const box = withIdentity(repository(files))
  box.env.GTOOLS_CONVERSATION = 'chat'
  return box
}

/** Commits the files on a new branch, and goes back. False removes a file. */
export function branchWith(box, name, files) {
  box.git('switch', '--create', name)
  for (const [file, content] of Object.entries(files)) if (content === false) box.git('rm', '-r', file)
  const hash = box.commit(
    `Work on ${name}`,
    Object.fromEntries(Object.entries(files).filter(([, content]) => content !== false)),
  )
  box.git('switch', '-')
  return hash
}

/** `main` and `topic` differ in the second line of `a`. `topic` also adds `new`, and `main` changes `b`. */
export function diverged(files = {}) {
  const box = writable({a: 'one\ntwo\nthree\n', b: 'b\n', other: 'other\n', ...files})
  branchWith(box, 'topic', {a: 'one\ntheirs\nthree\n', new: 'new\n'})
  box.commit('Ours', {a: 'one\nours\nthree\n', b: 'b2\n'})
  return box
}

export function push(box, branch = 'main') {
  if (!box.git('remote')) {
    box.git('init', '--bare', box.path('../origin.git'))
    box.git('remote', 'add', 'origin', box.path('../origin.git'))
  }
  box.git('push', '--set-upstream', 'origin', branch)
}

/** For a hook or a filter that never ends. */
export const STALL = 'touch "$HOME/stalled"; sleep 600'

/** The envelope of a call that meets its deadline, or is cancelled, once something in it has come to `STALL`. */
export async function stopStalled(box, argv, how, meanwhile = () => {}) {
  const call = box.spawn(argv, {env: {NODE_OPTIONS: `--require ${join(PROJECT, 'test/support/soft-deadline.cjs')}`}})
  await eventually(() => expect(existsSync(box.path('../stalled'))).toBe(true))
  meanwhile()
  call.kill({deadline: 'SIGUSR2', cancel: 'SIGTERM'}[how])
  return JSON.parse((await call).stdout)
}

/** All that a write or its undo may change. */
export const stateOf = (box) => ({
  status: box.git('status', '--porcelain=v2', '--branch', '--ignored'),
  index: box.git('ls-files', '--stage', '-t'),
  branches: box.git('for-each-ref', '--format=%(refname) %(objectname) %(upstream)'),
  merge: existsSync(box.path('.git/MERGE_HEAD')) && box.read('.git/MERGE_HEAD'),
  isLocked: existsSync(box.path('.git/index.lock')),
  files: box.snapshot(),
})

export const committed = (box) => box.git('show', '--format=', '--name-status', '--find-renames').split('\n')
