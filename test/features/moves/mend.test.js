// move_file with update_references, against real language servers.
import {chmodSync} from 'node:fs'
import {join} from 'node:path'
import {execa} from 'execa'
import {describe, expect, test} from 'vitest'
import {SERVERS} from '../../../src/features/code/languages/servers.ts'
import {liveEmacs} from '../../support/emacs.js'
import {codeProject, LANGUAGES, TSC, withServer} from '../../support/language-servers.js'
import {repository} from '../../support/sandbox.js'

const LATIN = (path) => Buffer.from(`// -*- coding: latin-1 -*-\n/* déjà */ import '${path}'\n`, 'latin1')

const FILES = {
  ...LANGUAGES.typescript.project,
  'base.ts': 'export const base = 1\n',
  'my parts/a.ts': "import {base} from '../base'\nimport {b} from './b'\nexport const a = base + b\n",
  'my parts/b.ts': 'export const b = 1\n',
  'main.ts': "\ufeff/* 😀 */ import {a} from './my parts/a'\r\nexport const main = a\r\n",
  'latin.ts': LATIN('./my parts/a'),
  'notes.org': '[[file:my parts/a.ts]]\n',
}

const project = (server, files = {}) => withServer(repository({...FILES, ...files}), server).useBinary()
const FILE = {path: 'my parts/a.ts', destination: 'lib/deep/a.ts', update_references: true}
const FOLDER = {path: 'my parts', destination: 'lib/deep', update_references: true}
const placesIn = ({broken_references}) => broken_references.map(({path, line}) => `${path}:${line}`)

describe.each(['typescript', 'typescript-language-server'])('%s', (server) => {
  test.each([
    ['file', FILE, '../../my parts/b'],
    ['folder', FOLDER, './b'],
  ])('moves a %s and mends its imports as one change, byte for byte', async (_, args, sibling) => {
    const box = project(server)
    const before = box.snapshot()
    const dryRun = await box.data('move_file', {...args, dry_run: true})
    expect(box.snapshot()).toEqual(before)

    const {summary, data} = await box.call('move_file', args)
    expect(summary).toContain('mending references in 3 files, breaking references on 1 line in 1 file')
    expect([data.diff, placesIn(data)]).toEqual([dryRun.diff, ['notes.org:1']])
    expect(box.read('main.ts')).toBe(FILES['main.ts'].replace('my parts', 'lib/deep'))
    expect(box.read('latin.ts', null)).toEqual(LATIN('./lib/deep/a'))
    expect(box.read('lib/deep/a.ts')).toContain(`from '../../base'\nimport {b} from '${sibling}'\n`)
    await execa(TSC, [], {cwd: box.project})

    await box.data('undo_change')
    expect(box.snapshot()).toEqual(before)
    expect((await box.data('move_file', args)).diff).toBe(data.diff)
  })

  test('edits an unsaved buffer in Emacs, and undoes that too', async () => {
    const box = project(server, {'typed.ts': ''})
    const user = await liveEmacs(box)
    await user.type('typed.ts', "import './my parts/a'\n")
    expect(placesIn(await box.data('move_file', FILE))).toEqual(['notes.org:1'])
    expect([await user.textOf('typed.ts'), box.read('typed.ts')]).toEqual(["import './lib/deep/a'\n", ''])
    await box.data('undo_change')
    expect(await user.textOf('typed.ts')).toBe("import './my parts/a'\n")
  })

  test('leaves a secret and a file outside the roots as they are, and says so', async () => {
    const text = (path) => `import '${path}/my parts/a' // hidden\n`
    const box = project(server, {'private.ts': text('.'), 'uses.ts': "import '../../outside/far'\n"})
    box.write({[join(box.outside, 'far.ts')]: text('../home/project')}).configure({secrets: {add: ['private.ts']}})
    const envelope = await box.call('move_file', FILE)
    expect(envelope.warnings).toContainEqual(expect.stringContaining('not made in 2 files that are secret or outside'))
    expect(JSON.stringify(envelope)).not.toContain('hidden')
    expect([box.read('private.ts'), box.read('../../outside/far.ts')]).toEqual([text('.'), text('../home/project')])
    expect(box.read('main.ts')).toContain('lib/deep')
  })

  test('mends the files of another project, and names an import that the server passes over', async () => {
    const box = project(server, {
      'tsconfig.json': '{"compilerOptions": {"module": "preserve", "types": []}, "exclude": ["other"]}',
      'other/tsconfig.json': '{"compilerOptions": {"module": "preserve", "types": []}}',
      'other/x.ts': "import {a} from '../my parts/a'\nvi.mock('../my parts/a')\n",
    })
    expect(placesIn(await box.data('move_file', FILE))).toEqual(['notes.org:1', 'other/x.ts:2'])
    expect(box.read('other/x.ts')).toContain("from '../lib/deep/a'")
  })
})

