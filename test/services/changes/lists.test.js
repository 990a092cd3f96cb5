import {expect, test} from 'vitest'
import {lengthToFit} from '../../../src/services/changes/lists.ts'
import {sandbox} from '../../support/sandbox.js'

test.each([
  [[[1, 2, 3], [4]], 100, 3],
  [[[1, 2, 3], [4]], 6, 2],
  [[[1, 2, 3], [4]], 1, 1],
])('of %j, a budget of %i leaves each list %i', (lists, budget, length) => {
  expect(lists.map((list) => list.slice(0, lengthToFit(lists, budget)))).toEqual(
    lists.map((list) => list.slice(0, length)),
  )
})

test('the files of a change keep to the budget, in its answer and in list_changes', async () => {
  const names = Array.from({length: 40}, (_, index) => `file-${index + 10}`)
  const box = sandbox(Object.fromEntries(names.map((name) => [name, 'old'])))
  const flags = ['--budget', '400']
  const edits = names.map((path) => ({path, old_text: 'old', new_text: 'new'}))
  const cut = {files: names.slice(0, 10).map((path) => ({path, change: 'modified'})), files_left_out: 30}
  expect(await box.call('edit_files', {edits}, {flags})).toMatchObject({
    data: cut,
    truncated: true,
    warnings: expect.arrayContaining(['data.files has only the first 10 of 40.']),
  })
  expect(box.read(names.at(-1))).toBe('new')
  expect(await box.call('list_changes', {}, {flags})).toMatchObject({
    data: {changes: [cut]},
    truncated: true,
    warnings: [expect.stringContaining('first 10')],
  })
  expect((await box.data('list_changes')).changes[0].files).toHaveLength(40)
  expect(await box.data('undo_change')).not.toHaveProperty('files_left_out')
})
