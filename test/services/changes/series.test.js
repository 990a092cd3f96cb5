import {chmodSync, readdirSync, rmSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import fc from 'fast-check'
import {describe, expect, test} from 'vitest'
import {conversation, expectUndoAndRedo} from '../../support/conversation.js'
import {liveEmacs} from '../../support/emacs.js'
import {numberedLines} from '../../support/fixtures.js'

const ALL = {whole_conversation: true}

const journalFolder = (box, id) => {
  const journal = join(box.base, 'state/gtools/journal')
  return join(
    journal,
    readdirSync(journal).find((name) => name.startsWith(id)),
  )
}

test('a chain of changes is undone as one, shown as one, and redone', async () => {
  const box = conversation({a: numberedLines(3), 'd/b': 'kept\n'})
  chmodSync(box.path('a'), 0o751)
  const before = box.snapshot()
  const first = await box.create('x/new', 'one\n')
  await box.edit('x/new', 'one', 'two')
  await box.edit('a', 'line 1', 'first')
  await box.move('a', 'y/moved')
  await box.edit('y/moved', 'line 3', 'third')
  await box.move('y/moved', 'again')
  await box.edit('d/b', 'kept', 'edited')
  await box.trash('d')
  const after = box.snapshot()

  const question = (await box.error('undo_change', ALL, {flags: ['--permission-mode', 'normal']})).details
  expect(question.title).toBe(`undo 8 changes since ${first}`)
  expect(question.parts.map(({change, name}) => `${change} ${name}`)).toEqual([
    'modified again',
    'removed x/new',
    'restored d',
    'moved again',
    'modified d/b',
  ])
  expect(question.preview).toContain('move again to a\n')
  expect((await box.data('undo_change', {...ALL, dry_run: true})).diff).toBe(question.preview)
  expect(box.snapshot()).toEqual(after)

  const {change_id, undone} = await box.data('undo_change', ALL, {flags: ['--approve', question.token]})
  expect([box.snapshot(), undone.length]).toEqual([before, 8])
  const {changes} = await box.data('list_changes')
  expect(changes.map(({undone_by}) => undone_by)).toEqual([null, ...undone.map(() => change_id)])
  expect((await box.error('undo_change', ALL)).code).toBe('not_found')

  await box.undo({id: change_id})
  expect(box.snapshot()).toEqual(after)
  for (const _ of undone) await box.undo()
  expect(box.snapshot()).toEqual(before)
})

test('since takes that change and the later ones of its conversation only', async () => {
  const box = conversation({a: '1\n', b: '1\n', c: '1\n'})
  await box.edit('a', '1', '2')
  const since = await box.edit('a', '2', '3')
  await box.data('edit_file', {path: 'b', old_text: '1', new_text: '2'}, {env: {GTOOLS_CONVERSATION: 'other'}})
  await box.edit('c', '1', '2')
  // Some back ends fill in every argument.
  await box.undo({id: '', since, whole_conversation: false, dry_run: false})
  expect(['a', 'b', 'c'].map((name) => box.read(name))).toEqual(['2\n', '2\n', '1\n'])
  await box.undo({id: '', since: '', whole_conversation: true})
  expect(['a', 'b', 'c'].map((name) => box.read(name))).toEqual(['1\n', '2\n', '1\n'])
})

test('one overlap leaves everything as it is, and each is named with its present lines', async () => {
  const box = conversation({a: numberedLines(9), b: numberedLines(9), c: 'old\n'})
  await box.edit('a', 'line 5', 'five')
  box.replace('a', 'line 8', 'mine')
  await box.edit('a', 'line 1\n', 'one\nand\nmore\n')
  await box.edit('b', 'line 2\nline 3', 'two\nthree')
  await box.edit('c', 'old', 'new')
  const before = box.replace('a', 'five', 'FIVE').replace('b', 'two\nthree', '2\n3').snapshot()
  expect(await box.error('undo_change', ALL)).toMatchObject({
    code: 'conflict',
    message: 'b has changed since at lines 2-3, a has changed since at line 7, so none of the 4 changes was undone',
    details: {
      conflicts: [
        {path: 'b', lines: [[2, 3]]},
        {path: 'a', lines: [[7, 7]]},
      ],
    },
  })
  expect(box.snapshot()).toEqual(before)
})

test('what the user has done about a change is no conflict where nothing of it is left', async () => {
  const box = conversation({a: 'one\n'})
  await box.create('x/made', 'text\n')
  await box.edit('x/made', 'text', 'more')
  await box.edit('a', 'one', 'two')
  await box.undo()
  rmSync(box.path('x'), {recursive: true})
  const before = box.write({a: 'mine\n'}).snapshot()
  expect((await box.call('undo_change', ALL)).summary).toMatch(/^undid 2 changes .*, of which nothing was left/)
  expect(box.snapshot()).toEqual(before)
  expect((await box.error('undo_change')).code).toBe('not_found')
})

test('an edit that was undone, and that the user then makes, is theirs', async () => {
  const box = conversation({a: numberedLines(5), b: '1\n'})
  await box.edit('a', 'line 3', 'three')
  box.replace('a', 'line 5', 'mine')
  await box.undo()
  const before = box.replace('a', 'line 3', 'three').snapshot()
  await box.edit('b', '1', '2')
  expect((await box.data('undo_change', ALL)).merged).toEqual([])
  expect(box.snapshot()).toEqual(before)
})

test('a change that another conversation has undone and brought back is undone again', async () => {
  const box = conversation({a: numberedLines(9)})
  const other = {env: {GTOOLS_CONVERSATION: 'other'}}
  await box.data('edit_file', {path: 'a', old_text: 'line 3', new_text: 'three'}, other)
  await box.data('undo_change', {id: await box.edit('a', 'line 7', 'seven')}, other)
  await box.data('undo_change', ALL, other)
  expect(box.read('a')).toContain('seven')
  await box.undo(ALL)
  expect(box.read('a')).toBe(numberedLines(9))
})

test('a buffer edit that was saved, and edited on disk since, is part of the chain', async () => {
  const box = conversation({a: 'one\r\ntwo\r\nthree\r\n'})
  const user = await liveEmacs(box)
  await box.edit('a', 'one', '1')
  await user.type('a', 'typed\n')
  await box.edit('a', 'two', '2')
  await user('(with-current-buffer "a" (save-buffer))')
  await box.edit('a', 'three', '3')
  await box.move('a', 'b')
  await box.data('append_to_buffer', {buffer: 'notes', text: 'new'})
  await box.undo(ALL)
  expect(box.read('a')).toBe('one\r\ntwo\r\nthree\r\ntyped\r\n')
  expect(await user.textOf('a')).toBe('one\ntwo\nthree\ntyped\n')
  expect(await user('(and (get-buffer "notes") t)')).toBeNull()
})

test('a buffer that is gone is passed over, and one that has become private asks', async () => {
  const box = conversation({a: '1\n'})
  const user = await liveEmacs(box)
  for (const name of ['gone', 'mail']) {
    await user.make(name, 'one\n')
    await box.data('edit_buffer', {buffer: name, old_text: 'one', new_text: 'uno'})
  }
  await box.edit('a', '1', '2')
  await user(`(kill-buffer "gone") (with-current-buffer "mail" (setq major-mode 'mail-mode)) nil`)
  const {details} = await box.error('undo_change', ALL, {flags: ['--permission-mode', 'apply']})
  expect(details.reason).toContain('may be private')
  expect((await box.call('undo_change', ALL)).warnings).toEqual([expect.stringContaining('The buffer gone is gone')])
  expect([box.read('a'), await user.textOf('mail')]).toEqual(['1\n', 'one\n'])
})

test('a name in the trash that is used again brings back no other file', async () => {
  const box = conversation({a: 'first\n'})
  await box.trash('a')
  await box.undo()
  await box.create('x/a', 'second\n')
  await box.trash('x/a')
  await box.trash('a')
  await box.undo(ALL)
  expect(box.snapshot()).toEqual(conversation({a: 'first\n'}).snapshot())

  await box.trash('a')
  box.write({'../.local/share/Trash/files/a.2': 'another\n'})
  expect((await box.error('undo_change')).message).toContain('a is no longer in the trash')
})

describe('is refused', () => {
  test.each([
    [{id: 'x', since: 'x'}, 'invalid_input', 'Only one of'],
    [{since: 'x', ...ALL}, 'invalid_input', 'Only one of'],
    [{since: 'x'}, 'not_found', 'There is no change x'],
    [ALL, 'not_found', 'no change to undo in this conversation'],
  ])('for %j', async (args, code, words) => {
    expect(await conversation().error('undo_change', args)).toMatchObject({
      code,
      message: expect.stringContaining(words),
    })
  })

  test('without a conversation, where since still works', async () => {
    const box = conversation({a: '1'})
    box.env.GTOOLS_CONVERSATION = ''
    const since = await box.edit('a', '1', '2')
    await box.edit('a', '2', '3')
    expect((await box.error('undo_change', ALL)).hint).toContain('GTOOLS_CONVERSATION')
    await box.undo({since})
    expect(box.read('a')).toBe('1')
  })

  test.each([
    ['pruned', (folder) => rmSync(folder, {recursive: true}), 'no longer has 1 change'],
    ['damaged', (folder) => writeFileSync(join(folder, 'entry.json'), '{'), 'is damaged'],
  ])('when a change is %s', async (_, spoil, words) => {
    const box = conversation({a: '1', b: '1'})
    spoil(journalFolder(box, await box.edit('a', '1', '2')))
    const since = await box.edit('b', '1', '2')
    expect(await box.error('undo_change', ALL)).toMatchObject({code: 'failed', message: expect.stringContaining(words)})
    await box.undo({since})
    expect([box.read('a'), box.read('b')]).toEqual(['2', '1'])
  })

  test('when a file is outside the roots', async () => {
    const box = conversation({'x/a': '1', 'y/b': '1'})
    await box.edit('y/b', '1', '2')
    await box.edit('x/a', '1', '2')
    expect((await box.error('undo_change', ALL, {flags: ['--root', 'x']})).code).toBe('outside_roots')
    expect(box.read('x/a')).toBe('2')
  })

  test('without a part that another builds on', async () => {
    const box = conversation({a: 'one\n', b: 'one\n'})
    await box.edit('b', 'one', 'two')
    await box.edit('a', 'one', 'two')
    await box.trash('a')
    const flags = ['--permission-mode', 'normal']
    const {token, preview} = (await box.error('undo_change', ALL, {flags})).details
    box.write({[`${box.outside}/amended`]: preview.replace('restore a from the trash\n', '')})
    const amend = [...flags, '--approve', token, '--amendment', `${box.outside}/amended`]
    expect((await box.error('undo_change', ALL, {flags: amend})).message).toContain('builds on a part')
    box.write({[`${box.outside}/amended`]: preview.slice(preview.indexOf('restore a'))})
    await box.data('undo_change', ALL, {flags: amend})
    expect([box.read('a'), box.read('b')]).toEqual(['one\n', 'two\n'])
  })
})

test('after any changes, the undo of the conversation restores every byte, and its undo every change', async () => {
  const index = fc.nat(99)
  const newPath = fc.array(fc.constantFrom('a', 'b', 'd'), {minLength: 1, maxLength: 3}).map((names) => names.join('/'))
  const kind = fc.constantFrom('create', 'edit', 'edit', 'move', 'move', 'move', 'trash', 'folder', 'undo', 'since')
  const property = fc.asyncProperty(
    fc.array(fc.tuple(kind, index, newPath), {minLength: 6, maxLength: 14}),
    async (steps) => {
      const box = conversation({a: 'one\r\ntwo', 'd/a': 'one\n', 'd/d/b': Buffer.from('caf\xe9 cr\xe8me\n', 'latin1')})
      const before = box.snapshot()
      const ids = []
      for (const [number, [kind, index, path]] of steps.entries()) {
        const paths = readdirSync(box.project, {recursive: true}).sort()
        const existing = paths[index % paths.length]
        const id = ids[index % ids.length] ?? 'none'
        const [tool, args] = {
          create: ['write_file', {path, content: `made ${number}\n`}],
          edit: [
            'update_text_file',
            {path: existing, operation: index % 2 ? 'append' : 'prepend', pattern: `${number}`},
          ],
          move: ['move_file', {path: existing, destination: path}],
          trash: ['move_to_trash', {path: existing}],
          folder: ['create_directory', {path}],
          undo: ['undo_change', {id}],
          since: ['undo_change', {since: id}],
        }[kind]
        const {data, error} = await box.call(tool, args)
        expect(error?.details.rollback, error?.message).toBeUndefined()
        if (data?.change_id) ids.push(data.change_id)
      }
      if (!(await expectUndoAndRedo(box, before))) return
      await box.undo(ALL)
      expect(box.snapshot()).toEqual(before)
    },
  )
  await fc.assert(property, {
    seed: 14,
    numRuns: 25,
    endOnFailure: true,
  })
})