test('a file with no server of its own is followed by the server of those that import it', async () => {
  const box = project('typescript', {'data.json': '{}', 'uses.ts': "import data from './data.json'\n"})
  await box.data('move_file', {path: 'data.json', destination: 'lib/', update_references: true})
  expect(box.read('uses.ts')).toBe("import data from './lib/data.json'\n")
})

test.each(['main.ts', 'my parts/a.ts'])('nothing moves if %s is read-only', async (path) => {
  const box = project('typescript')
  chmodSync(box.path(path), 0o444)
  const before = box.snapshot()
  expect(await box.error('move_file', FILE)).toMatchObject({code: 'denied', message: `${path} is read-only`})
  expect(box.snapshot()).toEqual(before)
})

test('the user can drop the edit of the moved file from the preview', async () => {
  const box = project('typescript')
  const flags = ['--permission-mode', 'normal']
  const {token, preview} = (await box.error('move_file', FILE, {flags})).details
  const amendment = join(box.outside, 'amendment')
  box.write({[amendment]: preview.slice(0, preview.indexOf('--- a/lib/deep/a.ts'))})
  await box.data('move_file', FILE, {flags: [...flags, '--approve', token, '--amendment', amendment]})
  expect([box.read('lib/deep/a.ts'), box.read('main.ts')]).toEqual([
    FILES['my parts/a.ts'],
    expect.stringContaining('lib/deep'),
  ])
})

test('nothing moves while the server has not read its project', async () => {
  // The real server, after a notice of work that never ends.
  const box = project('typescript')
  const notice = JSON.stringify({jsonrpc: '2.0', method: '$/progress', params: {token: 'x', value: {kind: 'begin'}}})
  const script = `printf 'Content-Length: ${notice.length}\\r\\n\\r\\n%s' '${notice}'\nexec ${TSC} --lsp --stdio`
  const cmd = [box.script(`${box.base}/servers/busy`, script)]
  box.configure({
    lsp: {servers: {busy: {cmd, extensions: ['ts'], language_id: 'typescript', settings: SERVERS[0].settings}}},
  })
  const before = box.snapshot()
  expect(await box.error('move_file', FILE, {flags: ['--timeout', '10']})).toMatchObject({
    code: 'not_ready',
    hint: expect.stringContaining('Without update_references'),
  })
  expect(box.snapshot()).toEqual(before)
})

test.each(['pyright', 'pylsp', 'clangd'])('with %s, which cannot mend them, the imports are named', async (server) => {
  const {box, library, file} = codeProject(server)
  const args = {path: library, destination: library.replace('lib.', 'moved.'), update_references: true}
  const {data, warnings} = await box.useBinary().call('move_file', args)
  expect(warnings[0]).toBe(`${server} does not mend imports for this move.`)
  expect(placesIn(data)).toEqual([`${file('one')}:1`, `${file('two')}:1`])
})

test('without a server, the move is made and the imports are named', async () => {
  const {data, warnings} = await project().keepOnly('rg', 'sh').call('move_file', FILE)
  expect(warnings[0]).toBe('No language server is installed for .ts files.')
  expect(placesIn(data)).toEqual(['latin.ts:2', 'main.ts:1', 'notes.org:1', 'lib/deep/a.ts:1', 'lib/deep/a.ts:2'])
})
