import {readFileSync, statSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {expect, test} from 'vitest'
import {sandbox} from '../../support/sandbox.js'

async function warmed() {
  const box = sandbox({a: 'text\n'})
  const read = async () => expect((await box.run(['read-file', 'a'])).data.lines).toEqual([{line: 1, text: 'text'}])
  await read()
  return {box, read, cache: join(box.env.XDG_STATE_HOME, 'gtools/code-cache/read-file')}
}

test('the cache is private, and a call that finds it fresh leaves it alone', async () => {
  const {read, cache} = await warmed()
  const before = statSync(cache)
  await read()
  expect([before.mode & 0o777, statSync(join(cache, '../..')).mode & 0o777]).toEqual([0o600, 0o700])
  expect(statSync(cache).ino).toBe(before.ino)
})

test.each([
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['damaged', (bytes) => Buffer.from(bytes).fill(0x55, 5000, 50_000)],
  ['from another build', (bytes) => Buffer.from(bytes.toString('latin1').replace('main-', 'gone-'), 'latin1')],
  ['not a cache', () => Buffer.from('null\n')],
])('a cache that is %s is replaced', async (_, spoil) => {
  const {read, cache} = await warmed()
  const spoilt = spoil(readFileSync(cache))
  writeFileSync(cache, spoilt)
  await read()
  expect(readFileSync(cache).equals(spoilt)).toBe(false)
})

test('a state folder that cannot be made costs nothing but time', async () => {
  const {box, read} = await warmed()
  box.env.XDG_STATE_HOME = box.path('a/below-a-file')
  await read()
})

test('a call loads no other tool, and none of the large libraries', async () => {
  const {cache} = await warmed()
  const {sizes} = JSON.parse(readFileSync(cache, 'latin1').split('\n')[0])
  const named = sizes.map(([chunk]) => chunk.replace(/^\.\/|-\w+\.cjs$/g, '')).filter((name) => name !== 'chunk')
  expect(named).toEqual(['main', 'read-file'])
})
