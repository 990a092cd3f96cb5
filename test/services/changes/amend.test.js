import {join} from 'node:path'
import {describe, expect, test} from 'vitest'
import {sandbox} from '../../support/sandbox.js'

const NORMAL = ['--permission-mode', 'normal']
const GAP = '1\n2\n3\n4\n5\n6\n7\n'
const TWICE = `old a\n${GAP}old b\n`
const REPLACE = {path: 'a', old_text: 'old', new_text: 'new', replace_all: true}
const BOTH_FILES = {edits: [REPLACE, {...REPLACE, path: 'b'}]}

const dropLastHunk = (preview) => preview.slice(0, preview.lastIndexOf('\n@@ ') + 1)
const dropFile = (name) => (preview) =>
  preview
    .split(/^(?=--- )/m)
    .filter((part) => !part.split('\n', 2).some((line) => line.endsWith(`/${name}`)))
    .join('')
const replacing = (old, replacement) => (preview) => {
  expect(preview).toMatch(old)
  return preview.replace(old, replacement)
}

/** Asks, and returns the flags that approve the preview as `edit` leaves it. */
async function flagsToAmend(box, tool, args, edit) {
  const {token, preview} = (await box.error(tool, args, {flags: NORMAL})).details
  const file = join(box.outside, 'amendment')
  box.write({[file]: edit(preview)})
  return {flags: [...NORMAL, '--approve', token, '--amendment', file]}
}

const amend = async (box, tool, args, edit) => box.call(tool, args, await flagsToAmend(box, tool, args, edit))

test('a question lists the parts of its preview', async () => {
  const box = sandbox({a: TWICE, b: 'old\n'})
  const {parts, preview} = (await box.error('edit_files', BOTH_FILES, {flags: NORMAL})).details
  expect(parts).toEqual([
    {name: 'a', change: 'modified', path: box.path('a'), buffer: null, lines: 14, added: 2, deleted: 2},
    {name: 'b', change: 'modified', path: box.path('b'), buffer: null, lines: 5, added: 1, deleted: 1},
  ])
  expect(preview.split('\n')[14]).toBe('--- a/b')
})

test('the model is told what was really written, and it is one change that can be undone', async () => {
  const box = sandbox({a: TWICE, b: 'old\n'})
  const before = box.snapshot()
  const edit = (preview) => dropLastHunk(dropFile('b')(preview)).replace('+new a\n', '+mine\n+and more\n')
  const {summary, data, warnings} = await amend(box, 'edit_files', BOTH_FILES, edit)
  expect([box.read('a'), box.read('b')]).toEqual([`mine\nand more\n${GAP}old b\n`, 'old\n'])
  expect(summary).toBe(`changed a, as amended by the user (+2 -1); written as change ${data.change_id}`)
  expect(warnings).toEqual([expect.stringContaining('dropped the hunk at a:9; edited the hunk at a:1; dropped b.')])
  expect(data).toEqual({
    written: true,
    change_id: data.change_id,
    files: [{path: 'a', change: 'modified'}],
    buffers: [],
    amendments: [
      {action: 'dropped', part: 'a', line: 9},
      {action: 'edited', part: 'a', line: 1},
      {action: 'dropped', part: 'b', line: null},
    ],
    added: 2,
    deleted: 1,
    diff: '--- a/a\n+++ b/a\n@@ -1,4 +1,5 @@\n-old a\n+mine\n+and more\n 1\n 2\n 3\n',
  })
  expect((await box.data('list_changes')).changes).toMatchObject([{summary: 'changed a, as amended by the user'}])
  await box.data('undo_change')
  expect(box.snapshot()).toEqual(before)
})

test('an amended change is logged as approved', async () => {
  const box = sandbox({a: TWICE})
  box.env.GTOOLS_CONVERSATION = 'chat'
  const {summary} = await amend(box, 'edit_file', REPLACE, dropLastHunk)
  expect((await box.data('transcript')).items.at(-1)).toMatchObject({
    decision: 'approved',
    title: expect.stringContaining(summary),
  })
})

test('a preview that comes back as it was is no amendment', async () => {
  const {summary} = await amend(sandbox({a: TWICE}), 'edit_file', REPLACE, (preview) => `${preview}\n`)
  expect(summary).toMatch(/^replaced 2 matches in a/)
})

