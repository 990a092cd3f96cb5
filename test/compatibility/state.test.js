import {dirname, join} from 'node:path'
import {describe, expect, test} from 'vitest'
import {withServer} from '../support/language-servers.js'
import {RELEASES} from './support/releases.js'
import {sandbox} from './support/sandbox.js'
import {stateFolder, trustedName} from './support/stored.js'

describe.each(RELEASES)('the state of $version', (release) => {
  // No command reads a plan back: the user opens its file.
  test('a plan stays where it is, and a new one is saved beside it in the same form', async () => {
    const box = sandbox()
    const {argv, data, name} = release.json('plan.json')
    const stored = join(stateFolder(box), 'plans', name)
    release.installState(box, 'plans')
    const today = (await box.run(argv)).data
    expect(today).toMatchObject(data)
    expect(dirname(today.path)).toBe(dirname(stored))
    for (const path of [stored, today.path]) expect(box.read(path)).toBe(release.text(`plans/${name}`))
  })

  test('a trusted project is not asked about again', async () => {
    const {files, argv: recorded} = release.json('trust.json')
    // The first release started a server for an outline.
    const argv = ['diagnostics', ...recorded.slice(1)]
    const box = withServer(sandbox(files), 'typescript')
    release.installConfig(box, 'config.json')
    expect((await box.run(argv)).error?.code).toBe('approval_required')
    // The record is there before the daemon starts, as after an upgrade.
    await box.run(['daemon-stop'])
    release.installState(box, 'trusted/record', `trusted/${trustedName(release.text('trusted/record', box))}`)
    expect(await box.run(argv)).toMatchObject({error: null, summary: expect.stringContaining('greet')})
  })
})
