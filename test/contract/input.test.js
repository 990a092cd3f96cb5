// Input that is refused before any tool runs.
import {expect, test} from 'vitest'
import {validateArguments} from '../../src/base/arguments/validate.ts'
import {PROJECT, sandbox} from '../support/sandbox.js'
import {CANARY, describeEachTool, pathsOf, requiredOf} from './support.js'

/** As much of a repository as gtools looks at without git. */
const project = () => sandbox({'README.md': '# Demo\n', 'src/greet.ts': '', '.git/HEAD': 'ref: refs/heads/main\n'})

describeEachTool(({name, command, tool}) => {
  const keys = Object.keys(tool.parameters)
  const paths = pathsOf(tool.parameters)
  const required = requiredOf(tool.parameters)
  const errorOf = async (box, args, flags = []) =>
    (await box.runInProcess([name, '--input', JSON.stringify(args), ...flags])).error

  test('refuses bad input, and names the argument', async () => {
    const box = project()
    const refuses = async (args, key) =>
      expect(await errorOf(box, args)).toMatchObject({code: 'invalid_input', details: {argument: key}})
    for (const key of ['nonsense', 'root', 'yes']) await refuses({...required, [key]: '/'}, key)
    for (const key of Object.keys(required)) await refuses({...required, [key]: null}, key)
    for (const key of keys)
      await refuses({...required, [key]: tool.parameters[key].fields ? true : {nested: true}}, key)
    for (const [key, call] of paths) await refuses(call('a\0b'), key.split('.').at(-1))
    expect((await box.runInProcess([command.id, '--nonsense'])).error.code).toBe('invalid_input')
    expect((await box.runInProcess([command.id, '--input', '{'])).error.code).toBe('invalid_input')
  })

  test('refuses JSON that is nested too deep', async () => {
    const deep = `${'['.repeat(20_000)}${']'.repeat(20_000)}`
    const {error} = await project().runInProcess([name, '--input', `{"${keys[0]}":${deep}}`])
    expect(error).toMatchObject({code: 'invalid_input', message: expect.stringContaining('nested')})
  })

  test('takes a value for each optional argument that means "not given", as a model must fill in', () => {
    const blankOf = ({schema, isFilter, verbatim}) => {
      if (schema.enum && isFilter) return 'any'
      if (schema.minimum > 0) return 0
      return schema.type === 'string' && !verbatim ? '' : null
    }
    const blanks = Object.entries(tool.parameters).map(([key, parameter]) => [key, blankOf(parameter)])
    const given = validateArguments(tool.parameters, {...Object.fromEntries(blanks), ...required}, () => {})
    expect(given).toEqual(required)
    // A model cannot send "" for an enum, so one that is optional needs a default or a neutral value.
    for (const [key, {schema, required}] of Object.entries(tool.parameters))
      if (schema.enum && !required) expect(schema.enum, key).toContain(schema.default ?? 'any')
  })

  test.each(paths)('keeps %s inside the roots', async (_, call) => {
    const box = project()
    box.write({[`${box.outside}/inner/file.txt`]: CANARY, out: {link: box.outside}, '../../home-twin/file.txt': CANARY})
    const ways = [box.outside, '../../outside/inner/file.txt', 'out/inner', 'out/missing', '~/..', `${box.home}-twin`]
    for (const path of ways) expect((await errorOf(box, call(path))).code, path).toBe('outside_roots')
  })

  test.each(paths)('denies a secret as %s', async (_, call) => {
    const box = project().write({'.env': CANARY, '../.ssh/config': CANARY, keys: {link: '../.ssh'}})
    for (const path of ['.env', '~/.ssh', '~/.ssh/config', 'keys/config', 'src/../.ENV']) {
      expect((await errorOf(box, call(path))).code, path).toBe('denied')
    }
  })

  if (!('plan' in tool)) return

  test.each(paths)("keeps %s out of git's data and gtools' own folders", async (_, call) => {
    const box = project().write({
      '../.config/gtools/extensions/a.mjs': 'export default () => {}',
      inner: {link: '.git'},
    })
    const flags = ['--root', '/', '--permission-mode', 'yolo']
    for (const path of ['.git/HEAD', 'inner/HEAD', '~/.config/gtools/extensions/a.mjs', `${PROJECT}LICENSE`]) {
      const args = {...call(path), dry_run: true}
      expect((await errorOf(box, args, flags)).code, path).toBe('denied')
    }
  })
})
