// The code tools on Emacs Lisp. No Emacs is on the PATH, but where a test has one with an unsaved buffer.
import {expect, test} from 'vitest'
import {emacs, liveEmacs} from '../../support/emacs.js'
import {projectWithoutServers as project} from '../../support/language-servers.js'

const HEADER = ';;; -*- lexical-binding: t -*-\n'

/** In a template, NAME stands where a rename must change the name, and `old` where it must not. */
async function expectRename(templates, position = {symbol: 'old'}) {
  const filled = (name) =>
    Object.fromEntries(Object.entries(templates).map(([path, text]) => [path, HEADER + text.replaceAll('NAME', name)]))
  const box = project(filled('old'))
  const answer = await box.call('rename_symbol', {path: 'a.el', new_name: 'my/new', ...position})
  expect(answer.error).toBe(null)
  expect(Object.fromEntries(Object.keys(templates).map((path) => [path, box.read(path)]))).toEqual(filled('my/new'))
  return {box, ...answer}
}

test('a function is renamed where it is called, quoted or declared, and nowhere else', async () => {
  const {data, warnings} = await expectRename({
    'a.el': `;;;###autoload (autoload 'NAME "a")
(defun NAME (old) "Unlike \`old-all'." (old-all old ?\\( "old"))
(defun old-all (&rest _) "See \`old'." (NAME 1)) ; old
(defgroup old nil "" :group 'old)
(provide 'old)`,
    'sub/b.el': `(require 'old)
(declare-function NAME "a" (old))
(add-hook 'some-hook #'NAME)
(defvar table '((a . NAME) [NAME]))
(let ((old 1)) (cond (old (NAME old))) (funcall 'NAME old))
(dolist (old '(1)) (when-let* ((x (NAME old))) x))
(cl-flet ((old (x) (NAME x))) (old 1) #'old)
(cl-loop for old in (NAME 1) collect old)
(pcase x (\`(,old) old) ((pred NAME) (oref x old)))
(defmacro with-it (form) \`(let ((old 1)) (NAME old ,(NAME form))))
(use-package old :commands NAME :bind ("C-c o" . NAME))`,
  })
  expect(data).toMatchObject({complete: true, docstring_mentions: [{path: 'a.el', line: 4}], unresolved: []})
  expect(warnings[0]).toMatch(/^1 mention of old in docstrings left unchanged/)
})

test('a variable is renamed where a let binds it, but not where an argument hides it or a function has its name', () =>
  expectRename(
    {
      'a.el': `(defcustom NAME nil "")\n(defun old () (setq NAME (old)) (boundp 'NAME) (fboundp 'old))`,
      'b.el': `(defvar NAME)\n(let ((NAME t)) (list NAME #'old))\n(lambda (old) old)\n(add-hook 'NAME 'old)\n(cl-destructuring-bind (a NAME) x NAME)\n(funcall (lambda (NAME) (f)) 1)\n(cl-defun g (&optional (a 1) NAME))`,
    },
    {line: 2},
  ))

test('a local variable is renamed within its own binding', () =>
  expectRename(
    {
      'a.el':
        "(defun f (NAME)\n  (let ((old (old NAME)) (b NAME)) old)\n  (let* ((c NAME) (old 1) (d old)) 'old))\n(defun g (old) old)",
    },
    {line: 2, symbol: 'old'},
  ))

test('a variable of cl-loop is known in all of the loop, but not in what it starts from', () =>
  expectRename(
    {'a.el': '(cl-loop for NAME in old\n  if (f NAME) collect NAME into all and do (package-from-define NAME x))'},
    {line: 3, symbol: 'old'},
  ))

test('the names that a mode or a struct makes are renamed with it, and the result still runs', async () => {
  const {box, data} = await expectRename({
    'a.el': `(defvar NAME-map (make-sparse-keymap))
(define-minor-mode NAME "Doc.")
(add-hook 'NAME-hook (lambda () (princ (list NAME (eq NAME-map (cdar minor-mode-map-alist))))))
(NAME 1)`,
  })
  expect(data.also_renamed.map(({to}) => to)).toEqual(['my/new-hook', 'my/new-map'])
  expect((await emacs(box, ['-l', './a.el'])).stdout).toBe('(t t)')
  expect(await box.error('rename_symbol', {path: 'a.el', symbol: 'my/new-hook', new_name: 'x'})).toMatchObject({
    code: 'invalid_input',
    message: expect.stringContaining('made by the definition of my/new at a.el:3'),
  })
  expect((await box.error('rename_symbol', {path: 'a.el', symbol: 'my/new-map', new_name: 'x'})).code).toBe('not_ready')

  const struct = await expectRename({
    'a.el': '(cl-defstruct NAME size)\n(NAME-p (setf (NAME-size (make-NAME :size 1)) old-size-of))',
  })
  expect((await struct.box.data('find_definition', {path: 'a.el', symbol: 'my/new-size'})).definitions).toMatchObject([
    {line: 2, column: 22},
  ])
})

