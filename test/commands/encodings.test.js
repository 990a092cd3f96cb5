// Every tool reads a file in the same encoding, says when that is a guess, and takes the caller's word for it.
import {truncateSync} from 'node:fs'
import iconv from 'iconv-lite'
import {describe, expect, test} from 'vitest'
import {liveEmacs, withEmacsOnPath} from '../support/emacs.js'
import {FILTERS} from '../support/fixtures.js'
import {repository, sandbox} from '../support/sandbox.js'

const RUSSIAN = 'Привет, как твои дела сегодня?\n'
const GUESS = expect.stringMatching(/is a guess.*pass encoding/)
const ISO_2022_JP = '\x1b$BF|K\\\x1b(B\n'
const WITH_STRAY_BYTE = Buffer.concat([Buffer.from('Le café est déjà prêt.\nend '), Buffer.from([0xff, 0x0a])])

const {encode} = iconv
const places = ({matches}) => matches.map(({path, line, column, text}) => `${path}:${line}:${column}: ${text}`)

test.each([
  ['read_file', {path: 'a'}],
  ['search_in_files', {pattern: 'x'}],
  ['search_org_notes', {query: 'x'}],
  ['git_show', {ref: 'HEAD'}],
  ['git_diff', {}],
  ['git_blame', {file: 'a'}],
  ['edit_file', {path: 'a', old_text: 'x', new_text: 'y'}],
  ['edit_files', {edits: [{path: 'a', old_text: 'x', new_text: 'y'}]}],
  ['update_text_file', {path: 'a', operation: 'append', pattern: 'y'}],
  ['write_file', {path: 'b', content: 'y'}],
  ['execute_org_babel_buffer', {path: 'a'}],
])('%s refuses an unknown encoding', async (tool, args) => {
  expect(await repository({a: 'x'}).error(tool, {...args, encoding: 'klingon'})).toMatchObject({
    code: 'invalid_input',
    message: expect.stringContaining('klingon'),
  })
})

test('a named encoding brings no notice, and holds for every page', async () => {
  const box = sandbox({a: encode('да\nнет\n', 'cp866')})
  const pages = await box.pages('read_file', {path: 'a', encoding: 'cp866', max_lines: 1})
  expect(pages.map(({data, warnings}) => [data.lines[0].text, warnings])).toEqual([
    ['да', []],
    ['нет', []],
  ])
})

test('UTF-16 that is too short to be guessed can be named', async () => {
  const box = sandbox({a: encode('hi', 'utf-16le')})
  expect((await box.error('read_file', {path: 'a'})).hint).toContain('pass its encoding')
  box.write({nul: 'x\0y\nz\n'})
  expect((await box.error('read_file', {path: 'nul', encoding: 'utf-8'})).hint).toMatch(
    /^It looks like text with a stray NUL/,
  )
  expect((await box.data('read_file', {path: 'a', encoding: 'utf-16le'})).lines).toEqual([{line: 1, text: 'hi'}])
})

