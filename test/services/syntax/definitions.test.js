// What the syntax layer finds in each language.
import {expect, test} from 'vitest'
import {languageOf} from '../../../src/services/syntax/model/languages.ts'
import {findDefinitions, findFaults, findRegions} from '../../../src/services/syntax/syntax.ts'

const lineAt = (text, offset) => text.slice(0, offset).split('\n').length

/** Each definition as "first-last kind path", with a star for one that an outline leaves out. */
async function outline(file, text) {
  expect(await findFaults(languageOf(file), text)).toEqual([])
  return (await findDefinitions(languageOf(file), text)).map(
    ({start, end, kind, namePath, isUnlisted}) =>
      `${lineAt(text, start)}-${lineAt(text, end)} ${kind} ${namePath.join('/')}${isUnlisted ? '*' : ''}`,
  )
}

const SAMPLES = {
  'a.ts': [
    `@sealed
export class Shape<T> {
  static sides = 0
  #draw = () => {
    const local = 1
  }
  constructor(options: {size: number}) {}
  @logged
  get area() { return '😀' }
}
export const make = async () => ({run() {}}), {a, b: [c]} = other
const config = {host: 'x', onClose: () => {}, start() {}}
describe('x', () => {
  function helper() {}
})
namespace Outer { export enum Kind {A, B = 2} }
interface Sized { size: number; grow(): void }
for (const item of []) {}
export default function () {}`,
    ...['1-10 class Shape', '3-3 property Shape/sides', '4-6 method Shape/#draw', '7-7 constructor Shape/constructor'],
    ...[
      '8-9 method Shape/area',
      '11-11 function make',
      '11-11 method make/run*',
      '11-11 variable a',
      '11-11 variable c',
    ],
    ...['12-12 variable config', '12-12 method config/onClose*', '12-12 method config/start', '14-14 function helper'],
    ...[
      '16-16 namespace Outer',
      '16-16 enum Outer/Kind',
      '16-16 enum_member Outer/Kind/A',
      '16-16 enum_member Outer/Kind/B',
    ],
    ...['17-17 interface Sized', '17-17 property Sized/size', '17-17 method Sized/grow', '19-19 function default'],
  ],
  'a.tsx': ['export const View = () => <p>{`(`}</p>', '1-1 function View'],
  'a.js': [
    "const fs = require('fs')\nexports.greet = function () {}\nShape.prototype.area = () => 1\nclass A { x = 1 }",
    ...['2-2 function greet', '3-3 method Shape/area', '4-4 class A', '4-4 property A/x'],
  ],
  'a.py': [
    'LIMIT = 1\n@cached\nasync def f(a):\n    local = 1\n    def inner(): ...\nclass C(B):\n    x: int\n    def m(self):\n        self.y = 1\n',
    ...[
      '1-1 constant LIMIT',
      '2-5 function f',
      '5-5 function f/inner',
      '6-9 class C',
      '7-7 variable C/x',
      '8-9 method C/m',
    ],
  ],
  'a.go': [
    'package a\ntype Box[T any] struct {\n\tW int\n}\nconst (\n\tA = 1\n)\nfunc (b *Box[T]) Area() { var x int }\ntype I interface{ M() }\n',
    ...[
      '2-4 struct Box',
      '3-3 field Box/W',
      '6-6 constant A',
      '8-8 method Box/Area',
      '9-9 interface I',
      '9-9 method I/M',
    ],
  ],
  'a.rs': [
    '/// Doc.\n#[derive(Debug)]\nstruct Square<T> { side: T }\nimpl<T> fmt::Display for Square<T> {\n    fn fmt(&self) { let a = 1; }\n}\nmod m { const C: u8 = 1; }\nmacro_rules! mac { () => {} }\n',
    ...[
      '2-3 struct Square',
      '3-3 field Square/side',
      '4-6 impl impl fmt::Display for Square<T>',
      '5-5 method Square/fmt',
    ],
    ...['7-7 module m', '7-7 constant m/C', '8-8 macro mac'],
  ],
  'a.c': [
    '#define MAX 3\ntypedef struct {\n  void (*call)(int);\n} hook_t;\nstatic char *\nname(int a) { int b; }\nint count = 0;\nstruct only *p;\n',
    ...[
      '1-1 macro MAX',
      '2-4 struct hook_t',
      '3-3 field hook_t/call',
      '5-6 function name',
      '7-7 variable count',
      '8-8 variable p',
    ],
  ],
  'a.hpp': [
    'namespace a::b {\ntemplate <class T>\nclass Box {\n  ~Box();\n  operator int() const;\n};\n}\nint &Box<T>::size() const { Lock lock(m); }\n',
    ...[
      '1-7 namespace a/b',
      '2-6 class a/b/Box',
      '4-4 method a/b/Box/~Box',
      '5-5 method a/b/Box/operator int',
      '8-8 method Box/size',
    ],
  ],
  'A.java': [
    '@Entity\npublic class A {\n  int x = 1;\n  A() {}\n  @Override\n  void run() { int y; }\n  enum E {ONE}\n}\n',
    ...[
      '1-8 class A',
      '3-3 field A/x',
      '4-4 constructor A/A',
      '5-6 method A/run',
      '7-7 enum A/E',
      '7-7 enum_member A/E/ONE',
    ],
  ],
  'a.rb': [
    'module M\n  class A::B\n    K = 1\n    attr_reader :name\n    def self.make; end\n    private def valid?\n    end\n  end\nend\ndef top; end\n',
    ...['1-9 module M', '2-8 class M/A/B', '3-3 constant M/A/B/K', '4-4 property M/A/B/name', '5-5 method M/A/B/make'],
    ...['6-7 method M/A/B/valid?', '10-10 function top'],
  ],
  'a.sh': [
    'export NAME=x\nbuild-all() {\n  local z=1\n}\nfunction clean { :; }\nA=1 run\n',
    ...['1-1 constant NAME', '2-4 function build-all', '5-5 function clean'],
  ],
  'a.org': [
    '#+title: T\n* TODO One   :tag:\n*bold* text\n*** Deep\n** Two / three\n\n* Last\n',
    ...['2-5 heading TODO One', '4-4 heading TODO One/Deep', '5-5 heading TODO One/Two / three', '7-7 heading Last'],
  ],
  'a.md': [
    '---\ntitle: x\n---\n# One #\n```sh\n# no\n```\nTwo\n---\n- item\n---\n#tag\n<!--\n# no\n-->\n# C#\n',
    ...['4-15 heading One', '8-15 heading One/Two', '16-16 heading C#'],
  ],
  'a.el': [
    `(defvar declared)
(defcustom my-size 1 "Doc.")
(cl-defstruct (my-box (:copier nil)) "Doc." width (height 0))
(cl-defmethod my-area :around ((box my-box)) 1)
(with-eval-after-load 'other
  (define-minor-mode my-mode "Doc."))
(transient-define-prefix my-menu () ["A"])
(ert-deftest my/test () ?\\( "(defun no ())")
(defalias 'my-alias #'car)
(define-key map "a" 'b)
(my-define-thing my-thing "x")
'(defun quoted ())
(use-package magit :config (defun my-setup ()))`,
    ...[
      '2-2 variable my-size',
      '3-3 struct my-box',
      '3-3 field my-box/width',
      '3-3 field my-box/height',
      '4-4 method my-area',
    ],
    ...['6-6 function my-mode', '7-7 function my-menu', '8-8 test my/test', '9-9 function my-alias'],
    ...['11-11 definition my-thing', '13-13 package magit', '13-13 function my-setup'],
  ],
}

