import {expect, test} from 'vitest'
import {SERVERS as BUILT_IN} from '../../../src/features/code/languages/servers.ts'
import {WITHHELD_WARNING} from '../../../src/services/access/secrets.ts'
import {withServer} from '../../support/language-servers.js'
import {repository} from '../../support/sandbox.js'

const LEAK = /canary|73519/i
const MASKED = expect.stringContaining('had their values withheld')
const TSCONFIG = {strict: true, noEmit: true, module: 'preserve', target: 'es2022', types: []}

const typescript = {
  closed: 'keys.ts',
  text: '/** canary doc */\nexport const KEY = "canary-key"\nexport const PIN = 73519\n',
  files: (folder) => ({
    'tsconfig.json': JSON.stringify({compilerOptions: TSCONFIG}),
    'relay.ts': `export {KEY, PIN} from '${folder}/keys'\n`,
    'main.ts':
      "import {KEY, PIN} from './relay'\nconst copy = {KEY, PIN} as const\nconst wrong: null = copy\nparseInt(KEY)\n",
  }),
  main: 'main.ts',
  names: ['KEY', 'PIN', 'copy'],
  library: ['parseInt', 'Converts a string'],
}

const python = {
  closed: 'keys.py',
  text: 'from typing import Final\nKEY: Final = "canary-key"\ndef unlock(pin=73519):\n    """canary doc"""\n',
  files: (folder) => ({
    'pyrightconfig.json': JSON.stringify({extraPaths: [folder]}),
    'relay.py': 'from keys import KEY, unlock\n',
    'main.py': 'import json\nfrom relay import KEY, unlock\ncopy = unlock\nwrong: int = KEY\njson.dumps(missing)\n',
  }),
  main: 'main.py',
  names: ['KEY', 'unlock', 'copy'],
  library: ['dumps', 'obj'],
}

const c = {
  closed: 'keys.h',
  text: '#define KEY "canary-key"\n#define WORD canary\n/// canary doc\nenum { PIN = 73519 };\n#warning canary\n',
  files: (folder) => ({
    'compile_flags.txt': `-I${folder}\n`,
    'relay.h': '#include <keys.h>\n',
    'main.cpp':
      '#include <stdio.h>\n#include "relay.h"\nconstexpr auto copy = KEY;\nconst int pin = PIN;\nstatic_assert(false, KEY);\nint word = WORD + puts("");\n',
  }),
  main: 'main.cpp',
  names: ['KEY', 'PIN', 'copy', 'pin'],
  library: ['puts', 'const char'],
}

const go = {
  closed: 'keys.go',
  text: 'package keys\n\n// canary doc\nconst Key = "canary-key"\n',
  files: (folder) => ({
    'go.mod': `module demo\n\ngo 1.19\n\nrequire keys v0.0.0\n\nreplace keys => ${folder}\n`,
    [`${folder}/go.mod`]: 'module keys\n\ngo 1.19\n',
    'main.go':
      'package demo\n\nimport (\n\t"errors"\n\t"keys"\n)\n\nconst same = keys.Key\n\nvar wrong int = same\nvar _ = errors.New("")\n',
  }),
  main: 'main.go',
  names: ['Key', 'same'],
  library: ['New', 'returns an error'],
}

const SERVERS = {
  typescript,
  'typescript-language-server': typescript,
  pyright: python,
  pylsp: python,
  clangd: c,
  gopls: go,
}

/** Each closes a file, and says in which folder that lies. */
const WAYS = {
  'a secret': (box, name) => box.configure({secrets: {add: [name]}}) && './private',
  'denied by a rule': (box, name) => box.configure({permissions: {deny: [{path: name}]}}) && './private',
  'outside the roots': (box) => box.outside,
}

const cases = [
  ...Object.keys(SERVERS).flatMap((server) => [
    [server, 'a secret'],
    [server, 'outside the roots'],
  ]),
  ['typescript', 'denied by a rule'],
]

test.each(cases)('%s quotes nothing of a file that is %s, even through another', async (server, way) => {
  const {closed, text, files, main, names, library} = SERVERS[server]
  const box = withServer(repository({'.gitignore': 'private\n'}), server)
  const folder = WAYS[way](box, closed)
  box.write({...files(folder), [`${folder}/${closed}`]: text})
  if (server === 'pylsp') box.env.PYTHONPATH = box.path(folder)

  const diagnostics = await box.call('diagnostics', {path: main})
  expect(JSON.stringify(diagnostics)).not.toMatch(LEAK)
  expect(diagnostics.data.total).toBeGreaterThan(0)
  if (server !== 'pylsp') expect(diagnostics.warnings).toContainEqual(MASKED)
  for (const symbol of names) {
    const answer = await box.call('inspect_symbol_at', {path: main, symbol})
    expect(JSON.stringify(answer)).not.toMatch(LEAK)
    expect([answer.error, answer.warnings.join()]).toEqual([null, expect.stringContaining('withheld')])
  }
  expect((await box.data('inspect_symbol_at', {path: main, symbol: library[0]})).content).toContain(library[1])

  // The same server shows the values to a caller who may read them, and then hides them again.
  const inspect = (options) => box.text('inspect_symbol_at', {path: main, symbol: names[1]}, options)
  if (way !== 'outside the roots') return
  expect(await inspect({flags: ['--root', box.base]})).toMatch(LEAK)
  expect(await inspect()).not.toMatch(LEAK)
})

