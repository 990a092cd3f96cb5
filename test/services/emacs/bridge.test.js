import {once} from 'node:events'
import {chmodSync, existsSync, mkdirSync, statSync} from 'node:fs'
import {createServer} from 'node:net'
import {dirname, join} from 'node:path'
import {expect, onTestFinished, test} from 'vitest'
import {Bridge} from '../../../src/services/emacs/bridge.ts'
import {eventually, lisp, liveEmacs} from '../../support/emacs.js'
import {BIN, sandbox} from '../../support/sandbox.js'

const bridgeTo = (socket, signal = new AbortController().signal) => new Bridge({GTOOLS_EMACS: socket}, signal, () => {})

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

test('a call that the package has made waits for a busy Emacs to report unsaved text', async () => {
  const box = sandbox({a: 'saved\n'})
  // Emacs is slower to pick up each request than any other call would wait.
  const user = await liveEmacs(
    box,
    `(advice-add 'gtools--receive :before (lambda (&rest _) (call-process "sleep" nil nil nil "2")))`,
  )
  await user.type('a', 'typed\n')
  expect(await user(`(gtools-call-and-wait "read_file" '((path . "a")))`)).toContain('2: typed')
})

test('a change that was given up on is not made later, and its files are restored', async () => {
  const box = sandbox({saved: 'old\n', open: 'old\n'})
  mkdirSync(box.path('gate'))
  // Emacs stands still from the last check of the change until the test lets it go on.
  const stall = `(call-process "sh" nil nil nil "-c" "while [ -d ${box.path('gate')} ]; do sleep 0.05; done")`
  const user = await liveEmacs(
    box,
    `(advice-add 'gtools--send-to-client :after (lambda (_ line) (when (equal line ${lisp('{"result":true}\n')}) ${stall})))`,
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

test('the bridge offers nothing but its operations, and does not load those of Babel', async () => {
  const user = await liveEmacs(sandbox())
  const bridge = bridgeTo(await user('(gtools--socket)'))
  for (const operation of ['eval', 'kill-emacs', 'babel-run', 'babel-inspect'])
    await expect(bridge.callEmacs(operation)).rejects.toMatchObject({
      code: 'emacs_unavailable',
      hint: expect.stringContaining('upgrade the package'),
    })
  expect(await user(`(featurep 'gtools-babel)`)).toBeNull()
})

test('an Emacs that has picked up a request is slow and not busy, until the call is aborted', async () => {
  const box = sandbox()
  const user = await liveEmacs(box)
  const socket = await user('(gtools--socket)')
  const abort = new AbortController()
  const asked = bridgeTo(socket, abort.signal).callEmacs('ask', {question: 'Well?', choices: []})
  await eventually(() => user.textOf('*gtools question*'))
  // A request to an Emacs that stands still runs out of patience meanwhile.
  process.kill(user.pid, 'SIGSTOP')
  await expect(bridgeTo(socket).callEmacs('buffers')).rejects.toThrow('Emacs is busy')
  abort.abort(new Error('The deadline'))
  await expect(asked).rejects.toThrow('The deadline')
})

test('an Emacs that dies in the middle of its response has not answered', async () => {
  const socket = join(sandbox().base, 'socket')
  const server = createServer((client) => {
    client.once('data', () =>
      client.write('\n', () => client.once('data', () => client.end('{"result":[{"name":"a"}'))),
    )
  })
  onTestFinished(() => server.close())
  await once(server.listen(socket), 'listening')
  await expect(bridgeTo(socket).callEmacs('buffers')).rejects.toThrow('closed the connection without an answer')
})

test.each([
  ['from a shell', undefined],
  ['from Emacs', ''],
  ['from Emacs, with the bridge off', '(gtools-bridge-mode -1)'],
  [
    'from Emacs, which is too busy for the bridge by then',
    `(advice-add 'gtools--receive :before-until (lambda (_ bytes) (string-search "follow-files" bytes)))`,
  ],
])('buffers follow each change of a call %s, once', async (_, setup) => {
  const box = sandbox({
    a: 'old\n',
  }).extend(`gtools.tools.register({name: 'revise', effect: 'read', async execute(_, {call}) {
    await call('write_file', {path: 'a', content: 'new\\n', overwrite: true})
    process.stderr.write('half a line')
    await call('move_file', {path: 'a', destination: 'é'})
  }})`)
  const user = await liveEmacs(
    box,
    `(find-file-noselect "a") (setq refreshes 0 gtools-permission-mode 'yolo) ${setup ?? ''}
    (advice-add 'gtools--refresh-buffers :before (lambda (&rest _) (setq refreshes (1+ refreshes))))`,
  )
  const write = {path: 'é', content: 'newer\n', overwrite: true}
  const call = (tool, args = {}) =>
    setup === undefined
      ? box.text(tool, args)
      : user(`(gtools-call-and-wait "${tool}" (json-parse-string ${lisp(JSON.stringify(args))} :object-type 'alist))`)
  await call('revise')
  expect([await user.textOf('é'), await user('refreshes')]).toEqual(['new\n', 2])
  expect(await call('write_file', write)).not.toContain('former text')
  expect([await user.textOf('é'), await user('refreshes')]).toEqual(['newer\n', 3])
})
