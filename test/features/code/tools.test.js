// What the tools add to any server.
import {expect, test} from 'vitest'
import {WITHHELD} from '../../support/fixtures.js'
import {codeProject, withServer} from '../../support/language-servers.js'
import {repository} from '../../support/sandbox.js'

const project = (files, server = 'typescript') => withServer(repository(files), server)

const SHAPES = `export interface Shape {
  area(): number
}

export class Square implements Shape {
  /** Of a square. */
  @logged
  area() {
    return 1
  }
}

export class Circle implements Shape { area() { return 3 } other = 1 }

// Makes one.
export const make = () => new Square();
const area = make().area() // area
function logged(..._: unknown[]) {}
`

test('a position is a column, a name on a line, a line, or a name path', async () => {
  const box = project({'a.ts': SHAPES})
  const lineOf = async (args) =>
    (await box.data('find_definition', {path: 'a.ts', ...args})).definitions.map(({line}) => line)
  expect(await lineOf({line: 17, column: 15})).toContain(16)
  expect(await lineOf({line: 17, symbol: 'area', column: 20})).toEqual([8])
  expect(await lineOf({line: 16})).toContain(16)
  expect(await lineOf({symbol: 'Circle/area'})).toContain(13)
  const refusal = (args) => box.error('find_definition', {path: 'a.ts', ...args})
  expect(await refusal({line: 17, symbol: 'area'})).toMatchObject({
    code: 'ambiguous',
    details: {candidates: [{column: 7}, {column: 21}]},
  })
  expect(await refusal({line: 15, symbol: 'make'})).toMatchObject({
    code: 'not_found',
    hint: expect.stringContaining('16, 17'),
  })
  expect((await refusal({symbol: 'Squar'})).hint).toContain('Did you mean Square?')
  for (const args of [{}, {line: 4}, {line: 99}, {line: 17, column: 12}])
    expect((await refusal(args)).code).toBe('invalid_input')
})

test('several symbols of one name are listed, and an interface has its implementations', async () => {
  const box = project({'a.ts': SHAPES})
  const {code, details} = await box.error('inspect_symbol', {query: 'area', kind: 'method'})
  expect([code, details.candidates.map(({name_path}) => name_path)]).toEqual([
    'ambiguous',
    ['Shape/area', 'Square/area', 'Circle/area'],
  ])
  expect((await box.data('inspect_symbol', {query: 'Shape'})).implementations.map(({line}) => line)).toEqual([5, 13])
  expect(await box.text('outline', {path: 'a.ts', max_depth: 1, kind: 'function'})).toBe(
    '2 symbols in a.ts, from syntax\n16 function make\n18 function logged\n',
  )
})

test.each([
  ['Square/area', 'replace', 'area() {\n  return 2\n}', '  /** Of a square. */\n  area() {\n    return 2\n  }\n}'],
  ['Square/area', 'replace', 'area() {\n    return 2\n  }', '  /** Of a square. */\n  area() {\n    return 2\n  }\n}'],
  ['Square/area', 'insert-before', '  side = 1\n', 'Shape {\n  side = 1\n\n  /** Of a square. */'],
  ['Circle/area', 'replace', 'area() { return 4 }', 'Shape { area() { return 4 } other = 1 }'],
  [
    'make',
    'replace',
    '// New.\nexport const make = () => new Circle()',
    '1 }\n\n// New.\nexport const make = () => new Circle()\nconst',
  ],
  ['make', 'replace', '', 'other = 1 }\n\nconst area'],
])('edit_symbol on %s: %s by %j', async (symbol, operation, text, expected) => {
  const box = project({'a.ts': SHAPES.replaceAll('\n', '\r\n')})
  await box.data('edit_symbol', {path: 'a.ts', symbol, operation, text})
  expect(box.read('a.ts')).toContain(expected.replaceAll('\n', '\r\n'))
})

test('a rename has its own defaults, and reports a collision and what it left', async () => {
  const box = project({'a.ts': 'export function one() {}\nexport function two() {}\n// one\n'})
  const rename = (mode) =>
    box.call('rename_symbol', {path: 'a.ts', line: 1, new_name: 'two'}, {flags: ['--permission-mode', mode]})
  expect([(await rename('plan')).error.code, (await rename('apply')).error.code]).toEqual([
    'denied',
    'approval_required',
  ])
  const {data, warnings} = await rename('normal')
  expect(data).toMatchObject({
    written: true,
    unaccounted: [{line: 3}],
    introduced_diagnostics: expect.arrayContaining([expect.objectContaining({line: 2})]),
  })
  expect(warnings[0]).toContain('already used')
})

