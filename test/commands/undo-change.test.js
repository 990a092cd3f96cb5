import {chmodSync, existsSync} from 'node:fs'
import {expect, test} from 'vitest'
import {sandbox} from '../support/sandbox.js'

const edit = async (box, path, old_text, new_text, options) =>
  (await box.data('edit_file', {path, old_text, new_text}, options)).change_id
const inChat = (name) => ({env: {GTOOLS_CONVERSATION: name}})

test('goes back one change at a time, and an undo can be undone', async () => {
  const box = sandbox({a: '1'})
  const first = await edit(box, 'a', '1', '2')
  await edit(box, 'a', '2', '3')
  expect((await box.error('undo_change', {id: first})).code).toBe('conflict')
  await box.data('undo_change')
  const {change_id, undoes} = await box.data('undo_change')
  expect([box.read('a'), undoes]).toEqual(['1', first])
  expect((await box.error('undo_change')).code).toBe('not_found')
  expect(await box.error('undo_change', {id: first})).toMatchObject({
    code: 'conflict',
    hint: `To redo it, undo ${change_id}.`,
  })
  await box.data('undo_change', {id: change_id})
  expect(box.read('a')).toBe('2')
  expect((await box.data('undo_change')).undoes).toBe(first)
})

test('keeps to its conversation, or without one to the working directory', async () => {
  const box = sandbox({'x/a': '0', 'y/b': '0', 'y/c': '0'})
  const ids = [
    await edit(box, 'x/a', '0', '1', inChat('one')),
    await edit(box, 'y/b', '0', '1', inChat('two')),
    await edit(box, 'y/c', '0', '1'),
  ]
  const listed = async (args, options) => (await box.data('list_changes', args, options)).changes.map(({id}) => id)
  expect(await listed({}, inChat('one'))).toEqual([ids[0]])
  expect(await listed({}, {cwd: 'y'})).toEqual([ids[2], ids[1]])
  expect(await listed({all: true}, inChat('one'))).toEqual(ids.toReversed())
  expect(await listed({all: true}, {flags: ['--root', 'x']})).toEqual([ids[0]])
  expect((await box.error('undo_change', {id: ids[1]}, {flags: ['--root', 'x']})).code).toBe('outside_roots')
  expect((await box.data('undo_change', {}, inChat('two'))).undoes).toBe(ids[1])
  expect((await box.data('undo_change', {}, {cwd: 'x'})).undoes).toBe(ids[0])
  expect(await box.text('list_changes', {}, inChat('one'))).toMatch(
    /^1 change in this conversation\n\w+ \d{4}-.* replaced 1 match in x\/a \(undone\)\n$/,
  )
})

test.each([
  ['edit_files', {edits: ['a', 'd/b'].map((path) => ({path, old_text: '1', new_text: '2'}))}, {'d/b': 'mine'}],
  ['write_file', {path: 'new', content: 'x'}, {new: 'mine'}],
  ['create_directory', {path: 'new'}, {'new/file': 'mine'}],
  ['move_file', {path: 'a', destination: 'c'}, {a: 'mine'}],
  ['move_to_trash', {path: 'a'}, {a: 'mine'}],
])('after %s and a change by the user, it is a conflict that touches nothing (%#)', async (tool, args, since) => {
  const box = sandbox({a: '1', 'd/b': '1'})
  await box.data(tool, args)
  const before = box.write(since).snapshot()
  expect((await box.error('undo_change')).code).toBe('conflict')
  expect(box.snapshot()).toEqual(before)
})

test('removes the folders made for a file only if nothing else is in them, and a redo restores its mode', async () => {
  const box = sandbox()
  await box.data('write_file', {path: 'x/y/a', content: 'text'})
  chmodSync(box.path('x/y/a'), 0o700)
  const before = box.write({'x/mine': ''}).snapshot()
  const {change_id} = await box.data('undo_change')
  expect([existsSync(box.path('x/y')), existsSync(box.path('x/mine'))]).toEqual([false, true])
  await box.data('undo_change', {id: change_id})
  expect(box.snapshot()).toEqual(before)
})
