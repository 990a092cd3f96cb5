import {describe, expect, test} from 'vitest'
import {RELEASES, replay} from './support/releases.js'
import {sandbox} from './support/sandbox.js'

describe.each(RELEASES)('an extension for $version', (release) => {
  function extended() {
    const box = sandbox()
    const recorded = release.json('extension.json', box)
    release.installConfig(box.write(recorded.files), 'extensions')
    return {box, ...recorded}
  }

  test('it loads without a warning, and its tools are in the catalogue', async () => {
    const {box, tools} = extended()
    expect(await box.run(['tools', '--category', 'prose,extensions'])).toMatchObject({
      data: {tools, has_response_hook: true},
      warnings: [],
    })
  })

  test('its tools and hooks give the same answers', async () => {
    const {box, calls} = extended()
    await replay(box, calls)
    expect(box.read('first.txt')).toBe('one two')
  })

  test('it can ask the user', async () => {
    const shown = await extended().box.onTerminal('interview --format text', {input: 'Oslo\nboat\n'})
    for (const text of ['Which city?', 'Both take a day.', 'train', 'Oslo by boat']) expect(shown).toContain(text)
  })
})