test('secrets and what lies outside the roots are neither shown nor renamed', async () => {
  const use = (from) => `import {a} from '${from}'\na() // canary\n`
  const box = project({
    'src/a.ts': 'export function a() {}\nparseInt("1")\n',
    'src/keys.ts': use('./a'),
    'src/.env': 'a=canary',
  })
  box.configure({secrets: {add: ['keys.ts']}})
  const answer = await box.call('find_references', {path: 'src/a.ts', symbol: 'a'})
  expect([answer.data.total, answer.data.unaccounted_total, answer.warnings]).toEqual([0, 0, [WITHHELD]])
  expect((await box.error('rename_symbol', {path: 'src/a.ts', symbol: 'a', new_name: 'b'})).code).toBe('denied')
  const {definition, body} = await box.data('inspect_symbol_at', {path: 'src/a.ts', line: 2, symbol: 'parseInt'})
  expect([definition.text, body]).toEqual(['(outside the roots)', null])
})

test('references page, and count columns rightly in legacy encodings', async () => {
  const user = "from lib import greet\n'é' + greet()\n"
  const files = Object.fromEntries(Array.from({length: 30}, (_, index) => [`u${index}.py`, user]))
  const box = project(
    {
      ...files,
      'lib.py': 'def greet(): return ""\n',
      'u0.py': Buffer.from(`# coding: latin-1\n${user.replace('é', 'éé')}`, 'latin1'),
    },
    'pyright',
  )
  const pages = await box.pages('find_references', {
    path: 'lib.py',
    symbol: 'greet',
    include_declaration: true,
    max_results: 25,
  })
  const all = pages.flatMap(({data}) => data.references)
  expect([pages.length, new Set(all.map((place) => JSON.stringify(place))).size]).toEqual([3, 61])
  expect(all).toContainEqual(expect.objectContaining({path: 'u0.py', line: 3, column: 8}))
})

test('a stray carriage return does not shift the enclosing symbol', async () => {
  const source = 'export function a() {}\n/*\r*/\nfunction b() { a() }\nfunction c() { a() }\n'
  const box = withServer(repository({'a.ts': source}), 'typescript')
  expect((await box.data('find_references', {path: 'a.ts', symbol: 'a'})).references).toMatchObject([
    {line: 3, enclosing: 'b'},
    {line: 4, enclosing: 'c'},
  ])
})

test('clangd renames in more files than its own limit, and leaves nothing in the project', async () => {
  const names = Array.from({length: 55}, (_, index) => `u${index}.c`)
  const box = project(
    {
      ...Object.fromEntries(
        names.map((name) => [name, `#include "a.h"\nint ${name.slice(0, -2)}(void) { return add(); }\n`]),
      ),
      'a.h': 'int add(void);\n',
      'a.c': '#include "a.h"\nint add(void) { return 1; }\n',
    },
    'clangd',
  )
  box.commit('Build', {
    'build/compile_commands.json': JSON.stringify(
      [...names, 'a.c'].map((file) => ({directory: box.project, file, command: `cc -c ${file}`})),
    ),
  })
  expect((await box.data('inspect_symbol', {query: 'add'})).body).toBe('int add(void) { return 1; }')
  expect(box.git('status', '--porcelain', '--ignored')).toBe('')
  expect(await box.data('rename_symbol', {path: 'a.h', symbol: 'add', new_name: 'sum'})).toMatchObject({
    count: 57,
    unaccounted_total: 0,
  })
})

test('a server without a checker does not pass for a clean result', async () => {
  const {box} = codeProject('pylsp')
  const plugins = Object.fromEntries(['pyflakes', 'pycodestyle', 'mccabe'].map((name) => [name, {enabled: false}]))
  box.configure({lsp: {servers: {pylsp: {settings: {pylsp: {plugins}}}}}})
  expect((await box.error('diagnostics')).code).toBe('missing_dependency')
})

test.each(['typescript', 'typescript-language-server'])(
  'a rename by %s follows re-exports, and keeps aliases and keys',
  async (server) => {
    const files = (name, shorthand) => ({
      'a.ts': `export function ${name}() {}\n`,
      'index.ts': `export {${name}} from './a'\nexport {${name} as hello} from './a'\n`,
      'b.ts': `import {${name}, hello} from './index'\n${name}()\nhello()\nexport const wire = {${shorthand}}\n`,
      'c.ts': `import * as all from './index'\nall.${name}()\n`,
      '.storybook/d.ts': `import {${name}} from '../a'\n${name}()\n`,
    })
    const box = project({...files('greet', 'greet'), 'tsconfig.json': '{}'}, server)
    for (const at of [
      {path: 'a.ts', line: 1},
      {path: 'b.ts', line: 2},
    ]) {
      expect(
        (await box.data('rename_symbol', {...at, symbol: 'greet', new_name: 'hail'})).introduced_diagnostics,
      ).toEqual([])
      expect(Object.keys(files()).map((file) => box.read(file))).toEqual(Object.values(files('hail', 'greet: hail')))
      await box.data('undo_change')
    }
    const text = 'export function greet(required: number) {}'
    const {introduced_diagnostics} = await box.data('edit_symbol', {
      path: 'a.ts',
      symbol: 'greet',
      operation: 'replace',
      text,
    })
    expect(introduced_diagnostics).toContainEqual(expect.objectContaining({path: 'b.ts', line: 3}))
  },
)

