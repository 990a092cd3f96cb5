import {chmodSync, existsSync, linkSync, lstatSync, readlinkSync} from 'node:fs'
import fc from 'fast-check'
import {describe, expect, test} from 'vitest'
import {expectUndoAndRedo} from '../../support/conversation.js'
import {liveEmacs} from '../../support/emacs.js'
import {numberedLines} from '../../support/fixtures.js'
import {UNPRIVILEGED} from '../../support/sandbox.js'
import {entriesOf, file, folder, link, NOTHING, wanting} from '../../support/wanted.js'

const ALL = {whole_conversation: true}
const NORMAL = ['--permission-mode', 'normal']
const BINARY = Buffer.from([0, 1, 2, 3, 255])
const KEY = `-----BEGIN PRIVATE KEY-----\n${'aB3x'.repeat(40)}\n-----END PRIVATE KEY-----\n`

const modeOf = (box, name) => lstatSync(box.path(name)).mode & 0o7777
const isMode = ({change, lines}) => change === 'modified' && lines === 1
const headings = (diff) => diff.split('\n').filter((line) => /^(\+\+\+ |[a-z])/.test(line))

/** Makes the change after a question, and takes it back in each way. Returns its preview. */
async function expectRoundTrip(box, entries, options = {}) {
  const before = box.snapshot()
  const {token, preview} = (await box.tryToWant(entries, {...options, flags: NORMAL})).error.details
  expect(box.snapshot()).toEqual(before)
  const reversed = Object.entries(entries).reverse()
  const {change_id, diff} = await box.want(reversed, {...options, flags: [...NORMAL, '--approve', token]})
  expect(diff).toBe(preview)
  const after = box.snapshot()
  for (const [name, {kind, bytes, mode, target}] of Object.entries(entries)) {
    if (kind === 'file') expect(box.read(name, null), name).toEqual(bytes)
    if (kind === 'link') expect(readlinkSync(box.path(name))).toBe(target)
    if (kind === 'nothing') expect(existsSync(box.path(name)), name).toBe(false)
    if (mode !== undefined) expect(modeOf(box, name), name).toBe(mode)
  }
  expect((await box.want(entries, options)).written).toBe(false)

  const undo = await box.undo({id: change_id})
  expect(box.snapshot()).toEqual(before)
  expect((await box.netDiff()).parts).toEqual([])
  await box.undo({id: undo})
  expect(box.snapshot()).toEqual(after)

  // Some parts can be reverted only after others.
  for (let {parts} = await box.netDiff(); parts.length > 0; {parts} = await box.netDiff()) {
    let answer
    const modesLast = parts.toSorted((a, b) => isMode(a) - isMode(b))
    for (const {key} of modesLast) if (!answer?.ok) answer = await box.revert(key)
    expect(answer.error).toBeNull()
  }
  expect(box.snapshot()).toEqual(before)
  await box.undo(ALL)
  expect(box.snapshot()).toEqual(before)
  return preview
}

