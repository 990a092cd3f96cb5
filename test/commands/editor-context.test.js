import {describe, expect, test} from 'vitest'
import {FLYMAKE, HAS_FLYCHECK, startFlycheck} from '../support/checkers.js'
import {eventually, lisp, liveEmacs} from '../support/emacs.js'
import {numberedLines, privateKey} from '../support/fixtures.js'
import {repository, sandbox} from '../support/sandbox.js'

const PYTHON = `import os

class Shop:
    def total(self):
        def tax():
            return 1
        return tax() + 2

print(Shop)
`

const TO_CHAT = `(select-window (split-window-right)) (switch-to-buffer "chat") (setq-local gtools--conversation "talk")`

const at = (line, column = 1) => `(goto-char (point-min)) (forward-line ${line - 1}) (forward-char ${column - 1})`

const select = (from, to) => `${at(...from)} (push-mark nil t t) ${at(...to)}`

const bufferOf = async (box, options) => (await box.data('editor_context', {}, options)).buffer

describe('the place of the user', () => {
  test('is the file that they have left for the chat, with its unsaved text', async () => {
    const box = repository({'shop.py': PYTHON})
    await liveEmacs(box, `(find-file "shop.py") ${at(7, 25)} (insert "0") ${TO_CHAT}`)
    expect(await box.text('editor_context')).toBe(`the user is in shop.py (python-mode, unsaved) at line 7, column 26
Project: ${box.project}
Visible: shop.py (lines 1-9), chat (chat)
Definition: Shop.total, lines 4-7
Selection: none
Text of the definition:
4:     def total(self):
5:         def tax():
6:             return 1
7:         return tax() + 20
Neither Flymake nor Flycheck is on
`)
  })

  test("is never a chat, one of gtools' buffers, or one that was not shown", async () => {
    const box = sandbox({'a.txt': 'a\n', 'saved-chat.org': '', 'unseen.txt': ''})
    const user = await liveEmacs(
      box,
      `(find-file "a.txt") (find-file "saved-chat.org") (setq-local gptel-mode t) (find-file-noselect "unseen.txt")
      ${TO_CHAT} (switch-to-buffer "*gtools approval*") (switch-to-buffer " hidden")`,
    )
    expect((await bufferOf(box)).path).toBe('a.txt')
    await user('(kill-buffer "a.txt") (dolist (name \'("*scratch*" "*Messages*")) (kill-buffer name))')
    expect((await box.call('editor_context')).summary).toBe('the user has been in no buffer but the chat')
  })

  test('is the source file from which they have sent the request, wherever they have gone since', async () => {
    const box = sandbox({'a.txt': 'a\n', 'b.txt': 'b\n'})
    const user = await liveEmacs(box, '(find-file "a.txt") (find-file "b.txt")')
    expect(await user('(with-current-buffer "a.txt" (gtools-call-and-wait "editor_context" nil))')).toMatch(
      /^the user is in a.txt /,
    )
    expect((await bufferOf(box)).path).toBe('b.txt')
    await user('(switch-to-buffer "a.txt")')
    expect((await bufferOf(box)).path).toBe('a.txt')
  })

  test('is point of the window that they used last', async () => {
    const box = sandbox({'a.txt': numberedLines(30)})
    await liveEmacs(box, `(find-file "a.txt") (select-window (split-window)) ${at(20)} ${TO_CHAT}`)
    expect(await bufferOf(box)).toMatchObject({line: 20, excerpt: {of: 'point', start_line: 15}})
  })
})

