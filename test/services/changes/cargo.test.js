import {existsSync} from 'node:fs'
import {rootCertificates} from 'node:tls'
import {expect, test} from 'vitest'
import {sandbox} from '../../support/sandbox.js'

const APPLY = {flags: ['--permission-mode', 'apply']}
const YOLO = {flags: ['--permission-mode', 'yolo']}

/** Makes a call that must ask, and approves it. Returns why it asked. */
async function approved(box, tool, args) {
  const {code, details} = await box.error(tool, args, APPLY)
  expect(code).toBe('approval_required')
  await box.data(tool, args, {flags: [...APPLY.flags, '--approve', details.token]})
  return details.reason
}

test.each([
  [{'d/.git/HEAD': '', 'd/.git/refs': null, 'd/.git/objects': null}, 'the git repository d'],
  [{'d/module/.git': 'gitdir: x'}, 'the git repository d/module'],
  [{'d/bare/HEAD': '', 'd/bare/refs': null, 'd/bare/objects': null}, 'the git repository d/bare'],
  [{'d/.env': 'A=1', 'd/.ssh/one': '', 'd/.ssh/two': ''}, 'the secret d/.env, the secret d/.ssh'],
])('a folder with %j is moved or trashed after a question, and comes back', async (files, cargo) => {
  const box = sandbox(files)
  const before = box.snapshot()
  for (const [tool, args] of [
    ['move_file', {path: 'd', destination: 'e'}],
    ['move_to_trash', {path: 'd'}],
  ]) {
    expect((await box.call(tool, {...args, dry_run: true}, APPLY)).warnings).toEqual([`It would take along ${cargo}.`])
    expect(await approved(box, tool, args)).toBe(`it takes along ${cargo}`)
    expect(existsSync(box.path('d'))).toBe(false)
    await approved(box, 'undo_change', {})
    expect(box.snapshot()).toEqual(before)
  }
})

test('the question has every reason', async () => {
  const box = sandbox({'d/.env': 'A=1', 'd/.envrc': ''}).configure({permissions: {ask: [{tool: 'move_to_trash'}]}})
  expect(await approved(box, 'move_to_trash', {path: 'd'})).toMatch(
    /^it takes along the secret d\/\.env; .*\.envrc .*run by other programs later; the config asks first/,
  )
})

test('a secret is still one in the trash', async () => {
  const box = sandbox({'d/.env': 'A=1'})
  await box.data('move_to_trash', {path: 'd'}, YOLO)
  expect((await box.error('read_file', {path: '~/.local/share/Trash/files/d/.env'})).code).toBe('denied')
})

test.each([
  ['move_to_trash', {path: 'venv'}],
  ['move_to_trash', {path: 'venv/lib/cacert.pem'}],
  ['move_file', {path: 'talks', destination: 'slides'}],
  ['move_file', {path: 'venv/lib/cacert.pem', destination: 'roots.txt'}],
])('%s of %j is ordinary work, as is its undo', async (tool, args) => {
  const box = sandbox({'venv/lib/cacert.pem': rootCertificates[0], 'talks/a.key': 'PK\x03\x04Index/Document.iwa'})
  const before = box.snapshot()
  await box.data(tool, args, APPLY)
  expect((await box.data('list_changes')).total).toBe(1)
  await box.data('undo_change', {}, APPLY)
  expect(box.snapshot()).toEqual(before)
})

test.each([
  ['move_file', {path: '.kube', destination: 'open'}, 'The secret .kube/config would be no secret as open/config'],
  ['move_file', {path: 'd', destination: 'e'}, 'The secret d/private would be no secret'],
  ['move_to_trash', {path: 'd'}, 'The secret d/private would be no secret'],
  ['move_file', {path: 'plain', destination: 'x/.kube'}, 'would take the place of the secret x/.kube/config'],
  ['move_file', {path: 'plain', destination: '~/.ssh'}, 'is a secret'],
  ['move_file', {path: 'clone/.git', destination: 'e'}, "git's own data"],
  ['move_to_trash', {path: 'clone/.git/HEAD'}, "git's own data"],
  ['move_file', {path: 'plain', destination: 'x/.git'}, "git's own data"],
])('%s of %j is refused in any mode', async (tool, args, message) => {
  const box = sandbox({'.kube/config': '', 'd/private': '', 'plain/config': '', 'clone/.git/HEAD': ''})
  const before = box.configure({secrets: {add: ['~/project/d/private']}}).snapshot()
  expect(await box.error(tool, args, YOLO)).toMatchObject({code: 'denied', message: expect.stringContaining(message)})
  expect(box.snapshot()).toEqual(before)
})

test('a template whose number in the trash makes it look secret goes there and back', async () => {
  const box = sandbox()
  for (const text of ['first', 'second'])
    await box.write({'.env.dist': text}).data('move_to_trash', {path: '.env.dist'})
  await box.data('undo_change')
  expect(box.read('.env.dist')).toBe('second')
})

test.each([[[]], [['--permission-mode', 'apply', '--allow', '[{"effect":"write"}]']]])(
  'it asks without a mode too, and whatever a rule allows (%j)',
  async (flags) => {
    const error = await sandbox({'d/.env': ''}).error('move_file', {path: 'd', destination: 'e'}, {flags})
    expect(error).toMatchObject({code: 'approval_required', details: {offer: []}})
  },
)

test('a virtualenv goes to the trash unasked, but one of its .pth files alone does not', async () => {
  const packages = '.venv/lib/python3.11/site-packages'
  const box = sandbox({'.venv/pyvenv.cfg': '', [`${packages}/distutils-precedence.pth`]: 'import os\n'})
  expect((await box.error('move_to_trash', {path: `${packages}/distutils-precedence.pth`})).code).toBe(
    'approval_required',
  )
  expect((await box.data('move_to_trash', {path: '.venv'})).written).toBe(true)
})
