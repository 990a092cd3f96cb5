import iconv from 'iconv-lite'
import {expect, test} from 'vitest'
import {Secrets} from '../../../src/services/access/secrets.ts'
import {codecFor} from '../../../src/services/text/codec.ts'
import {Document} from '../../../src/services/text/document.ts'
import {chooseEncoding, HEAD_BYTES, sampleOf} from '../../../src/services/text/encoding.ts'
import {parseEncoding} from '../../../src/services/text/encoding-argument.ts'
import {GUESSABLE_ENCODINGS} from '../../../src/services/text/guess.ts'
import {lineEndingOf, withLineFeeds} from '../../../src/services/text/line-ends.ts'
import {privateKey} from '../../support/fixtures.js'

const RUSSIAN = 'Привет, как твои дела сегодня?\n'
const latin1 = (text) => Buffer.from(text, 'latin1')

async function choose(bytes, name, more) {
  const encoding = await chooseEncoding(sampleOf(bytes), {...(await parseEncoding(name)), ...more})
  return encoding && `${encoding.basis} ${encoding.codec.name}`
}

async function open(bytes, name) {
  const warnings = []
  const context = {
    boundary: {secrets: new Secrets({added: [], allowed: [], closed: []})},
    warn: (text) => warnings.push(text),
  }
  const choice = name === null ? undefined : await parseEncoding(name)
  return {document: await Document.of({real: '/a', shown: 'a'}, bytes, context, choice), warnings, context}
}

test.each([
  ['windows-1252', 'Le thé est prêt, à côté de la crème.\n'],
  ['windows-1251', RUSSIAN],
  ['koi8-r', RUSSIAN],
  ['iso-8859-2', 'Příliš žluťoučký kůň úpěl ďábelské ódy, že se až třásl.\n'],
  ['shift_jis', '表示\nC:\\tmp\n'],
  ['euc-jp', 'これは日本語の文章です。\n'],
  ['gb18030', '这是一个用来检测编码的中文句子。\n'],
  ['big5', '這是一個用來檢測編碼的中文句子。\n'],
  ['euc-kr', '이것은 한국어 문장입니다.\n'],
  ['utf-16le', RUSSIAN],
  ['utf-32be', 'plain text\n'],
  ['windows-1252', '\x1b[1mLe café est déjà prêt\x1b[0m\n'],
])('guesses %s', async (name, text) => {
  expect(await choose(iconv.encode(text, name))).toBe(`guessed ${name}`)
})

test('the call comes first, then the mark or the cookie', async () => {
  const cookie = iconv.encode(`-*- coding: koi8-r -*-\n${RUSSIAN}`, 'cp1251')
  expect(await choose(cookie)).toBe('declared koi8-r')
  expect(await choose(cookie, 'cp1251')).toBe('named windows-1251')
  expect(await choose(Buffer.from('\ufeff-*- coding: koi8-r -*-'))).toBe('declared utf-8')
  expect(await choose(Buffer.from('\ufeffé'), 'latin-1')).toBe('named iso-8859-1')
  expect(await choose(iconv.encode('\ufeffab', 'utf-16be'), 'utf-16')).toBe('named utf-16be')
})

test('a call for many files does not mean those that are Unicode', async () => {
  const many = (bytes) => choose(bytes, 'koi8-r', {isForMany: true})
  expect(await many(Buffer.from(RUSSIAN))).toBe('evident utf-8')
  expect(await many(iconv.encode(`\ufeff${RUSSIAN}`, 'utf-16le'))).toBe('declared utf-16le')
  expect(await many(iconv.encode(RUSSIAN, 'utf-16le'))).toBe('guessed utf-16le')
  expect(await many(iconv.encode(RUSSIAN, 'cp1251'))).toBe('named koi8-r')
})

test('UTF-8 needs no guess, though the head or the file ends within a character', async () => {
  expect(await choose(Buffer.from(`x${'é'.repeat(HEAD_BYTES / 2)}`))).toBe('evident utf-8')
  expect(await choose(Buffer.from('naïve 日本').subarray(0, -1))).toBe('evident utf-8')
  expect(await choose(Buffer.from('a terminal log \x1b$ and more'))).toBe('evident utf-8')
})

