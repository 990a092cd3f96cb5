// The code tools where no server is installed.
import {expect, test} from 'vitest'
import {WITHHELD} from '../../support/fixtures.js'
import {projectWithoutServers as project} from '../../support/language-servers.js'

const SQUARE = `/// A square.
#[derive(Debug)]
pub struct Square(u8);

impl Square {
    /// Makes one.
    /// It is small.
    #[inline]
    pub fn new() -> Self {
        Square(1)
    }
}
`

test('an outline says where it comes from, and leaves out callbacks and keys', async () => {
  const box = project({
    'a.ts':
      "export const config = {host: 'x', onClose: () => {}}\nclass A {\n  run() {\n    items.map((item) => 1)\n  }\n}\n",
    'notes.org': '* Work/life :tag:\n** Plan\ntext\n* Rest\n',
  })
  expect(await box.text('outline', {path: 'a.ts'})).toBe(
    '3 symbols in a.ts, from syntax\n1 variable config\n2-6 class A\n 3-5 method run\n',
  )
  expect(await box.text('outline', {path: 'notes.org'})).toBe(
    '3 symbols in notes.org, from syntax\n1-3 heading Work/life\n 2-3 heading Plan\n4 heading Rest\n',
  )
  expect((await box.data('find_symbol', {query: 'onClose'})).symbols).toMatchObject([{name_path: 'config/onClose'}])
})

test('symbols are found, inspected and edited in each language of a project', async () => {
  const box = project({
    'lib.rs': SQUARE,
    'main.rs': 'fn main() {\n    Square::new(); // new\n}\n',
    'Shape.java': 'class Shape {\n  /** Of a square. */\n  int squareArea() { return 1; }\n}\n',
    'tasks.rb': 'def square_all\nend\n',
    'a.h': 'int square(int);\n',
    'a.c': '#include "a.h"\nint square(int a) {\n  return a * a;\n}\n',
  })
  const found = await box.call('find_symbol', {query: 'square'})
  expect([found.summary, found.data.complete]).toEqual(['5 symbols for square, from syntax', true])
  expect(await box.call('inspect_symbol', {query: 'Square::new'})).toMatchObject({
    summary: 'method Square/new at lib.rs:9, with 1 use of that name in 1 file, from syntax',
    data: {signature: 'pub fn new() -> Self', docs: 'Makes one.\nIt is small.', sources: ['syntax']},
  })
  expect((await box.data('inspect_symbol_at', {path: 'main.rs', line: 2, symbol: 'new'})).definition.line).toBe(9)
  expect((await box.data('inspect_symbol', {query: 'square'})).body).toContain('return a * a')
  expect((await box.data('inspect_symbol', {query: 'squareArea'})).docs).toBe('Of a square.')

  const text = 'pub fn new() -> Self {\n    panic!("a\nb")\n}'
  await box.data('edit_symbol', {path: 'lib.rs', symbol: 'Square::new', operation: 'replace', text})
  expect(box.read('lib.rs')).toContain(
    '    /// It is small.\n    pub fn new() -> Self {\n        panic!("a\nb")\n    }\n}\n',
  )
})

test('what takes a server says so', async () => {
  const box = project({'a.py': 'def f(): ...\n', 'a.rb': 'def f; end\n', 'a.zig': 'fn f() void {}\n'})
  for (const path of ['a.py', 'a.rb'])
    for (const tool of ['find_references', 'find_definition'])
      expect((await box.error(tool, {path, symbol: 'f'})).code).toBe('missing_dependency')
  expect((await box.error('rename_symbol', {path: 'a.py', symbol: 'f', new_name: 'g'})).hint).toContain('pyright')
  expect((await box.error('outline', {path: 'a.zig'})).code).toBe('missing_dependency')
})

test.each([
  [
    'a.py',
    'class A:\n    @property\n    def v(self): ...\n    @v.setter\n    def v(self, x): ...\n',
    {symbol: 'v', line: 5, text: ''},
    'class A:\n    @property\n    def v(self): ...\n',
  ],
  [
    'a.rb',
    'class A\n  def f\n  end\nend\n',
    {symbol: 'A/f', text: 'def f\n  <<~X\n  a\nX\nend'},
    'class A\n  def f\n    <<~X\n  a\nX\n  end\nend\n',
  ],
  [
    'a.sh',
    '#!/bin/sh\nf() { :; }\n',
    {symbol: 'f', text: '# New.\nf() { true; }'},
    '#!/bin/sh\n# New.\nf() { true; }\n',
  ],
  [
    'a.c',
    '#include <a.h>\nint f(void) {}\n',
    {symbol: 'f', operation: 'insert-before', text: 'int g;'},
    '#include <a.h>\nint g;\nint f(void) {}\n',
  ],
  ['a.rb', 'SQL = <<~T\n  select\nT\nX = 1\n', {symbol: 'SQL', text: 'SQL = 2'}, 'SQL = 2\nX = 1\n'],
  ['a.el', '(defun f () 1) ; Why.\n', {symbol: 'f', text: '(defun f () 2)'}, '(defun f () 2) ; Why.\n'],
  ['a.ts', 'const a = 1; // Why.\n', {symbol: 'a', text: 'const a = 2;'}, 'const a = 2; // Why.\n'],
  ['a.py', 'A = 1  # Old.\n', {symbol: 'A', text: 'A = 2  # New.'}, 'A = 2  # New.\n'],
  ['a.md', '# A\n## v1.2/x\nold\n### B\n\n## C\n', {symbol: 'v1.2/x', text: '## v2\nnew'}, '# A\n## v2\nnew\n\n## C\n'],
])('edit_symbol in %s', async (path, before, args, after) => {
  const box = project({[path]: before})
  await box.data('edit_symbol', {path, operation: 'replace', ...args})
  expect(box.read(path)).toBe(after)
})

