// For random content and budgets: following `next` gives every item once, and no page exceeds the budget.
import {readFileSync} from 'node:fs'
import fc from 'fast-check'
import {expect, test} from 'vitest'
import {repository, sandbox} from '../support/sandbox.js'

const character = fc.constantFrom('a', 'b', ' ', '\t', 'é', '日', '😀', '"', '\\')
const word = fc.string({unit: character, maxLength: 20})
const line = fc.oneof({weight: 9, arbitrary: word}, {weight: 1, arbitrary: word.map((text) => `${text}x`.repeat(40))})
const lines = fc.array(line, {minLength: 10, maxLength: 25})
const name = fc.string({unit: fc.constantFrom('a', 'B', 'é', '-', ' ', '[', '\n', '😀'), minLength: 1, maxLength: 6})
const tree = fc.uniqueArray(
  fc.tuple(fc.constantFrom('', 'a.d/', 'a.d/b.d/', 'z.d/'), name).map(([folder, base]) => `${folder}${base}.txt`),
  {
    minLength: 20,
    maxLength: 35,
  },
)
const budget = fc.integer({min: 400, max: 800})

const forAll = (...parts) => fc.assert(fc.asyncProperty(...parts), {seed: 20_240_315, numRuns: 4, endOnFailure: true})
const filled = (paths, content) => Object.fromEntries(paths.map((path) => [path, content]))
const asText = (all) => all.map((text) => `${text}\n`).join('')

/** A line that is longer than a page comes in parts. */
function linesOf(pages) {
  const whole = []
  for (const {line, text} of pages.flatMap((page) => page.lines)) whole[line - 1] = (whole[line - 1] ?? '') + text
  return whole
}

async function follow(box, tool, args, bytes) {
  const options = {flags: ['--budget', String(bytes)]}
  const pages = await box.pages(tool, args, options)
  const {truncated, warnings} = pages.at(-1)
  expect(truncated).toBe(tool === 'git_blame' && warnings.length > 0)
  for (const [index, page] of pages.entries()) {
    const text = await box.text(tool, pages[index - 1]?.next ?? args, options)
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(bytes)
    if (page.next) expect(text).toContain(`next: ${tool} ${JSON.stringify(page.next)}\n`)
  }
  return pages.map(({data}) => data)
}

test('read_file', () =>
  forAll(
    lines,
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('utf8', 'utf16le'),
    budget,
    async (all, ending, encoding, bytes) => {
      const box = sandbox({file: Buffer.from(`\ufeff${all.join(ending)}${ending}`, encoding)})
      expect(linesOf(await follow(box, 'read_file', {path: 'file'}, bytes))).toEqual(all)
    },
  ))

test('search_in_files', () =>
  forAll(
    tree,
    fc.array(word, {minLength: 1, maxLength: 3}),
    fc.nat(1),
    budget,
    async (paths, words, context, bytes) => {
      const box = sandbox(filled(paths.slice(0, 12), asText(words.map((text) => `${text}hit`))))
      const pages = await follow(box, 'search_in_files', {pattern: 'hit', context}, bytes + 200)
      const expected = paths
        .slice(0, 12)
        .sort()
        .flatMap((path) => words.map((text, index) => [path, index + 1, [...text].length + 1]))
      expect(pages.flatMap(({matches}) => matches.map(({path, line, column}) => [path, line, column]))).toEqual(
        expected,
      )
    },
  ))

test('the tools that list paths', () =>
  forAll(tree, fc.integer({min: 8, max: 30}), budget, async (paths, max_results, bytes) => {
    const box = repository({'.keep': ''}).write(filled(paths, 'hit\n'))
    const listed = async (tool, args, key) =>
      (await follow(box, tool, args, bytes)).flatMap((data) => data[key].map(({path}) => path))
    const sorted = paths.toSorted()
    expect(await listed('find_file_by_name', {pattern: '*.txt', path: '.', max_results}, 'files')).toEqual(sorted)
    expect(await listed('search_in_files', {pattern: 'hit', mode: 'count', max_results}, 'files')).toEqual(sorted)
    expect(
      (await listed('list_directory', {recursive: true, filter_extension: 'txt', max_results}, 'entries')).sort(),
    ).toEqual(sorted)
    expect((await listed('git_status', {}, 'untracked')).sort()).toEqual(sorted)
  }))

test('git_diff, git_show and git_blame', () =>
  forAll(lines, lines, budget, async (before, after, bytes) => {
    const box = repository({one: asText(before), two: ''})
    const message = asText(['Change', '', ...after.slice(0, 5).map((text) => `> ${text}.`)])
    box.commit(message, {one: asText(after), two: asText(before.slice(0, 3))})
    box.git('diff', 'HEAD~1', 'HEAD', '--output=../patch')
    const patch = readFileSync(box.path('../patch'), 'utf8')
    const joined = (pages, key) => pages.map((data) => data[key]).join('')

    const diff = await follow(box, 'git_diff', {ref1: 'HEAD~1'}, bytes)
    expect([diff.flatMap(({files}) => files.map(({path}) => path)), joined(diff, 'patch')]).toEqual([
      ['one', 'two'],
      patch,
    ])
    const commit = await follow(box, 'git_show', {ref: 'HEAD'}, bytes)
    expect([joined(commit, 'message'), joined(commit, 'patch')]).toEqual([message, patch])
    expect(linesOf(await follow(box, 'git_show', {ref: 'HEAD~1', file: 'one'}, bytes))).toEqual(before)
    const blame = await follow(box, 'git_blame', {file: 'one'}, bytes + 200)
    expect(blame.flatMap(({runs}) => runs.flatMap((run) => run.lines.map(({line}) => line)))).toEqual(
      after.map((_, index) => index + 1),
    )
  }))

test('git_log', () =>
  forAll(fc.integer({min: 3, max: 20}), fc.constantFrom(undefined, 'file'), budget, async (n, file, bytes) => {
    const box = repository({file: '0'})
    for (let number = 1; number < 12; number++) box.commit(`Change ${number}`, {file: String(number)})
    const pages = await follow(box, 'git_log', {n, file}, bytes)
    expect(pages.flatMap(({commits}) => commits.map(({hash}) => hash))).toEqual(box.git('rev-list', 'HEAD').split('\n'))
  }))

test('a budget too small for any item still makes progress', async () => {
  const pages = await sandbox({a: '', b: ''}).pages('list_directory', {}, {flags: ['--budget', '1']})
  expect(pages.map(({data}) => data.entries.map(({path}) => path))).toEqual([['a'], ['b']])
})
