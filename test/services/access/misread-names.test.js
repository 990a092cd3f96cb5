import {mkdirSync, readdirSync, symlinkSync} from 'node:fs'
import {expect, test} from 'vitest'
import {sandbox} from '../../support/sandbox.js'

const REFUSAL = {code: 'invalid_input', message: expect.stringMatching(/caf\ufffd is not UTF-8/)}

/** With a folder café in Latin-1, and a link to it. */
function withLatin1Folder(files) {
  const box = sandbox(files)
  const folder = Buffer.from(box.path('caf\xe9'), 'latin1')
  mkdirSync(folder)
  symlinkSync(folder, box.path('link'))
  return box
}

test.each([[{}], [{'caf\ufffd': null}]])(
  'in such a working directory, a relative path is refused (beside %j)',
  async (files) => {
    const box = withLatin1Folder({...files, a: 'x'})
    const before = readdirSync(box.project, {encoding: 'buffer'})
    const through = ['sh', '-c', 'cd -P link && exec "$@"', 'sh']
    expect(await box.error('write_file', {path: 'new', content: 'x'}, {through})).toMatchObject(REFUSAL)
    expect(await box.error('list_directory', {}, {through})).toMatchObject(REFUSAL)
    expect(readdirSync(box.project, {encoding: 'buffer'})).toEqual(before)
    expect((await box.call('read_file', {path: box.path('a')}, {through})).ok).toBe(true)
  },
)

test('so is a path through a link to it, or copied from an answer', async () => {
  const box = withLatin1Folder({a: 'x'})
  for (const path of ['link/new', 'caf\ufffd/new']) {
    expect(await box.error('write_file', {path, content: 'x'})).toMatchObject(REFUSAL)
    expect(await box.error('move_file', {path: 'a', destination: path})).toMatchObject(REFUSAL)
  }
})

test('a name that really has U+FFFD is used', async () => {
  const box = sandbox({'caf\ufffd': null})
  await box.data('write_file', {path: 'caf\ufffd/new', content: 'x'})
  expect(box.read('caf\ufffd/new')).toBe('x')
})

test('so is the escape by which Python spells such a name', async () => {
  const box = withLatin1Folder({})
  expect((await box.error('write_file', {path: 'caf\udce9/new', content: 'x'})).message).toContain('surrogate')
  expect(readdirSync(box.project)).toHaveLength(2)
})

test.each(['XDG_DATA_HOME', 'XDG_STATE_HOME'])('no look-alike is made of such a folder in %s', async (variable) => {
  const box = withLatin1Folder({a: 'x'})
  const through = ['sh', '-c', `export ${variable}="$(cd -P link && pwd)"; exec "$@"`, 'sh']
  expect((await box.error('move_to_trash', {path: 'a'}, {through})).message).toEqual(REFUSAL.message)
  expect([box.read('a'), readdirSync(box.project).length]).toEqual(['x', 3])
})