test.each([
  ['nothing', () => ''],
  ['only a heading', (preview) => preview.split('@@')[0]],
  ['no change', (preview) => preview.replace(/^\+new.*\n/gm, '').replace(/^-old/gm, ' old')],
])('to leave %s is to refuse', async (_, edit) => {
  const box = sandbox({a: TWICE})
  const {error} = await amend(box, 'edit_file', REPLACE, edit)
  expect([error.code, error.message, box.read('a')]).toEqual([
    'denied',
    'The user refused to replace 2 matches in a, by dropping all of it',
    TWICE,
  ])
})

describe('all other bytes stay', () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le')
  const latin1 = (text) => Buffer.from(text, 'latin1')
  const addLines = replacing(/^\+\ufeff?new.*\r?\n/m, '+né\n+two\n')

  test.each([
    ['CRLF', 'x\r\nold\r\ny\r\n', addLines, 'x\r\nné\r\ntwo\r\ny\r\n'],
    ['mixed line ends', 'x\nold\r\ny\n', addLines, 'x\nné\r\ntwo\r\ny\n'],
    ['CR', 'x\rold\ry\r', replacing('new\r', 'mine\r'), 'x\rmine\ry\r'],
    [
      'a diff without its CRs',
      'x\r\nold\r\n',
      (preview) => addLines(preview).replaceAll('\r', ''),
      'x\r\nné\r\ntwo\r\n',
    ],
    ['a byte order mark', '\ufeffx\nold\n', replacing(/^ \ufeffx/m, '+top\n$&'), '\ufefftop\nx\nnew\n'],
    ['UTF-16', utf16('old\r\nü\r\n'), addLines, utf16('né\r\ntwo\r\nü\r\n')],
    ['Latin-1', latin1('# coding: latin-1\nü\nold\n'), addLines, latin1('# coding: latin-1\nü\nné\ntwo\n')],
    [
      'invalid bytes',
      latin1('\xef\xbb\xbf\n\xff\nold \xfe\n'),
      replacing('+new', '+mine'),
      latin1('\xef\xbb\xbf\n\xff\nmine \xfe\n'),
    ],
    ['no last line end', 'x\nold', replacing('+new', '+mine'), 'x\nmine'],
    ['a last line that is kept', 'x\nold', replacing('-old', ' old'), 'x\nold\nnew'],
    [
      'blank context that has lost its space',
      'x\n\nold\n',
      replacing(/^ \n-old\n\+new/m, '\n-old\n+mine'),
      'x\n\nmine\n',
    ],
  ])('%s', async (_, before, edit, after) => {
    const box = sandbox({a: before})
    expect((await amend(box, 'edit_file', REPLACE, edit)).error).toBeNull()
    expect(box.read('a', 'latin1')).toBe(Buffer.from(after).toString('latin1'))
  })

  test('a NUL that a client was shown as ␀', async () => {
    const box = sandbox({a: TWICE})
    await amend(box, 'edit_file', {...REPLACE, new_text: '\0'}, (preview) => dropLastHunk(preview).replace('\0', '␀'))
    expect(box.read('a')).toBe(`\0 a\n${GAP}old b\n`)
  })
})

test('a new file is written as it was edited, in the encoding and with the line ends that were proposed', async () => {
  const box = sandbox()
  const args = {path: 'd/new', content: 'one\r\ntwo\r\n', encoding: 'utf-16le'}
  await amend(box, 'write_file', args, replacing('+two\r', '+2\n+three'))
  expect(box.read('d/new', 'utf16le').replace('\ufeff', '')).toBe('one\r\n2\r\nthree\r\n')
})

test('lines that look like the heading of another file are lines', async () => {
  const box = sandbox({a: `-- a/b\n${GAP}old\n`, b: 'old\n'})
  const edits = [{path: 'a', old_text: '-- a/b', new_text: '++ b/b'}, ...BOTH_FILES.edits]
  await amend(box, 'edit_files', {edits}, replacing(/\+new\n$/, '+mine\n'))
  expect([box.read('a'), box.read('b')]).toEqual([`++ b/b\n${GAP}new\n`, 'mine\n'])
})

