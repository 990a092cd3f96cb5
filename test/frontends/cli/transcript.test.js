import {appendFileSync, existsSync, readdirSync, statSync, utimesSync} from 'node:fs'
import {join} from 'node:path'
import {expect, test} from 'vitest'
import {redacted} from '../../../src/services/transcript/redact.ts'
import {conversation} from '../../support/conversation.js'
import {emacs, eventually, lisp, liveEmacs, withEmacsOnPath} from '../../support/emacs.js'
import {CAN_SANDBOX, sandbox} from '../../support/sandbox.js'

const NORMAL = {flags: ['--permission-mode', 'normal']}

function chat(files = {a: 'canary one\n', b: 'two\n'}) {
  const box = sandbox(files)
  box.env.GTOOLS_CONVERSATION = '../chat 1'
  const folder = join(box.base, 'state/gtools/transcripts')
  const file = () =>
    join(
      folder,
      readdirSync(folder).find((name) => name.includes('chat-1')),
    )
  const records = () =>
    box
      .read(file())
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
  const shown = async (args) =>
    (await box.text('transcript', args))
      .replace(/ \([\d.]+ m?s\)$/gm, '')
      .split('\n')
      .slice(1, -1)
  return {box, folder, file, records, shown}
}

test('a call is logged in private, without texts or secrets', async () => {
  const {box, folder, file, records} = chat()
  box.extend(
    `gtools.tools.register({name: 'echo', parameters: {properties: {api_key: {type: 'string'}, city: {type: 'string'}}}, execute: () => 'canary'})`,
  )
  const {change_id} = await box.data('edit_files', {edits: [{path: 'a', old_text: 'canary', new_text: 'canary!'}]})
  await box.data('read_file', {path: 'a'})
  await box.error('edit_file', {path: 'a', old_text: 'canary! once', new_text: ''})
  await box.error('web_fetch', {url: 'https://me:canary@example.org/?access_token=canary'}, NORMAL)
  await box.data('echo', {api_key: 'canary', city: 'Oslo'})
  expect(box.read(file())).not.toContain('canary')
  expect(records()[0]).toMatchObject({
    version: 1,
    conversation: '../chat 1',
    tool: 'edit_files',
    arguments: {edits: [{path: 'a', old_text: '[6 bytes]'}]},
    summary: expect.stringContaining('replaced 1 match'),
    decision: 'allowed',
    duration_ms: expect.any(Number),
    size: expect.any(Number),
    change_id,
  })
  expect(records().at(-1).arguments.city).toBe('Oslo')
  expect([folder, file()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600])
  expect((await box.data('show_change', {id: change_id})).diff).toContain('+canary! one')
})

test.each([
  ['curl -H "Authorization: Bearer abcdefgh123" x', 'abcdefgh123'],
  ['PGPASSWORD=hunter2 psql', 'hunter2'],
  ['DB_PASS=hunter2 make', 'hunter2'],
  ['curl -u bob:hunter2 x', 'hunter2'],
  ['login --password hunter2', 'hunter2'],
  ['find sk-abcdefghijklmnopqrstu', 'abcdefghij'],
])('%s loses its secret', (text, secret) => {
  expect(redacted(text)).not.toContain(secret)
  expect(redacted(text).slice(0, 4)).toBe(text.slice(0, 4))
})

test('nothing is logged without a conversation, or when it is switched off', async () => {
  const {box, folder} = chat()
  await box.data('read_file', {path: 'a'}, {env: {GTOOLS_CONVERSATION: ''}})
  await box.configure({transcript: {enabled: false}}).data('read_file', {path: 'a'})
  expect(existsSync(folder)).toBe(false)
})

test('simultaneous writers lose nothing, damage is passed over, and old logs go', async () => {
  const {box, folder, file, records} = chat()
  box.useBinary()
  await box.data('read_file', {path: 'a'}, {env: {GTOOLS_CONVERSATION: 'old'}})
  utimesSync(join(folder, readdirSync(folder)[0]), 0, 0)
  await Promise.all(Array.from({length: 16}, () => box.data('read_file', {path: 'a'})))
  expect([new Set(records().map(({id}) => id)).size, readdirSync(folder).length]).toEqual([16, 1])
  appendFileSync(file(), '{"version":2}\n{"vers')
  await box.data('read_file', {path: 'a'})
  const {data, warnings} = await box.call('transcript', {}, {env: {GTOOLS_CONVERSATION: ''}})
  expect([data.total_calls, warnings]).toEqual([17, [expect.stringContaining('2 lines')]])
})