describe('the definition', () => {
  test.each([
    ['a.py', PYTHON, 4, {name: 'Shop.total', start_line: 4, end_line: 7}],
    ['a.py', PYTHON, 6, {name: 'Shop.total.tax', start_line: 5, end_line: 6}],
    ['a.py', PYTHON, 9, null],
    ['a.el', '(defun one ()\n  1)\n\n(defun two ()\n  2)\n', 4, {name: 'two', start_line: 4, end_line: 5}],
    ['a.el', '(defun one ()\n  1)\n\n(defun two ()\n  2)\n', 3, null],
    ['a.c', 'int x;\n\nint main(void)\n{\n  return 0;\n}\n', 5, {name: 'main', start_line: 3, end_line: 6}],
    ['a.org', '* One\n** Two :tag:\ntext\n* Three\n', 3, {name: 'Two', start_line: 2, end_line: 3}],
  ])('in %s, case %#', async (file, text, line, definition) => {
    const box = sandbox({[file]: text})
    await liveEmacs(box, `(find-file "${file}") ${at(line)}`)
    expect((await bufferOf(box)).definition).toEqual(definition)
  })

  test.each(['(read-string "Which? ")', '(sleep-for 600)', '(error "Broken")'])(
    'is given up on if the major mode does %s',
    async (form) => {
      const box = sandbox({'a.py': PYTHON})
      const user = await liveEmacs(
        box,
        `(find-file "a.py") ${at(6)} (setq-local beginning-of-defun-function (lambda (&rest _) (goto-char 1) ${form}))`,
      )
      const {data, warnings} = await box.call('editor_context')
      expect(data.buffer).toMatchObject({line: 6, definition: null})
      expect(warnings).toEqual(['Emacs could not tell which definition point is in.'])
      expect(await user('(with-current-buffer "a.py" (line-number-at-pos))')).toBe(6)
    },
  )
})

describe('the selection', () => {
  const TEXT = 'one\nt😀o two\nthree\nfour\n'

  test('counts after the user has gone to the chat, and stays active', async () => {
    const box = sandbox({'a.txt': TEXT})
    const user = await liveEmacs(box, `(find-file "a.txt") ${select([3, 3], [2, 3])} ${TO_CHAT}`)
    expect(await bufferOf(box)).toMatchObject({
      selection: {start_line: 2, start_column: 3, end_line: 3, end_column: 3, rectangle: false, length: 8},
      excerpt: {of: 'selection', text: 'o two\nth'},
    })
    expect(await user('(with-current-buffer "a.txt" (prog1 mark-active (deactivate-mark)))')).toBe(true)
    expect((await bufferOf(box)).selection).toBeNull()
  })

  test('is pointed out if they have passed through another window on the way', async () => {
    const box = sandbox({'a.txt': TEXT, 'b.txt': ''})
    await liveEmacs(box, `(find-file "a.txt") ${select([2], [4])} (find-file-other-window "b.txt") ${TO_CHAT}`)
    expect(await box.text('editor_context')).toMatch(/^the user is in b.txt .*a.txt \(lines 1-4; lines 2-3 selected\)/s)
  })

  test('may be a rectangle', async () => {
    const box = sandbox({'a.txt': 'abcd\nefgh\nijkl\n'})
    await liveEmacs(box, `(find-file "a.txt") ${select([1, 2], [3, 4])} (rectangle-mark-mode) ${TO_CHAT}`)
    expect(await box.text('editor_context')).toContain(
      'Selection: a rectangle from 1:2 up to 3:4\nSelected text:\n1: bc\n2: fg\n3: jk\n',
    )
  })

  test('in a narrowed, indirect buffer has the lines of the file', async () => {
    const box = sandbox({'a.txt': TEXT})
    await liveEmacs(
      box,
      `(find-file "a.txt") (switch-to-buffer (clone-indirect-buffer "part" nil)) ${select([3], [4])}
      (narrow-to-region (region-beginning) (point-max))`,
    )
    expect(await bufferOf(box)).toMatchObject({
      name: 'part',
      path: 'a.txt',
      line: 4,
      narrowed_to: {start_line: 3, end_line: 4},
      excerpt: {start_line: 3, text: 'three\n'},
    })
  })

  test.each([
    ['many lines', numberedLines(5000)],
    ['one line', `${'é😀'.repeat(5000)}\n`],
  ])('of %s keeps to the budget, and read_buffer goes on from there', async (_, text) => {
    const box = sandbox({'a.txt': text})
    await liveEmacs(box, '(find-file "a.txt") (push-mark (point-max) t t)')
    const options = {flags: ['--budget', '1000']}
    expect(Buffer.byteLength(await box.text('editor_context', {}, options))).toBeLessThanOrEqual(1000)
    const {data, warnings, truncated} = await box.call('editor_context', {}, options)
    const rest = await box.pages('read_buffer', JSON.parse(warnings[0].split('read_buffer ')[1]))
    const unseen = rest.flatMap((page) => page.data.lines.map((line) => line.text))
    expect(truncated).toBe(true)
    expect((data.buffer.excerpt.text + unseen.join('')).replaceAll('\n', '')).toBe(text.replaceAll('\n', ''))
  })
})