test.each([undefined, 'latin-1', 'utf-16le'])('a binary file stays binary, as %s too', async (name) => {
  expect(await choose(latin1('\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0'), name)).toBeUndefined()
  expect(await choose(latin1('%PDF-1.4\n'), name)).toBeUndefined()
})

test.each([
  ['UTF8', 'utf-8'],
  ['utf-8-with-signature-dos', 'utf-8'],
  ['ucs2', 'utf-16le'],
  ['utf-16be-with-signature', 'utf-16be'],
  ['iso-latin-9-unix', 'iso-8859-15'],
  ['cyrillic-koi8', 'koi8-r'],
  ['japanese-shift-jis-dos', 'shift_jis'],
  ['CP1251', 'windows-1251'],
  ['raw-text', 'iso-8859-1'],
  ['undecided', undefined],
])('takes the name %s', async (given, name) => {
  expect((await parseEncoding(given)).codec?.name).toBe(name)
})

test.each(['klingon', 'base64', 'base-64', 'iso-2022-jp', 'constructor', ' '])('refuses the name %j', (name) =>
  expect(parseEncoding(name)).rejects.toMatchObject({
    code: 'invalid_input',
    hint: expect.stringContaining('shift_jis'),
    details: {argument: 'encoding'},
  }),
)

test('iconv-lite has every encoding that may be guessed, but ISO-2022', async () => {
  const lacking = []
  for (const name of GUESSABLE_ENCODINGS) if (!(await codecFor(name))) lacking.push(name)
  expect(lacking).toEqual(['iso-2022-jp', 'iso-2022-kr'])
})

test('ISO-2022-JP is named, and is edited only at the word of the caller', async () => {
  const bytes = latin1('\x1b$BF|K\\\x1b(B C:\\tmp\n')
  const splices = [{start: 13, end: 14, text: '/'}]
  const {document, warnings} = await open(bytes)
  expect(warnings).toEqual([expect.stringMatching(/cannot decode a \(iso-2022-jp\).*guess.*pass encoding/)])
  expect(() => document.edit(splices)).toThrow('could split a character')
  expect((await open(bytes, 'utf-8')).document.edit(splices).raw).toBe('\x1b$BF|K\\\x1b(B C:/tmp\n')
})

test('a tool without the argument does not ask for it', async () => {
  const {warnings} = await open(iconv.encode(RUSSIAN, 'cp1251'), null)
  expect(warnings).toEqual([expect.stringMatching(/is a guess.*read_file, which takes encoding/)])
  expect(warnings[0]).not.toContain('pass encoding')
})

test('warns of UTF-8 under a stale cookie', async () => {
  const {warnings} = await open(Buffer.from('-*- coding: latin-1 -*-\ncafé'))
  expect(warnings).toEqual([expect.stringMatching(/^Valid UTF-8.*declared as iso-8859-1.*pass encoding/)])
})

test.each([
  ['utf-8', 'utf-16le'],
  ['utf-16le', 'utf-16be'],
  ['utf-8', 'latin-1'],
])('a private key in %s cannot be read as %s', (actual, named) =>
  expect(open(iconv.encode(`\ufeff${privateKey('x')}`, actual), named)).rejects.toMatchObject({code: 'denied'}),
)

test('an edit does not let a stray byte swallow its new neighbour', async () => {
  const {document} = await open(latin1('\x95 \\'), 'sjis')
  expect(() => document.edit([{start: 1, end: 2, text: ''}])).toThrow('not sound')
})

test('an edit that changes the guess is made, and says what to pass from then on', async () => {
  const {document, warnings, context} = await open(latin1('Le thé est prêt, à côté de la crème.\n'))
  const edited = await document.rewrite('café x').checked(context)
  expect(edited.bytes).toEqual(latin1('caf\xe9 x'))
  expect(warnings.at(-1)).toMatch(/written as windows-1252, but will be guessed to be .*pass encoding/)
})

test.each([
  ['a\r\nb\nc\rd', 'a\nb\nc\rd'],
  ['a\rb\r', 'a\nb\n'],
])('ends the lines of %j with line feeds', (text, expected) => {
  expect(withLineFeeds(text, lineEndingOf(text))).toBe(expected)
})
