// What the answer to a written change says in place of its diff.
import {expect, test} from 'vitest'
import {repository, sandbox} from '../../support/sandbox.js'

const numbered = (length) => Array.from({length}, (_, index) => `line ${index + 1}\n`).join('')
const belowSummary = async (box, tool, args) => (await box.text(tool, args)).replace(/^.*\n/, '')

test.each([
  ['line 3\n', 'three\nand a half\n', 'now at lines 3-4'],
  ['line 3\n', '', 'removed former line 3'],
  ['line 1\n', '', 'removed former line 1'],
  ['line 2\nline 3\nline 4\nline 5\n', 'two\nmore\nline 3\nline 5\n', 'now at lines 2-3; removed former line 4'],
])('an edit of %j to %j gives only its place', async (old_text, new_text, place) => {
  const box = sandbox({'a.txt': numbered(9)})
  expect(await belowSummary(box, 'edit_file', {path: 'a.txt', old_text, new_text})).toBe(`a.txt: ${place}\n`)
})

test.each(['\r\n', '\r'])('lines that end in %j are numbered as read_file numbers them', async (end) => {
  const box = sandbox({'a.txt': numbered(5).replaceAll('\n', end)})
  const edit = {path: 'a.txt', old_text: 'line 4', new_text: 'four'}
  expect(await belowSummary(box, 'edit_file', edit)).toBe('a.txt: now at line 4\n')
})

test('an edit of 20 files takes a line for each, and its data has the whole diff', async () => {
  const paths = Array.from({length: 20}, (_, index) => `f${index}.txt`)
  const box = sandbox(Object.fromEntries(paths.map((path) => [path, numbered(9)])))
  const edits = (old_text, new_text) => ({edits: paths.map((path) => ({path, old_text, new_text}))})
  const lines = paths.map((path) => `${path}: now at line 5 (+1 -1)\n`)
  expect(await belowSummary(box, 'edit_files', edits('line 5', 'five'))).toBe(lines.join(''))

  const {diff} = await box.data('edit_files', {...edits('five', 'FIVE'), dry_run: true})
  expect(diff.match(/^\+FIVE$/gm)).toHaveLength(20)
  expect(await box.call('edit_files', edits('five', 'FIVE'))).toMatchObject({truncated: false, data: {diff}})
})

test('a dry run still shows its diff', async () => {
  const edit = {path: 'a.txt', old_text: 'line 2', new_text: 'two', dry_run: true}
  expect(await sandbox({'a.txt': numbered(3)}).text('edit_file', edit)).toContain('\n-line 2\n+two\n')
})

test('a new file is not echoed', async () => {
  const text = await sandbox().text('write_file', {path: 'new/a.txt', content: numbered(3)})
  expect(text).toMatch(/^created new\/a.txt \(\+3 -0\); written as change \w+\n$/)
})

test('lines that the call has not named are quoted when they go', async () => {
  const box = sandbox({'a.txt': numbered(3), 'b.txt': numbered(3), 'c.txt': numbered(30)})
  expect(await belowSummary(box, 'write_file', {path: 'a.txt', content: 'line 1\ntwo\n', overwrite: true})).toBe(
    'a.txt: now at line 2\n-line 2\n-line 3\n',
  )
  expect(await belowSummary(box, 'update_text_file', {path: 'b.txt', operation: 'delete-lines', pattern: '3'})).toBe(
    'b.txt: removed former line 3\n-line 3\n',
  )
  expect(await belowSummary(box, 'write_file', {path: 'c.txt', content: 'all new\n', overwrite: true})).toMatch(
    /\n-line 20\nMore lines were removed; undo_change with dry_run shows them all\.\n$/,
  )
})

test('a file that is emptied is said to be empty', async () => {
  const args = {path: 'a.txt', content: '', overwrite: true}
  expect(await belowSummary(sandbox({'a.txt': 'last\n'}), 'write_file', args)).toBe('a.txt: now empty\n-last\n')
})

test('a paragraph that moves within a long file counts as no more than its lines', async () => {
  const paragraphs = Array.from({length: 4000}, (_, index) => `${`Paragraph ${index}`.padEnd(50, '.')}\n\n`)
  const moved = paragraphs.slice(10, 15)
  const content = paragraphs
    .toSpliced(10, 5)
    .toSpliced(3900, 0, ...moved)
    .join('')
  const data = await sandbox({'a.txt': paragraphs.join('')}).data('write_file', {
    path: 'a.txt',
    content,
    overwrite: true,
  })
  expect(data).toMatchObject({added: 10, deleted: 10})
})

test('a list of places that is not whole says so', async () => {
  const box = sandbox({'a.txt': 'left\nstays\n'.repeat(25)})
  const text = await belowSummary(box, 'edit_file', {
    path: 'a.txt',
    old_text: 'left',
    new_text: 'right',
    replace_all: true,
  })
  expect(text).toMatch(/^a.txt: now at lines 1, 3, .*, 39; more places follow \(undo_change .*\)\n$/)
})

test('a rename gives only its places, also where one name starts with the other', async () => {
  const box = repository({'a.el': '(defun my-parse-all ())\n\n(my-parse-all)\n'})
  const rename = {path: 'a.el', symbol: 'my-parse-all', new_name: 'my-parse'}
  expect(await belowSummary(box, 'rename_symbol', rename)).toMatch(/^a.el: now at lines 1, 3\n(?!\+)/)
})

test('code that had to be indented is not echoed, but the summary says so', async () => {
  const box = repository({'a.py': 'class A:\n    def f(self):\n        return 1\n'})
  const edit = {path: 'a.py', symbol: 'A/f', operation: 'replace', text: 'def f(self):\n    return 2'}
  const text = await box.text('edit_symbol', edit)
  expect(text).toMatch(/, indented to fit \(\+1 -1\).*\na.py: now at line 3\n- {8}return 1\n/)
  expect(text).not.toContain('return 2')
})