test('where a file does not parse, an outline says so, and an edit by name is refused', async () => {
  const box = project({
    'a.ts': 'function a() {\n  if (b) {\n}\n\nfunction c() {}\n',
    'b.java': 'class B {\n  void f() {\n    g(1;\n  }\n}\n',
  })
  expect(await box.call('outline', {path: 'a.ts'})).toMatchObject({
    truncated: true,
    warnings: [expect.stringContaining('the syntax at a.ts:5 is not understood')],
  })
  const refusal = async (path, symbol) =>
    (await box.error('edit_symbol', {path, symbol, operation: 'replace', text: ''})).message
  expect(await refusal('a.ts', 'a')).toContain('but the syntax at a.ts:5 is not understood')
  expect(await refusal('b.java', 'f')).toContain('not sure where it ends')
})

test('a map has the most referenced files first, with their main signatures, and follows changes', async () => {
  const user = (name) => `from core import make_app\nfrom util import log\n\ndef ${name}():\n    make_app().run()\n`
  const box = project({
    'core.py': `"""The heart."""\n${Array.from({length: 20}, (_, n) => `def _unused${n}(): ...\n`).join('')}def make_app(name: str = "") -> App: ...\n`,
    'util.py': 'def log(text): ...\n',
    'a.py': user('one'),
    'b.py': user('two'),
    'c.py': 'import core\ndef three(log): core.make_app()\n',
    'tests/test_a.py': 'from a import one\ndef test_one(): one()\n',
    'secrets.py': 'def hidden(): ...\n',
  })
  box.configure({secrets: {add: ['secrets.py']}})
  const {data, warnings} = await box.call('outline', {path: '.'})
  expect(data.files.map(({path, referenced_by}) => `${path} ${referenced_by}`)).toEqual([
    ...['core.py 3', 'util.py 2', 'a.py 1', 'b.py 0', 'c.py 0', 'tests/test_a.py 0'],
  ])
  expect(warnings).toEqual([WITHHELD])
  const text = await box.text('outline', {path: '.'})
  expect(text).toContain('core.py: The heart. (named in 3 files; 8 of 21 symbols)\n')
  expect(text).toContain('\n 22 def make_app(name: str = "") -> App\n')

  box.write({'util.py': 'def log(text, level): ...\n'})
  expect(await box.text('outline', {path: '.', name_contains: 'LOG'})).toContain(
    '1 file in ., the most referenced first, from syntax\nutil.py (named in 2 files)\n 1 def log(text, level)\n',
  )
})

test('a map takes 8 KB unless the caller gives a budget, and pages through every file', async () => {
  const fileOf = (n) => [`src/file${n}.go`, `package a\nfunc Function${n}(argument string) error {}\n`]
  const box = project(Object.fromEntries(Array.from({length: 300}, (_, n) => fileOf(n))))
  const size = async (flags) => Buffer.byteLength(await box.text('outline', {path: '.'}, {flags}))
  expect(await size([])).toSatisfy((bytes) => bytes > 7800 && bytes <= 8000)
  expect(await size(['--budget', '12000'])).toSatisfy((bytes) => bytes > 11_800 && bytes <= 12_000)
  const pages = await box.pages('outline', {path: '.'})
  expect(new Set(pages.flatMap(({data}) => data.files.map(({path}) => path))).size).toBe(300)
})

test('a file that is too large to be parsed is named', async () => {
  const box = project({
    'big.js': `function big() {}\n${'// A comment.\n'.repeat(150_000)}`,
    'a.js': 'function bigger() {}\n',
  })
  expect((await box.error('outline', {path: 'big.js'})).code).toBe('too_large')
  expect(await box.call('find_symbol', {query: 'big'})).toMatchObject({
    truncated: true,
    data: {symbols: [{name: 'bigger'}]},
    warnings: ['This may be incomplete: big.js is too large to be checked.'],
  })
})

test('a search for symbols says so when it has passed over a file that is too large to read', async () => {
  const box = project({'a.py': 'def small(): pass\n'})
  box.write({'big.py': `${'# padding\n'.repeat(900_000)}def large(): pass\n`, 'big.log': 'x\n'.repeat(4_500_000)})
  expect(await box.call('find_symbol', {query: 'large'})).toMatchObject({
    data: {total: 0, complete: false},
    warnings: ['This may be incomplete: big.py is too large to be checked.'],
  })
  expect((await box.data('find_symbol', {query: 'small', path: 'a.py'})).complete).toBe(true)
})