describe('what is withheld', () => {
  test.each([
    ['a secret', '(find-file ".env")'],
    ['an indirect buffer of one', '(switch-to-buffer (make-indirect-buffer (find-file-noselect ".env") "canary"))'],
    ['a file outside the roots', '(find-file "../../outside/canary")'],
    ['a denied file', '(find-file "closed/canary")'],
    ['a denied buffer', '(switch-to-buffer "canary") (insert "canary")'],
  ])('%s is not named, and no other buffer stands in', async (_, visit) => {
    const box = sandbox({open: '', '.env': 'canary', '../../outside/canary': 'canary', 'closed/canary': 'canary'})
    box.configure({permissions: {deny: [{path: 'closed/**'}, {buffer: 'can*', tool: 'editor_*'}]}})
    await liveEmacs(box, `(find-file "open") ${visit} (mark-whole-buffer)`)
    const envelope = await box.call('editor_context')
    expect(JSON.stringify(envelope)).not.toMatch(/canary|\.env/)
    expect(envelope).toMatchObject({summary: "the user's buffer is withheld", data: {buffer: null, visible: []}})
    expect(envelope.warnings).toHaveLength(2)
  })

  test('so is a private key, whichever part of it is selected', async () => {
    const box = sandbox({deploy: privateKey('ERROR canary')})
    await liveEmacs(box, `(find-file "deploy") ${FLYMAKE} ${select([2], [3])}`)
    const envelope = await box.call('editor_context')
    expect(JSON.stringify(envelope)).not.toContain('canary')
    expect(envelope.warnings).toEqual(['The text of deploy was withheld, as it is a secret.'])
  })

  test('and one that is pasted into source code, and not yet saved', async () => {
    const box = sandbox({'a.py': 'import os\n'})
    const material = 'Canary7f3a'.repeat(7)
    const user = await liveEmacs(box, '(find-file "a.py")')
    await user.type('a.py', `KEY = '''${privateKey(`${material}\n${material}`)}'''\n`)
    await user(`(with-current-buffer "a.py" ${select([3], [4])})`)
    const envelope = await box.call('editor_context')
    expect(JSON.stringify(envelope)).not.toContain('Canary')
    expect(envelope.warnings).toEqual(['The text of a.py was withheld, as it is a secret.'])
  })

  test('of a private buffer, the model learns which lines to ask for', async () => {
    const box = sandbox()
    await liveEmacs(box, `(switch-to-buffer "mail") (mail-mode) (insert "a\\ncanary\\n") ${select([2], [3])}`)
    const envelope = await box.call('editor_context')
    expect(JSON.stringify(envelope)).not.toContain('canary')
    expect(envelope.data.buffer).toMatchObject({name: 'mail', selection: {start_line: 2}, excerpt: null})
    expect(envelope.warnings).toEqual([expect.stringContaining('read_buffer asks the user')])
  })

  test('an ask rule asks', async () => {
    const box = sandbox({'diary/today': 'dear diary\n'})
    box.configure({permissions: {ask: [{path: 'diary/**'}]}})
    await liveEmacs(box, '(find-file "diary/today")')
    const {token} = (await box.error('editor_context')).details
    expect((await bufferOf(box, {flags: ['--approve', token]})).excerpt.text).toBe('dear diary\n')
  })
})

