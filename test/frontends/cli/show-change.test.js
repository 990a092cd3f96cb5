import {chmodSync, existsSync, readdirSync, rmSync} from 'node:fs'
import fc from 'fast-check'
import iconv from 'iconv-lite'
import {describe, expect, test} from 'vitest'
import {conversation} from '../../support/conversation.js'
import {liveEmacs} from '../../support/emacs.js'
import {numberedLines} from '../../support/fixtures.js'

const listed = ({parts}) => parts.map(({change, name}) => `${change} ${name}`)

const changedLines = ({diff}) => diff.match(/^[-+](?![-+]{2} ).*/gm) ?? []

async function revert(box, name, hunk) {
  const {key} = (await box.data('show_change')).parts.find((part) => part.name === name)
  return box.call('revert_part', {key, hunk})
}

describe('the diff of a conversation', () => {
  test('has what is left of its changes, each file once', async () => {
    const box = conversation({a: numberedLines(2), b: 'b\n', c: 'c\n', 'd/e': 'e\n', same: '1\n'})
    await box.edit('a', 'line 1', 'first')
    await box.edit('a', 'first', 'one')
    await box.create('x/new', 'draft\n')
    await box.edit('x/new', 'draft', 'final')
    await box.move('x/new', 'x/named')
    await box.edit('b', 'b', 'B')
    await box.move('b', 'between')
    await box.move('between', 'moved')
    await box.trash('d')
    await box.create('scratch', 'text')
    await box.trash('scratch')
    await box.data('create_directory', {path: 'empty'})
    await box.edit('same', '1', '2')
    await box.edit('same', '2', '1')
    await box.edit('c', 'c', 'C')
    await box.undo()
    const {summary, data, warnings} = await box.call('show_change')
    expect([summary, warnings]).toEqual(['5 files changed (+3 -2)', []])
    expect(listed(data)).toEqual([
      'modified a',
      'trashed d',
      'created empty',
      'moved b → moved',
      'modified moved',
      'created x/named',
    ])
    expect(data.diff).toBe(`--- a/a
+++ b/a
@@ -1,2 +1,2 @@
-line 1
+one
 line 2
move d (a folder of 1 entry) to the trash
create the folder empty
move b to moved
--- a/moved
+++ b/moved
@@ -1 +1 @@
-b
+B
--- /dev/null
+++ b/x/named
@@ -0,0 +1 @@
+final
`)
    const elsewhere = {env: {GTOOLS_CONVERSATION: ''}}
    expect((await box.data('show_change', {}, elsewhere)).diff).toBe(data.diff)
    const pages = await box.pages('show_change', {conversation: 'chat'}, {...elsewhere, flags: ['--budget', '300']})
    expect(pages.map((page) => page.data.diff).join('')).toBe(data.diff)
  })

  test('has nothing that the user has typed, and says where that hides a change', async () => {
    const box = conversation({a: numberedLines(9)})
    await box.edit('a', 'line 2', 'two')
    box.replace('a', 'line 3', 'mine')
    await box.edit('a', 'line 8', 'eight')
    await box.create('new', 'one\ntwo\nthree\n')
    box.replace('a', 'eight', 'my eight').replace('new', 'two', 'my two')
    const {data, warnings} = await box.call('show_change')
    expect(changedLines(data)).toEqual(['-line 2', '+two', '+one', '+three'])
    expect(warnings).toEqual([
      expect.stringContaining('new has changed since at line 2'),
      expect.stringContaining('a has changed since at line 8'),
    ])
    await revert(box, 'a')
    await revert(box, 'new')
    expect(box.read('a')).toBe(numberedLines(9).replace('line 3', 'mine').replace('line 8', 'my eight'))
    expect(box.read('new')).toBe('my two\n')
    expect((await box.call('show_change')).summary).toBe('nothing is changed')
  })

  test('has unsaved buffers, and is reverted in them', async () => {
    const box = conversation({a: 'one\ntwo\n'})
    const user = await liveEmacs(box)
    await box.edit('a', 'one', 'uno')
    await user.type('a', 'typed\n')
    await box.edit('a', 'two', 'dos')
    await box.data('append_to_buffer', {buffer: 'notes', text: 'new\n'})
    const data = await box.data('show_change')
    expect(data.parts).toMatchObject([
      {buffer: 'a', change: 'modified'},
      {buffer: 'notes', change: 'created'},
    ])
    expect(changedLines(data)).toEqual(['-one', '-two', '+uno', '+dos', '+new'])
    await revert(box, 'a')
    await revert(box, 'notes')
    expect([await user.textOf('a'), box.read('a')]).toEqual(['one\ntwo\ntyped\n', 'uno\ntwo\n'])
    expect(await user('(and (get-buffer "notes") t)')).toBeNull()
    expect((await box.data('show_change')).parts).toEqual([])
  })

  test('leaves out what is beyond the roots, and says so', async () => {
    const box = conversation({'x/a': '1', 'y/b': '1'})
    await box.edit('x/a', '1', '2')
    await box.edit('y/b', '1', '2')
    const {data, warnings} = await box.call('show_change', {}, {flags: ['--root', 'x']})
    expect([listed(data), warnings]).toEqual([['modified x/a'], [expect.stringMatching(/^Not shown: .*outside/)]])
  })

  test.each([
    [{id: 'x', conversation: 'chat'}, 'invalid_input'],
    [{conversation: 'unknown'}, 'not_found'],
  ])('is refused for %j', async (args, code) => {
    expect((await conversation().error('show_change', args)).code).toBe(code)
  })
})