describe('is previewed, made, undone, redone and reverted', () => {
  const FILES = {a: 'one\n', 'd/b': 'two\n', 'd/e/c': 'three\n', l: {link: 'd'}, empty: null, blob: BINARY}
  const D = (name) => ({
    [name]: folder(),
    [`${name}/b`]: file('two\n'),
    [`${name}/e`]: folder(),
    [`${name}/e/c`]: file('three\n'),
  })

  test.each([
    ['an edit', {a: file('1\n')}, ['+++ b/a']],
    ['a mode', {a: file('one\n', 0o755)}, ['change the mode of a from 644 to 755']],
    ['both', {a: file('1\n', 0o444)}, ['+++ b/a', 'change the mode of a from 644 to 444']],
    ["a folder's mode", {d: folder(0o700)}, ['change the mode of d from 755 to 700']],
    ['a new program', {'x/y/run': file('true\n', 0o755)}, ['+++ b/x/y/run\t(mode 755)']],
    ['a new folder', {x: folder(0o700)}, ['create the folder x (mode 700)']],
    [
      'a new read-only folder',
      {x: folder(0o555), 'x/y': file('y\n')},
      ['create the folder x', '+++ b/x/y', 'change the mode of x from 755 to 555'],
    ],
    ['a removed file', {a: NOTHING}, ['+++ /dev/null']],
    ['a removed folder', {d: NOTHING, 'd/b': NOTHING}, ['move d (a folder of 3 entries) to the trash']],
    ['an empty one', {empty: NOTHING}, ['remove the folder empty']],
    ['a new link', {m: link('a')}, ['create the link m to a']],
    ['another target', {l: link('a')}, ['remove the link l to d', 'create the link l to a']],
    ['a file for a link', {l: file('x\n')}, ['remove the link l to d', '+++ b/l']],
    ['a folder for a link', {l: folder(), 'l/b': file('x\n')}, ['remove the link l to d', '+++ b/l/b']],
    ['a link for a file', {a: link('d/b')}, ['+++ /dev/null', 'create the link a to d/b']],
    ['a folder for a file', {a: folder(), 'a/b': file('x\n')}, ['+++ /dev/null', '+++ b/a/b']],
    ['a file for a folder', {d: file('x\n')}, ['move d (a folder of 3 entries) to the trash', '+++ b/d']],
    ['a link for a folder', {d: link('a')}, ['move d (a folder of 3 entries) to the trash', 'create the link d to a']],
    ['a moved file', {a: NOTHING, 'x/z': file('one\n')}, ['move a to x/z']],
    ['one with a link behind it', {a: link('z'), z: file('one\n')}, ['move a to z', 'create the link a to z']],
    [
      'one with a new mode',
      {a: NOTHING, z: file('one\n', 0o700)},
      ['move a to z', 'change the mode of z from 644 to 700'],
    ],
    ['a moved folder', {d: NOTHING, ...D('z')}, ['move d (a folder of 3 entries) to z']],
    [
      'one that is then edited',
      {d: NOTHING, ...D('z'), 'z/b': file('2\n'), 'z/new': file('new\n')},
      ['move d (a folder of 3 entries) to z', '+++ b/z/b', '+++ b/z/new'],
    ],
    [
      'a file moved out of a removed folder',
      {d: NOTHING, b: file('two\n')},
      ['move d/b to b', 'move d (a folder of 2 entries) to the trash'],
    ],
    ['a binary file', {blob: file([0, 9])}, ['change the binary file blob from 5 B to 2 B']],
    ['a new one', {z: file([0, 9], 0o755)}, ['create the binary file z of 2 B (mode 755)']],
    ['a removed one', {blob: NOTHING}, ['remove the binary file blob of 5 B']],
    ['line ends', {a: file('one\r\n')}, ['+++ b/a\t(line ends LF to CRLF)']],
    [
      'an encoding',
      {a: file(Buffer.from('\ufeffone\n', 'utf16le'))},
      ['+++ b/a\t(encoding utf-8 to utf-16le with a byte order mark)'],
    ],
  ])('%s', async (_, entries, expected) => {
    expect(headings(await expectRoundTrip(wanting(FILES), entries))).toEqual(expected)
  })

  test.each([
    ['removed', {d: NOTHING}, ['move d (a folder of 3 entries) to the trash']],
    [
      'moved',
      {d: NOTHING, ...D('x/d'), 'x/d': folder(0o555)},
      ['move d (a folder of 3 entries) to x/d', 'change the mode of x/d from 755 to 555'],
    ],
  ])('a read-only folder that is %s', async (_, entries, expected) => {
    const box = wanting(FILES)
    chmodSync(box.path('d'), 0o555)
    const preview = await expectRoundTrip(box, entries)
    expect(headings(preview)).toEqual(['change the mode of d from 555 to 755', ...expected])
  })

  test('a read-only file or folder that is made writable and then changed', async () => {
    const box = wanting(FILES)
    chmodSync(box.path('a'), 0o444)
    chmodSync(box.path('d'), 0o555)
    expect((await box.tryToWant({a: file('1\n', 0o444)})).error.message).toBe('a is read-only')
    const preview = await expectRoundTrip(box, {a: file('1\n'), d: folder(), 'd/b': NOTHING})
    expect(headings(preview)).toEqual([
      'change the mode of a from 444 to 644',
      'change the mode of d from 555 to 755',
      '+++ /dev/null',
      '+++ b/a',
    ])
  })
})

