import {expect} from 'vitest'
import {sandbox} from './sandbox.js'

/** A sandbox whose calls are those of one conversation. Each helper makes a change, and returns its id. */
export function conversation(files) {
  const box = sandbox(files)
  box.env.GTOOLS_CONVERSATION = 'chat'
  const change = async (tool, args) => (await box.data(tool, args)).change_id
  return Object.assign(box, {
    edit: (path, old_text, new_text) => change('edit_file', {path, old_text, new_text}),
    create: (path, content) => change('write_file', {path, content}),
    move: (path, destination) => change('move_file', {path, destination}),
    trash: (path) => change('move_to_trash', {path}),
    undo: (args) => change('undo_change', args),
    /** As the user would, in another program. */
    replace: (path, from, to) => box.write({[path]: Buffer.from(box.read(path, 'latin1').replace(from, to), 'latin1')}),
  })
}

/** Undoes the whole conversation, which must give the snapshot `before`, and then that undo. False if nothing was left to undo. */
export async function expectUndoAndRedo(box, before) {
  const after = box.snapshot()
  const {data, error} = await box.call('undo_change', {whole_conversation: true})
  if (error) expect(error.code, error.message).toBe('not_found')
  expect(box.snapshot()).toEqual(before)
  if (error) return false
  await box.undo({id: data.change_id})
  expect(box.snapshot()).toEqual(after)
  return true
}
