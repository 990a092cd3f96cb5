import {describe, expect, test} from 'vitest'
import {lisp, liveEmacs} from '../support/emacs.js'
import {privateKey, WITHHELD} from '../support/fixtures.js'
import {sandbox} from '../support/sandbox.js'

const NORMAL = {flags: ['--permission-mode', 'normal']}
const APPLY = {flags: ['--permission-mode', 'apply']}
const edit = (buffer, old_text, new_text, more) => ({buffer, old_text, new_text, ...more})
const texts = ({lines}) => lines.map(({text}) => text)

describe('reading', () => {
  test('list_buffers gives each buffer within reach', async () => {
    const box = sandbox({'a.org': '* é\n', '.env': 'x', '../../outside/b': 'x', '../.ssh/config': 'x'})
    const user = await liveEmacs(
      box,
      `(mapc #'find-file-noselect '(".env" "../../outside/b" "../../outside" "~/.ssh"))
      (make-indirect-buffer ".env" "twin") (get-buffer-create " hidden")`,
    )
    await user.type('a.org', '!')
    const {data, warnings} = await box.call('list_buffers')
    expect(data.buffers.map(({name}) => name).filter((name) => !name.startsWith('*'))).toEqual(['a.org'])
    expect(data.buffers).toContainEqual({
      name: 'a.org',
      file: 'a.org',
      mode: 'org-mode',
      size: 5,
      modified: true,
      read_only: false,
    })
    expect(warnings).toEqual([WITHHELD])

    await user.make('key', privateKey('x'))
    const codes = {
      '.env': 'denied',
      twin: 'denied',
      '.ssh': 'denied',
      key: 'denied',
      ' hidden': 'denied',
      ' *Minibuf-0*': 'denied',
      b: 'outside_roots',
      outside: 'outside_roots',
    }
    for (const [buffer, code] of Object.entries(codes)) {
      expect((await box.error('read_buffer', {buffer})).code, buffer).toBe(code)
      expect((await box.error('append_to_buffer', {buffer, text: 'x'})).code, buffer).toBe(code)
    }
    expect((await box.error('read_buffer', {buffer: 'scratch*'})).hint).toContain('Did you mean *scratch*?')
  })

  test('a megabyte of any script arrives intact, whatever the narrowing', async () => {
    const box = sandbox()
    const line = 'ascii é 日本語 عربى 😀 e\u0301 \0 \\u0000 "\t'
    const user = await liveEmacs(box)
    await user.make(
      'big',
      '',
      `(dotimes (_ 30000) (insert ${lisp(line)} "\\n")) (insert #x3fffe9) (narrow-to-region 5 9)`,
    )
    const pages = await box.pages('read_buffer', {buffer: 'big'}, {flags: ['--budget', '700000']})
    expect(pages.flatMap(({data}) => texts(data))).toEqual([...Array(30_000).fill(line), '\ufffd'])
    expect((await box.data('view-buffer', {buffer: 'big', start_line: -2, max_lines: 1})).lines).toEqual([
      {line: 30_000, text: line},
    ])
  })

  test('a private buffer asks, by its major mode and the config', async () => {
    const box = sandbox()
    const user = await liveEmacs(box, "(require 'shell)")
    await user.make('sh', 'my password', "(setq major-mode 'shell-mode)")
    await user.make('diary', 'dear', '(text-mode)')
    const {code, details} = await box.error('read_buffer', {buffer: 'sh'}, APPLY)
    expect([code, details.offer]).toEqual(['approval_required', [{tool: 'read_buffer', buffer: 'sh'}]])
    expect(JSON.stringify(details)).not.toContain('password')
    const approved = {flags: [...APPLY.flags, '--approve', details.token]}
    expect(texts(await box.data('read_buffer', {buffer: 'sh'}, approved))).toEqual(['my password'])
    expect((await box.error('edit_buffer', edit('sh', 'my', 'x', {dry_run: true}), APPLY)).code).toBe(
      'approval_required',
    )
    expect(JSON.stringify(await box.error('edit_buffer', edit('sh', 'my passwor d', 'x'), APPLY))).not.toContain(
      'password',
    )

    box.configure({
      private_modes: {add: ['text-*'], allow: ['shell-mode']},
      permissions: {deny: [{buffer: '\\*Mess*'}]},
    })
    await box.data('read_buffer', {buffer: 'sh'}, NORMAL)
    expect((await box.error('read_buffer', {buffer: 'diary'}, NORMAL)).code).toBe('approval_required')
    expect((await box.error('read_buffer', {buffer: '*Messages*'})).code).toBe('denied')
  })
})

