// Later code may add tools, aliases, flags, values and trailing optional arguments, and may reword descriptions.
import {describe, expect, test} from 'vitest'
import {flagsIn, positionalsIn} from './support/help.js'
import {installProbe} from './support/probe.js'
import {expectToAccept, RELEASES} from './support/releases.js'
import {sandbox} from './support/sandbox.js'

const help = async (box, ...argv) => (await box.spawn([...argv, '--help'])).stdout

describe.each(RELEASES)('the catalogue of $version', (release) => {
  const {tools, utilities, options} = release.json('catalogue.json')

  test('each tool is offered as it was, with its arguments in order', async () => {
    const catalogue = (await sandbox().run(['tools'])).data.tools
    for (const {name, category, effect, tags, modes, aliases, parameters} of tools) {
      const today = catalogue.find((tool) => tool.name === name)
      expect(today, name).toMatchObject({
        category,
        effect,
        tags: expect.arrayContaining(tags),
        modes: expect.arrayContaining(modes),
        aliases: expect.arrayContaining(aliases),
        description: expect.any(String),
        available: expect.any(Boolean),
        examples: expect.any(Array),
      })
      expectToAccept(today.parameters, parameters, name)
    }
  })

  test('positionals, flags and aliases give the same arguments, and no cap is lower', async () => {
    const probe = installProbe(sandbox())
    for (const {name, aliases, call} of tools) {
      const [command, ...words] = call.argv
      for (const each of [command, ...aliases])
        expect(await probe([each, ...words]), each).toMatchObject({name, args: call.args})
    }
  })

  test('the utility commands have their positionals and flags', async () => {
    const box = sandbox()
    for (const {command, positionals, flags} of utilities) {
      const text = await help(box, command)
      expect(text).toContain(`gtools ${command}`)
      expect(positionalsIn(text).slice(0, positionals.length), command).toEqual(positionals)
      expectToAccept(flagsIn(text, 'FLAGS'), flags, command, {isOrdered: false})
    }
  })

  test('the global options are there, with their variables', async () => {
    expectToAccept(flagsIn(await help(sandbox()), 'OPTIONS'), options, 'the options', {isOrdered: false})
  })
})