test('a keyword may name a method, and no variable', async () => {
  const box = project({'a.ts': 'export class A {\n  drop() {}\n}\nexport const b = 1\n'})
  await box.data('rename_symbol', {path: 'a.ts', symbol: 'drop', new_name: 'delete'})
  expect((await box.error('rename_symbol', {path: 'a.ts', symbol: 'b', new_name: 'static'})).code).toBe('invalid_input')
})

test('gopls finds a new folder, reports no false errors, and names a file of another build', async () => {
  const box = project(
    {
      'go.mod': 'module m\n\ngo 1.19\n',
      'lib/a.go': 'package lib\n\nfunc F() {}\n',
      'lib/a_test.go': 'package lib\n\nvar _ = F\n',
    },
    'gopls',
  )
  const at = {path: 'lib/a.go', symbol: 'F'}
  await box.data('find_references', at)
  box.write({'cmd/m.go': 'package main\n\nimport "m/lib"\n\nfunc main() { lib.F() }\n'})
  for (let round = 0; round < 5; round++)
    expect(await box.data('preview_rename', {...at, new_name: 'G'})).toMatchObject({
      count: 3,
      introduced_diagnostics: [],
      files_checked: 3,
    })
  box.write({'lib/w.go': '//go:build plan9\n\npackage lib\n\nvar x = nope\n'})
  expect((await box.data('diagnostics')).unchecked).toEqual(['lib/w.go'])
})

test('a rename waits for headers that clangd cannot find, and names methods that pyright leaves', async () => {
  const c = project(
    {
      'include/u.h': 'int add(void);\n',
      'src/u.c': '#include "u.h"\nint add(void) { return 1; }\n',
      'src/m.c': '#include "u.h"\nint (*f)(void) = add;\n',
    },
    'clangd',
  )
  expect(await c.error('rename_symbol', {path: 'src/u.c', symbol: 'add', new_name: 'sum'})).toMatchObject({
    code: 'not_ready',
    message: expect.stringContaining('compile_commands.json'),
  })
  const python = project({'a.py': 'class A:\n    def f(self): ...\nclass B:\n    def f(self): ...\n'}, 'pyright')
  expect((await python.call('rename_symbol', {path: 'a.py', symbol: 'A/f', new_name: 'h'})).warnings[0]).toContain(
    'a.py:4: method B/f',
  )
})

test('edit_symbol takes a whole statement, and leaves strings as they are', async () => {
  const box = project(
    {'a.py': 'LIMITS = {\n    "a": ")",  # (\n}\nclass A:\n    name: str\n    def f(self): ...\n'},
    'pyright',
  )
  const edit = (symbol, operation, text) => box.data('edit_symbol', {path: 'a.py', symbol, operation, text})
  await edit('LIMITS', 'replace', 'LIMITS = {}')
  await edit('A/name', 'insert-after', 'age = 0')
  await edit('A/f', 'replace', 'def f(self):\n    """Doc\n    more."""\n    return """a\nb"""')
  expect(box.read('a.py')).toBe(
    'LIMITS = {}\nclass A:\n    name: str\n    age = 0\n    def f(self):\n        """Doc\n        more."""\n        return """a\nb"""\n',
  )
})

test.each([
  ['clangd', 'a.c', 'struct p {\n  int x, y;\n};\ntypedef struct node {\n  int a;\n} node_t;\n', ['x', 'y', 'node']],
  ['gopls', 'a.go', 'package a\n\ntype Box struct {\n\tW, H int\n}\n', ['W', 'H']],
  ['pylsp', 'a.py', 'X, Y = 1, 2\n', ['X', 'Y']],
  ['pyright', 'a.py', 'X, Y = 1, 2\n', ['X', 'Y']],
  ['typescript', 'a.ts', 'export const one = 1, two = 2\n', ['one', 'two']],
])('with %s, edit_symbol refuses what is entangled with other code', async (server, path, text, symbols) => {
  const box = project({[path]: text}, server)
  for (const symbol of symbols)
    expect((await box.error('edit_symbol', {path, symbol, operation: 'replace', text: ''})).hint, symbol).toMatch(
      /edit_file/,
    )
  expect(box.read(path)).toBe(text)
})

test('a Python name that is exported again under itself is renamed, also where pyright is not to check', async () => {
  const files = (name) => ({
    'p/a.py': `def ${name}(): ...\n`,
    'p/__init__.py': `from .a import ${name} as ${name}\n`,
    'use.py': `import p\np.${name}()\n`,
  })
  const box = project({...files('greet'), 'pyrightconfig.json': '{"include": ["p"]}'}, 'pyright')
  await box.data('rename_symbol', {path: 'p/a.py', symbol: 'greet', new_name: 'hail'})
  expect(Object.keys(files()).map((file) => box.read(file))).toEqual(Object.values(files('hail')))
})

test('callbacks are not found by their descriptions, and a type alias is a type', async () => {
  const box = project({
    'a.ts':
      "export type Greeting = string\ndeclare function it(a: string, b: () => void): void\nit('greets', () => {\n  it('x', () => {})\n})\n",
  })
  expect((await box.data('find_symbol', {query: 'greet'})).symbols).toMatchObject([{name: 'Greeting', kind: 'type'}])
})
