import {readdirSync, rmSync, utimesSync} from 'node:fs'
import {expect, test} from 'vitest'
import {libraryOf} from '../../../src/services/access/libraries.ts'
import {withServer} from '../../support/language-servers.js'
import {mcpClient} from '../../support/mcp-client.js'
import {repository} from '../../support/sandbox.js'

/** `a.ts` imports one name from each of three files of a library, and from two of the user's own outside the roots. */
function project() {
  const box = withServer(repository({'tsconfig.json': '{}'}), 'typescript')
  const library = `${box.outside}/node_modules/shapes`
  const paths = {
    one: `${library}/one.ts`,
    two: `${library}/two.ts`,
    three: `${library}/three.ts`,
    own: `${box.outside}/own.ts`,
    other: `${box.outside}/other.ts`,
  }
  const entries = Object.entries(paths)
  for (const [name, path] of entries) box.write({[path]: `export const ${name} = 1\n// more\n`})
  box.write({'a.ts': entries.map(([name, path]) => `import {${name}} from '${path.slice(0, -3)}'\n`).join('')})
  box.env.GTOOLS_CONVERSATION = 'chat'
  const placeOf = (symbol) => ({path: 'a.ts', line: Object.keys(paths).indexOf(symbol) + 1, column: 9})
  const name = (symbol) => box.call('find_definition', placeOf(symbol))
  const allow = async (path) => {
    const {token} = (await box.error('read_file', {path})).details
    return box.call('read_file', {path, max_lines: 1}, {flags: ['--approve', token]})
  }
  const codeOf = async (path, options) => (await box.call('read_file', {path}, options)).error?.code
  return {box, library, paths, placeOf, name, allow, codeOf}
}

test('one yes opens the files of a library that a server names, for one conversation', async () => {
  const {box, library, paths, placeOf, name, allow, codeOf} = project()
  expect(await codeOf(paths.one)).toBe('outside_roots')
  expect((await name('one')).warnings).toEqual([expect.stringContaining('read_file can read')])
  for (const flags of [[], ['--permission-mode', 'yolo'], ['--allow', '[{"tool":"read_file"}]']]) {
    expect((await box.error('read_file', {path: paths.one}, {flags})).details).toMatchObject({
      title: `read ${paths.one}`,
      preview: expect.stringContaining(`names in ${library} `),
    })
  }
  const {next} = await allow(paths.one)
  expect(await box.text('read_file', next)).toContain('// more')
  await box.data('inspect_symbol_at', placeOf('two'))
  expect([await codeOf(paths.two), await codeOf(paths.three)]).toEqual([undefined, 'outside_roots'])
  expect(await codeOf(paths.one, {env: {GTOOLS_CONVERSATION: 'another'}})).toBe('outside_roots')
  for (const [tool, args] of [
    ['write_file', {path: paths.one, content: ''}],
    ['search_in_files', {path: paths.one, pattern: 'more'}],
    ['list_directory', {path: library}],
  ])
    expect((await box.error(tool, args, {flags: ['--yes']})).code).toBe('outside_roots')
})

test('a file that is in no library is asked for alone, by its real path', async () => {
  const {box, paths, name, allow, codeOf} = project()
  box.write({'innocent.ts': {link: paths.own}})
  box.write({'a.ts': box.read('a.ts').replace(paths.own.slice(0, -3), './innocent')})
  await name('own')
  await name('other')
  expect((await box.error('read_file', {path: paths.own})).details).toMatchObject({
    title: `read ${paths.own}`,
    reason: expect.stringContaining('no folder that is known to hold libraries'),
  })
  expect((await allow(paths.own)).error).toBeNull()
  expect([await codeOf(paths.other), await codeOf('innocent.ts')]).toEqual(['approval_required', 'outside_roots'])
})

test('a yes opens no secret, nothing that is denied, and no link that has taken the place of the file', async () => {
  const {box, library, paths, name, allow, codeOf} = project()
  for (const symbol of ['one', 'two', 'three']) await name(symbol)
  await allow(paths.one)
  box.configure({secrets: {add: ['two.ts']}, permissions: {deny: [{path: 'three.ts'}]}})
  expect([await codeOf(paths.two), await codeOf(paths.three)]).toEqual(['outside_roots', 'denied'])
  expect((await name('two')).data.definitions).toEqual([])
  rmSync(paths.one)
  box.write({[paths.one]: {link: paths.own}})
  const answers = []
  for (const path of [paths.one, paths.own, `${library}/missing.ts`])
    answers.push((await box.text('read_file', {path})).replaceAll(path, 'PATH'))
  expect(answers).toEqual(Array(3).fill(expect.stringContaining('PATH is outside the roots')))
  expect(new Set(answers).size).toBe(1)
})

test('without a conversation, it lasts for an hour in one folder', async () => {
  const {box, paths, name, allow, codeOf} = project()
  delete box.env.GTOOLS_CONVERSATION
  await name('one')
  await allow(paths.one)
  expect([await codeOf(paths.one), await codeOf(paths.one, {cwd: '..'})]).toEqual([undefined, 'outside_roots'])
  const folder = `${box.env.XDG_STATE_HOME}/gtools/named-sources`
  const earlier = new Date(Date.now() - 2 * 3_600_000)
  for (const file of readdirSync(folder)) utimesSync(`${folder}/${file}`, earlier, earlier)
  expect(await codeOf(paths.one)).toBe('outside_roots')
  await name('one')
  expect(await codeOf(paths.one)).toBe('approval_required')
})

test('the question is put at a terminal, and through an MCP client', async () => {
  const {box, paths, placeOf, name} = project()
  await name('own')
  expect(await box.onTerminal(`read-file ${paths.own}`, {input: 'y\n'})).toMatch(/May gtools read[\s\S]*\/\/ more/)

  const questions = []
  const elicit = ({message}) => {
    questions.push(message)
    return {action: 'accept', content: {}}
  }
  const client = await mcpClient(box, {elicit, roots: () => [box.project]})
  await client.envelope('find_definition', placeOf('one'))
  for (const start_line of [1, 2])
    expect((await client.envelope('read_file', {path: paths.one, start_line})).ok).toBe(true)
  expect(questions).toEqual([expect.stringContaining(`May gtools read ${paths.one}?`)])
})

test.each([
  ['/srv/venv/lib/python3.11/site-packages/flask', '/json/tag.py'],
  ['/usr/lib/python3/dist-packages/six.py', ''],
  ['/usr/lib/python3.11', '/json/decoder.py'],
  ['/srv/node_modules/a/node_modules/@types/node', '/fs.d.ts'],
  ['/usr/include', '/c++/12/vector'],
  ['/srv/go/pkg/mod/golang.org/x/text@v0.3.0', '/width/kind.go'],
  ['/srv/.cargo/registry/src/index.crates.io-1949cf8c6b5b557f/serde-1.0.0', '/src/lib.rs'],
  ['/srv/.rustup/toolchains/stable/lib/rustlib', '/src/rust/library/core/src/option.rs'],
])('%s is a library', (folder, rest) => {
  expect(libraryOf(folder + rest)).toBe(folder)
})

test.each(['/usr/src/app/keys.ts', '/opt/app/include/keys.h', '/srv/go/src/app/keys.go', '/etc/app/settings.py'])(
  '%s is in no library',
  (path) => {
    expect(libraryOf(path)).toBeUndefined()
  },
)
