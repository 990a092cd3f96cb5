// Every change says which syntax errors it introduces, and is made all the same.
import {expect, test} from 'vitest'
import {findLispDefinitions} from '../../../src/services/syntax/lisp/lisp.ts'
import {sandbox} from '../../support/sandbox.js'

const edit = (box, path, old_text, new_text, options) => box.call('edit_file', {path, old_text, new_text}, options)

const LISP = `(defun first ()
  1)

(defun second (list)
  "Count LIST."
  (let ((size (length list))
        (other ?\\)))
    (when size
      (message "%d" size))
    other))

(defun third ()
  "Last."
  3)
`

test.each([
  ['(length list))', '(length list)', 6, 'defun second lacks 1 closing parenthesis, likely at the end of this line'],
  ['other))', 'other', 10, 'defun second lacks 2 closing parentheses, likely at the end of this line'],
  ['(when size', '(when size)', 8, 'defun second has a closing parenthesis too many, likely on this line'],
  ['  3)', '  3))', 14, 'defun third has a closing parenthesis too many, likely on this line'],
  [
    'LIST."',
    'LIST.',
    5,
    'defun second has a string without its closing quote, likely the one that starts on this line',
  ],
])('in Lisp, %j to %j names the definition and the line', async (from, to, line, message) => {
  const box = sandbox({'a.el': LISP})
  const {data, warnings} = await edit(box, 'a.el', from, to)
  expect(data).toMatchObject({written: true, syntax_errors: [{path: 'a.el', line, message}]})
  expect(warnings).toEqual([`The change introduces a syntax error at a.el:${line}: ${message}.`])
  expect(findLispDefinitions(box.read('a.el')).map(({name}) => name)).toEqual(['first', 'second', 'third'])
})