describe('diagnostics', () => {
  const brief = ({diagnostics}) => diagnostics.map(({line, severity, message}) => `${line} ${severity} ${message}`)

  test("Flymake's start with the one at point, follow the text, and say when they are old", async () => {
    const box = sandbox({'a.txt': 'WARNING far\nERROR bad\n\nNOTE here\n'})
    const user = await liveEmacs(box, `(find-file "a.txt") ${FLYMAKE} ${at(4)}`)
    const {data, warnings} = await box.call('editor_context')
    expect([brief(data.buffer), warnings]).toEqual([['4 note here', '2 error bad', '1 warning far'], []])

    await user('(with-current-buffer "a.txt" (save-excursion (goto-char 1) (insert "\\n")))')
    const stale = await box.call('editor_context')
    expect([brief(stale.data.buffer)[0], stale.warnings]).toEqual(['5 note here', [expect.stringContaining('stale')]])
    await user('(with-current-buffer "a.txt" (setq is-held t) (flymake-start) nil)')
    expect((await bufferOf(box)).checkers).toEqual([{name: 'Flymake', state: 'running'}])
  })

  test('one that may quote a closed file keeps only its place', async () => {
    const box = sandbox({
      '.env': '',
      'a.txt':
        'ERROR in .env: canary\nERROR process.env and /api/users\n"../../outside/h" ERROR In included file: canary\n',
      '../../outside/h': '',
    })
    await liveEmacs(box, `(find-file "a.txt") ${FLYMAKE}`)
    expect(brief(await bufferOf(box))).toEqual([
      expect.stringMatching(/^1 error \(withheld/),
      '2 error process.env and /api/users',
      expect.stringMatching(/^3 error \(withheld/),
    ])
  })

  test.skipIf(!HAS_FLYCHECK)("Flycheck's are confined, and say when they are old", async () => {
    const box = sandbox({'a.txt': 'ok\nWARNING odd\n.env:1: ERROR canary\nb.h:7: ERROR there\n', '.env': '', 'b.h': ''})
    const user = await liveEmacs(box, '(find-file "a.txt")')
    await startFlycheck(user, 'a.txt')
    const {data, warnings} = await box.call('editor_context')
    expect(data.buffer.diagnostics).toMatchObject([
      {path: 'b.h', line: 7, severity: 'error', message: 'there'},
      {path: 'a.txt', line: 2, severity: 'warning', message: 'odd'},
    ])
    expect(warnings).toEqual([expect.stringContaining('Withheld: 1 message of Flycheck')])
    await user.type('a.txt', 'x')
    expect((await bufferOf(box)).checkers).toEqual([{name: 'Flycheck', state: 'stale'}])
  })
})

describe('the compilation', () => {
  async function compile(user, command, more = '') {
    await user(`(with-current-buffer (window-buffer) (compile ${lisp(command)} ${more}) nil)`)
    await eventually(async () => expect(await user('(and compilation-in-progress t)')).toBeNull())
  }

  test('has its errors first, with paths that read_file takes, and none from closed files', async () => {
    const box = sandbox({'sub/a.c': 'x\n', 'b.ts': 'x\n', '.env': '', '../../outside/h.h': ''})
    const output = [
      'b.ts:1:2: warning: unused',
      `make: Entering directory '${box.path('sub')}'`,
      "a.c:1:5: error: expected ';'",
      '../.env:1:1: error: canary',
      `${box.outside}/h.h:1:1: error: canary`,
      'a.c:2:1: error: cannot load ../.env, near canary',
      'gone.c:3: error: lost',
    ]
    box.write({log: `${output.join('\n')}\n`})
    const user = await liveEmacs(box, '(find-file "b.ts")')
    await compile(user, 'cat log; exit 2')
    await user('(grep "echo b.ts:1:x") nil')
    const text = await box.text('editor_context')
    expect(text).toContain(`Compilation in *compilation*: cat log; exit 2; exit [2]; 3 errors, 1 warning
sub/a.c:1:5: error: expected ';' (output line 7)
sub/a.c:2:1: error: (withheld, as it may quote a file that is secret or outside the roots) (output line 10)
error: gone.c:3: error: lost (output line 11)
b.ts:1:2: warning: unused (output line 5)
For the end of its output: read_buffer {"buffer":"*compilation*","start_line":-30}
warning: Withheld: 2 messages of *compilation* in files that are secret or outside the roots.`)
    expect(text).not.toContain('canary')
  })

  test('with many errors says where the rest are', async () => {
    const box = sandbox({'a.c': '', log: numberedLines(30, 'a.c:1: error: number')})
    await compile(await liveEmacs(box, '(find-file "a.c")'), 'cat log')
    const {data, warnings} = await box.call('editor_context')
    expect([data.compilation.errors.length, data.compilation.errors_total]).toEqual([10, 30])
    const {lines} = await box.data('read_buffer', JSON.parse(warnings[0].split('read_buffer ')[1]))
    expect(lines[0].text).toBe('a.c:1: error: number 11')
  })

  test('is withheld if it is interactive, or ran outside the roots', async () => {
    const box = sandbox({'a.c': '', log: 'a.c:1: error: canary\n'})
    const user = await liveEmacs(box, '(find-file "a.c")')
    await compile(user, 'cat log', 't')
    expect((await box.data('editor_context')).compilation).toMatchObject({errors: [], errors_total: null})
    await user(`(kill-buffer "*compilation*") (with-current-buffer "a.c" (cd ${lisp(box.outside)}))`)
    await compile(user, 'true')
    const {data, warnings} = await box.call('editor_context')
    expect([data.compilation, warnings]).toEqual([null, [expect.stringContaining('compilation was withheld')]])
  })
})
