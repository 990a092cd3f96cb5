import {execFileSync} from 'node:child_process'
import {chmodSync, chownSync, linkSync, lstatSync, statSync, truncateSync} from 'node:fs'
import iconv from 'iconv-lite'
import {expect, test} from 'vitest'
import {numberedLines, privateKey} from '../support/fixtures.js'
import {sandbox, UNPRIVILEGED} from '../support/sandbox.js'

const edit = (box, old_text, new_text, more, options) =>
  box.call('edit_file', {path: 'a', old_text, new_text, ...more}, options)
const bytes = (text) => Buffer.from(text, 'latin1')

test.each([
  ['only the exact case', 'valid ID id\n', ' id', ' key', 'valid ID key\n'],
  ['text that is no pattern', 'a.*b\n', '.*', "$& \\1 $'", "a$& \\1 $'b\n"],
  ['to nothing', 'a b\n', ' b', '', 'a\n'],
  ['across CRLF', 'a\r\nb\r\nc', 'a\nb', 'x\ny\nz', 'x\r\ny\r\nz\r\nc'],
  ['a line added to CRLF', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['across mixed ends', 'a\r\nb\nc\r\nd\n', 'a\nb\nc\nd', 'A\nB\nC\nD', 'A\r\nB\nC\r\nD\n'],
  ['around lines that stay', 'a\r\nb\nc\r\n', 'a\nb\nc\n', 'x\ny\nb\nz\n', 'x\r\ny\r\nb\nz\r\n'],
  ['across CR', 'a\rb\r', 'a\nb', 'x\ny\nz', 'x\ry\rz\r'],
  ['CRLF that is spelt out', 'a\r\nb\r\n', 'a\r\n', 'a\n', 'a\nb\r\n'],
  ['CRLF that the file lacks', 'a\nb\n', 'a\r\nb', 'x\r\ny', 'x\ny\n'],
  ['after a BOM', '\xef\xbb\xbfa\n', 'a', 'b', '\xef\xbb\xbfb\n'],
  ['in Windows-1252', 'caf\xe9 \x80\n', 'café €', 'thé “€”', 'th\xe9 \x93\x80\x94\n', 'windows-1252'],
  [
    'around invalid bytes',
    '\xc3\xa9\xc3\xa9\xc3\xa9 a\xe2\x82b \xff\n',
    'a\ufffdb',
    'x\ufffdy',
    '\xc3\xa9\xc3\xa9\xc3\xa9 x\xe2\x82y \xff\n',
    'utf-8',
  ],
  ['one emoji to another', '\xf0\x9f\x98\x80', '😀', '😁', '\xf0\x9f\x98\x81'],
])('replaces %s', async (_, before, old_text, new_text, after, encoding) => {
  const box = sandbox({a: bytes(before)})
  expect((await edit(box, old_text, new_text, {encoding})).error).toBeNull()
  expect(box.read('a', 'latin1')).toBe(after)
})

test('does not take the second byte of a character for a match', async () => {
  const text = '-*- coding: sjis -*-\n表 \\\n'
  const box = sandbox({a: iconv.encode(text, 'shift_jis')})
  await edit(box, '\\', '/')
  expect(box.read('a', null)).toEqual(iconv.encode(text.replace('\\', '/'), 'shift_jis'))
})

test('shows the diff of the real bytes, which patch applies', async () => {
  const before = '\ufeffone\r\ntwo\r\nthree'
  const box = sandbox({a: before})
  const {data, summary} = await edit(box, 'three', '3')
  expect(summary).toMatch(/^replaced 1 match in a \(\+1 -1\); written as change \w+$/)
  execFileSync('git', ['apply', '--reverse'], {cwd: box.project, env: box.env, input: data.diff})
  expect(box.read('a')).toBe(before)
})

test('several matches are ambiguous, with their lines, unless all are wanted', async () => {
  const box = sandbox({a: 'x\nxx\ny\nx\n'})
  expect((await edit(box, 'x', 'z')).error).toMatchObject({code: 'ambiguous', details: {lines: [1, 2, 4]}})
  expect((await edit(box, 'x', 'xx', {replace_all: true})).data.count).toBe(4)
  expect(box.read('a')).toBe('xx\nxxxx\ny\nxx\n')
  expect((await edit(sandbox({a: 'aaa'}), 'aa', 'b')).error.code).toBe('ambiguous')
})

test.each([
  ['if (ready) {\n  launch(rocket)', 'white space'],
  ['IF (READY) {', 'case'],
  ['21: if (ready) {', 'line numbers'],
  ['if (raedy) {\n\tlaunch(rockets)', 'nearest'],
])('no match for %j shows the nearest text', async (old_text, diagnosis) => {
  const box = sandbox({a: `${numberedLines(20)}if (ready) {\n\tlaunch(rocket)\n}\n`})
  const {code, hint} = (await edit(box, old_text, 'x')).error
  expect([code, hint]).toEqual([
    'no_match',
    expect.stringMatching(new RegExp(`${diagnosis}.*\n21: if \\(ready\\) \\{`)),
  ])
})

test('an edit that changes nothing says so, and is not journalled', async () => {
  expect(await edit(sandbox({a: 'x'}), 'x', 'x')).toMatchObject({
    summary: expect.stringMatching(/^nothing written/),
    data: {change_id: null},
  })
})

test.each([
  ['empty old_text', 'x', '', 'y', 'invalid_input'],
  ['half a character', '😀', '\ud83d', 'y', 'invalid_input'],
  ['text that the encoding cannot hold', bytes('caf\xe9'), 'caf', '日本', 'invalid_input'],
  ['a cookie that would garble the file', bytes('-*- coding: latin-1 -*-\n\xe9'), 'latin-1', 'utf-8', 'invalid_input'],
  ['text that would pass for UTF-8', bytes('caf\xe9 x'), 'x', 'É”', 'invalid_input'],
  ['a binary file', bytes('x\0\0\x01'), 'x', 'y', 'binary_file'],
  ['a private key', privateKey('x'), 'x', 'y', 'denied'],
])('refuses %s', async (_, content, old_text, new_text, code) => {
  const box = sandbox({a: content})
  expect((await edit(box, old_text, new_text)).error.code).toBe(code)
  expect(box.read('a', null)).toEqual(Buffer.from(content))
})

test('refuses a read-only file, also to root, and one over 100 MiB', async () => {
  const box = sandbox({a: 'x'})
  chmodSync(box.path('a'), 0o444)
  expect((await edit(box, 'x', 'y')).error).toMatchObject({code: 'denied', message: 'a is read-only'})
  chmodSync(box.path('a'), 0o644)
  truncateSync(box.path('a'), 100 * 2 ** 20 + 1)
  expect((await edit(box, 'x', 'y')).error.code).toBe('too_large')
})

test('keeps the mode, symbolic links and hard links', async () => {
  const box = sandbox({real: 'one', a: {link: 'real'}})
  chmodSync(box.path('real'), 0o2751)
  await edit(box, 'one', 'two')
  linkSync(box.path('real'), box.path('twin'))
  await edit(box, 'two', '3')
  expect([box.read('real'), box.read('twin'), lstatSync(box.path('a')).isSymbolicLink()]).toEqual(['3', '3', true])
  expect(statSync(box.path('real')).mode & 0o7777).toBe(0o2751)
})

test('keeps extended attributes and access control lists', async () => {
  const box = sandbox({a: 'one'})
  const shell = (script) => execFileSync('sh', ['-ec', script], {cwd: box.project, encoding: 'utf8'})
  const attributes = () => shell('getfattr --dump --match=- a')
  shell('setfattr -n user.tag -v red a; setfacl -m u:65534:r a')
  const before = attributes()
  await edit(box, 'one', 'two')
  expect([box.read('a'), attributes()]).toEqual(['two', before])
})

test.runIf(process.getuid() === 0).each([[[]], [['setpriv', '--bounding-set=-chown']]])(
  'keeps the owner (%j)',
  async (through) => {
    const box = sandbox({a: 'one'})
    chownSync(box.path('a'), 1234, 5678)
    await edit(box, 'one', 'two', {}, {through})
    expect([box.read('a'), statSync(box.path('a'))]).toMatchObject(['two', {uid: 1234, gid: 5678}])
  },
)

test('edits a file in a folder that cannot be written', async () => {
  const box = sandbox({a: 'one'})
  chmodSync(box.project, 0o555)
  await edit(box, 'one', 'two', {}, {through: UNPRIVILEGED})
  expect(box.read('a')).toBe('two')
})

test('cuts the diff of a large change to the budget, but never a preview', async () => {
  const box = sandbox({a: numberedLines(50_000)})
  const args = {path: 'a', old_text: 'line', new_text: 'row', replace_all: true}
  const {details} = await box.error('edit_file', args, {flags: ['--budget', '500', '--permission-mode', 'normal']})
  expect(details.preview).toMatch(/\+row 50000\n$/)
  expect(
    (await box.text('edit_file', {...args, dry_run: true}, {flags: ['--budget', '500']})).length,
  ).toBeLessThanOrEqual(500)
  expect(await box.call('edit_file', args)).toMatchObject({
    truncated: true,
    next: null,
    data: {added: 50_000, deleted: 50_000},
  })
  expect(box.read('a')).toBe(numberedLines(50_000, 'row'))
})

test.each([
  ['the cafe\u0301', 'accents are composed'],
  ['the\u00a0café', 'no-break space'],
])('a few words that only look like %j get their cause named', async (stored, cause) => {
  const box = sandbox({a: `First line.\nBuy all the seeds that we need at ${stored} on the corner.\n`})
  expect(await box.error('edit_file', {path: 'a', old_text: 'the café', new_text: ''})).toMatchObject({
    hint: expect.stringContaining(cause),
    details: {nearest: {line: 2}},
  })
})

const PROSE = `${'Words that go on and on. '.repeat(8)}It’s “fine” — she  said. ${'And more of them. '.repeat(8)}\n`

test.each([
  [`It's "fine"`, 'curly and straight quotes'],
  ['” - she', 'dash'],
  ['she said', 'white space'],
  ['“FINE”', 'case'],
  [`it's "fine" - she said`, 'quotes, dashes, spaces, case or accents'],
])('no match for %j within a long line says what differs', async (old_text, difference) => {
  const {hint, details} = (await edit(sandbox({a: `Title\n${PROSE}`}), old_text, '')).error
  expect([hint, details.nearest.line]).toEqual([expect.stringMatching(`differs only in .*${difference}`), 2])
})

test.each(['2: b\n3:\n4: c', '2: b', 'b\n3: \n4: c\n'])('no match for %j names the line numbers', async (old_text) => {
  const {hint} = (await edit(sandbox({a: 'a\nb\n\nc\n'}), old_text, '')).error
  expect(hint).toMatch(/line numbers.*\n2: b/)
})

test("numbers that are the file's own are not blamed", async () => {
  const {hint} = (await edit(sandbox({a: '404: not found here\n'}), '404: not fuond here', '')).error
  expect(hint).not.toContain('line numbers')
})

test('an edit that is repeated says that its new text is there, unless that is mere punctuation', async () => {
  const box = sandbox({a: 'first\r\nconst limit = 10\r\n}\r\n'})
  await edit(box, 'limit = 10\n}', 'limit = 20\n}')
  expect((await edit(box, 'limit = 10\n}', 'limit = 20\n}')).error.hint).toMatch(
    /^The new text is already there, at line 2,/,
  )
  for (const trifle of ['}', 'o']) expect((await edit(box, 'absent', trifle)).error.hint).not.toContain('already')
})

test('an edit is not taken for a repeat while its old text still stands', async () => {
  const box = sandbox({a: 'return None\nreturn  compute(x)\n'})
  expect((await edit(box, 'return compute(x)', 'return None')).error.hint).toMatch(/^This differs only in white space/)
})
