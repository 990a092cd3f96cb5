import {chmodSync, existsSync, mkdirSync, statSync} from 'node:fs'
import {dirname} from 'node:path'
import {expect, test} from 'vitest'
import {eventually, lisp, liveEmacs} from '../../support/emacs.js'
import {BIN, sandbox} from '../../support/sandbox.js'

const names = ({buffers}) => buffers.map(({name}) => name)

test('the socket is private, is found from a shell, and goes with the mode', async () => {
  const box = sandbox()
  box.env.XDG_RUNTIME_DIR = box.outside
  const user = await liveEmacs(box)
  const socket = await user('(getenv "GTOOLS_EMACS")')
  expect(socket).toBe(`${box.outside}/gtools/emacs-${user.pid}`)
  expect([socket, dirname(socket)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700])
  expect(names(await box.data('list_buffers'))).toContain('*scratch*')
  expect((await box.data('doctor')).bridge).toBe(true)

  await user('(gtools-bridge-mode -1)')
  expect(existsSync(socket)).toBe(false)
  expect(await box.error('list_buffers')).toMatchObject({
    code: 'emacs_unavailable',
    hint: expect.stringContaining('gtools-bridge-mode'),
  })
})

test('a folder that others can enter is neither used nor trusted', async () => {
  const box = sandbox()
  const user = await liveEmacs(box)
  chmodSync(dirname(await user('(gtools--socket)')), 0o755)
  expect((await box.error('list_buffers')).code).toBe('emacs_unavailable')
  await expect(user('(gtools-bridge-mode)')).rejects.toThrow('not yours alone')
  expect(await user('gtools-bridge-mode')).toBeNull()
})

test('each Emacs reaches itself, a shell the newest, and GTOOLS_EMACS the one that it names', async () => {
  const box = sandbox()
  const first = await liveEmacs(box, '(get-buffer-create "first")')
  await liveEmacs(box, '(get-buffer-create "second")')
  expect(await first('(gtools-call-and-wait "list_buffers" nil)')).toContain('first:')
  const {data, warnings} = await box.call('list_buffers')
  expect([names(data).includes('second'), warnings[0]]).toEqual([true, expect.stringContaining('Several')])
  expect(names(await box.data('list_buffers', {}, {env: {GTOOLS_EMACS: await first('(gtools--socket)')}}))).toContain(
    'first',
  )
  for (const GTOOLS_EMACS of ['none', '/nowhere'])
    expect((await box.error('list_buffers', {}, {env: {GTOOLS_EMACS}})).code).toBe('emacs_unavailable')
  await first('(gtools-bridge-mode -1)')
  expect(await first('(gtools-call-and-wait "list_buffers" nil)')).toMatch(/^error emacs_unavailable/)
})

test('the socket of an Emacs that was killed is passed over', async () => {
  const box = sandbox({a: 'x'})
  process.kill((await liveEmacs(box)).pid, 'SIGKILL')
  await eventually(async () => expect((await box.call('read_file', {path: 'a'})).warnings).toEqual([]))
})

test('under call-process, a tool that needs Emacs fails and one that does not works', async () => {
  const box = sandbox({a: 'x'})
  const user = await liveEmacs(box)
  const call = async (...argv) =>
    JSON.parse(
      await user(
        `(with-output-to-string (call-process ${lisp(BIN)} nil standard-output nil ${argv.map(lisp).join(' ')}))`,
      ),
    )
  expect((await call('list-buffers')).error).toMatchObject({
    code: 'emacs_unavailable',
    hint: expect.stringContaining('make-process'),
  })
  expect(await call('read-file', 'a')).toMatchObject({ok: true, warnings: [expect.stringContaining('did not answer')]})
  expect((await call('search-emacs-help', 'car', '--kind', 'function')).data.emacs).toBe('batch')
})

test('a change that was given up on is not made later, and its files are restored', async () => {
  const box = sandbox({saved: 'old\n', open: 'old\n'})
  mkdirSync(box.path('gate'))
  // Emacs stands still from the last check of the change until the test lets it go on.
  const stall = `(call-process "sh" nil nil nil "-c" "while [ -d ${box.path('gate')} ]; do sleep 0.05; done")`
  const user = await liveEmacs(
    box,
    `(advice-add 'gtools--respond :after (lambda (_ response) (when (eq (cadr response) t) ${stall})))`,
  )
  await user.type('open', 'typed')
  const edits = ['saved', 'open'].map((path) => ({path, old_text: 'old', new_text: 'new'}))
  expect(await box.error('edit_files', {edits})).toMatchObject({
    code: 'emacs_unavailable',
    message: expect.stringMatching(/^Nothing was changed/),
  })
  await box.data('move_to_trash', {path: 'gate'})
  await box.data('list_buffers')
  expect([box.read('saved'), await user.textOf('open')]).toEqual(['old\n', 'old\ntyped'])
})

test('the bridge offers nothing but its operations', async () => {
  const user = await liveEmacs(sandbox())
  const respond = (operation) =>
    user(`(let (answer) (gtools--perform '((operation . "${operation}")) (lambda (value) (setq answer value))) answer)`)
  for (const operation of ['eval', 'kill-emacs', 'babel-run', 'babel-inspect'])
    expect((await respond(operation)).error.code).toBe('emacs_unavailable')
})
