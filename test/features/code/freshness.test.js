// The daemon keeps much between calls. None of it may hide a change that was made a moment before a call.
import {rmSync} from 'node:fs'
import {expect, test} from 'vitest'
import {containing, Source} from '../../../src/features/code/daemon/source.ts'
import {WITHHELD_WARNING} from '../../../src/services/access/secrets.ts'
import {liveEmacs} from '../../support/emacs.js'
import {withServer} from '../../support/language-servers.js'
import {repository} from '../../support/sandbox.js'

const TSCONFIG = {strict: true, noEmit: true, module: 'preserve', target: 'es2022', types: []}

const project = (files) =>
  withServer(repository({'tsconfig.json': JSON.stringify({compilerOptions: TSCONFIG}), ...files}), 'typescript')

test('references, mentions and definitions follow each change on disk and in a buffer', async () => {
  const use = "import {greet} from './lib'\ngreet()\n"
  const box = project({'lib.ts': 'export function greet() {}\n', 'a.ts': 'export {}\n', 'b.ts': 'export {}\n'})
  const user = await liveEmacs(box, '(setq auto-mode-alist nil)')
  const look = async () => {
    const found = await box.data('find_references', {path: 'lib.ts', symbol: 'greet'})
    const inspected = await box.data('inspect_symbol', {query: 'greet'})
    expect(inspected.reference_count).toBe(found.total)
    return {
      users: [...new Set(found.references.map(({path}) => path))],
      mentions: found.unaccounted_total,
      line: inspected.definition.line,
    }
  }
  expect(await look()).toEqual({users: [], mentions: 0, line: 1})
  box.write({'a.ts': use, 'notes.md': 'greet\n', 'lib.ts': '\nexport function greet() {}\n'})
  expect(await look()).toEqual({users: ['a.ts'], mentions: 1, line: 2})
  await user.type('b.ts', `${use}// greet\n`)
  expect(await look()).toEqual({users: ['a.ts', 'b.ts'], mentions: 2, line: 2})
  rmSync(box.path('a.ts'))
  box.write({'notes.md': 'hail!\n'})
  expect(await look()).toEqual({users: ['b.ts'], mentions: 1, line: 2})
  await user.type('b.ts', 'class Other { greet() {} }\n')
  expect((await box.error('inspect_symbol', {query: 'greet'})).code).toBe('ambiguous')
})

test('a closed file is masked as soon as any file of the project leads to it', async () => {
  const box = project({
    'main.ts': 'const wrong: null = [FIRST, SECOND, THIRD, FOURTH] as const\n',
    'a.ts': 'export {}\n',
    'b.ts': 'export {}\n',
    'c.ts': 'export {}\n',
    'plain.ts': 'export {}\n',
  })
  const declare = (name) => `export {}\ndeclare global { const ${name}: 'canary' }\n`
  box.write({[`${box.outside}/first.ts`]: declare('FIRST'), [`${box.outside}/second.ts`]: declare('SECOND')})
  const user = await liveEmacs(box, '(setq auto-mode-alist nil)')
  const countMasked = async () => {
    const {diagnostics} = await box.data('diagnostics', {path: 'main.ts'})
    expect(JSON.stringify(diagnostics)).not.toContain('canary')
    return diagnostics[0].message.split('\n')[0].split('"withheld"').length - 1
  }
  expect(await countMasked()).toBe(0)

  // Two files have the import on disk, and the first has lost it in its buffer.
  const importFirst = `import '${box.outside}/first'\n`
  box.write({'a.ts': importFirst, 'b.ts': importFirst})
  await user(`(with-current-buffer (find-file-noselect "${box.path('a.ts')}") (erase-buffer))`)
  expect(await countMasked()).toBe(1)
  await user.type('c.ts', `import '${box.outside}/second'\n`)
  expect(await countMasked()).toBe(2)
  box.write({'id_rsa/third.ts': declare('THIRD'), 'plain.ts': declare('FOURTH').replace('canary', 'canar')})
  expect(await countMasked()).toBe(3)
  box.configure({secrets: {add: ['plain.ts']}})
  expect(await countMasked()).toBe(4)
})

test('a search withholds a file from the moment that it is secret', async () => {
  const box = project({'a.ts': 'export const name = 1\n'})
  const find = () => box.call('find_symbol', {query: 'name'})
  expect(await find()).toMatchObject({data: {total: 1}, warnings: []})
  box.configure({secrets: {add: ['a.ts']}})
  expect(await find()).toMatchObject({data: {total: 0}, warnings: [WITHHELD_WARNING]})
})

test('the quick test of a text passes each part of it, in any case', () => {
  const text = 'const Größe_$1 = `Ünï😀`\r\n\t@[x]{y}'
  const source = new Source('/a.ts', text)
  for (let start = 0; start < text.length; start++) {
    for (let end = start; end <= text.length; end++) expect(containing(text.slice(start, end))(source)).toBe(true)
  }
  expect(containing('GRÖßE', /GRÖßE/i)(source)).toBe(true)
  expect(containing('GRÖßE')(source)).toBe(false)
})
