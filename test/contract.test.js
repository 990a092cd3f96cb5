// What holds for every tool. A new file in src/commands is tested here without further work.
import {execFileSync} from 'node:child_process'
import {basename} from 'node:path'
import {Command} from '@oclif/core'
import {describe, expect, test} from 'vitest'
import {exampleProject, privateKey} from './support/fixtures.js'
import {sandbox} from './support/sandbox.js'

const commands = Object.entries(import.meta.glob('../src/commands/*.ts', {eager: true, import: 'default'}))
const OPTIONS = ['input', 'format', 'root', 'budget', 'timeout', 'permission_mode', 'approve', 'yes', 'help', 'version']
const CANARY = 'canary-7f3a'

test('the catalogue lists every command file', async () => {
  const {tools} = await sandbox().data('tools')
  expect(tools.map(({name}) => name).sort()).toEqual(commands.map(([, {tool}]) => tool.name).sort())
})

describe.each(commands.map(([file, command]) => [command.tool.name, file, command]))('%s', (name, file, command) => {
  const {tool} = command
  const parameters = Object.entries(tool.parameters)
  const paths = parameters.filter(([, {path}]) => path).map(([key]) => key)
  const sample = ({schema, path}) =>
    path ? 'README.md' : (schema.enum?.[0] ?? {string: 'HEAD', integer: 1}[schema.type])
  const required = Object.fromEntries(
    parameters.filter(([, {required}]) => required).map(([key, parameter]) => [key, sample(parameter)]),
  )

  test('is an oclif command named after its file', () => {
    expect(command.prototype).toBeInstanceOf(Command)
    expect(command.id).toBe(basename(file, '.ts'))
    expect(Object.keys(command.flags)).toEqual(parameters.map(([key]) => key.replaceAll('_', '-')))
  })

  test('has a schema that every provider accepts', async () => {
    const entry = (await sandbox().data('tools')).tools.find((each) => each.name === name)
    expect(entry).toMatchObject({available: true, category: tool.category, tags: tool.tags})
    expect(entry.name).toMatch(/^[a-z][a-z_]{0,63}$/)
    expect(entry.effect).toMatch(/^(read|network|write|execute)$/)
    expect(entry.description.length).toBeLessThanOrEqual(1024)
    expect(Object.keys(entry.parameters)).toEqual(['type', 'properties', 'required'])
    for (const [key, schema] of Object.entries(entry.parameters.properties)) {
      expect(OPTIONS).not.toContain(key)
      expect(['type', 'description', 'enum', 'minimum', 'default']).toEqual(expect.arrayContaining(Object.keys(schema)))
      expect(['string', 'integer', 'boolean']).toContain(schema.type)
      expect(schema.description).toMatch(/\w/)
      if (schema.type === 'boolean') expect(schema.default).toBe(false)
      if (tool.parameters[key].cap) expect(schema.description).toContain(`at most ${tool.parameters[key].cap}`)
    }
  })

  test('runs each example of its help, as a shell reads it', async () => {
    const {stdout: help} = await sandbox().spawn([command.id, '--help'])
    const lines = help.split('EXAMPLES')[1].match(/(?<=^ {2}gtools ).*/gm)
    expect(lines).toHaveLength(tool.examples.length)
    for (const line of lines) {
      const argv = execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], {encoding: 'utf8'})
        .split('\0')
        .slice(0, -1)
      expect(await exampleProject().run(argv), line).toMatchObject({ok: true, tool: name})
    }
  })

  test('answers under each alias, with its summary leading the text view', async () => {
    const box = exampleProject()
    const {argv} = tool.examples[0]
    for (const spelling of [name, ...command.aliases]) {
      const {summary, tool: answeredAs} = await exampleProject().run([spelling, ...argv])
      expect(answeredAs).toBe(name)
      expect(summary).not.toMatch(/^error/)
    }
    const {stdout} = await box.spawn([command.id, ...argv, '--format', 'text'])
    expect(stdout).toMatch(/^\S.*\n/)
    expect(stdout).not.toMatch(/undefined|\[object|NaN/)
  })

  test('refuses bad input, and names the argument', async () => {
    const box = exampleProject()
    const refuses = async (args, key) =>
      expect(await box.error(name, args)).toMatchObject({code: 'invalid_input', details: {argument: key}})
    for (const key of ['nonsense', 'root', 'budget']) await refuses({...required, [key]: '/'}, key)
    for (const key of Object.keys(required)) await refuses({...required, [key]: null}, key)
    for (const [key] of parameters) await refuses({...required, [key]: {nested: true}}, key)
    for (const key of paths) await refuses({...required, [key]: 'a\0b'}, key)
    expect((await box.run([command.id, '--nonsense'])).error.code).toBe('invalid_input')
    expect((await box.run([command.id, '--input', '{'])).error.code).toBe('invalid_input')
  })

  test.each(paths)('keeps %s inside the roots', async (key) => {
    const box = exampleProject()
    box.write({[`${box.outside}/inner/file.txt`]: CANARY, out: {link: box.outside}, '../../home-twin/file.txt': CANARY})
    const ways = [box.outside, '../../outside/inner/file.txt', 'out/inner', 'out/missing', '~/..', `${box.home}-twin`]
    for (const path of ways)
      expect((await box.error(name, {...required, [key]: path})).code, path).toBe('outside_roots')
  })

  test.each(paths)('denies a secret as %s', async (key) => {
    const box = exampleProject().write({'.env': CANARY, '../.ssh/config': CANARY, keys: {link: '../.ssh'}})
    for (const path of ['.env', '~/.ssh', '~/.ssh/config', 'keys/config', 'src/../.ENV']) {
      expect((await box.error(name, {...required, [key]: path})).code, path).toBe('denied')
    }
  })

  test('lets no secret into the answers to its examples', async () => {
    for (const {argv} of tool.examples) {
      const box = exampleProject()
      const secrets = (text) => ({'.env': text, 'src/.ssh/id.ts': text, 'notes/deploy': privateKey(text)})
      box.commit('Add secrets', secrets(`TODO greet( ${CANARY}\n`))
      box.write(secrets(`TODO greet( ${CANARY} again\n`))
      const hidden = 'hidden' in tool.parameters ? ['--hidden'] : []
      expect(JSON.stringify(await box.run([command.id, ...argv, ...hidden]))).not.toMatch(/canary|\.ssh/)
    }
  })
})
