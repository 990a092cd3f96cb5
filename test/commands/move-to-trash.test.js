import {execFileSync, spawnSync} from 'node:child_process'
import {existsSync, readdirSync, statSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {expect, test} from 'vitest'
import {IS_QUICK} from '../support/quick.js'
import {sandbox} from '../support/sandbox.js'

const TRASH = '../.local/share/Trash'

const trashCli = (box, program, args, input) =>
  execFileSync(program, args, {cwd: box.project, env: box.env, encoding: 'utf8', input, stdio: 'pipe'})

test('trash-list shows it, and trash-restore brings it back', async () => {
  const name = 'my notes é %41 #1.org'
  const box = sandbox({[name]: 'kept'})
  await box.data('move_to_trash', {path: name})
  expect([box.snapshot(), statSync(box.path(TRASH)).mode & 0o777]).toEqual([{}, 0o700])
  expect(trashCli(box, 'trash-list', [])).toMatch(new RegExp(`^\\d{4}-.* ${box.path(name)}$`, 'm'))
  trashCli(box, 'trash-restore', [], '0\n')
  expect(box.read(name)).toBe('kept')
  expect((await box.error('undo_change')).message).toContain('no longer in the trash')
})

test.each(['a.txt', `${'語'.repeat(83)}.txt`])(
  'two files called %s are both kept, and come back in turn',
  async (path) => {
    const box = sandbox()
    for (const text of ['first', 'second']) await box.write({[path]: text}).data('move_to_trash', {path})
    expect(readdirSync(box.path(`${TRASH}/files`))).toHaveLength(2)
    await box.data('undo_change')
    expect([box.read(path), readdirSync(box.path(`${TRASH}/info`)).length]).toEqual(['second', 1])
    expect((await box.error('undo_change')).message).toContain('exists again')
  },
)

test('trashes a link and not its target, into the trash that XDG_DATA_HOME names', async () => {
  const box = sandbox({link: {link: '..'}})
  await box.data('move_to_trash', {path: 'link'}, {env: {XDG_DATA_HOME: box.path('../data')}})
  expect([box.snapshot(), readdirSync(box.path('../data/Trash/files'))]).toEqual([{}, ['link']])
})

test.each([
  ...['.', '..', '~', '~/', '~/project/..', 'home/', 'home/.', 'sub/root', 'sub'],
  ...['~/.config', '~/.config/', '~/.config/.', '../.config//', 'home/.config', '~/.config/app/..'],
  ...['~/.emacs.d', '~/.emacs.d/', '../dotfiles/emacs', '../dotfiles', TRASH, '~/.local', `${TRASH}/files/old`],
])('refuses %s', async (path) => {
  const box = sandbox({
    home: {link: '..'},
    'sub/root': null,
    '../.config/app': null,
    '../dotfiles/emacs': null,
    [`${TRASH}/files/old`]: '',
  })
  box.write({'../.emacs.d': {link: 'dotfiles/emacs'}})
  const flags = ['--root', box.base, '--root', 'sub/root', '--permission-mode', 'yolo']
  expect((await box.error('move_to_trash', {path}, {flags})).code).toBe('denied')
  expect(existsSync(box.path(path.replace('~', '..')))).toBe(true)
})

test('the preview of a folder tells how much is in it', async () => {
  const {diff} = await sandbox({'d/a': '', 'd/e/b': ''}).data('move_to_trash', {path: 'd', dry_run: true})
  expect(diff).toBe('move d (a folder of 3 entries) to the trash\n')
})

const canMount = !IS_QUICK && spawnSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'tmpfs', tmpdir()]).status === 0

test.runIf(canMount)("a file on another volume goes to that volume's trash, under a relative path", async () => {
  const box = sandbox({volume: null})
  const script = 'mount -t tmpfs tmpfs volume; echo kept > "volume/a b"; "$@" >/dev/null; cat volume/.Trash-0/*/*'
  const {stdout} = await box.spawn(['move-to-trash', 'volume/a b'], {
    through: ['unshare', '--mount', 'sh', '-ec', script, 'sh'],
  })
  expect(stdout).toMatch(/^kept\n\[Trash Info\]\nPath=a%20b\n/)
})

test.each(['Trash', 'Trash/info'])('a file at %s is named as the cause', async (file) => {
  const box = sandbox({a: 'x', [`../.local/share/${file}`]: ''})
  expect(await box.error('move_to_trash', {path: 'a'})).toMatchObject({
    code: 'failed',
    message: expect.stringContaining(`${file} is a file, not a folder`),
  })
})