describe('changing', () => {
  test('an edit is one undo step, and keeps point, marks and narrowing', async () => {
    const box = sandbox()
    const user = await liveEmacs(box)
    await user.make('b', '😀 id one\nmiddle valid\nid TWO\n', '(goto-char 14) (set-mark 12) (narrow-to-region 10 22)')
    const state = () => user(`(with-current-buffer "b" (vector (buffer-substring (mark) (point)) (buffer-string)))`)
    const before = await state()
    expect((await box.error('edit_buffer', edit('b', 'id ', 'x'))).code).toBe('ambiguous')
    expect((await box.error('edit_buffer', edit('b', 'two', 'x'))).code).toBe('no_match')
    const data = await box.data('edit_buffer', edit('b', 'id ', '\\& 日本\0 ', {replace_all: true}))
    expect(data).toMatchObject({count: 2, files: [], buffers: [{buffer: 'b', path: null, change: 'modified'}]})
    expect(await user.textOf('b')).toBe('😀 \\& 日本\0 one\nmiddle valid\n\\& 日本\0 TWO\n')
    expect(await state()).toEqual(before)
    await user('(with-current-buffer "b" (widen) (deactivate-mark) (undo))')
    expect(await user.textOf('b')).toBe('😀 id one\nmiddle valid\nid TWO\n')
  })

  test('what must not be written is refused before anybody is asked', async () => {
    const box = sandbox({stale: 'x', 'latin.txt': Buffer.from('x é -*- coding: latin-1 -*-', 'latin1')})
    const user = await liveEmacs(box, `(mapc #'find-file-noselect '("stale" "latin.txt" ))`)
    await user.make('locked', 'x', '(read-only-mode)')
    await user.make('prompt', 'x', "(put-text-property 1 2 'read-only t)")
    await user.make('running', 'x', '(make-pipe-process :name "p" :buffer (current-buffer))')
    await user('(set-file-times "stale" 0)')
    const codes = {
      locked: 'denied',
      prompt: 'denied',
      running: 'denied',
      stale: 'conflict',
      'latin.txt': 'invalid_input',
    }
    for (const [buffer, code] of Object.entries(codes))
      expect((await box.error('edit_buffer', edit(buffer, 'x', '日'), NORMAL)).code, buffer).toBe(code)
  })

  test('raw bytes stay, and are not deleted', async () => {
    const box = sandbox()
    const user = await liveEmacs(box)
    await user.make('b', 'a', '(insert #x3fffc3 #x3fffa9 "z")')
    await box.data('edit_buffer', edit('b', 'a\ufffd\ufffdz', 'A\ufffd\ufffdZ'))
    expect(await user('(with-current-buffer "b" (vconcat (buffer-string)))')).toEqual([65, 0x3fffc3, 0x3fffa9, 90])
    expect((await box.error('edit_buffer', edit('b', '\ufffd\ufffd', ''))).code).toBe('invalid_input')
  })

  test('append_to_buffer creates a buffer, and undo_change kills it and brings it back', async () => {
    const box = sandbox()
    const user = await liveEmacs(box)
    await box.data('append_to_buffer', {buffer: 'new', text: '# -*- eval: (kill-emacs) -*-\n', orgmode: true})
    await box.data('append_to_buffer', {buffer: 'new', text: '* Two'})
    expect(await user.textOf('new')).toBe('# -*- eval: (kill-emacs) -*-\n* Two')
    await box.data('undo_change')
    const {change_id} = await box.data('undo_change')
    expect(await user('(and (get-buffer "new") t)')).toBeNull()
    await box.data('undo_change', {id: change_id})
    expect(await user('(with-current-buffer "new" (vector major-mode default-directory))')).toEqual([
      'org-mode',
      `${box.project}/`,
    ])
  })

  test('an approval does not outlast typing, and an init file asks in its buffer too', async () => {
    const box = sandbox({'../.emacs': 'x'})
    const user = await liveEmacs(box)
    await user.type('../.emacs', ' ')
    const {token, reason} = (await box.error('edit_buffer', edit('.emacs', 'x', 'y'), APPLY)).details
    expect(reason).toContain('run by other programs')
    await user.type('../.emacs', 'typed')
    expect((await box.error('edit_buffer', edit('.emacs', 'x', 'y'), {flags: ['--approve', token]})).code).toBe(
      'conflict',
    )
  })
})