test('a quoted name that is both a function and a variable makes a count "at least", and holds up a rename', async () => {
  const text = `${HEADER}(defvar both nil)\n(defun both () both)\n(both)\n(some-macro 'both)\n`
  const box = project({'a.el': text})
  expect((await box.error('find_references', {path: 'a.el', symbol: 'both'})).code).toBe('ambiguous')
  expect(await box.call('find_references', {path: 'a.el', line: 3})).toMatchObject({
    summary: 'at least 1 reference to the function both',
    truncated: true,
    data: {references: [{line: 4}], unresolved: [{line: 5}], complete: false},
  })
  const rename = {path: 'a.el', line: 3, new_name: 'one'}
  expect(await box.error('rename_symbol', rename)).toMatchObject({
    code: 'not_ready',
    details: {unresolved: [{line: 5}]},
  })
  expect(box.read('a.el')).toBe(text)
  expect((await box.call('rename_symbol', {...rename, allow_partial: true})).summary).toContain(
    'perhaps not everywhere',
  )
  expect(box.read('a.el')).toBe(text.replace('defun both', 'defun one').replace('(both)', '(one)'))
})

test.each([
  ['(defun f () (mapcar 1 2))', {symbol: 'mapcar'}, 'invalid_input', 'no file of the project defines it'],
  ["(provide 'a)", {symbol: 'a'}, 'invalid_input', 'named after its file'],
  ['(cl-defstruct a size)', {symbol: 'a/size'}, 'invalid_input', 'slot'],
  ['(defun f ())', {symbol: 'f', new_name: 'a) (b'}, 'invalid_input', 'not a valid name'],
  ['(defun f ())', {symbol: 'f', new_name: '12'}, 'invalid_input', 'not a valid name'],
  ["\n(defun status () (alist-get 'status reply))", {symbol: 'status'}, 'not_ready', 'a.el:3'],
  ["(defun status ())\n(pcase a ('status '((status . 1))))", {symbol: 'status'}, 'not_ready', '2 places'],
  ["(defun a-b () (get-text-property 1 'a-b))\n(propertize s 'a-b 1)", {symbol: 'a-b'}, 'not_ready', '(a.el:3)'],
  ['(defun f ())\n(defun g ()\n  "Doc.\n  (f))\n', {symbol: 'f'}, 'not_ready', 'a.el:4 is not understood'],
  ['(cl-defun f (&key size) size)', {symbol: 'size'}, 'not_ready', 'a.el:2'],
  ['(let ((inhibit-read-only t)) (erase-buffer))', {symbol: 'inhibit-read-only'}, 'not_ready', 'variable of Emacs'],
  [
    '(defun long-f ())\n(s-f)\n;; Local Variables:\n;; read-symbol-shorthands: (("s-" . "long-"))\n;; End:',
    {symbol: 'long-f'},
    'not_ready',
    'a.el:3',
  ],
])('a rename that would break %j is refused', async (text, args, code, message) => {
  const error = await project({'a.el': HEADER + text}).error('rename_symbol', {path: 'a.el', new_name: 'new', ...args})
  expect(error).toMatchObject({code, message: expect.stringContaining(message)})
})

test('a new name that a local binding would capture is warned of', async () => {
  const box = project({'a.el': `${HEADER}(defvar my-n 1)\n(let ((y 5)) (+ y my-n))\n`})
  const {warnings} = await box.call('preview_rename', {path: 'a.el', symbol: 'my-n', new_name: 'y'})
  expect(warnings).toEqual([expect.stringContaining('y is already used in a.el')])
})

