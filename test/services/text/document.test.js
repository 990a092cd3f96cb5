// For random bytes, encodings and edits: only the match changes, the diff is true, and undo gives the original.
import {applyPatch} from 'diff'
import fc from 'fast-check'
import iconv from 'iconv-lite'
import {expect, test} from 'vitest'
import {replace} from '../../../src/features/edit/replace.ts'
import {Secrets} from '../../../src/services/access/secrets.ts'
import {Document} from '../../../src/services/text/document.ts'
import {hunksOf} from '../../../src/services/text/unified-diff.ts'
import {sandbox} from '../../support/sandbox.js'

const NO_DEADLINE = {compute: (work) => work()}

const seed = 20_240_315
const context = {boundary: {secrets: new Secrets({added: [], allowed: [], closed: []})}, warn() {}}
const open = (bytes) => Document.of({real: '/a', shown: 'a'}, bytes, context)

/** Each starts in a way that settles its encoding. `junk` is bytes that are invalid in it. */
const FORMATS = [
  {encoding: 'utf-8', start: '\ufeff', letters: 'é日😀\ufffd', junk: ['ff', 'e282', '80', 'f09f98', 'c0']},
  {encoding: 'utf-16le', start: '\ufeff', letters: 'é日😀', junk: ['00d8']},
  {encoding: 'utf-16be', start: '\ufeff', letters: 'é\u0a00😀', junk: []},
  {encoding: 'windows-1252', start: '-*- coding: cp1252 -*-\n', letters: 'é€“', junk: ['81', '9d']},
  {encoding: 'shift_jis', start: '-*- coding: sjis -*-\n', letters: '表ｱ日', junk: ['ff', '81']},
]

const cases = fc.constantFrom(...FORMATS).chain(({encoding, start, letters, junk}) => {
  const encode = (text) => iconv.encode(text, encoding)
  const sound = [...'ab \t', ...letters]
  const unit = fc.constantFrom(
    ...[...sound, '\n', '\r\n'].map(encode),
    ...junk.map((hex) => Buffer.concat([Buffer.from(hex, 'hex'), encode(' ')])),
  )
  const noise = fc.array(unit, {maxLength: 30}).map((units) => Buffer.concat(units))
  const word = fc.string({unit: fc.constantFrom(...sound), maxLength: 6})
  return fc.tuple(noise, noise, word, word).map(([before, after, inner, replacement]) => ({
    oldText: `<${inner}>`,
    newText: replacement,
    original: Buffer.concat([encode(start), before, encode(`<${inner}>`), after]),
    expected: Buffer.concat([encode(start), before, encode(replacement), after]),
    encode,
  }))
})

test('only the match changes', () =>
  fc.assert(
    fc.asyncProperty(cases, async ({original, expected, oldText, newText}) => {
      expect((await replace(await open(original), {oldText, newText, all: false}, NO_DEADLINE)).document.bytes).toEqual(
        expected,
      )
    }),
    {seed, numRuns: 1500},
  ))

test('the whole text as shown matches, and what an edit or an overwrite repeats of it keeps its bytes', () =>
  fc.assert(
    fc.asyncProperty(cases, async ({original, oldText, encode}) => {
      const document = await open(original)
      const newText = document.view.replace('<', '(').replace('>', ')')
      const at = original.indexOf(encode(oldText))
      const inner = encode(`(${oldText.slice(1, -1)})`)
      const expected = Buffer.concat([original.subarray(0, at), inner, original.subarray(at + inner.length)])
      expect(
        (await replace(document, {oldText: document.view, newText, all: false}, NO_DEADLINE)).document.bytes,
      ).toEqual(expected)
      expect(document.rewrite(newText).bytes).toEqual(expected)
    }),
    {seed, numRuns: 1000},
  ))

test.each([
  ['small', ''],
  ['large', 'padding\n'.repeat(20_000)],
])('the diff of two %s texts turns one into the other', (_, padding) => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n', 'same\n', 'same\n'.repeat(7), 'd'), {maxLength: 25})
    .map((parts) => parts.join(''))
  fc.assert(
    fc.property(text, text, (one, other) => {
      const [before, after] = [padding + one, padding + other]
      const hunks = hunksOf(before, after, Number.POSITIVE_INFINITY)
      expect(applyPatch(before, `--- a\n+++ b\n${hunks.text}`, {autoConvertLineEndings: false})).toBe(after)
      expect([hunks.added, hunks.deleted]).toEqual([/^\+/gm, /^-/gm].map((mark) => hunks.text.match(mark)?.length ?? 0))
    }),
    {seed, numRuns: 200},
  )
})

test('through the binary, undo gives the original bytes', () =>
  fc.assert(
    fc.asyncProperty(cases, async ({original, expected, oldText, newText}) => {
      const box = sandbox({a: original})
      await box.data('edit_file', {path: 'a', old_text: oldText, new_text: newText})
      expect(box.read('a', null)).toEqual(expected)
      await box.data('undo_change')
      expect(box.read('a', null)).toEqual(original)
    }),
    {seed, numRuns: 20, endOnFailure: true},
  ))
