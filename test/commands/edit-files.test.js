import {chmodSync, linkSync, truncateSync} from 'node:fs'
import {expect, test} from 'vitest'
import {sandbox} from '../support/sandbox.js'

const edit = (path, old_text, new_text) => ({path, old_text, new_text})

test('applies edits in order, under whichever name a file is given', async () => {
  const box = sandbox({a: 'one', b: 'x x', link: {link: 'a'}})
  linkSync(box.path('a'), box.path('twin'))
  const edits = [
    edit('a', 'one', 'two'),
    edit('link', 'two', 'three'),
    edit('twin', 'three', 'four'),
    {...edit('b', 'x', 'y'), 'replace-all': 'true'},
  ]
  expect((await box.call('edit_files', {edits})).summary).toMatch(/^replaced 5 matches in 2 files/)
  expect([box.read('a'), box.read('twin'), box.read('b')]).toEqual(['four', 'four', 'y y'])
})

test.each([
  [edit('b', 'absent', ''), 'no_match', /^edits\[1\]: /],
  [edit('missing', 'x', ''), 'not_found', /missing/],
  [edit('locked', 'x', ''), 'denied', /locked/],
  [{path: 'b', old_text: 'x'}, 'invalid_input', /^edits\[1\]: new_text is required/],
  [{...edit('b', 'x', ''), newtext: ''}, 'invalid_input', /^edits\[1\]: Unknown argument/],
])('one bad edit (%j) leaves every file alone', async (bad, code, message) => {
  const box = sandbox({a: 'x', b: 'x', locked: 'x'})
  chmodSync(box.path('locked'), 0o444)
  const before = box.snapshot()
  expect(await box.error('edit_files', {edits: [edit('a', 'x', 'y'), bad]})).toMatchObject({
    code,
    message: expect.stringMatching(message),
  })
  expect(box.snapshot()).toEqual(before)
})

test('takes the list as a string too, but not empty', async () => {
  const box = sandbox({a: 'x'})
  expect((await box.data('edit_files', {edits: JSON.stringify([edit('a', 'x', 'y')])})).written).toBe(true)
  expect((await box.error('edit_files', {edits: []})).code).toBe('invalid_input')
})

test('takes one object, and a list of JSON strings', async () => {
  const box = sandbox({a: 'one'})
  await box.data('edit_files', {edits: edit('a', 'one', 'two')})
  await box.data('edit_files', {edits: JSON.stringify(edit('a', 'two', 'three'))})
  await box.data('edit_files', {edits: [JSON.stringify(edit('a', 'three', 'four')), edit('a', 'four', 'five')]})
  expect(box.read('a')).toBe('five')
})

test('names all edits that cannot be made, each with its own hint', async () => {
  const box = sandbox({a: 'x x', b: 'say “hi”', c: 'fine', folder: null})
  const before = box.snapshot()
  const edits = [
    edit('a', 'x', 'y'),
    edit('c', 'fine', 'good'),
    edit('missing', 'x', 'y'),
    edit('b', '"hi"', 'bye'),
    edit('a', 'y', 'z'),
    edit('folder', 'x', 'y'),
  ]
  const {code, message, hint, details} = await box.error('edit_files', {edits})
  expect([code, message, details.index]).toEqual([
    'ambiguous',
    expect.stringMatching(/^edits\[0\]: .*4 more are bad/),
    0,
  ])
  expect(details.errors.map(({index, code}) => [index, code])).toEqual([
    [0, 'ambiguous'],
    [2, 'not_found'],
    [3, 'no_match'],
    [4, 'no_match'],
    [5, 'invalid_input'],
  ])
  expect(hint).toMatch(/edits\[2\]: not_found.*edits\[3\].*curly.*edits\[4\].*an earlier edit of it failed/s)
  expect(box.snapshot()).toEqual(before)
})

test('names all misshapen edits, and keeps the error short when they are many', async () => {
  const box = sandbox({a: 'x'})
  const misshapen = await box.error('edit_files', {edits: [{path: 'a'}, edit('a', 'x', 'y'), '{', 7]})
  expect(misshapen.details.errors.map(({index}) => index)).toEqual([0, 2, 3])
  const text = await box.text('edit_files', {edits: Array(1000).fill(edit('a', 'absent', ''))})
  expect([text.includes('998, 999]: no_match'), text.length < 10_000]).toEqual([true, true])
})

test('refuses files that are too large together, before it reads one', async () => {
  const box = sandbox({a: '', b: '', c: ''})
  // Were they read, their NULs would make them binary_file.
  for (const name of ['a', 'b', 'c']) truncateSync(box.path(name), 39_000_000)
  expect(await box.error('edit_files', {edits: ['a', 'b', 'c'].map((name) => edit(name, 'x', 'y'))})).toMatchObject({
    code: 'too_large',
    message: expect.stringContaining('The 3 files'),
  })
})

test('many edits of a large file end at the deadline, and nothing is written', async () => {
  const text = `x${'a plain line\n'.repeat(1_000_000)}`
  const box = sandbox({a: text})
  const edits = Array.from({length: 1000}, (_, index) => edit('a', index % 2 ? 'z' : 'x', index % 2 ? 'x' : 'z'))
  expect((await box.error('edit_files', {edits}, {flags: ['--timeout', '0.2']})).code).toBe('timeout')
  expect(box.read('a') === text).toBe(true)
})

test('names each edit whose path is out of reach', async () => {
  const box = sandbox({a: 'x', '.env': 'x'})
  const edits = ['a', '.env', `${box.outside}/b`].map((path) => edit(path, 'x', 'y'))
  expect((await box.error('edit_files', {edits})).details.errors).toMatchObject([
    {index: 1, code: 'denied'},
    {index: 2, code: 'outside_roots'},
  ])
})