describe('a change', () => {
  const slashes = {path: 'a', old_text: '\\', new_text: '/', replace_all: true}

  test('leaves 表 whole, says that it guessed, also when it asks, and is undone exactly', async () => {
    const before = encode('表示\nC:\\tmp\n', 'sjis')
    const box = sandbox({a: before})
    const question = await box.error('edit_file', slashes, {flags: ['--permission-mode', 'normal']})
    expect(question.details.title).toBe('replace 1 match in a (whose encoding, shift_jis, is a guess)')
    expect(await box.call('edit_file', slashes)).toMatchObject({data: {count: 1}, warnings: [GUESS]})
    expect(box.read('a', null)).toEqual(encode('表示\nC:/tmp\n', 'sjis'))
    const undone = await box.call('undo_change')
    expect([box.read('a', null), undone.warnings]).toEqual([before, [expect.stringContaining('is a guess')]])
    expect(undone.warnings[0]).not.toContain('pass encoding')
  })

  test.each(['表示 C:\\tmp\n', 'title = 表示\npath = C:\\tmp\n', '表 \\\n'])(
    'does not split 表 in %j, for which the guess is wrong',
    async (text) => {
      const box = sandbox({a: encode(text, 'sjis')})
      const refusal = {code: 'ambiguous', hint: expect.stringContaining('Pass encoding: shift_jis')}
      expect(await box.error('edit_file', slashes)).toMatchObject(refusal)
      expect(await box.error('edit_files', {edits: [slashes]})).toMatchObject(refusal)
      const deletion = {path: 'a', operation: 'delete-lines', pattern: '\\'}
      expect(await box.error('update_text_file', deletion)).toMatchObject(refusal)
      await box.data('edit_file', {...slashes, encoding: 'shift_jis'})
      expect(box.read('a', null)).toEqual(encode(text.replace('\\', '/'), 'sjis'))
    },
  )

  test('writes no letter of a guessed encoding into UTF-8 with a stray byte', async () => {
    const box = sandbox({a: WITH_STRAY_BYTE})
    await box.data('edit_file', {path: 'a', old_text: 'end', new_text: 'fin'})
    const accent = {path: 'a', old_text: 'fin', new_text: '«fin»'}
    expect((await box.error('edit_file', accent)).hint).toContain('pass encoding')
    await box.data('edit_file', {...accent, encoding: 'utf-8'})
    expect(box.read('a', 'latin1')).toBe(WITH_STRAY_BYTE.toString('latin1').replace('end', '\xc2\xabfin\xc2\xbb'))
  })

  test('of several files takes an encoding for each, or one for those that are not UTF-8', async () => {
    const box = sandbox({a: encode('да', 'cp866'), b: encode('да', 'koi8-r'), c: 'да'})
    const edit = (path, encoding) => ({path, old_text: 'да', new_text: 'нет', encoding})
    const conflicting = {edits: [edit('a', 'cp866'), edit('a', 'koi8-r')]}
    expect((await box.error('edit_files', conflicting)).message).toContain('earlier edit')
    await box.data('edit_files', {edits: [edit('a'), edit('b', 'koi8-r'), edit('c')], encoding: 'cp866'})
    expect(['a', 'b', 'c'].map((name) => box.read(name, null))).toEqual(
      ['cp866', 'koi8-r', 'utf-8'].map((name) => encode('нет', name)),
    )
  })

  test.each([
    ['koi8-r', {}, encode(RUSSIAN, 'koi8-r')],
    ['utf-16', {}, encode(`\ufeff${RUSSIAN}`, 'utf-16le')],
    ['utf-8-with-signature', {}, Buffer.from(`\ufeff${RUSSIAN}`)],
    ['utf-8', {a: encode(RUSSIAN, 'cp1251')}, Buffer.from(RUSSIAN)],
    ['utf-16le', {a: 'odd'}, encode(RUSSIAN, 'utf-16le')],
  ])('writes a whole file as %s', async (encoding, files, bytes) => {
    const box = sandbox(files)
    await box.data('write_file', {path: 'a', content: RUSSIAN, overwrite: true, encoding})
    expect(box.read('a', null)).toEqual(bytes)
  })

  test('in a buffer is undone in the file, though Emacs saved that in another encoding than is guessed', async () => {
    const box = sandbox({a: ''})
    const user = await liveEmacs(box)
    await user.type('a', 'café y')
    await box.data('edit_file', {path: 'a', old_text: 'y', new_text: 'x'})
    await user(`(with-current-buffer "a" (setq require-final-newline nil)
      (set-buffer-file-coding-system 'latin-1) (save-buffer) (kill-buffer))`)
    await box.data('undo_change')
    expect(box.read('a', 'latin1')).toBe('café y')
  })

  test('by Org blocks keeps the encoding that is named', async () => {
    const box = withEmacsOnPath(sandbox({'a.org': encode('#+begin_src sh\necho ДА\n#+end_src\n', 'cp866')}))
    const {details} = await box.error(
      'execute_org_babel_buffer',
      {path: 'a.org'},
      {flags: ['--permission-mode', 'normal']},
    )
    expect(details.preview).toMatch(/^Its encoding, .*, is a guess/)
    await box.data('execute_org_babel_buffer', {path: 'a.org', encoding: 'cp866'}, {flags: ['--yes']})
    expect(iconv.decode(box.read('a.org', null), 'cp866')).toContain(': ДА\n')
  })
})