const LIBRARY = `${HEADER};;; Commands

;; Why.
;;;###autoload
(defun my/get (key)
  "Return \\"KEY\\".
\\(my/get 1) is one."
  key)

(cl-defgeneric my-area (shape) "The area.")
(cl-defmethod my-area ((shape string)) (my/get shape))

(when t
  (defun my/get-all ()
    nil))
`

test('definitions come with their docstrings and cookies', async () => {
  const box = project({'a.el': LIBRARY})
  expect(await box.text('outline', {path: 'a.el'})).toBe(
    '4 symbols in a.el, from syntax\n6-9 defun my/get (autoload)\n11 cl-defgeneric my-area\n12 (cl-defmethod my-area ((shape string)))\n15-16 defun my/get-all\n',
  )
  expect((await box.data('find_symbol', {query: 'my/g'})).symbols.map(({name}) => name)).toEqual([
    'my/get',
    'my/get-all',
  ])
  expect(await box.data('inspect_symbol', {query: 'my/get'})).toMatchObject({
    signature: '(defun my/get (key))',
    docs: 'Return "KEY".\n(my/get 1) is one.',
    body: expect.stringMatching(/^;;;###autoload\n\(defun/),
    reference_count: 1,
  })
  expect(await box.data('inspect_symbol', {query: 'my-area'})).toMatchObject({
    docs: 'The area.',
    implementations: [{line: 12}],
  })
  expect((await box.data('find_references', {path: 'a.el', symbol: 'my/get'})).references).toMatchObject([
    {line: 12, enclosing: 'my-area'},
  ])
  expect((await box.error('find_definition', {path: 'a.el', symbol: 'when'})).hint).toContain('search_emacs_help')
})

test.each([
  ['my/get', 'replace', '(defun my/get ())', ';; Why.\n;;;###autoload\n(defun my/get ())\n\n'],
  ['my/get', 'replace', ';;;###autoload\n(defun my/get ())', '\n\n;; Why.\n;;;###autoload\n(defun my/get ())\n\n'],
  ['my/get', 'replace', ';; New.\n(defun my/get ())', '\n\n;; New.\n;;;###autoload\n(defun my/get ())\n\n'],
  ['my/get', 'replace', '', ';;; Commands\n\n(cl-defgeneric'],
  ['my/get', 'insert-before', '(defvar a 1)', 'Commands\n\n(defvar a 1)\n\n;; Why.'],
  ['my/get-all', 'replace', '(defun a ()\n  "One.\nTwo."\n  1)', '(when t\n  (defun a ()\n    "One.\nTwo."\n    1))\n'],
  ['my/get-all', 'insert-after', '(defvar a 1)', '    nil)\n\n  (defvar a 1))\n'],
])('edit_symbol on %s: %s by %j', async (symbol, operation, text, expected) => {
  const box = project({'a.el': LIBRARY})
  expect((await box.call('edit_symbol', {path: 'a.el', symbol, operation, text})).warnings).toEqual([])
  expect(box.read('a.el')).toContain(expected)
})

test('the outline of a file that is out of balance says so', async () => {
  expect(await project({'a.el': '(defun a ()\n  (b)\n\n(defun c ())\n'}).call('outline', {path: 'a.el'})).toMatchObject(
    {
      data: {symbols: [{name: 'a', end_line: 2}, {name: 'c'}]},
      warnings: [expect.stringContaining('a.el:2 is not understood (defun a lacks 1 closing parenthesis')],
    },
  )
})

test('an unsaved buffer is read and renamed in, and a secret is neither', async () => {
  const box = project({'a.el': '(defun f ())\n(defun g ())\n', 'b.el': '', 'private.el': '(g) ; canary\n'})
  box.configure({secrets: {add: ['private.el']}})
  const user = await liveEmacs(box)
  await user('(with-current-buffer (find-file-noselect "b.el") (insert "(f)"))')
  expect((await box.data('rename_symbol', {path: 'a.el', symbol: 'f', new_name: 'h'})).buffers).toMatchObject([
    {path: 'b.el'},
  ])
  expect(await user.textOf('b.el')).toBe('(h)')
  expect(JSON.stringify(await box.call('find_references', {path: 'a.el', symbol: 'g'}))).not.toMatch(/canary|private/)
  expect((await box.error('rename_symbol', {path: 'a.el', symbol: 'g', new_name: 'i'})).code).toBe('denied')
})