test.each(Object.entries(SAMPLES))('the definitions of %s', async (file, [text, ...expected]) => {
  expect(await outline(file, text)).toEqual(expected)
  expect(await outline(file, text.replaceAll('\n', '\r\n'))).toEqual(expected)
})

test.each([
  ['a.ts', '/** Doc. */\n@x\nexport async function f(\n  a: A,\n): B {\n}', 'export async function f(a: A): B'],
  ['a.ts', 'export const f = (a: A): B => {\n}', 'export const f = (a: A): B'],
  ['a.py', 'def f(a,  # why\n      b) -> int:  # note\n    pass', 'def f(a, b) -> int'],
  ['a.c', 'static int *f(void)\n{\n}', 'static int *f(void)'],
  ['a.el', '(cl-defun f (a ; why\n  &key b)\n  "Doc.")', '(cl-defun f (a &key b))'],
])('the signature in %s of %j', async (file, text, signature) => {
  expect((await findDefinitions(languageOf(file), text))[0].signature).toBe(signature)
})

test.each([
  ['a.ts', `let a: string = \`x \${x} x\` // x`, ['string', 'code', 'string', 'comment']],
  ['a.py', 'f(x=f"{x} x") # x', ['label', 'code', 'string', 'comment']],
  ['a.rb', 'a = "#{x} x"', ['code', 'string']],
  ['a.sh', 'echo "$x" \'$x\'', ['code', 'string']],
  ['a.el', '(defun f () "x" ?\\" x "x") ; x', ['docstring', undefined, 'string', 'comment']],
])('code is told from comments and strings in %s', async (file, text, kinds) => {
  const regions = await findRegions(languageOf(file), text)
  const kindAt = ({index}) => regions.findLast(({start, end}) => start <= index && index < end)?.kind
  expect([...text.matchAll(/x/g)].map(kindAt)).toEqual(kinds)
})

test('a script is known by its first line, and JSON with comments by its name', () => {
  const files = [
    ['/b/run', '#!/usr/bin/env bash\n'],
    ['/b/run', '#!/bin/zsh\n'],
    ['/h/.emacs'],
    ['/README.MD'],
    ['/p/tsconfig.app.json'],
    ['/a.txt', '#!/bin/sh'],
  ]
  expect(files.map((each) => languageOf(...each))).toEqual(['bash', undefined, 'lisp', 'markdown', 'jsonc', undefined])
})
