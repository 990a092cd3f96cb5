import {describe, expect, test} from 'vitest'
import {RELEASES} from './support/releases.js'
import {sandbox} from './support/sandbox.js'

describe.each(RELEASES)('a transcript of $version', (release) => {
  function restored() {
    const box = sandbox()
    release.installState(box, 'transcripts')
    return {box, ...release.json('transcript.json', box)}
  }

  test.each(['plain', 'extended'])('its %s view is as it was', async (view) => {
    const {box, conversation, [view]: expected} = restored()
    if (view === 'extended') release.installConfig(box, 'extensions')
    const lines = async (...flags) => (await box.spawn(['transcript', '--format', 'text', ...flags])).stdout.split('\n')
    expect(await box.run(['transcript', conversation])).toMatchObject({data: expected.data, warnings: []})
    expect(await lines()).toEqual(expected.folded)
    expect(await lines('--expand')).toEqual(expected.expanded)
  })

  test('the conversation goes on in it', async () => {
    const {box, conversation, plain} = restored()
    await box.run(['list-changes'], {env: {GTOOLS_CONVERSATION: conversation}})
    const {items} = (await box.run(['transcript', conversation])).data
    // The clock that recorded it may be ahead of this one.
    expect(items.filter(({tool}) => tool !== 'list_changes')).toMatchObject(plain.data.items)
    expect(items).toHaveLength(plain.data.items.length + 1)
  })
})