test('a folder that is made anew keeps only what is wanted in it', async () => {
  const box = wanting({'d/kept': '1\n', 'd/e/gone': '2\n', 'd/e/kept': '3\n'})
  const entries = [
    ['d', NOTHING],
    ['d', folder()],
    ['d/kept', file('1\n')],
    ['d/e/kept', file('3\n')],
  ]
  expect((await box.want(entries)).files).toEqual([{path: 'd/e/gone', change: 'removed'}])
})

test('nothing is done through a link', async () => {
  const box = wanting({'d/b': 'two\n', l: {link: 'd'}})
  expect((await box.want({'l/b': NOTHING})).written).toBe(false)
  expect((await box.tryToWant({'l/b': file('x')})).error.message).toBe('l is not a folder, so nothing can be put in it')
})

test('text is shown in its own encoding, and binary content as one line, in every diff', async () => {
  const latin1 = (text) => Buffer.from(text, 'latin1')
  const box = wanting({a: latin1('café -*- coding: latin-1 -*-\nold\n'), blob: BINARY})
  const {diff} = await box.want({
    a: file(latin1('café -*- coding: latin-1 -*-\nnew\n')),
    blob: file([0, 7]),
  })
  expect(diff).toBe(
    '--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n café -*- coding: latin-1 -*-\n-old\n+new\nchange the binary file blob from 5 B to 2 B\n',
  )
  const {parts, diff: net} = await box.netDiff()
  expect(net).toBe(diff)
  expect((await box.data('undo_change', {dry_run: true})).diff).toContain(
    'change the binary file blob from 2 B to 5 B\n',
  )
  await box.want({blob: file([0, 8])})
  expect((await box.revert(parts[1].key)).error.code).toBe('conflict')
})

test('an undo keeps a later change of other bits of a mode, and of the same bits only by a conflict', async () => {
  const box = wanting({a: '1\n'})
  await box.want({a: file('1\n', 0o755)})
  chmodSync(box.path('a'), 0o700)
  expect((await box.error('undo_change')).message).toContain('a has been given another mode since')
  chmodSync(box.path('a'), 0o775)
  await box.undo()
  expect(modeOf(box, 'a')).toBe(0o664)
})

test('a file that is removed and made again is shown as modified, and its text and mode are reverted apart', async () => {
  const box = wanting({a: '1\n'})
  const before = box.snapshot()
  await box.want({a: NOTHING})
  await box.want({a: file('2\n', 0o755)})
  const {parts, diff} = await box.netDiff()
  expect(headings(diff)).toEqual(['change the mode of a from 644 to 755', '+++ b/a'])
  await box.revert(parts[1].key)
  expect((await box.netDiff()).diff).toBe('change the mode of a from 644 to 755\n')
  await box.undo(ALL)
  expect(box.snapshot()).toEqual(before)
})

test('read-only folders that were made and then removed are undone without privileges', async () => {
  const box = wanting()
  await box.want({d: folder(0o555), 'd/e': folder(0o555), 'd/e/f': file('1\n')})
  await box.want({d: NOTHING})
  await box.data('undo_change', ALL, {through: UNPRIVILEGED})
  expect(box.snapshot()).toEqual({})
})

test('what an undo puts back in the trash has its modes as they were there', async () => {
  const box = wanting({'d/a': '1\n'})
  const before = box.snapshot()
  const {change_id: id} = await box.want({d: NOTHING})
  const since = await box.undo()
  await box.want({d: folder(0o700), 'd/a': file('1\n', 0o755)})
  await box.undo({since})
  await box.undo({id})
  expect(box.snapshot()).toEqual(before)
})

test('hard links stay one file, but not in a summary, where they may lead into a store of packages', async () => {
  const box = wanting({a: '1\n', store: '1\n', dist: null})
  linkSync(box.path('a'), box.path('b'))
  linkSync(box.path('store'), box.path('dist/c'))
  expect((await box.tryToWant({a: file('2\n'), b: file('3\n')})).error.message).toContain('hard links to one file')
  await box.want({a: file('2\n', 0o755), b: file('2\n', 0o755), 'dist/c': file('2\n')}, {summarised: ['dist']})
  expect(['a', 'b', 'dist/c', 'store'].map((name) => box.read(name))).toEqual(['2\n', '2\n', '2\n', '1\n'])
})

