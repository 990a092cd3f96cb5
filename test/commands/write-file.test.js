import {statSync} from 'node:fs'
import iconv from 'iconv-lite'
import {expect, test} from 'vitest'
import {sandbox} from '../support/sandbox.js'

test.each(['', ' padded \n\n', 'a\r\nb', '\ufeffmarked', '--help', '😀\0'])(
  'creates a file with exactly %j, and its folders',
  async (content) => {
    const box = sandbox()
    await box.data('write_file', {path: 'new/deep/a', content}, {through: ['sh', '-c', 'umask 027; exec "$@"', 'sh']})
    expect([box.read('new/deep/a'), statSync(box.path('new/deep/a')).mode & 0o777]).toEqual([content, 0o640])
  },
)

test('a new file is in the encoding that its cookie names', async () => {
  const box = sandbox()
  await box.data('write_file', {path: 'a', content: '-*- coding: latin-1 -*-\né\n'})
  expect(box.read('a', 'latin1')).toBe('-*- coding: latin-1 -*-\né\n')
})

test.each([
  ['utf-16be', '\ufeffold\r\n', 'né\nw\n', '\ufeffné\r\nw\r\n'],
  ['windows-1252', 'café\n', '€\r\n', '€\n'],
  ['utf-8', '\ufeffa\n', '\ufeffb', '\ufeffb'],
  ['utf-8', 'a\r\nb\nc\r\n', 'a\nb\nC\n', 'a\r\nb\nC\r\n'],
  ['utf-8', '', 'a\r\n', 'a\r\n'],
])('overwriting keeps %s and the line ends of %j', async (encoding, before, content, after) => {
  const box = sandbox({a: iconv.encode(before, encoding)})
  await box.data('write_file', {path: 'a', content, overwrite: true})
  expect(box.read('a', null)).toEqual(iconv.encode(after, encoding))
})

test.each([
  ['write_file', {path: 'a', content: ''}, 'already_exists'],
  ['write_file', {path: 'folder', content: '', overwrite: true}, 'invalid_input'],
  ['write_file', {path: 'a/b', content: ''}, 'invalid_input'],
  ['write_file', {path: 'new/', content: ''}, 'invalid_input'],
  ['write_file', {path: 'escape', content: ''}, 'outside_roots'],
  ['write_file', {path: 'sub/.git/hooks/pre-commit', content: ''}, 'denied'],
  ['write_file', {path: 'bare/config', content: ''}, 'denied'],
  ['write_file', {path: `new/${'x'.repeat(300)}`, content: ''}, 'invalid_input'],
  ['create_directory', {path: 'folder'}, 'already_exists'],
  ['create_directory', {path: 'escape'}, 'already_exists'],
])('%s refuses %j', async (tool, args, code) => {
  const box = sandbox({
    a: 'kept',
    folder: null,
    escape: {link: '../../outside/new'},
    'bare/HEAD': '',
    'bare/objects': null,
    'bare/refs': null,
  })
  const before = box.snapshot()
  expect((await box.error(tool, args)).code).toBe(code)
  expect(box.snapshot()).toEqual(before)
})

test.each([
  ['one\ntwo\n', '1: one\n2:\n3: three\n', 1],
  ['one\r\n', '1: one\r\n2: two\r\n', 1],
  ['one\n', 'a: lines 1-2 of 2 (utf-8, lf)\n1: one\n2: two\n', 1],
  [undefined, '7: one\n8: two', 1],
  ['one\n', '1: one\ntwo\n', 0],
  ['one\n', 'one\n2: two\n', 0],
  ['200: ok\n', '200: ok\n404: gone\n', 0],
])('writing over %j with %j gives %i warning of line numbers', async (former, content, count) => {
  const box = sandbox(former ? {a: former} : {})
  const {ok, warnings} = await box.call('write_file', {path: 'a', content, overwrite: true})
  expect([ok, warnings]).toEqual([true, Array(count).fill(expect.stringContaining('starts with a number'))])
})
