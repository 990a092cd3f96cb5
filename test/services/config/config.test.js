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
