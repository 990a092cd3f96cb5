import {rmSync} from 'node:fs'
import {expect, test} from 'vitest'
import {approving, NORMAL, push, stateOf, writable} from '../../../support/git-writes.js'

const edit = (box, from, to) => box.data('edit_file', {path: 'a', old_text: from, new_text: to})
const commit = (box, files = ['a']) => box.data('git_commit', {message: 'Subject', files})

test('takes back a commit, keeps its work, puts the index back as it was, and redoes it', async () => {
  const box = writable({a: '1\n', b: '1\n'}).write({a: '2\n', b: '2\n', 'in tended': 'i\n', fresh: 'f\n'})
  box.git('add', 'a', 'b')
  box.git('add', '--intent-to-add', 'in tended')
  const before = stateOf(box.write({a: '3\n'}))
  const {change_id} = await commit(box, ['a', 'in tended', 'fresh'])
  const after = stateOf(box)
  expect((await box.data('list_changes')).changes).toMatchObject([{id: change_id, tool: 'git_commit'}])
  expect((await box.data('show_change', {id: change_id})).diff).toContain('-1\n+3\n')

  const question = await box.error('undo_change', {}, NORMAL)
  expect(question.details.preview).toMatch(/^git: move main from \w+ to \w+/)
  expect((await box.call('undo_change', {dry_run: true})).summary).toContain('keeping the work in the files')
  expect(stateOf(box)).toEqual(after)
  const undo = await box.data('undo_change', {}, approving(question))
  expect(stateOf(box)).toEqual(before)
  await box.data('undo_change', {id: undo.change_id})
  expect(stateOf(box)).toEqual(after)
})

test('is found from a subfolder without a conversation, and not from outside the roots', async () => {
  const box = writable({a: '1\n', 'sub/b': ''}).write({a: '2\n', '../elsewhere': null})
  delete box.env.GTOOLS_CONVERSATION
  const {change_id} = await commit(box)
  const narrow = {flags: ['--root', box.path('../elsewhere')]}
  expect((await box.data('list_changes', {all: true}, narrow)).changes).toEqual([])
  expect((await box.error('undo_change', {id: change_id}, narrow)).code).toBe('outside_roots')
  expect((await box.data('undo_change', {}, {cwd: 'sub'})).undoes).toBe(change_id)
})

test('what the user has staged since stays', async () => {
  const box = writable({a: '1\n'}).write({a: '2\n'})
  await commit(box)
  box.write({a: 'theirs\n'}).git('add', 'a')
  expect((await box.call('undo_change')).warnings).toEqual([expect.stringContaining('index has changed since for a')])
  expect([box.git('log', '--format=%s'), box.git('show', ':a')]).toEqual(['First', 'theirs'])
})

test('does not stage what git has pruned', async () => {
  const box = writable({a: '1\n'}).write({a: 'only ever staged\n'})
  box.git('add', 'a')
  await commit(box.write({a: '3\n'}))
  box.git('prune', '--expire=now')
  expect((await box.call('undo_change')).warnings).toEqual([expect.stringContaining('no longer has what was staged')])
  expect(box.git('show', ':a')).toBe('3')
})

test.each([
  ['is pushed', push],
  ['is no longer the tip of main', (box) => box.commit('Later')],
  ['HEAD is now on other', (box) => box.git('switch', '--create', 'other')],
])('refuses where the commit %s, and says how to undo the rest', async (reason, meddle) => {
  const box = writable({a: '1\n'})
  await edit(box, '1', '2')
  const {change_id} = await commit(box)
  meddle(box)
  const later = await edit(box, '2', '3')
  const before = stateOf(box)
  expect((await box.error('undo_change', {id: change_id})).message).toContain(reason)
  expect((await box.error('undo_change', {whole_conversation: true})).hint).toContain(
    `pass ${later.change_id} as since`,
  )
  expect(stateOf(box)).toEqual(before)
})

test('the undo of a conversation takes back its branch, commits and edits as one change, and says so', async () => {
  const box = writable({a: '1\n'})
  const before = stateOf(box)
  await box.data('git_branch', {action: 'switch', name: 'fix', from: 'HEAD'})
  await edit(box, '1', '2')
  await commit(box)
  await edit(box, '2', '3')
  await commit(box)
  await box.data('undo_change')
  const after = stateOf(box)
  expect((await box.data('show_change')).diff).toContain('-1\n+3\n')

  const {diff, change_id} = await box.data('undo_change', {whole_conversation: true})
  expect(diff).toMatch(
    /^git: move fix from.*\ngit: switch from fix to main\ngit: delete the branch fix\n[\s\S]*-3\n\+1\n$/,
  )
  expect(stateOf(box)).toEqual(before)
  await box.data('undo_change', {id: change_id})
  expect(stateOf(box)).toEqual(after)
})

test('if git cannot take its part back, the files stay too', async () => {
  const box = writable({a: '1\n'})
  await edit(box, '1', '2')
  await commit(box)
  const before = stateOf(box)
  const lock =
    box.git('rev-parse', '--show-ref-format') === 'reftable' ? 'reftable/tables.list.lock' : 'refs/heads/main.lock'
  box.write({[`.git/${lock}`]: ''})
  expect((await box.error('undo_change', {whole_conversation: true})).code).toBe('failed')
  rmSync(box.path(`.git/${lock}`))
  expect(stateOf(box)).toEqual(before)
})