test('adjacent calls fold, and a question becomes its outcome', async () => {
  const {box, shown} = chat()
  for (const path of ['a', 'b', 'gone']) await box.call('read_file', {path})
  const ask = async (path) => (await box.error('create_directory', {path}, NORMAL)).details.token
  await box.data('create_directory', {path: 'yes'}, {flags: ['--approve', await ask('yes')]})
  await box.data('refuse', {token: await ask('no')})
  await ask('open')
  await box.call('read_file', {path: '/etc/passwd'})
  expect(await shown()).toEqual([
    '✗ ▸ explore, 3 calls, 1 not ok: a, b, gone',
    expect.stringMatching(/^✓ create_directory: created the folder yes/),
    '⊘ create_directory: the user refused to create the folder no',
    '? create_directory: asked to create the folder open',
    '⊘ read_file: error outside_roots: /etc/passwd is outside the roots',
  ])
  const expanded = await shown({expand: true})
  expect(expanded[1]).toBe('  ✓ read_file: a: line 1 of 1 (utf-8, lf)')
  box.configure({transcript: {folded: {explore: false}}})
  expect(await shown()).toEqual(expanded)
  const pages = await box.pages('transcript', {}, {flags: ['--budget', '200']})
  expect([pages.length > 1, pages.flatMap(({data}) => data.items).length]).toEqual([true, 5])
})

test('extensions add displays, groups and renderers, and their calls have children', async () => {
  const {box, shown} = chat()
  box.extend(`
    gtools.tools.register({name: 'weather', tags: ['sky'], parameters: {properties: {city: {type: 'string'}}},
      execute: async ({city}, {call}) => (city === 'Rome' ? (await call('read_file', {path: 'b'})).summary : 'fine'),
      display: {title: (call) => 'Weather in ' + call.arguments.city, body: () => 'sunny', compact: () => 'sky'}})
    gtools.transcript.display('read_file', {render: () => 'a read'})
    gtools.transcript.display('list_directory', {title: () => null.x})
    gtools.transcript.group({name: 'forecasts', select: {tags: ['sky']}, bucket: (call) => call.arguments.city, view: 'open'})
    gtools.transcript.wrap((call, next) => ({...next(call), title: '<' + next(call).title + '>'}))
    gtools.transcript.wrap((call, next) => ({...next(call), title: next(call).title + '!'}))`)
  for (const city of ['Oslo', 'Oslo', 'Rome']) await box.data('weather', {city})
  await box.data('list_directory')
  expect(await shown()).toEqual([
    '✓ ▾ forecasts Oslo, 2 calls: sky',
    ...Array(2).fill(['  ✓ <Weather in Oslo!>', '      sunny']).flat(),
    '✓ <Weather in Rome!>',
    '    sunny',
    '  ✓ <a read!>',
    expect.stringMatching(/^✓ <list_directory: 2 entries/),
    expect.stringMatching(/^warning: A display of .*own.mjs failed/),
  ])
})

/** The transcript as Emacs draws it, with the face of the first and of the last character of each line. */
async function drawnInEmacs(box, forms = '') {
  const form = `(progn (setq gtools--conversation ${lisp(box.env.GTOOLS_CONVERSATION)}) (gtools-transcript)
    (while gtools--transcript-state (accept-process-output nil 0.05))
    ${forms} (font-lock-ensure) (goto-char (point-min))
    (send-string-to-terminal (encode-coding-string (json-encode (list :text (buffer-string) :faces (vconcat
      (cl-loop while (and (zerop (forward-line)) (not (eobp))) collect
        (vector (progn (back-to-indentation) (get-text-property (point) 'face)) (get-text-property (1- (line-end-position)) 'face)))))) 'utf-8)))`
  const {stdout, stderr, exitCode} = await emacs(box, ['-l', 'gtools', '--eval', form])
  expect(exitCode, stderr).toBe(0)
  return JSON.parse(stdout)
}

test.skipIf(!CAN_SANDBOX)('the marker shows the outcome, whatever the summary says, as text and in Emacs', async () => {
  const {box, records, shown} = chat({'failed-tests.log': '3 failed\n', 'a.org': '#+begin_src sh\nexit 3\n#+end_src\n'})
  withEmacsOnPath(box).configure({shell: {enabled: true}})
  await box.data('read_file', {path: 'failed-tests.log'})
  await box.data('run_shell_command', {command: 'exit 1'})
  await box.data('execute_org_babel_buffer', {path: 'a.org'})
  await box.data('run_shell_command', {command: 'echo failed'})
  expect(records().map(({outcome, error}) => [outcome, error])).toEqual([
    ['done', null],
    ['failed', null],
    ['failed', null],
    ['done', null],
  ])
  expect(await shown()).toEqual([
    expect.stringMatching(/^✓ read_file: failed-tests\.log/),
    expect.stringMatching(/^✗ run_shell_command/),
    expect.stringMatching(/^✗ execute_org_babel_buffer/),
    expect.stringMatching(/^✓ run_shell_command/),
  ])
  const {text, faces} = await drawnInEmacs(box)
  expect(text).toBe(await box.text('transcript'))
  expect(faces).toEqual(['success', 'error', 'error', 'success'].map((face) => [face, 'shadow']))
})

