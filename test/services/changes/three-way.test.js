import {readdirSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import fc from 'fast-check'
import iconv from 'iconv-lite'
import {describe, expect, test} from 'vitest'
import {mergeBack} from '../../../src/services/changes/three-way.ts'
import {conversation} from '../../support/conversation.js'
import {liveEmacs} from '../../support/emacs.js'
import {numberedLines} from '../../support/fixtures.js'

/** Each letter is a line. */
const lines = (letters) => letters.replace(/./g, '$&\n')

test.each([
  ['the next line is edited', 'abc', 'aXc', 'aXY', 'abY', []],
  ['a line is added right after', 'ab', 'aX', 'aXY', 'abY', []],
  ['a line is added among replaced ones', 'ab', 'XZ', 'XYZ', 'aYb', []],
  ['the change is already taken back, and the next line edited', 'abc', 'aXc', 'abY', 'abY', []],
  ['a part of an insertion is deleted with its neighbour', 'ac', 'aXc', 'a', 'a', []],
  ['the same line is edited', 'abc', 'aXc', 'MaYc', 'MaYc', [[3, 3]]],
  ['a line is added where one was deleted', 'abc', 'ac', 'aYc', 'aYc', [[2, 2]]],
  ['one of several new lines is edited', 'ab', 'aXYZb', 'aXMZb', 'aMb', [[3, 3]]],
])('when %s', (_, former, base, present, text, overlaps) => {
  expect(mergeBack(lines(former), lines(base), lines(present))).toEqual({text: lines(text), overlaps})
})

test('edits of other lines are always kept, and no later line is ever lost', () => {
  const fate = fc.constantFrom('keep', 'edit', 'delete', 'extend')
  const apply = (fate, line, mark) =>
    ({keep: [line], edit: [mark + line], delete: [], extend: [`${mark}${line}`, `${mark}+${line}`]})[fate]
  const property = fc.property(fc.array(fc.tuple(fate, fate), {maxLength: 12}), (fates) => {
    const text = (choose) => fates.flatMap((pair, index) => choose(pair, `${index}\n`)).join('')
    const former = text(([own], line) => apply(own, line, 'old'))
    const present = text(([, later], line) => apply(later, line, 'mine'))
    const merged = mergeBack(
      former,
      text((_, line) => [line]),
      present,
    )
    expect(merged.text.match(/mine.*/g)).toEqual(present.match(/mine.*/g))
    if (fates.some(([own, later]) => own !== 'keep' && later !== 'keep')) return
    const both = text(([own, later], line) => (own === 'keep' ? apply(later, line, 'mine') : apply(own, line, 'old')))
    expect(merged).toEqual({text: both, overlaps: []})
  })
  fc.assert(property, {seed: 14, numRuns: 2000})
})

describe('an undo', () => {
  const RUSSIAN = 'Привет, как у вас дела сегодня?'

  test.each([
    ['CRLF', 'utf8', 'one\r\ntwo\r\nthree\r\n'],
    ['mixed line ends', 'utf8', 'one\r\ntwo\nthree\r\n'],
    ['CR', 'utf8', 'one\rtwo\rthree\r'],
    ['no final newline', 'utf8', 'three\ntwo\none'],
    ['a byte order mark', 'utf8', '\ufeffone\ntwo\nthree\n'],
    ['UTF-16', 'utf-16le', '\ufeffone\r\ntwo\r\nthree\r\n'],
    ['KOI8-R', 'koi8-r', `${RUSSIAN} one\n${RUSSIAN}\nthree\n`],
  ])('merges, says so, and keeps %s', async (_, encoding, text) => {
    const bytes = (content) => iconv.encode(content, encoding)
    const box = conversation({a: bytes(text)})
    await box.edit('a', 'one', 'uno')
    const edited = box.write({a: bytes(text.replace('one', 'uno').replace('three', 'mine'))}).snapshot()
    const {summary, data} = await box.call('undo_change')
    expect(box.read('a', null)).toEqual(bytes(text.replace('three', 'mine')))
    expect([summary, data.merged]).toEqual([expect.stringContaining('merged with later edits of a'), ['a']])
    await box.undo({id: data.change_id})
    expect(box.snapshot()).toEqual(edited)
  })

  test('merges though the user has converted the line ends, or added to a last line without an end', async () => {
    const box = conversation({a: 'one\r\ntwo'})
    await box.edit('a', 'two', 'dos')
    await box.write({a: 'one\ndos\nmine\n'}).undo()
    expect(box.read('a')).toBe('one\ntwo\nmine\n')
  })

  test('merges into an unsaved buffer, which stays unsaved', async () => {
    const box = conversation({a: 'one\r\ntwo\r\n'})
    const user = await liveEmacs(box)
    await box.edit('a', 'one', 'uno')
    await user.type('a', 'typed\n')
    expect((await box.call('undo_change')).summary).toMatch(/merged with later edits of a.*left unsaved in Emacs/)
    expect([await user.textOf('a'), box.read('a')]).toEqual(['one\ntwo\ntyped\n', 'uno\r\ntwo\r\n'])
  })

  test('of a move takes later edits along', async () => {
    const box = conversation({'d/a': 'one\n'})
    await box.move('d', 'e')
    expect((await box.write({'e/a': 'mine\n'}).data('undo_change')).merged).toEqual(['e'])
    expect(box.read('d/a')).toBe('mine\n')
  })

  test('removes no file that the user has added to, and trashes none again', async () => {
    const box = conversation({b: 'one\n'})
    await box.create('a', 'one\n')
    expect((await box.write({a: 'one\nmine\n'}).error('undo_change')).message).toContain(
      'a has changed since at line 2',
    )
    await box.trash('b')
    const id = await box.undo()
    expect((await box.write({b: 'mine\n'}).error('undo_change', {id})).message).toContain('b has changed since')
  })

  test('does not merge invalid bytes back as U+FFFD', async () => {
    const box = conversation({a: Buffer.from('\xef\xbb\xbfbad \xff\ntwo\nthree\n', 'latin1')})
    await box.edit('a', 'bad \ufffd\n', '')
    const before = box.replace('a', 'three', 'mine').snapshot()
    expect((await box.error('undo_change')).message).toContain('bytes that are not text')
    expect(box.snapshot()).toEqual(before)
  })

  test('says so when the journal has no copy to merge with, as after release 0.1.0', async () => {
    const box = conversation({a: numberedLines(3)})
    await box.edit('a', 'line 1', 'one')
    const journal = join(box.base, 'state/gtools/journal')
    for (const name of readdirSync(journal, {recursive: true})) if (name.includes('/new-')) rmSync(join(journal, name))
    expect((await box.replace('a', 'line 3', 'mine').error('undo_change')).message).toContain('no copy to merge with')
  })

  test('merges a long file', async () => {
    const box = conversation({a: numberedLines(300_000)})
    await box.edit('a', 'line 7\n', 'seven\n')
    await box.replace('a', 'line 299999\n', 'mine\n').undo()
    expect(box.read('a') === numberedLines(300_000).replace('line 299999\n', 'mine\n')).toBe(true)
  })

  test('ends at the deadline where the merge would take minutes', async () => {
    const noise = (seed) => fc.sample(fc.constantFrom('a\n', 'b\n'), {seed, numRuns: 300_000}).join('')
    const box = conversation({a: `one\n${noise(1)}`})
    await box.edit('a', 'one', 'uno')
    const present = `uno\n${noise(2)}`
    const error = await box.write({a: present}).error('undo_change', {}, {flags: ['--timeout', '2']})
    expect([error.code, box.read('a') === present]).toEqual(['timeout', true])
  })
})