describe('the file tools', () => {
  test.each([['ripgrep'], ['git grep']])('read and search unsaved text, with %s', async (engine) => {
    const box = sandbox({
      'a.txt': 'needle saved\r\n',
      'b.txt': 'needle gone\n',
      'c.txt': 'needle c\n',
      '.ignore': 'skip*',
    })
    const user = await liveEmacs(box, '(setq create-lockfiles nil)')
    for (const file of ['a.txt', 'new.txt', 'skip.txt', '.hidden', '.env', 'other.md'])
      await user.type(file, 'é needle typed\n')
    await user('(with-current-buffer (find-file-noselect "b.txt") (erase-buffer))')
    if (engine === 'git grep') box.keepOnly('git')

    const read = await box.call('read_file', {path: 'a.txt'})
    expect([texts(read.data), read.data.from_buffer]).toEqual([['needle saved', 'é needle typed'], true])
    expect(read.warnings).toEqual(['a.txt has unsaved changes in Emacs, and this is the text of its buffer.'])
    expect(texts(await box.data('read_file', {path: 'new.txt'}))).toEqual(['é needle typed'])

    const places = ({matches}) => matches.map(({path, line, column}) => `${path}:${line}:${column}`)
    const {data, warnings} = await box.call('search_in_files', {pattern: 'needle', glob: '*.txt'})
    expect([places(data), data.total_matches]).toEqual([['a.txt:1:1', 'a.txt:2:3', 'c.txt:1:1', 'new.txt:1:3'], 4])
    expect(warnings).toContain(read.warnings[0])
    expect(places(await box.data('search_in_files', {pattern: 'typed', path: 'new.txt'}))).toEqual(['new.txt:1:10'])
    expect(JSON.stringify(await box.call('search_in_files', {pattern: 'typed', hidden: true}))).not.toContain('.env:')
  })

  test('an edit lands in the unsaved buffer, and is undone there or, once saved, in the file', async () => {
    const box = sandbox({'a.txt': 'one\r\n'})
    const user = await liveEmacs(box)
    await user.type('a.txt', 'typed\n')
    const {summary} = await box.call('edit_file', {path: 'a.txt', old_text: 'typed', new_text: 'edited'})
    expect(summary).toContain('left unsaved in Emacs (a.txt)')
    await box.data('update_text_file', {path: 'a.txt', operation: 'prepend', pattern: 'zero'})
    expect([await user.textOf('a.txt'), box.read('a.txt')]).toEqual(['zero\none\nedited\n', 'one\r\n'])
    await box.data('undo_change')
    expect(await user.textOf('a.txt')).toBe('one\nedited\n')

    await user('(with-current-buffer "a.txt" (goto-char (1- (point-max))) (insert "!"))')
    expect((await box.error('undo_change')).code).toBe('conflict')
    await user('(with-current-buffer "a.txt" (delete-char -1) (save-buffer) (kill-buffer))')
    await box.data('undo_change')
    expect(box.read('a.txt')).toBe('one\r\ntyped\r\n')
  })

  test('a file that was never saved exists, and one that is unsaved cannot be moved', async () => {
    const box = sandbox({old: ''})
    const user = await liveEmacs(box, '(setq create-lockfiles nil)')
    for (const file of ['new', 'old']) await user.type(file, 'typed')
    expect((await box.error('write_file', {path: 'new', content: 'x'})).code).toBe('already_exists')
    await box.data('write_file', {path: 'new', content: 'x', overwrite: true})
    expect([await user.textOf('new'), Object.keys(box.snapshot())]).toEqual(['x', ['old']])
    expect((await box.error('move_file', {path: 'old', destination: 'other'})).code).toBe('unsaved_buffer')
  })

  test('edit_files is all or nothing across buffers and files', async () => {
    const box = sandbox({disk: 'x', one: 'x', two: 'x'})
    const user = await liveEmacs(box)
    for (const file of ['one', 'two']) await user.type(file, '!')
    const edits = ['disk', 'one', 'two'].map((path) => ({path, old_text: 'x', new_text: 'y'}))
    const state = async () => [box.read('disk'), await user.textOf('one'), await user.textOf('two')]
    await user(
      `(with-current-buffer "two" (put-text-property 1 2 'modification-hooks (list (lambda (&rest _) (y-or-n-p "Sure? ")))))`,
    )
    expect((await box.error('edit_files', {edits})).message).toMatch(
      /^Nothing was changed: Emacs would have had to ask/,
    )
    expect(await state()).toEqual(['x', 'x!', 'x!'])

    await user('(with-current-buffer "two" (let ((inhibit-modification-hooks t)) (set-text-properties 1 3 nil)))')
    await box.data('edit_files', {edits})
    expect(await state()).toEqual(['y', 'y!', 'y!'])
    await box.data('undo_change')
    expect(await state()).toEqual(['x', 'x!', 'x!'])
  })
})
