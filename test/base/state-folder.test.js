import {spawnSync} from 'node:child_process'
import {tmpdir} from 'node:os'
import {expect, test} from 'vitest'
import {toToolError} from '../../src/base/errors.ts'
import {IS_QUICK} from '../support/quick.js'
import {sandbox} from '../support/sandbox.js'

const EDIT = {path: 'a', old_text: 'old', new_text: 'new'}

test.each(['state', 'state/gtools', 'state/gtools/lock', 'state/gtools/journal'])(
  'a file at %s is named as the cause',
  async (file) => {
    const box = sandbox({a: 'old', [`../${file}`]: ''})
    expect(await box.error('edit_file', EDIT, {env: {XDG_STATE_HOME: box.path('../state')}})).toMatchObject({
      code: 'failed',
      message: expect.stringContaining(`${box.path(`../${file}`)} is a file, not a folder`),
      hint: expect.stringContaining('XDG_STATE_HOME'),
    })
    expect(box.read('a')).toBe('old')
  },
)

test('doctor names a state folder that is a file', async () => {
  const box = sandbox({'../state': ''})
  expect(await box.text('doctor')).not.toContain('warning')
  const {warnings} = await box.call('doctor', {}, {env: {XDG_STATE_HOME: box.path('../state')}})
  expect(warnings).toEqual([expect.stringContaining('state is a file, not a folder. No file can be changed')])
})

test('a journal that cannot be read does not pass for an empty one, and a read only warns', async () => {
  const box = sandbox({a: '', '../state': ''})
  const env = {XDG_STATE_HOME: box.path('../state'), GTOOLS_CONVERSATION: 'chat'}
  expect((await box.error('list_changes', {}, {env})).message).toContain('is a file, not a folder')
  expect(await box.call('read_file', {path: 'a'}, {env})).toMatchObject({
    ok: true,
    warnings: [expect.stringMatching(/^The transcript could not be written: .* is a file, not a folder/)],
  })
})

test.runIf(process.platform === 'linux')('a state folder that cannot be made is named', async () => {
  const env = {XDG_STATE_HOME: '/proc/x', GTOOLS_CONVERSATION: 'chat'}
  const {error, warnings} = await sandbox({a: 'old'}).useBinary().call('edit_file', EDIT, {env})
  expect([error.message, ...warnings]).toEqual(Array(2).fill(expect.stringContaining('/proc/x cannot be made')))
})

test.each([
  ['ENOSPC', 'The disk that holds /a is full (ENOSPC)'],
  ['EDQUOT', "The disk that holds /a is over this user's quota (EDQUOT)"],
  ['EROFS', 'The file system that holds /a is read-only (EROFS)'],
])('%s names its disk', (code, message) => {
  expect(toToolError(Object.assign(new Error(code), {code, syscall: 'open', path: '/a'})).message).toBe(message)
})

const canMount = !IS_QUICK && spawnSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'tmpfs', tmpdir()]).status === 0

test.runIf(canMount).each([
  ['size=16k', 'state', 'edit_file', /The disk that holds gtools' state in \S*small\/gtools\/journal is full/],
  ['ro', 'state', 'edit_file', /The file system that holds gtools' state in \S*small\/gtools is read-only/],
  ['size=16k', 'file', 'write_file', /^Nothing was changed: The disk that holds \S*small\/a is full/],
  ['size=16k', 'file', 'move_file', /^Nothing was changed: The disk that holds \S*small is full/],
  ['ro', 'file', 'write_file', /^small is on a read-only file system/],
])('a real disk (%s) for the %s is named by %s', async (mountOptions, use, tool, message) => {
  const content = `old${'\n'.repeat(100_000)}`
  const box = sandbox({a: content, small: null})
  const args = {edit_file: EDIT, write_file: {path: 'small/a', content}, move_file: {path: 'a', destination: 'small/a'}}
  const script = `mount -t tmpfs -o ${mountOptions} tmpfs small; exec "$@"`
  const env = use === 'state' ? {XDG_STATE_HOME: box.path('small')} : {}
  const error = await box.error(tool, args[tool], {env, through: ['unshare', '--mount', 'sh', '-ec', script, 'sh']})
  expect([error.message, box.read('a')]).toEqual([expect.stringMatching(message), content])
})
