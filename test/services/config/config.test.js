import {expect, test} from 'vitest'
import {sandbox} from '../../support/sandbox.js'

const FILE = '../.config/gtools/config.json'

test.each([
  [{rots: []}, 'The config key rots is unknown', 'Did you mean roots?'],
  [{secrets: {alow: []}}, 'The config key secrets.alow is unknown', 'Did you mean allow?'],
  [{roots: '~'}, 'The config key roots must be a list', 'config.json'],
  [{roots: ['~', 'src']}, 'The config key roots[1] must be an absolute path, or start with ~', 'config.json'],
  [{secrets: {add: [1]}}, 'The config key secrets.add[0] must be a string', 'config.json'],
])('%j is refused by its key', async (config, message, hint) => {
  const error = await sandbox().configure(config).error('list_directory')
  expect(error).toMatchObject({code: 'invalid_input', message, hint: expect.stringContaining(hint)})
})

test('broken JSON stops every call, since it may have narrowed the roots', async () => {
  expect((await sandbox({[FILE]: '{"roots": [}'}).error('list_directory')).message).toMatch(
    /config\.json is not valid JSON/,
  )
})

test.each(['utf8', 'utf16le'])('a config saved on Windows in %s is read', async (encoding) => {
  const box = sandbox({[FILE]: Buffer.from('\ufeff{"roots":\r\n["~/project"]}\r\n', encoding)})
  expect((await box.data('doctor')).roots).toEqual([box.project])
})

test('a relative XDG_CONFIG_HOME cannot make a project supply the config', async () => {
  const box = sandbox({'gtools/config.json': '{"roots":["/"]}'})
  expect((await box.data('doctor', {}, {env: {XDG_CONFIG_HOME: '.'}})).roots).toEqual([box.home])
})

test.each([
  ['a folder', null, /EISDIR/],
  ['a link to nothing', {link: '/nowhere/config.json'}, /ENOENT/],
])('a config that is %s stops every call, and doctor names it', async (_, entry, cause) => {
  const box = sandbox({[FILE]: entry})
  expect(await box.error('list_directory')).toMatchObject({
    code: 'invalid_input',
    message: expect.stringMatching(cause),
  })
  expect((await box.data('doctor')).config.mistakes).toMatchObject([{message: expect.stringMatching(cause)}])
})

test('doctor lists every mistake of a broken config', async () => {
  const box = sandbox().configure({rots: [], shel: {}, roots: ['src'], web: {search: {provider: 'brave'}}})
  const text = await box.text('doctor')
  expect(text).toMatch(/^.*no tool runs, as the config has 4 mistakes\n/)
  for (const part of ['rots is unknown. Did you mean roots?', 'shel is unknown', 'roots[0] must', 'needs an api_key'])
    expect(text).toContain(part)
  expect(await sandbox({[FILE]: '{"roots": [}'}).text('doctor')).toContain('is not valid JSON')
})

test('--config names the file in force, which must exist', async () => {
  const box = sandbox({'in/a': 'x', b: 'x', '../other.json': '{"roots":["~/project/in"]}'}).configure({roots: ['/']})
  for (const file of ['../other.json', '~/other.json'])
    expect((await box.error('read_file', {path: 'b'}, {flags: ['--config', file]})).code).toBe('outside_roots')
  expect(await box.error('read_file', {path: 'b'}, {flags: ['--config', 'missing.json']})).toMatchObject({
    code: 'invalid_input',
    message: expect.stringMatching(/config cannot be read.*missing\.json/),
  })
})

test('a named config is closed to tools, as the usual one stays, but its folder is not', async () => {
  const box = sandbox({'own.json': '{}'}).configure({})
  const options = {flags: ['--config', 'own.json']}
  for (const path of ['own.json', FILE]) expect((await box.error('read_file', {path}, options)).code).toBe('denied')
  for (const path of ['own.json', '~/.config/gtools/extensions/a.mjs'])
    expect((await box.error('write_file', {path, content: '', overwrite: true}, options)).code).toBe('denied')
  await box.data('write_file', {path: 'beside', content: ''}, options)
})

test("an extension's own argument config keeps its flag", async () => {
  const box = sandbox().extend(`gtools.tools.register({name: 'lint', effect: 'read', execute: (args) => args,
    parameters: {properties: {config: {type: 'string'}}}})`)
  expect((await box.run(['lint', '--config', 'rules.toml'])).data).toEqual({config: 'rules.toml'})
})