describe('the guards', () => {
  test.each([
    ['a new key', {x: file(KEY)}, 'denied'],
    ['a changed key', {key: file('gone\n')}, 'denied'],
    ['a removed key', {key: NOTHING}, 'denied'],
    ['a removed secret', {'.env': NOTHING}, 'denied'],
    ['a renamed secret', {'.env': NOTHING, plain: file('A=1\n')}, 'denied'],
    ["a secret's mode", {'.env': file('A=1\n', 0o666)}, 'denied'],
    ['a link to a secret', {x: link('.env')}, 'denied'],
    ['one by way of other new links', {x: link('y/../../.env'), y: link('d/e')}, 'denied'],
    ["a link with a secret's name", {'.netrc': link('d')}, 'denied'],
    ['a link out of the roots', {x: link('../../outside')}, 'outside_roots'],
    ['a link outside them', {'../../outside/x': link('../home')}, 'outside_roots'],
    ["a link in git's data", {'.git/hooks/pre-commit': link('../../d')}, 'denied'],
    ["a mode in git's data", {'.git/config': file('', 0o755)}, 'denied'],
    ['a locked home folder', {'..': folder(0o500)}, 'denied'],
  ])('refuse %s', async (_, entries, code) => {
    const box = wanting({key: KEY, '.env': 'A=1\n', 'd/e/f': '', '.git/config': ''})
    const before = box.snapshot()
    const answer = await box.tryToWant(entries)
    expect([answer.error?.code, box.snapshot()]).toEqual([code, before])
    expect(JSON.stringify(answer)).not.toMatch(/aB3x|A=1/)
  })

  test('let a virtualenv link to its interpreter', async () => {
    expect((await wanting().want({'.venv/bin/python': link('/bin/sh')})).written).toBe(true)
  })

  test("let the user's own link out of the roots be removed, and come back", async () => {
    const box = wanting({l: {link: '../../outside'}})
    await expectRoundTrip(box, {l: NOTHING})
  })

  test.each([
    ['a link', {'.envrc': link('a')}],
    ['a link to a folder', {'.vscode': link('d'), 'd/tasks.json': file('{}')}],
    ['a mode', {'.husky/pre-commit': file('true\n', 0o755)}],
  ])('ask before %s makes a file run by itself', async (_, entries) => {
    const box = wanting({a: '', '.husky/pre-commit': 'true\n'})
    const {error} = await box.tryToWant(entries, {flags: ['--permission-mode', 'apply']})
    expect(error.details.reason).toContain('run by other programs later')
  })

  test('hold a link and a mode to the rules, also in a summary', async () => {
    const box = wanting({'d/a': ''}).configure({permissions: {deny: [{effect: 'write', path: '~/project/d/**'}]}})
    for (const entries of [{'d/l': link('a')}, {'d/a': file('', 0o755)}])
      expect((await box.tryToWant(entries, {summarised: ['d']})).error.code).toBe('denied')
  })

  test('set no set-id bit, and say so', async () => {
    const box = wanting({a: ''})
    const {warnings} = await box.tryToWant({a: file('', 0o4755), b: file('b', 0o2755), d: folder(0o2755)})
    expect(['a', 'b', 'd'].map((name) => modeOf(box, name))).toEqual([0o755, 0o755, 0o755])
    expect(warnings).toEqual([expect.stringContaining('left out of the mode of b, d, a')])
  })
})

describe('a summarised folder', () => {
  const options = {summarised: ['dist']}
  const project = () => wanting({a: '1\n', 'dist/old': 'old\n', 'dist/stale': 'stale\n'})
  const BUILD = {
    a: file('2\n'),
    'dist/old': file('new\n', 0o755),
    'dist/stale': NOTHING,
    'dist/x/key': file(KEY),
    'dist/x/y': file(BINARY),
    'dist/z': link('old'),
  }
  const LINE = 'change 5 files in dist (3 created, 1 modified, 1 removed), which git ignores'

  test('is one part wherever it is shown', async () => {
    expect(headings(await expectRoundTrip(project(), BUILD, options))).toEqual([LINE, '+++ b/a'])
    const box = project()
    const dist = {path: 'dist', change: 'modified', counts: {created: 3, modified: 1, removed: 1}}
    expect((await box.want(BUILD, options)).files).toEqual([dist, {path: 'a', change: 'modified'}])
    expect((await box.data('list_changes')).changes[0].files[0]).toEqual(dist)
    expect(headings((await box.netDiff()).diff)).toEqual(['+++ b/a', LINE])
    expect(headings((await box.data('undo_change', {dry_run: true})).diff)).toEqual([
      'change 5 files in dist (1 created, 1 modified, 3 removed), which git ignores',
      '+++ b/a',
    ])
  })

  test('hides no edit that another tool has made in it', async () => {
    const box = project()
    await box.want({'dist/p': file('1\n'), 'dist/q': file('1\n')}, options)
    await box.edit('dist/q', '1', '2')
    const {diff, parts} = await box.netDiff()
    expect(headings(diff)).toEqual(['change 1 file in dist (1 created), which git ignores', '+++ b/dist/q'])
    await box.revert(parts[0].key)
    expect(Object.keys(box.snapshot('dist'))).toEqual(['old', 'q', 'stale'])
  })

  test('hides no file that is moved into it', async () => {
    const {diff} = await project().want({a: NOTHING, 'dist/a': file('1\n')}, options)
    expect(diff).toContain('--- a/a\n+++ /dev/null\n')
  })
})

