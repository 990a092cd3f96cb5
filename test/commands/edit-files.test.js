import {chmodSync, linkSync} from 'node:fs'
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
