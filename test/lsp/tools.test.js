// What the tools add to any server.
import {expect, test} from 'vitest'
import {WITHHELD} from '../support/fixtures.js'
import {codeProject, withServer} from '../support/language-servers.js'
import {repository} from '../support/sandbox.js'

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
    '2 symbols in a.ts\n16 function make\n18 function logged\n',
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