describe('git', () => {
  const COOKIE = `-*- coding: koi8-r -*-\n${'\n'.repeat(9)}`

  test('decodes a patch and a blame by a cookie that lies outside them', async () => {
    const name = 'q"é t'
    const box = repository({[name]: encode(`${COOKIE}да\n`, 'koi8-r'), b: 'é\n'})
    box.write({[name]: encode(`${COOKIE}нет\n`, 'koi8-r'), b: 'è\n'})
    const right = {data: {patch: expect.stringMatching(/-é\n\+è\n.*q\\"é t.*-да\n\+нет\n$/s)}, warnings: []}
    expect(await box.call('git_diff')).toMatchObject(right)
    box.commit('Ещё')
    expect(await box.call('git_show', {ref: 'HEAD'})).toMatchObject(right)
    expect((await box.data('git_blame', {file: name, start_line: -1})).runs).toMatchObject([
      {subject: 'Ещё', lines: [{text: 'нет'}]},
    ])
  })

  test('decodes each side by itself, says what it guessed, and takes an encoding', async () => {
    const box = repository({a: encode(RUSSIAN, 'cp1251'), b: encode('ё\n', 'cp1251')})
    box.commit('Convert', {a: RUSSIAN, b: ''})
    expect(await box.call('git_diff', {ref1: 'HEAD^', file: 'a'})).toMatchObject({
      data: {patch: expect.stringContaining(`-${RUSSIAN}+${RUSSIAN}`)},
      warnings: [GUESS],
    })
    const {data, warnings} = await box.call('git_show', {ref: 'HEAD', encoding: 'cp1251'})
    expect([data.patch.match(/^[-+][А-яё].*\n/gm), warnings]).toEqual([[`-${RUSSIAN}`, `+${RUSSIAN}`, '-ё\n'], []])
    const old = {ref: 'HEAD^', file: 'b', encoding: 'cp1251'}
    expect((await box.data('git_show', old)).lines).toEqual([{line: 1, text: 'ё'}])
    expect((await box.data('git_blame', old)).runs[0].lines).toEqual([{line: 1, text: 'ё'}])
  })

  test('does not decode again what it has recoded itself', async () => {
    const box = repository({'.gitattributes': 'a working-tree-encoding=KOI8-R\n', a: encode(`${COOKIE}да\n`, 'koi8-r')})
    box.write({a: encode(`${COOKIE}нет\n`, 'koi8-r')})
    expect((await box.data('git_diff')).patch).toContain('-да\n+нет\n')
    expect((await box.data('git_blame', {file: 'a', start_line: -1})).runs[0].lines[0].text).toBe('нет')
  })
})

describe.each(['rg', 'git'])('a search with %s', (program) => {
  const search = (files, args) => sandbox(files).keepOnly(program).call('search_in_files', args)

  test('finds text beyond ASCII in any encoding, and names its guesses in one warning', async () => {
    const files = {
      a: encode(RUSSIAN, 'cp1251'),
      'b/c': encode(RUSSIAN, 'utf-16be'),
      d: encode(`\ufeff${RUSSIAN}`, 'utf-32le'),
      e: encode(`\ufeff${RUSSIAN}`, 'utf-16le'),
      f: RUSSIAN,
    }
    const {data, warnings} = await search({...files, binary: `${RUSSIAN}\0\0\0\x01`}, {pattern: 'как'})
    expect(places(data)).toEqual(Object.keys(files).map((path) => `${path}:1:9: ${RUSSIAN.trim()}`))
    expect(warnings.filter((text) => /guess/.test(text))).toEqual([
      expect.stringMatching(/a \(windows-1251\), b\/c \(utf-16be\)\..*pass encoding/),
    ])
  })

  test('names the guesses behind the lines that it shows for an ASCII pattern', async () => {
    const text = encode(`${RUSSIAN.trim()} hit\n`, 'cp1251')
    const {data, warnings} = await search({a: text, b: text}, {pattern: 'hit'})
    expect(places(data)).toEqual(['a', 'b'].map((path) => `${path}:1:32: ${RUSSIAN.trim()} hit`))
    expect(warnings.filter((text) => /guess/.test(text))).toEqual([expect.stringContaining('b (windows-1251)')])
  })

  test('finds it in an encoding that ripgrep lacks', async () => {
    const {data} = await search({a: encode('-*- coding: cp437 -*-\n░ é', 'cp437')}, {pattern: 'é'})
    expect(places(data)).toEqual(['a:2:3: ░ é'])
  })

  test('says that a guess may hide a match, and takes an encoding', async () => {
    const files = {a: encode('é café', 'cp1252'), b: 'café'}
    expect((await search(files, {pattern: 'café'})).warnings).toContainEqual(GUESS)
    const {data, warnings} = await search(files, {pattern: 'café', encoding: 'latin-1'})
    expect(places(data)).toEqual(['a:1:3: é café', 'b:1:1: café'])
    expect(warnings).not.toContainEqual(GUESS)
  })

  test.each(['.', 'a'])('does not take half of 表 for a backslash, in %s', async (path) => {
    const files = {a: encode('表示\n表示する C:\\tmp\n', 'sjis'), b: encode('表示する\n', 'sjis')}
    const {data} = await search(files, {pattern: '\\\\', path})
    expect([places(data), data.total_matches]).toEqual([['a:2:8: 表示する C:\\tmp'], 1])
  })

  test.each(['.', 'a'])('finds text in UTF-8 with a stray byte, in %s', async (path) => {
    const {data} = await search({a: WITH_STRAY_BYTE}, {pattern: 'déjà', path})
    expect(places(data)).toEqual(['a:1:13: Le café est déjà prêt.'])
  })

  test('says which files it could not look into, and why', async () => {
    const box = sandbox({
      a: ISO_2022_JP,
      huge: encode(RUSSIAN.repeat(150_000), 'cp1251'),
      late: encode(`${'plain\n'.repeat(800_000)}日本`, 'sjis'),
    })
    truncateSync(box.path('huge'), 256_000_001)
    const {summary, warnings} = await box.keepOnly(program).call('search_in_files', {pattern: '日本'})
    expect(summary).toMatch(/^no matches.*3 files could not be decoded$/)
    expect(warnings.at(-1)).toMatch(/3 files.*a \(iso-2022-jp\), huge \(beyond the 256 MB.*late \(taken for UTF-8/)
  })
})

test('a search of notes names its guesses, and takes an encoding', async () => {
  const box = sandbox({'a.org': encode(`* ${RUSSIAN}`, 'cp1251'), 'b.org': encode('* ё\n', 'cp1251'), 'c.org': '* ё\n'})
  expect(await box.call('search_org_notes', {query: 'дела'})).toMatchObject({data: {total: 1}, warnings: [GUESS]})
  expect(await box.call('search_org_notes', {query: 'ё', encoding: 'cp1251'})).toMatchObject({
    data: {entries: [{path: 'b.org'}, {path: 'c.org'}]},
    warnings: [],
  })
})

describe('a file that leaves ASCII only after its first 4 MiB', () => {
  const large = () => sandbox({a: encode(`${'plain line of text\n'.repeat(230_000)}表示\nC:\\tmp\n`, 'shift_jis')})

  test('has no character split by an edit', async () => {
    const box = large()
    const edit = {path: 'a', old_text: '\\', new_text: '/', replace_all: true}
    const {error, warnings} = await box.call('edit_file', edit)
    expect([error.code, warnings]).toEqual(['ambiguous', [expect.stringMatching(/first 4 MiB.*pass encoding/)]])
    await box.data('edit_file', {...edit, encoding: 'shift_jis'})
    expect(iconv.decode(box.read('a', null).subarray(-12), 'shift_jis')).toBe('表示\nC:/tmp\n')
  })

  test('is not searched in vain without a word', async () => {
    const box = large()
    const search = {pattern: '表示', path: 'a'}
    expect((await box.call('search_in_files', search)).warnings).toEqual([expect.stringContaining('first 4 MiB')])
    expect((await box.data('search_in_files', {...search, encoding: 'shift_jis'})).total_matches).toBe(1)
  })
})

test('new letters go into a short Latin-1 file as Latin-1, or not at all', async () => {
  const box = sandbox({
    'a.c': encode('/* Copyright © 1999 */\nint main(){return 0;}\n', 'latin1'),
    b: encode('Größe: 5 µm, 20°C\n', 'latin1'),
  })
  await box.data('edit_file', {path: 'a.c', old_text: '1999', new_text: '1999 José Müller'})
  expect(box.read('a.c', 'latin1')).toContain('© 1999 José Müller')

  const edit = {path: 'b', old_text: '5', new_text: '5 ± 1'}
  expect(await box.error('edit_file', edit)).toMatchObject({
    code: 'ambiguous',
    hint: expect.stringContaining('pass encoding'),
  })
  await box.data('edit_file', {...edit, encoding: 'latin-1'})
  expect(box.read('b', 'latin1')).toBe('Größe: 5 ± 1 µm, 20°C\n')
})

test.each(['[^\\x00-\\x7F]', '[^[:ascii:]]', '[^ -~]'])('%s finds the lines of a legacy file', async (pattern) => {
  const {matches} = await sandbox({a: encode(`plain\n${RUSSIAN}`, 'windows-1251')}).data('search_in_files', {pattern})
  expect(places({matches})).toEqual([`a:2:1: ${RUSSIAN.trim()}`])
})

test('git_log says that it cannot look for text beyond ASCII in a legacy file', async () => {
  const box = repository({a: encode(RUSSIAN, 'koi8-r')})
  expect((await box.call('git_log', {changed_text: 'Привет'})).warnings).toEqual([
    expect.stringContaining('only in UTF-8'),
    FILTERS,
  ])
})