test.each([
  ['a.ts', 'const a = 1\nf(a, g(b))\nconst c = 3\n', 'g(b))', 'g(b)'],
  ['a.js', 'let a\nconst b = [1, 2]\n', '2]', '2'],
  ['a.py', 'import a\nprint(a.b(1))\nc = 1\n', '(1))', '(1)'],
  ['a.py', 'if a:\n    b = 1\nc = 1\n', '    b = 1\n', '', 1],
  ['a.py', 'a = 1\nb = 2\n', 'b = 2', '  b = 2'],
  ['a.py', 'a = 1\nprint(a)\n', '(a)', ' a'],
  ['a.go', 'package a\nvar b = f(1)\n', '(1)', '(1'],
  ['a.rs', 'fn a() {\n    let b = 1;\n    b\n}\n', '1;', '1'],
  ['a.c', 'int a(void) {\n  return 1;\n}\n', '1;', '1'],
  ['a.cpp', 'class A {\n  int f(int a);\n};\n', 'a);', 'a;'],
  ['A.java', 'class A {\n  int a = 1;\n}\n', '1;', '1'],
  ['a.rb', 'a = 1\nputs(a)\n', '(a)', '(a'],
  ['run', '#!/bin/sh\nif true; then :; fi\n', 'fi', ''],
  ['a.json', '{\n  "a": [1, 2]\n}\n', '2]', '2,]'],
  ['tsconfig.json', '{ // Why.\n  "a": [1, 2],\n}\n', '1, 2', '1 2'],
])('an error in %s is reported with its line: %j', async (path, text, from, to, line = 2) => {
  for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`].slice(0, path === 'run' ? 1 : 2)) {
    const {data, warnings} = await edit(sandbox({[path]: saved}), path, from, to)
    expect([data.written, data.syntax_errors?.[0].line]).toEqual([true, line])
    expect(warnings.join()).toContain(`syntax error at ${path}:${line}`)
  }
})

test.each([
  ['a.ts', 'const a = (1\n\nfunction f() {}\nconst b = 2 2\n', 'function f() {}', '// One.\n// Two.\nfunction g() {}'],
  ['a.ts', 'const b = 2 2\n', 'const b', 'const renamed'],
  ['a.ts', 'f((1)\nlet a\ng((2)\n', '((1)', '((1))'],
  ['a.json', '{\n// Why.\n"a": 1\n}', '"a": 1', '"a": 2,\n"b": 3'],
  ['a.el', LISP.replace('  1)', '  1').replace('  3)', '  3'), '  1\n', '  1)\n'],
  ['a.el', LISP.replace('other))', 'other'), '    other', '    other)'],
  ['a.txt', '(a)', ')', ''],
])('an error that %s had before is not reported: %j', async (path, text, from, to) => {
  const {data, warnings} = await edit(sandbox({[path]: text}), path, from, to)
  expect([data.written, data.syntax_errors, warnings]).toEqual([true, undefined, []])
})

test('a new error is reported beside an old one, and with the change if that is far from it', async () => {
  const box = sandbox({
    'a.el': LISP.replace('  1)', '  1'),
    'b.ts': `function f() {\n  if (a) {\n  }\n${'  a()\n'.repeat(9)}}\n`,
  })
  expect((await edit(box, 'a.el', '  3)', '  3')).data.syntax_errors).toMatchObject([{line: 14}])
  expect((await edit(box, 'b.ts', '  }\n', '')).warnings).toEqual([
    expect.stringContaining('syntax error at b.ts:12: `}` is missing (the change is at line 3).'),
  ])
})

test('a bracket that is dropped where the grammar had given up is still noticed', async () => {
  const box = sandbox({'a.h': 'BEGIN_DECLS\nextern int f (int a) NOTHROW ((1)) ATTRIBUTE (")");\nEND_DECLS\n'})
  expect((await edit(box, 'a.h', 'int a', 'int b')).warnings).toEqual([])
  expect((await edit(box, 'a.h', '((1))', '((1)')).warnings).toEqual([expect.stringContaining('syntax error at a.h:2')])
})

test('the built binary has each reader and each grammar', async () => {
  const files = 'ts tsx js py go rs c cpp java rb sh el json'.split(' ').map((extension) => `a.${extension}`)
  const box = sandbox(Object.fromEntries(files.map((path) => [path, '"a"']))).useBinary()
  const {syntax_errors} = await box.data('replace_in_files', {pattern: '"a"', replacement: '"a")'})
  expect(new Set(syntax_errors.map(({path}) => path))).toEqual(new Set(files))
})

test.each([
  [
    'a.ts',
    'interface Get<E> {\n  <K extends E>(key: K): E[K]\n  // Or else.\n  <K>(key: K): Other<K>\n  <K>(key: K): E\n}\n',
  ],
  ['a.ts', 'export type * from "a"\ninterface I<in out T> {}\nf<import("a").B[]>()\n'],
  ['a.jsx', 'const a = <div>hi & bye</div>\n'],
  ['a.rs', 'unsafe extern "C" {\n    safe fn f();\n}\n'],
  ['a.py', 'type X[T = int] = list[T]\n'],
  ['a.sh', 'echo $((10#$y))\n'],
])('what the grammar of %s does not take, though it is valid, is no error: %j', async (path, content) => {
  expect((await sandbox().call('write_file', {path, content})).warnings).toEqual([])
})

test('the approval and a dry run say so too, and an amendment is checked anew', async () => {
  const box = sandbox({'a.json': '[1]\n'})
  const write = (flags, more) => box.call('write_file', {path: 'b.json', content: '[1\n', ...more}, {flags})
  const asked = await write(['--permission-mode', 'normal'])
  const warning = expect.stringContaining('syntax error at b.json:2: close bracket expected')
  expect([asked.error.details.warnings, asked.warnings]).toEqual([[warning], [warning]])
  expect((await write([], {dry_run: true})).warnings).toEqual([warning])

  box.write({'../amendment.diff': asked.error.details.preview.replace('[1', '[1]')})
  const amended = await write(['--approve', asked.error.details.token, '--amendment', box.path('../amendment.diff')])
  expect([box.read('b.json'), amended.data.syntax_errors]).toEqual(['[1]\n', undefined])
  expect(amended.warnings.join()).not.toContain('syntax')
})

test('a change of several files names each, and one that is too large says that it was not checked', async () => {
  const box = sandbox({'a.py': 'f(1)\n', 'b.json': '[f(1)]', 'c.js': `f(1)\n${'// A comment.\n'.repeat(150_000)}`})
  box.write({'b.json': '["f(1)"]'})
  const edits = [
    {path: 'a.py', old_text: '1)', new_text: '1'},
    {path: 'b.json', old_text: '"]', new_text: ']'},
    {path: 'c.js', old_text: '1)', new_text: '1'},
  ]
  const {data, warnings} = await box.call('edit_files', {edits})
  expect([...new Set(data.syntax_errors.map(({path}) => path))]).toEqual(['a.py', 'b.json'])
  expect(warnings.at(-1)).toBe('The syntax of c.js was not checked, as that would take too long.')
})