describe('a revert', () => {
  const remove = (box) => rmSync(box.path('a'))
  test.each([
    ['a trashing', (box) => box.trash('a'), 'a', (box) => box.write({a: 'mine\n'})],
    ['two moves', (box) => box.move('a', 'x').then(() => box.move('x', 'y')), 'a → y', remove],
    ['an edit', (box) => box.edit('a', 'one', 'two'), 'a', remove],
    ['an edit that the user makes again', (box) => box.edit('a', 'one', 'two'), 'a', (box) => box.write({a: 'two\n'})],
    [
      'a new file',
      (box) => box.create('x/n', '1').then(() => box.edit('x/n', '1', '2')),
      'x/n',
      (box) => box.write({'x/n': '2'}),
    ],
  ])('of %s leaves that file to the user', async (_, change, part, meddle) => {
    const box = conversation({a: 'one\n', b: 'one\n'})
    await change(box)
    await revert(box, part)
    meddle(box)
    const before = box.snapshot()
    await box.edit('b', 'one', 'two')
    const {data, warnings} = await box.call('show_change')
    expect([listed(data), warnings]).toEqual([['modified b'], []])
    await box.undo({whole_conversation: true})
    expect(box.snapshot()).toEqual(before)
  })

  test.each([
    ['CRLF and no final newline', 'utf8', numberedLines(20).replaceAll('\n', '\r\n').trimEnd()],
    ['UTF-16', 'utf-16be', `\ufeff${numberedLines(20)}`],
    ['Latin-1', 'latin1', numberedLines(20, 'déjà prêt, line')],
  ])('of one hunk keeps %s, and can be undone', async (_, encoding, text) => {
    const bytes = (content) => iconv.encode(content, encoding)
    const box = conversation({a: bytes(text)})
    await box.edit('a', 'line 1\n', 'one\nmore\n')
    await box.edit('a', 'line 20', 'twenty')
    const before = box.snapshot()
    const {summary, data} = await revert(box, 'a', 1)
    expect(summary).toMatch(/^reverted hunk 1 of a/)
    expect(box.read('a', null)).toEqual(bytes(text.replace('line 20', 'twenty')))
    expect(changedLines(await box.data('show_change'))).toHaveLength(2)
    await box.undo({id: data.change_id})
    expect(box.snapshot()).toEqual(before)
    await revert(box, 'a', 2)
    await box.undo({whole_conversation: true})
    expect(box.read('a', null)).toEqual(bytes(text))
  })

  test('of a new file takes its folders along, and its undo restores the mode', async () => {
    const box = conversation()
    await box.create('x/y/new', 'text')
    chmodSync(box.path('x/y/new'), 0o700)
    const before = box.snapshot()
    const {data} = await revert(box, 'x/y/new')
    expect(box.snapshot()).toEqual({})
    await box.undo({id: data.change_id})
    expect(box.snapshot()).toEqual(before)
  })

  test('is refused for a diff that is out of date, a hunk that it lacks, and a name that is taken', async () => {
    const box = conversation({a: 'one\ntwo\n', b: ''})
    await box.edit('a', 'one', 'uno')
    await box.trash('b')
    const [{key}] = (await box.data('show_change')).parts
    const before = box.replace('a', 'two', 'mine').write({b: 'mine'}).snapshot()
    expect((await box.error('revert_part', {key})).message).toContain('The diff has changed')
    expect((await revert(box, 'a', 2)).error.message).toBe('The diff of a has 1 hunk')
    expect((await revert(box, 'b')).error.message).toContain('b exists again')
    expect(box.snapshot()).toEqual(before)
  })

  test('waits for the folder that a file belongs in, which shows even if the conversation made it', async () => {
    const box = conversation({'d/a': 'a', b: 'b'})
    await box.trash('d/a')
    await box.trash('d')
    await box.move('b', 'new/b')
    await box.trash('new')
    expect(listed(await box.data('show_change'))).toEqual(['trashed d', 'trashed d/a', 'trashed new'])
    expect((await revert(box, 'd/a')).error.message).toBe('d/a belongs in d, which is in the trash')
    for (const name of ['d', 'd/a', 'new', 'b → new/b']) await revert(box, name)
    expect(box.snapshot()).toEqual(conversation({'d/a': 'a', b: 'b'}).snapshot())
  })

  test('of each part in turn restores every file, after any changes', async () => {
    const kind = fc.constantFrom('create', 'edit', 'move', 'move', 'trash')
    const steps = fc.array(fc.tuple(kind, fc.nat(99), fc.constantFrom('', 'd/', 'x/')), {minLength: 3, maxLength: 7})
    const property = fc.asyncProperty(steps, async (steps) => {
      const box = conversation({a: 'one\r\ntwo', 'd/a': 'one\n', 'd/e/b': 'b\n'})
      const before = box.snapshot()
      for (const [number, [kind, index, wanted]] of steps.entries()) {
        // A folder that ends up inside its own namesake cannot go back in one step.
        const folder = existsSync(box.path('d')) ? wanted : 'x/'
        const paths = readdirSync(box.project, {recursive: true}).sort()
        const path = paths[index % paths.length]
        await box.call(
          ...{
            create: ['write_file', {path: `${folder}new${number}`, content: 'made\n'}],
            edit: ['update_text_file', {path, operation: 'prepend', pattern: `${number}`}],
            move: ['move_file', {path, destination: `${folder}moved${number}`}],
            trash: ['move_to_trash', {path}],
          }[kind],
        )
      }
      for (let {parts} = await box.data('show_change'); parts.length > 0; {parts} = await box.data('show_change')) {
        const results = []
        for (const {key} of parts) if (!results.at(-1)?.ok) results.push(await box.call('revert_part', {key}))
        expect(results.at(-1).error).toBeNull()
      }
      expect(box.snapshot()).toEqual(before)
    })
    await fc.assert(property, {seed: 14, numRuns: 10})
  })
})