test('Emacs shows the lines of the text view, folded or not, with bodies, children and NUL', async () => {
  const {box} = chat()
  box.extend(`gtools.tools.register({name: 'both', effect: 'read',
    async execute(_, {call}) { for (const path of ['a', 'b']) await call('read_file', {path}) },
    display: {title: () => 'nul \\0 é', body: () => '✗ a body (1 ms)\\nof two lines'}})`)
  await box.data('both')
  await box.error('read_file', {path: '../../outside/a'})
  await box.error('create_directory', {path: 'new'}, NORMAL)
  const {text, faces} = await drawnInEmacs(box)
  expect(text).toBe(await box.text('transcript'))
  expect(faces.map(([first]) => first)).toEqual(['success', null, null, 'success', 'shadow', 'warning'])
  const opened = await drawnInEmacs(box, '(goto-char 1) (search-forward "explore") (gtools-transcript-toggle)')
  expect(opened.text).toBe(await box.text('transcript', {expand: true}))
  expect(opened.text).toMatch(/^ {2}✓ ▾ explore.*\n {4}✓ read_file/m)
})

test('it marks what is undone, until that is redone', async () => {
  const box = conversation({a: '1'})
  await box.edit('a', '1', '2')
  await box.edit('a', '2', '3')
  const marked = async () => (await box.data('transcript')).items.map(({undone}) => undone)
  const id = await box.undo({whole_conversation: true})
  expect(await marked()).toEqual([true, true, false])
  expect(await box.text('transcript')).toMatch(/\n(✓ \[undone\] edit_file: .*\n){2}✓ undo_change: undid 2 changes/)
  await box.data('undo_change', {id}, {env: {GTOOLS_CONVERSATION: ''}})
  expect(await marked()).toEqual([false, false, true])
})

test('in Emacs it follows the chat, folds, visits and undoes', async () => {
  const box = sandbox({a: 'one\ntwo\n'})
  const user = await liveEmacs(box)
  const inChat = (forms) => user(`(with-current-buffer (get-buffer-create "chat") ${forms} nil)`)
  const shows = (pattern, buffer = '*gtools transcript: chat*') =>
    eventually(async () => expect(await user.textOf(buffer)).toMatch(pattern))
  const press = (key, line) =>
    user(`(pop-to-buffer "*gtools transcript: chat*") (goto-char 1) (search-forward "${line}")
      (cl-letf (((symbol-function 'y-or-n-p) #'always)) (call-interactively (key-binding (kbd "${key}")))) (format "%s:%d" (buffer-name) (line-number-at-pos))`)
  await inChat(
    `(dotimes (_ 2) (gtools-call-and-wait "read_file" '((path . "a") (start_line . 2)))) (gtools-transcript)`,
  )
  await shows(/▸ explore, 2 calls.*\n$/)
  await press('TAB', 'explore')
  expect(await press('RET', 'read_file')).toBe('a:2')

  const edit = async (answer) => {
    await inChat(`(gtools-call "edit_file" '((path . "a") (old_text . "one") (new_text . "uno")) #'ignore)`)
    await shows(/\? edit_file: asked.*\n$/)
    await user(answer)
  }
  await edit('(gtools-refuse) nil')
  await shows(/⊘ edit_file: the user refused.*\n$/)
  await edit('(gtools-review) (gtools-allow-once) nil')
  await shows(/▾ explore.*\n {2}✓.*\n {2}✓.*\n⊘.*\n✓ edit_file: replaced.*\n$/)
  await press('RET', 'replaced')
  await shows(/-one\n\+uno/, '*gtools change*')
  await press('u', 'replaced')
  await shows(/✓ \[undone\] edit_file.*\n✓ undo_change/)
  expect(box.read('a')).toBe('one\ntwo\n')
  await user('(pop-to-buffer "*gtools transcript: chat*") (goto-char 1) (forward-line 2) nil')
  await inChat(`(dotimes (_ 6) (gtools-call-and-wait "list_changes" nil))`)
  await shows(/^11 calls/)
  expect(
    await user('(with-current-buffer "*gtools transcript: chat*" (vector (line-number-at-pos) (current-column)))'),
  ).toEqual([3, 0])
  await press('TAB', 'read_file')
  await shows(/▸ explore.*\n⊘/)
})