describe('an amendment', () => {
  async function dropping(box, entries, dropped) {
    const options = {summarised: ['dist']}
    const {token, preview} = (await box.tryToWant(entries, {...options, flags: NORMAL})).error.details
    expect(preview).toMatch(dropped)
    box.write({[`${box.outside}/amended`]: preview.replace(dropped, '')})
    return box.tryToWant(entries, {
      ...options,
      flags: [...NORMAL, '--approve', token, '--amendment', `${box.outside}/amended`],
    })
  }
  const ENTRIES = {a: file('2\n', 0o755), b: link('a'), blob: file([0, 1]), 'dist/x/y': file('y'), 'dist/z': file('z')}
  const project = () => wanting({a: '1\n', b: 'b\n', blob: BINARY})

  test.each([
    ['a summary', /change 2 files in dist.*\n/, {dist: undefined}],
    ['a binary file', /change the binary.*\n/, {blob: {mode: 0o100644, content: BINARY.toString('latin1')}}],
    ['a mode', /change the mode.*\n/, {a: {mode: 0o100644, content: '2\n'}}],
    ['a text, but not its mode', /--- a\/a\n(.*\n){4}/, {a: {mode: 0o100755, content: '1\n'}}],
    ['a link', /create the link.*\n/, {b: undefined}],
  ])('drops %s', async (_, dropped, difference) => {
    const whole = project()
    await whole.want(ENTRIES)
    const expected = whole.snapshot()
    const box = project()
    const {data} = await dropping(box, ENTRIES, dropped)
    expect(box.snapshot()).toEqual({...expected, ...difference})
    expect(data.files.filter(({path}) => path.startsWith('dist/'))).toEqual([])
  })

  test('cannot drop what another part builds on', async () => {
    const {error} = await dropping(project(), ENTRIES, /--- a\/b\n(.*\n){3}/)
    expect(error.message).toContain('The change of b builds on a part that is amended')
  })
})

describe('a file with unsaved changes', () => {
  const crlf = (text) => text.replaceAll('\n', '\r\n')
  const DISK = crlf(numberedLines(5))

  async function typedInto() {
    const box = wanting({a: DISK})
    const user = await liveEmacs(box)
    await user.type('a', 'typed\n')
    return {box, user}
  }

  test('gets the change in its buffer, and its mode on the disk', async () => {
    const {box, user} = await typedInto()
    await box.want({a: file(DISK.replace('line 2', 'two'), 0o755)})
    expect(await user.textOf('a')).toBe(`${numberedLines(5).replace('line 2', 'two')}typed\n`)
    expect([box.read('a'), modeOf(box, 'a')]).toEqual([DISK, 0o755])
    await box.undo()
    expect([await user.textOf('a'), modeOf(box, 'a')]).toEqual([`${numberedLines(5)}typed\n`, 0o644])
  })

  test('is refused what its buffer cannot take', async () => {
    const {box, user} = await typedInto()
    for (const [entry, words] of [
      [file(`${DISK}added\r\n`), 'they overlap this change at line 6'],
      [file(BINARY), 'binary content'],
      [file(numberedLines(5)), 'line ends CRLF to LF'],
      [NOTHING, 'a has unsaved changes in Emacs'],
    ]) {
      const {error} = await box.tryToWant({a: entry})
      expect(error).toMatchObject({code: 'unsaved_buffer', message: expect.stringContaining(words)})
    }
    expect([box.read('a'), await user.textOf('a')]).toEqual([DISK, `${numberedLines(5)}typed\n`])
  })

  test('has its text replaced on request, even if the disk is as wanted', async () => {
    const {box, user} = await typedInto()
    expect((await box.want({a: file(DISK)})).written).toBe(false)
    await box.want({a: file(DISK)}, {unsaved: 'replace'})
    expect(await user.textOf('a')).toBe(numberedLines(5))
    await box.undo()
    expect(await user.textOf('a')).toBe(`${numberedLines(5)}typed\n`)
  })

  test('is refused where its buffer cannot be reached', async () => {
    const box = wanting({a: '1\n'})
    const {error} = await box.tryToWant({a: file('2\n')}, {env: {GTOOLS_UNSAVED_FILES: box.path('a')}})
    expect(error.code).toBe('unsaved_buffer')
  })
})

