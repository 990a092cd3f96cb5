import {describe, expect, test} from 'vitest'
import {RELEASES, replay} from './support/releases.js'
import {sandbox} from './support/sandbox.js'

describe.each(RELEASES)('a config of $version', (release) => {
  function configured() {
    const box = sandbox()
    const recorded = release.json('config-in-force.json', box)
    release.installConfig(box.write(recorded.files), 'config.json')
    return {box, ...recorded}
  }

  test('every key is read, and its roots and rules hold', async () => {
    const {box, doctor, calls} = configured()
    expect((await box.run(['doctor'])).data).toMatchObject(doctor)
    await replay(box, calls)
  })

  test('brackets, braces and the like are plain in a pattern, so each file that it names is denied', async () => {
    const {box, closed} = configured()
    for (const name of closed) expect((await box.run(['read-file', name])).error?.code, name).toBe('denied')
  })

  test('a search and a find leave out those files, and no others', async () => {
    const {box, open: recorded} = configured()
    // 0.1.0 took brackets and braces only as spelt. A secret is a glob besides, and so covers these look-alikes too.
    const open = recorded.filter((name) => !/^(ab|day2|notes1)\.txt/.test(name))
    const paths = (items) => items.map(({path}) => path).sort()
    expect(paths((await box.run(['search-in-files', 'needle'])).data.matches)).toEqual(open.toSorted())
    expect(paths((await box.run(['find-file-by-name', '*', '--type', 'file'])).data.files)).toEqual(open.toSorted())
  })

  test('adding a rule keeps all the rest', async () => {
    const {box} = configured()
    const expected = release.json('config.json', box)
    expected.permissions.allow.push({tool: 'git_log'})
    await box.run(['allow', '[{"tool":"git_log"}]'])
    expect(JSON.parse(box.read('../.config/gtools/config.json'))).toMatchObject(expected)
  })
})
