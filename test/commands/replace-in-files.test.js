import {execFileSync} from 'node:child_process'
import {chmodSync, linkSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {liveEmacs} from '../support/emacs.js'
import {repository, sandbox, UNPRIVILEGED} from '../support/sandbox.js'

const NORMAL = ['--permission-mode', 'normal']
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le')
const latin1 = (text) => Buffer.from(`-*- coding: latin-1 -*-\n${text}`, 'latin1')

test('mends many imports as one change, and answers with counts and a sample', async () => {
  const names = Array.from({length: 120}, (_, index) => `src/${100 + index}.ts`)
  const box = sandbox(Object.fromEntries(names.map((name) => [name, "import './old'\n// './old'\n"])))
  const before = box.snapshot()
  const args = {pattern: "'./old'", replacement: "'./new'"}
  const {details} = await box.error('replace_in_files', args, {flags: NORMAL})
  expect([details.title, details.parts.length]).toEqual(['replace 240 matches in 120 files', 120])
  expect(details.preview.match(/^\+import/gm)).toHaveLength(120)
  const dry = await box.data('replace_in_files', {...args, dry_run: true}, {flags: ['--permission-mode', 'plan']})
  expect(dry).toMatchObject({written: false, count: 240, files_left_out: 20})
  expect(box.snapshot()).toEqual(before)

  const text = await box.text('replace_in_files', args, {flags: [...NORMAL, '--approve', details.token]})
  expect(text).toMatch(/^replaced 240 matches in 120 files \(\+240 -240\); written as change \w+; hidden and ignored/)
  expect(text).toContain('src/199.ts: 2\nand 20 more files with 40\nSample:\nsrc/100.ts:1\n-import')
  expect(text.length).toBeLessThan(2200)
  expect(new Set(names.map((name) => box.read(name)))).toEqual(new Set(["import './new'\n// './new'\n"]))
  await box.data('undo_change')
  expect(box.snapshot()).toEqual(before)
})

test.each([
  ['a.b', '$1$&\\1', false, 'a.b axb A.B\n', '$1$&\\1 axb A.B\n'],
  ['drop\n', '', false, 'drop\r\nkeep\r\ndrop\r\n', 'keep\r\n'],
  ['-v', '--', false, '-v\n', '--\n'],
  ['(\\w+)=(\\w+)', '$2=$1', true, 'a=b é=ü\n', 'b=a ü=é\n'],
  ['(?P<n>a)(b)?', '$<n>$2$$$0$&$x', true, 'a\n', 'a$aa$x\n'],
  ['(a)', '$' + '{1}0', true, 'a\n', 'a0\n'],
  ['\\bcaf\\b', 'x', true, 'café caf\n', 'café x\n'],
  ['\\s+$', '', true, 'a \r\n\r\nb\t\n', 'a\r\n\r\nb\n'],
  ['^', '# ', true, 'a\n\nb\n', '# a\n# \n# b\n'],
  ['^(a)\\n(b)$', '$2\n$1', true, 'a\r\nb\r\n', 'b\r\na\r\n'],
  ['(?s)<.*?>', '', true, 'a<\n>b\n', 'ab\n'],
  ['(?i)hello', 'hi', true, 'HELLO\n', 'hi\n'],
  ['import { \\"(.)\\" }', '$1', true, 'import { "😀" }\n', '😀\n'],
  ['[[:digit:]\\-]{2}', '', true, 'a1-b\n', 'ab\n'],
  ['colou?r|grey', 'x', true, 'grey\n', 'x\n'],
  ['abcd?e', 'x', true, 'abce\n', 'x\n'],
  ['(?<=a)b\\x41', 'x', true, 'abA\n', 'ax\n'],
])('%j becomes %j (regex: %s)', async (pattern, replacement, regex, before, after) => {
  const box = sandbox({a: before})
  await box.data('replace_in_files', {pattern, replacement, regex})
  expect(box.read('a')).toBe(after)
})

test.each([false, true])('keeps encodings, marks and line ends (regex: %s)', async (regex) => {
  const files = (word) => ({
    bom: `\ufeff${word}\n`,
    cr: `a\r${word}\r`,
    latin: latin1(`${word}\r\n`),
    mixed: `${word}\r\n${word}\n${word}`,
    wide: utf16(`${word}\r\n`),
  })
  const box = sandbox(files('café'))
  expect((await box.data('replace_in_files', {pattern: 'café', replacement: 'thé', regex})).count).toBe(7)
  expect(box.snapshot()).toEqual(sandbox(files('thé')).snapshot())
})

test('covers the files that a search does, and says which it has not', async () => {
  const box = repository({'.gitignore': 'dist\n', 'a.ts': 'old\n', 'b.md': 'old\n', '.config/c.ts': 'old\n'})
  const key = `old\n-----BEGIN PRIVATE KEY-----\n${'aB3x'.repeat(40)}\n`
  box.write({'dist/d.ts': 'old\n', 'prod.env': 'old\n', blob: 'old\0\0\0', key, l: {link: 'dist/d.ts'}})
  linkSync(box.path('a.ts'), box.path('twin.ts'))
  const replace = (more) => box.call('replace_in_files', {pattern: 'old', replacement: 'new', dry_run: true, ...more})
  const pathsOf = async (more) => (await replace(more)).data.files.map(({path}) => path)
  const {summary, warnings} = await replace()
  expect(summary).toContain('hidden and ignored files were not searched; 1 binary file was not searched')
  expect(warnings).toEqual([expect.stringContaining('Secret files')])
  expect(await pathsOf()).toEqual(['a.ts', 'b.md'])
  expect(await pathsOf({glob: '*.md'})).toEqual(['b.md'])
  expect(await pathsOf({glob: '.config/**'})).toEqual(['.config/c.ts'])
  expect(await pathsOf({path: 'dist'})).toEqual(['dist/d.ts'])
  expect(await pathsOf({path: 'b.md'})).toEqual(['b.md'])
  expect((await replace({path: '.git'})).error.code).toBe('denied')
  box.keepOnly('git')
  expect(await pathsOf()).toEqual(['a.ts', 'b.md'])
})

test('names a file that it cannot read', async () => {
  const box = sandbox({a: 'old\n', closed: 'old\n'})
  chmodSync(box.path('closed'), 0)
  const args = {pattern: 'old', replacement: 'new'}
  const {summary, warnings} = await box.call('replace_in_files', args, {through: UNPRIVILEGED})
  expect(summary).toContain('1 file could not be read')
  expect(warnings).toEqual([expect.stringContaining('closed')])
})

test('names every file that it cannot change, and changes none', async () => {
  const box = sandbox({a: 'old\n', b: latin1('old\n'), c: 'old\n', d: 'old\n', e: 'old\n'})
  box.configure({permissions: {deny: [{effect: 'write', path: '~/project/e'}]}})
  chmodSync(box.path('c'), 0o444)
  const before = box.snapshot()
  const args = {pattern: 'old', replacement: '新'}
  const error = await box.error('replace_in_files', args, {env: {GTOOLS_UNSAVED_FILES: box.path('d')}})
  expect(error.message).toMatch(
    /4 files cannot be changed: b is in .* cannot hold .*, c is read-only, d has uns.*, e: /,
  )
  expect(box.snapshot()).toEqual(before)
  expect((await box.data('replace_in_files', {...args, glob: '!b,!c,!d,!e'})).count).toBe(1)
})

test('tells nothing of a file that a rule closes to reading', async () => {
  const box = sandbox({closed: 'old\n'}).configure({
    permissions: {deny: [{tool: 'read_file', path: '~/project/closed'}]},
  })
  const error = await box.error('replace_in_files', {pattern: 'old', replacement: 'new', dry_run: true})
  expect(error.code).toBe('no_match')
  expect(JSON.stringify(error)).not.toContain('closed')
})

test('each file is held to the rules that allow', async () => {
  const box = sandbox({'d/e/a': 'old\n'}).configure({permissions: {allow: [{effect: 'write', path: '~/project/d/x*'}]}})
  const args = {pattern: 'old', replacement: 'new', path: 'd'}
  expect((await box.error('replace_in_files', args, {flags: NORMAL})).code).toBe('approval_required')
  box.configure({permissions: {allow: [{effect: 'write', path: '~/project/d/**'}]}})
  expect((await box.data('replace_in_files', args, {flags: NORMAL})).written).toBe(true)
})

test('an amended replacement answers with the diff that was applied', async () => {
  const box = sandbox({a: 'old\n', b: 'old\n'})
  const args = {pattern: 'old', replacement: 'new'}
  const {token, preview} = (await box.error('replace_in_files', args, {flags: NORMAL})).details
  const kept = preview.slice(preview.indexOf('--- a/b'))
  box.write({[`${box.outside}/amended`]: kept})
  const flags = [...NORMAL, '--approve', token, '--amendment', `${box.outside}/amended`]
  expect((await box.data('replace_in_files', args, {flags})).diff).toBe(kept)
  expect([box.read('a'), box.read('b')]).toEqual(['old\n', 'new\n'])
})

test('goes into an unsaved buffer, also where only that matches', async () => {
  const box = sandbox({a: 'old\n', b: 'other\n'})
  const user = await liveEmacs(box)
  await user.type('b', 'old\n')
  expect((await box.call('replace_in_files', {pattern: 'old', replacement: 'new'})).summary).toContain('left unsaved')
  expect([box.read('a'), box.read('b'), await user.textOf('b')]).toEqual(['new\n', 'other\n', 'other\nnew\n'])
})

test('the sample of a long line shows the place that changes', async () => {
  const box = sandbox({a: `${'x'.repeat(5000)}old${'y'.repeat(5000)}\n`})
  const {sample} = await box.data('replace_in_files', {pattern: 'old', replacement: 'new'})
  expect(sample).toMatch(/^a:1\n-…x{60}oldy+…\n\+…x{60}newy+…\n$/)
})

describe('is refused', () => {
  test.each([
    [{pattern: 'Hello world', replacement: 'hello  there'}, 'The replacement is already in a'],
    [{pattern: 'f(x)', regex: true}, 'As plain text it is in a'],
    [{pattern: 'h.*there'}, 'set regex'],
    [{pattern: 'HELLO'}, 'In another case it is in a'],
    [{pattern: 'there\\s+f', regex: true}, 'Across lines it matches in a'],
    [{pattern: 'hello there'}, 'With other white space'],
    [{pattern: '"q"'}, 'With other quotes'],
    [{pattern: 'e\u0301t'}, 'accents composed another way'],
    [{pattern: 'absent'}, 'Look with search_in_files'],
  ])('where %j matches nowhere', async (args, hint) => {
    const box = sandbox({a: "hello  there\nf(x) 'q' ét\n"})
    const error = await box.error('replace_in_files', {replacement: '', ...args})
    expect(error).toMatchObject({code: 'no_match', hint: expect.stringContaining(hint)})
  })

  test.each([
    ['(a', 'b', 'not a valid regular expression'],
    ['[[:nonsense:]]', 'b', 'not a valid regular expression'],
    ['(a)', '$2', 'no such group'],
    ['(a)', '$' + '{name}', 'no such group'],
    ['(a)', '\\1', '\\1 is no group'],
  ])('for the regex %j with %j', async (pattern, replacement, words) => {
    const error = await sandbox({a: 'a\n'}).error('replace_in_files', {pattern, replacement, regex: true})
    expect(error).toMatchObject({code: 'invalid_input', message: expect.stringContaining(words)})
  })

  test('at the deadline, for a regex that would never end', async () => {
    const box = sandbox({a: `${'a'.repeat(80)}!\n`})
    const args = {pattern: '^(a+)+$', replacement: '', regex: true}
    expect((await box.error('replace_in_files', args, {flags: ['--timeout', '1']})).code).toBe('timeout')
  })

  test('past 2,000 files', async () => {
    const box = sandbox(Object.fromEntries(Array.from({length: 2001}, (_, index) => [index, 'old\n'])))
    expect(await box.error('replace_in_files', {pattern: 'old', replacement: 'new'})).toMatchObject({
      code: 'too_large',
      details: {limit: 2000},
    })
  })
})

test('each of many files keeps its own mode, extended attributes and access control list', async () => {
  const box = sandbox(Object.fromEntries(Array.from({length: 40}, (_, index) => [`${index}/a`, `old ${index}\n`])))
  const shell = (script) => execFileSync('sh', ['-ec', script], {cwd: box.project, encoding: 'utf8'})
  const attributes = () => shell('getfattr --dump --match=- */a; stat -c "%n %a" */a')
  shell('setfattr -n user.tag -v red 3/a; setfattr -n user.tag -v blue 30/a; setfacl -m u:65534:r 7/a; chmod 751 9/a')
  const before = attributes()
  await box.data('replace_in_files', {pattern: 'old', replacement: 'new'})
  expect([box.read('30/a'), attributes()]).toEqual(['new 30\n', before])
})
