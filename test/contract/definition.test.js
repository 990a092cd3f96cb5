import {basename} from 'node:path'
import {Command} from '@oclif/core'
import {expect, test} from 'vitest'
import {OPTIONS} from '../../src/services/config/options.ts'
import {TOOL_COMMANDS} from '../support/in-process.js'
import {sandbox} from '../support/sandbox.js'
import {describeEachTool, requiredOf, WITH_SHELL} from './support.js'

const OPTION_NAMES = ['input', 'help', 'version', ...Object.keys(OPTIONS).map((name) => name.replaceAll('-', '_'))]

function expectPortable({type, properties, required}, parameters, isNested = false) {
  expect([type, required]).toEqual(['object', Object.keys(requiredOf(parameters))])
  for (const [key, schema] of Object.entries(properties)) {
    expect(OPTION_NAMES).not.toContain(key)
    expect(['type', 'description', 'enum', 'minimum', 'default', 'items']).toEqual(
      expect.arrayContaining(Object.keys(schema)),
    )
    expect(['string', 'integer', 'boolean', ...(isNested ? [] : ['array'])]).toContain(schema.type)
    expect(schema.description).toMatch(/\w/)
    if (schema.type === 'boolean') expect(schema.default).toBe(false)
    if (parameters[key].fields) expectPortable(schema.items, parameters[key].fields, true)
    else if (schema.type === 'array') expect(schema.items).toEqual({type: 'string'})
    if (parameters[key].cap) expect(schema.description).toContain(`at most ${parameters[key].cap}`)
  }
}

test('the catalogue of the built binary lists every command file', async () => {
  const {tools} = (await sandbox().run(['tools'])).data
  expect(tools.map(({name}) => name).sort()).toEqual(
    Object.values(TOOL_COMMANDS)
      .map(({tool}) => tool.name)
      .sort(),
  )
})

describeEachTool(({name, file, command, tool}) => {
  const keys = Object.keys(tool.parameters)

  test('is an oclif command named after its file', () => {
    expect(command.prototype).toBeInstanceOf(Command)
    expect(command.id).toBe(basename(file, '.ts'))
    expect(Object.keys(command.flags)).toEqual(keys.map((key) => key.replaceAll('_', '-')))
  })

  test('has a schema that every provider accepts', async () => {
    const entry = (await sandbox().configure(WITH_SHELL).data('tools')).tools.find((each) => each.name === name)
    expect(entry).toMatchObject({available: true, category: tool.category, tags: tool.tags})
    expect(entry.name).toMatch(/^[a-z][a-z_]{0,63}$/)
    expect(entry.effect).toMatch('plan' in tool ? /^write$/ : /^(read|network|execute|write)$/)
    expect(entry.description.length).toBeLessThanOrEqual(1024)
    expectPortable(entry.parameters, tool.parameters)
  })
})
