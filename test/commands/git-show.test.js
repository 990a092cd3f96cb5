import {expect, test} from 'vitest'
import {privateKey} from '../support/fixtures.js'
import {repository} from '../support/sandbox.js'

test('shows the message, the files and the patch, also of a first commit or a tag', async () => {
  const box = repository({a: 'one\n'})
  box.git('tag', '--annotate', '--message=Release', 'v1')
  const hash = box.commit('Subject\n\nBody.', {a: 'two\n'})
  expect(await box.data('git_show', {ref: 'HEAD'})).toMatchObject({
    commit: {hash, author: 'Test Author', subject: 'Subject'},
    message: 'Subject\n\nBody.\n',
    files: [{path: 'a', added: 1, deleted: 1}],
    patch: expect.stringMatching(/-one\n\+two\n$/),
  })
  expect(await box.data('git_show', {ref: 'v1', stat_only: true})).toMatchObject({
    files: [{path: 'a', change: 'added'}],
    patch: '',
  })
})

test('shows what a merge brought in', async () => {
  const box = repository()
  box.git('switch', '--create', 'topic')
  box.commit('Topic', {topic: 'x\n'})
  box.git('switch', 'main')
  box.git('merge', '--no-ff', 'topic')
  expect(await box.call('git_show', {ref: 'HEAD'})).toMatchObject({
    summary: expect.stringContaining('by merging'),
    data: {files: [{path: 'topic'}]},
  })
})

test('shows a file as it was, in its encoding, though it is gone', async () => {
  const box = repository({'old/a': Buffer.from('\ufeffcafé\r\n', 'utf16le')})
  box.git('rm', '-r', 'old')
  box.commit('Remove')
  expect(await box.data('git_show', {ref: 'HEAD~1', file: 'old/a'})).toMatchObject({
    encoding: 'utf-16le',
    lines: [{line: 1, text: 'café'}],
  })
  expect(await box.text('git_show', {ref: 'HEAD~1', file: 'old/a'})).toMatch(/\n1: café\n$/)
})

test('pages far into a large file', async () => {
  const box = repository({big: `${'x'.repeat(99)}\n`.repeat(50_000).concat('end\n')})
  expect(await box.data('git_show', {ref: 'HEAD', file: 'big', offset: 50_000})).toMatchObject({
    lines: [{line: 50_001, text: 'end'}],
  })
  const {next} = await box.call('git_show', {ref: 'HEAD', file: 'big', offset: 9, max_lines: 2})
  expect(next).toEqual({ref: 'HEAD', file: 'big', max_lines: 2, start_line: 12})
})

test.each([
  [{file: 'notes.ogr'}, 'not_found', 'Did you mean notes.org?'],
  [{file: 'src'}, 'invalid_input', 'Pass a file'],
  [{file: 'src/image'}, 'binary_file', 'no text'],
  [{file: 'deploy'}, 'denied', 'user'],
  [{ref: 'HEAD:.env'}, 'invalid_input', 'as file'],
  [{ref: 'HEAD..HEAD'}, 'invalid_input', 'one commit'],
  [{ref: 'HEAD@{99}'}, 'not_found', 'git_log'],
])('refuses %j', async (args, code, hint) => {
  const box = repository({'notes.org': '', 'src/image': Buffer.from([0, 0, 1]), deploy: privateKey('x'), '.env': 'x'})
  expect(await box.error('git_show', {ref: 'HEAD', ...args})).toMatchObject({code, hint: expect.stringContaining(hint)})
})

test("a secret's blob cannot be named by its hash", async () => {
  const box = repository({'.env': 'x'})
  expect((await box.error('git_show', {ref: box.git('rev-parse', 'HEAD:.env')})).code).toBe('not_found')
})