test('buffers follow a moved folder, and a file in a summary', async () => {
  const box = wanting({'d/b': '1\n', 'dist/c': '1\n'})
  const user = await liveEmacs(box)
  await user(`(find-file-noselect "${box.path('d/b')}") (find-file-noselect "${box.path('dist/c')}") nil`)
  await box.want({d: NOTHING, 'e/b': file('1\n'), 'dist/c': file('22\n')}, {summarised: ['dist']})
  expect(await user('(buffer-file-name (get-buffer "b"))')).toBe(box.path('e/b'))
  expect(await user.textOf('c')).toBe('22\n')
})

test('whatever trees follow each other, each is made exactly, and all of it can be shown, undone and redone', async () => {
  const leaf = fc.oneof(
    {weight: 3, arbitrary: fc.tuple(fc.constantFrom('1\n', '2\r\n', '', BINARY), fc.constantFrom(0o644, 0o755, 0o444))},
    fc.constantFrom('a', 'b/a', 'nowhere'),
  )
  const treeOf = (depth) =>
    fc.dictionary(fc.constantFrom('a', 'b', 'dist'), depth === 0 ? leaf : fc.oneof(leaf, treeOf(depth - 1)))
  const flatten = (tree, above = '') =>
    Object.entries(tree).flatMap(([name, node]) => {
      if (typeof node === 'string') return [[above + name, link(node)]]
      if (Array.isArray(node)) return [[above + name, file(...node)]]
      return [
        [above + name, folder({b: 0o555, dist: 0o700}[Object.keys(node)[0]] ?? 0o755)],
        ...flatten(node, `${above}${name}/`),
      ]
    })
  const byName = (entries) => Object.fromEntries(entries)
  const turn = fc.tuple(treeOf(2), fc.constantFrom('keep', 'keep', 'undo', 'revert'), fc.nat(9))

  const property = fc.asyncProperty(treeOf(2), fc.array(turn, {minLength: 1, maxLength: 4}), async (start, turns) => {
    const box = wanting()
    const become = (tree, options) =>
      box.tryToWant([...['a', 'b', 'dist'].map((name) => [name, NOTHING]), ...flatten(tree)], options)
    await become(start, {env: {GTOOLS_CONVERSATION: 'earlier'}})
    const before = box.snapshot()
    for (const [tree, next, index] of turns) {
      const previous = box.snapshot()
      const made = await become(tree, {summarised: ['dist']})
      if (made.error) {
        expect(made.error.message).toMatch(/^\S+ is read-only$/)
        continue
      }
      expect(byName(entriesOf(box.project))).toEqual(byName(flatten(tree)))
      if (next === 'undo' && made.data.written) {
        await box.undo()
        expect(box.snapshot()).toEqual(previous)
      }
      const {data, warnings} = await box.runInProcess(['show-change'])
      expect(warnings).toEqual([])
      if (data.parts.length === 0) expect(box.snapshot()).toEqual(before)
      else if (next === 'revert') {
        const {error} = await box.revert(data.parts[index % data.parts.length].key)
        expect(error?.details.rollback, error?.message).toBeUndefined()
      }
    }
    await expectUndoAndRedo(box, before)
  })
  await fc.assert(property, {seed: 15, numRuns: 25, endOnFailure: true})
})