test.each([
  ['another file', (preview) => `${preview}--- a/b\n+++ b/b\n@@ -1 +1 @@\n-old\n+new\n`, 15, 'is no heading'],
  ['another heading', (preview) => preview.replaceAll('/a\n', '/b\n'), 1, 'is no heading'],
  ['a step', (preview) => `move b to the trash\n${preview}`, 1, 'is no heading'],
  ['a file twice', (preview) => preview + preview, 15, 'twice'],
  ['an unmarked line', replacing('+new a', 'new a'), 5, 'starts with none'],
  ['edited context', replacing(' 2\n', ' two\n'), 7, 'Line 3 of the old text is "2"'],
  ['a deleted - line', replacing('-old a\n', ''), 5, 'Line 1 of the old text is "old a"'],
  ['a hunk out of place', replacing('@@ -6', '@@ -2'), 9, 'out of place'],
  ['a hunk past the end', replacing('@@ -6', '@@ -60'), 9, 'out of place'],
])('with %s nothing is written, and the question stays open', async (_, edit, line, message) => {
  const box = sandbox({a: TWICE, b: 'old\n'})
  const before = box.snapshot()
  const {error} = await amend(box, 'edit_file', REPLACE, edit)
  expect([error.code, error.details.amendment_error]).toMatchObject([
    'approval_required',
    {line, message: expect.stringContaining(message)},
  ])
  expect(box.snapshot()).toEqual(before)
  await box.data('edit_file', REPLACE, {flags: [...NORMAL, '--approve', error.details.token]})
})

test('text that the encoding cannot hold is a mistake to mend', async () => {
  const box = sandbox({a: Buffer.from('# coding: latin-1\nü\nold\n', 'latin1')})
  const {error} = await amend(box, 'edit_file', REPLACE, replacing('+new', '+日本'))
  expect(error.details.amendment_error.message).toContain('cannot hold "日"')
})

test('the token still checks the content, and a rule still denies', async () => {
  const box = sandbox({a: TWICE})
  const options = await flagsToAmend(box, 'edit_file', REPLACE, dropLastHunk)
  expect((await box.write({a: `${TWICE}more\n`}).error('edit_file', REPLACE, options)).code).toBe('conflict')
  box.write({a: TWICE}).configure({permissions: {deny: [{effect: 'write'}]}})
  expect((await box.error('edit_file', REPLACE, options)).code).toBe('denied')
})

test('a move is kept or dropped whole', async () => {
  const box = sandbox({a: 'x'})
  const move = {path: 'a', destination: 'd/b'}
  expect((await amend(box, 'move_file', move, replacing('d/b', 'c'))).error.details.amendment_error.line).toBe(1)
  expect((await amend(box, 'move_file', move, () => '')).error.code).toBe('denied')
  expect((await amend(box, 'move_file', move, (preview) => preview)).summary).toMatch(/^moved a to d\/b/)
})

test('an undo in part does not count as the undoing of its change', async () => {
  const box = sandbox({a: TWICE})
  await box.data('edit_file', REPLACE)
  await amend(box, 'undo_change', {}, dropLastHunk)
  expect(box.read('a')).toBe(`old a\n${GAP}new b\n`)
  await box.data('undo_change')
  await box.data('undo_change')
  expect(box.read('a')).toBe(TWICE)
})

test('an undo that would lose invalid bytes cannot be made in part', async () => {
  const box = sandbox({a: Buffer.from(`\xef\xbb\xbftop\n\xff\n${GAP}old\n`, 'latin1')})
  await box.data('write_file', {path: 'a', content: `top\n${GAP}new\n`, overwrite: true})
  expect((await amend(box, 'undo_change', {}, dropLastHunk)).error.message).toContain('cannot be made in part')
})

test('an amendment needs a token, a file of UTF-8 and a change, and is no argument', async () => {
  const box = sandbox({a: TWICE, diff: '', bytes: Buffer.from([0xff])})
  const messageFor = async (tool, args, ...flags) => (await box.error(tool, args, {flags})).message
  const amending = (name) => ['--approve', 'token', '--amendment', box.path(name)]
  expect(await messageFor('edit_file', REPLACE, '--yes', '--amendment', box.path('diff'))).toContain('needs the token')
  expect(await messageFor('edit_file', REPLACE, ...amending('absent'))).toContain('cannot be read')
  expect(await messageFor('edit_file', REPLACE, ...amending('bytes'))).toContain('cannot be read')
  expect(await messageFor('read_file', {path: 'a'}, ...amending('diff'))).toContain('cannot be amended')
  expect((await box.error('edit_file', {...REPLACE, amendment: box.path('diff')})).code).toBe('invalid_input')
  expect(box.read('a')).toBe(TWICE)
})