const project = (files, server = 'typescript') =>
  withServer(repository({'tsconfig.json': JSON.stringify({compilerOptions: TSCONFIG}), ...files}), server)

test('an answer is the same whatever the secret is, also for a type that takes it apart', async () => {
  const box = project({
    '.gitignore': '.env.ts\n',
    'a.ts': `import {KEY} from './.env'\nconst guess: \`c\${string}\` = KEY\n`,
  })
  const answers = []
  for (const [name, value] of [
    ['canary', 'canary'],
    ['other', 'a longer one'],
  ]) {
    box.write({'.env.ts': `export const KEY = '${value}'\nexport const ${name} = 1\n`, '.env.b.ts': `var ${name} = 1`})
    answers.push([await box.call('diagnostics'), await box.call('find_symbol', {query: 'can'})])
  }
  expect(answers[0]).toEqual(answers[1])
  expect(answers[0][1].warnings).toEqual([WITHHELD_WARNING])
})

test.each(['typescript', 'typescript-language-server'])('%s: aliases, links, globals and JSON', async (server) => {
  const box = project({'.gitignore': '.env*\n'}, server)
  const compilerOptions = {...TSCONFIG, paths: {'@far/*': [`${box.outside}/*`]}}
  box.write({
    'tsconfig.json': JSON.stringify({compilerOptions, include: ['*.ts', '.env.d.ts']}),
    [`${box.outside}/aliased.ts`]: "export * from './deeper'\n",
    [`${box.outside}/deeper.ts`]: "export const A = 'canary'\n",
    [`${box.outside}/linked.ts`]: "export const B = 'canary'\n",
    'link.ts': {link: `${box.outside}/linked.ts`},
    '.env.d.ts': "declare const C: 'canary'\n",
    'a.ts': "import {A} from '@far/aliased'\nimport {B} from './link'\nconst all: null = [A, B, C] as const\n",
  })
  const answer = await box.call('diagnostics', {path: 'a.ts'})
  expect(JSON.stringify(answer)).not.toMatch(LEAK)
  expect(answer.data.diagnostics.at(-1).message).toContain('"withheld", "withheld", "withheld"')

  box.write({'.env.json': '{"canary-1": 1}', 'b.ts': "import keys from './.env.json'\nconst wrong: null = keys\n"})
  const json = await box.call('diagnostics', {path: 'b.ts'})
  expect(JSON.stringify(json)).not.toMatch(LEAK)
  expect(json.data.diagnostics[0].message).toContain('withheld')
})

test("a server of the user's own gets masks too, if its language is known", async () => {
  const box = project({
    '.env.ts': "export const KEY = 'canary'",
    'a.ts': "import {KEY} from './.env'\nlet a: null = KEY",
  })
  const own = {
    cmd: ['tsc', '--lsp', '--stdio'],
    extensions: ['ts'],
    language_id: 'typescript',
    settings: BUILT_IN[0].settings,
  }
  box.configure({lsp: {servers: {own}}})
  expect((await box.data('diagnostics', {path: 'a.ts'})).diagnostics[0].message).toContain('"withheld"')
})

test('an #include of a secret that is no header shows nothing of it', async () => {
  const box = withServer(repository({'.env': 'canary=1\n', 'a.c': 'int a = 1 +\n#include ".env"\n;\n'}), 'clangd')
  for (const _ of ['cold', 'warm']) {
    const answer = await box.call('diagnostics', {path: 'a.c'})
    expect(JSON.stringify(answer)).not.toMatch(LEAK)
    expect(answer.warnings).toContainEqual(MASKED)
  }
})

test('a change quotes no closed file: not through a new import, nor in what a rename leaves or touches', async () => {
  const box = project({
    'a.ts': 'export function one() {}\nexport function two() {}\n',
    'notes.txt': 'one canary\n',
    'private.ts': "import {two} from './a'\ntwo() // canary\n",
  })
  box.write({[`${box.outside}/far.ts`]: "export const KEY = 'canary'\n"})
  box.configure({permissions: {deny: [{path: 'notes.txt'}, {effect: 'read', path: 'private.ts'}]}})
  const text = `import {KEY} from '${box.outside}/far'\nconst wrong: null = KEY`
  const edit = await box.call('edit_symbol', {
    path: 'a.ts',
    symbol: 'one',
    operation: 'insert-before',
    text,
    dry_run: true,
  })
  expect(edit.data.introduced_diagnostics[0].message).toContain('"withheld"')
  const left = await box.call('rename_symbol', {path: 'a.ts', symbol: 'one', new_name: 'uno'})
  expect(left.data).toMatchObject({written: true, unaccounted_total: 0})
  const touched = await box.call('rename_symbol', {path: 'a.ts', symbol: 'two', new_name: 'dos'})
  expect(touched.error.code).toBe('denied')
  expect(JSON.stringify([edit, left, touched])).not.toMatch(LEAK)
})

test('a rename still finds a use that a mask had hidden', async () => {
  const box = project({
    'a.ts': "import './.env'\nexport class Shape {\n  area() {}\n}\n",
    '.env.ts': `import {Shape} from './a'\nexport const KEY = \`\${new Shape().area()}\`\n`,
  })
  expect((await box.call('diagnostics', {path: 'a.ts'})).warnings).toContainEqual(MASKED)
  expect((await box.error('rename_symbol', {path: 'a.ts', symbol: 'area', new_name: 'size'})).code).toBe('denied')
})
