import {existsSync, utimesSync} from 'node:fs'
import {join} from 'node:path'
import {expect, test} from 'vitest'
import {FLYMAKE} from '../../support/checkers.js'
import {emacs, lisp, liveEmacs} from '../../support/emacs.js'
import {withServer} from '../../support/language-servers.js'
import {repository, sandbox} from '../../support/sandbox.js'
import {installed, lispProject, messagesOf, source, tell} from './support.js'

const FILE = {path: 'a.el'}
const FREE = source('(defun a () zork)')
const FREE_MESSAGE = "reference to free variable `zork'"

test('a warning has its line, and its column in characters, and nothing is written', async () => {
  const line = '(list "é😀" zork))'
  const box = lispProject({'ä "b".el': source('(defun a ()', `\t${line}`).replaceAll('\n', '\r\n')})
  const before = box.snapshot()
  expect(await box.call('diagnostics', {path: 'ä "b".el'}, {env: {LANG: 'C.UTF-8'}})).toMatchObject({
    summary: '0 errors and 1 warning in 1 checked file (ä "b".el), from the byte compiler',
    data: {
      diagnostics: [{line: 3, column: 13, text: line, severity: 'warning', message: FREE_MESSAGE, code: null}],
      unchecked: [],
    },
    truncated: false,
  })
  expect([box.snapshot(), existsSync(join(box.home, '.emacs.d'))]).toEqual([before, false])
})

test('names and text beyond ASCII arrive in any locale', async () => {
  const box = lispProject({'é/a.el': source("(require 'b)", '(defun a () (b) größe)')})
  box.write({'é/b.el': source('(defun b ())', "(provide 'b)")})
  expect(await messagesOf(box, 'é/a.el', {env: {LANG: 'C'}})).toEqual(["reference to free variable `größe'"])
})

test('neither another file nor gtools itself hides a warning', async () => {
  const box = lispProject({
    'a.el': source("(require 'cl-lib)", '(defvar a-zork 1)', '(defun a () a-zork)'),
    'b.el': source("(defun b () (cl-remove-if #'not a-zork) (json-encode (a)))"),
  })
  const {diagnostics, checked} = await box.data('diagnostics')
  const names = diagnostics.map(({path, message}) => `${path} ${/`(.*)'/.exec(message)[1]}`)
  expect([checked, names]).toEqual([
    ['a.el', 'b.el'],
    ['b.el cl-remove-if', 'b.el a-zork', 'b.el json-encode', 'b.el a'],
  ])
})

test("a folder's hidden, ignored and installed files, and those that are data, are passed over", async () => {
  const others = ['.dir-locals.el', 'build/b.el', 'elpa/c/c.el', '.cask/d.el']
  const files = {'.gitignore': 'build/\n', 'a.el': source(), ...Object.fromEntries(others.map((name) => [name, FREE]))}
  const box = lispProject(files, repository()).write({'a-pkg.el': '(define-package "a" "1")', 'my-pkg.el': source()})
  expect(await box.data('diagnostics')).toMatchObject({total: 0, checked: ['a.el', 'my-pkg.el'], unchecked: []})
  expect(await messagesOf(box, 'build')).toEqual([FREE_MESSAGE])
})

test("libraries come from the project's folders, and then from the newest installed package", async () => {
  const box = lispProject({
    'test/a.el': source("(require 'own)", "(require 'other)", tell('(list own other)')),
    'lisp/own.el': source("(defvar own 'project)", "(provide 'own)"),
    ...installed('own', '1', "(defvar own 'package)"),
    ...installed('other', '9', '(defvar other 9)'),
    ...installed('other', '10', '(defvar other 10)'),
  })
  expect(await messagesOf(box, 'test/a.el')).toEqual(['(project 10)'])
})

test('the running Emacs gives its load-path', async () => {
  const box = lispProject({'a.el': source("(require 'far)", '(defun a () (far))')})
  box.write({[`${box.outside}/lisp/far.el`]: source('(defun far ())', "(provide 'far)")})
  expect((await box.call('diagnostics', FILE)).truncated).toBe(true)
  const user = await liveEmacs(box, `(push ${lisp(`${box.outside}/lisp`)} load-path)`)
  expect(await box.text('diagnostics', FILE)).toBe('no diagnostics in 1 checked file (a.el), from the byte compiler\n')
  expect(await user("(featurep 'far)")).toBeNull()

  await user('(setq gtools--operations (assoc-delete-all "lisp-settings" gtools--operations)) nil')
  expect((await box.call('diagnostics', FILE)).warnings).toContainEqual(
    expect.stringMatching(/^The installed packages stand in .* older gtools package/),
  )
})

test('a library that is missing leaves the file partly checked', async () => {
  const box = lispProject({'a.el': source('(defun a ())', "  (require 'nowhere)", '(defun b () zork)')})
  expect(await box.call('diagnostics', FILE)).toMatchObject({
    summary: '1 error and 0 warnings in 1 partly checked file (a.el), from the byte compiler',
    data: {
      diagnostics: [{line: 3, column: 3, severity: 'error', message: expect.stringMatching(/^Cannot open.*nowhere$/)}],
      checked: [],
      unchecked: ['a.el'],
    },
    truncated: true,
    warnings: [expect.stringMatching(/^Not fully checked \(a.el\): a required library/)],
  })
})

test.each([
  [
    ['(defun a ())', '', ';; b', '(defun b (x)', '  (list x)', '(defun c ())'],
    6,
    11,
    /^End of file.*: defun b lacks 1 closing parenthesis/,
  ],
  [['(defun a () "text)'], 2, 13, /^End of file.*: defun a has a string without/],
  [['(defun a (x)', '  (list x)))'], 3, 12, /^Invalid read syntax.*: defun a has a closing parenthesis too many/],
  [['(defun a ())', "(require 'broken)"], 3, expect.any(Number), /^End of file during parsing: .*broken.el$/],
])('unbalanced parentheses are an error at their place (%#)', async (lines, line, column, message) => {
  const box = lispProject({'a.el': source(...lines), 'broken.el': source('(')})
  expect(await box.data('diagnostics', FILE)).toMatchObject({
    diagnostics: [{line, column, severity: 'error', message: expect.stringMatching(message)}],
    unchecked: ['a.el'],
  })
})

test('the newer of a source and its .elc counts, and an unsaved buffer before both', async () => {
  const library = (value) => source(`(defvar b-is '${value})`, "(provide 'b)")
  const box = lispProject({'a.el': source("(require 'b)", tell('b-is')), 'b.el': library('compiled')})
  await emacs(box, ['-f', 'batch-byte-compile', 'b.el'])
  utimesSync(box.path('b.elc'), 1000, 1000)
  box.write({'b.el': library('saved')})
  expect(await messagesOf(box, 'a.el')).toEqual(['saved'])

  utimesSync(box.path('b.el'), 500, 500)
  const user = await liveEmacs(box)
  await user.type('b.el', "(setq b-is 'typed)\n")
  await user.type('a.el', "(require 'new)\n(defun a () (new) zork)\n")
  await user.type('new.el', source('(defun new ())', "(provide 'new)"))
  const {diagnostics, checked} = await box.data('diagnostics')
  expect([checked, diagnostics]).toMatchObject([
    ['a.el', 'b.el', 'new.el'],
    [{message: 'typed'}, {line: 5, text: '(defun a () (new) zork)', message: FREE_MESSAGE}],
  ])
})

test('local variables hold if they are safe, and evaluate nothing', async () => {
  const locals = [
    'eval: (setq was-run t)',
    'mode: ruler',
    'no-byte-compile: t',
    'byte-compile-warnings: (not free-vars)',
  ]
  const box = lispProject({
    '.dir-locals.el': '((nil . ((eval . (setq was-run t)) (mode . ruler))))',
    'a.el': source(
      tell("(list (boundp 'was-run) (featurep 'ruler-mode) lexical-binding)"),
      '(defun a () zork)',
      ...['Local Variables:', ...locals, 'End:'].map((line) => `;; ${line}`),
    ),
    'a.elc': 'stays',
  })
  expect([await messagesOf(box, 'a.el'), box.read('a.elc')]).toEqual([['(nil nil t)'], 'stays'])
})

test('a file that never ends, ends Emacs or is no text is named, and the others are checked', async () => {
  const box = lispProject({
    'a.el': FREE,
    'binary.el': '\0\0\0\0',
    'exits.el': source('(eval-when-compile (kill-emacs 0))'),
    'loops.el': source('(eval-when-compile (while t (sleep-for 1)))'),
  })
  const {data, truncated, warnings} = await box.call('diagnostics', {}, {flags: ['--timeout', '15']})
  expect([data.checked, data.unchecked, truncated]).toEqual([['a.el'], ['binary.el', 'exits.el', 'loops.el'], true])
  expect(warnings.join('\n')).toMatch(/\(exits.el\): .*made Emacs exit.*\(loops.el\): the deadline/s)
  expect((await box.error('diagnostics', {path: 'exits.el'})).message).toMatch(/^No file was checked: .*exit/)
  expect((await box.error('diagnostics', {path: 'binary.el'})).code).toBe('binary_file')
})

test('a flood of warnings is cut off', async () => {
  const box = lispProject({'a.el': source('(eval-when-compile (while t (byte-compile-warn "%s" (gensym))))')})
  expect(await box.data('diagnostics', FILE)).toMatchObject({total: 2000, unchecked: ['a.el']})
})

test('a folder with other languages gives both', async () => {
  const files = {'a.el': FREE, 'b.ts': 'export const b: string = 1\n', 'tsconfig.json': '{}'}
  const box = lispProject(files, withServer(sandbox(), 'typescript'))
  expect((await box.call('diagnostics')).summary).toBe(
    '1 error and 1 warning in 2 checked files (a.el, b.ts), from language servers and the byte compiler',
  )
})

test('where the server of the other language is missing, the answer says so', async () => {
  const box = lispProject({'a.el': source(), 'b.zig': ''})
  box.configure({lsp: {servers: {zls: {cmd: ['no-such-server'], extensions: ['.zig']}}}})
  expect(await box.call('diagnostics')).toMatchObject({
    data: {checked: ['a.el']},
    truncated: true,
    warnings: [expect.stringContaining('No language server is installed for .zig files')],
  })
})

test('a server that fails does not void what the compiler has found', async () => {
  const box = lispProject({'a.el': FREE, 'b.zig': ''})
  box.configure({lsp: {servers: {zls: {cmd: ['false'], extensions: ['.zig']}}}})
  expect(await box.call('diagnostics')).toMatchObject({
    data: {total: 1, checked: ['a.el']},
    truncated: true,
    warnings: expect.arrayContaining([expect.stringMatching(/^Some files were not checked.*zls/)]),
  })
})

test('a server that the user has configured takes the place of the compiler', async () => {
  const box = lispProject({'a.el': FREE})
  box.configure({lsp: {servers: {elsa: {cmd: ['no-such-server'], extensions: ['.el']}}}})
  expect((await box.error('diagnostics', FILE)).hint).toContain('no-such-server')
})

test('without a program of Emacs, Flymake stands in, and without that the error has the remedy', async () => {
  const box = lispProject({'a.el': ';; ERROR bad\n'}).keepOnly('git')
  expect(await box.error('diagnostics', FILE)).toMatchObject({
    code: 'missing_dependency',
    hint: expect.stringContaining('install emacs'),
  })
  await liveEmacs(box, `(setq invocation-name "gone") (find-file "a.el") ${FLYMAKE}`)
  expect((await box.call('diagnostics', FILE)).summary).toMatch(/^1 error .* from Flymake in Emacs$/)
})

test('Flymake adds the open files that are not Lisp', async () => {
  const box = lispProject({'a.el': source(';; ERROR twice'), 'b.txt': 'ERROR bad\n'})
  await liveEmacs(box, `(find-file "a.el") ${FLYMAKE} (find-file "b.txt") ${FLYMAKE}`)
  expect((await box.call('diagnostics')).summary).toBe(
    '1 error and 0 warnings in 2 checked files (a.el, b.txt), from the byte compiler and Flymake in Emacs',
  )
})
