import {expect, test} from 'vitest'
import {repository} from '../support/sandbox.js'

function edited() {
  const box = repository({a: 'one\r\ntwo\r\nthree\r\nfour\r\n'})
  const first = box.git('rev-parse', 'HEAD')
  const second = box.commit('Second', {a: 'one\r\ntwo\r\n3\r\nfour\r\n'}, {date: '2024-05-01T23:30:00-07:00'})
  return {box: box.write({a: 'one\r\ntwo\r\n3\r\nfour\r\nfive\r\n'}), first, second}
}

test('groups runs of lines under their commits, and describes each once', async () => {
  const {box, first, second} = edited()
  expect(await box.text('git_blame', {file: 'a'})).toBe(`a: lines 1-5, from 2 commits
${first.slice(0, 10)} 2024-03-15 Test Author: First
1: one
2: two
${second.slice(0, 10)} 2024-05-01 Test Author: Second
3: 3
${first.slice(0, 10)}
4: four
not committed
5: five
`)
})

test('takes a range, from either end, and an older commit', async () => {
  const {box, first, second} = edited()
  expect(await box.call('git_blame', {file: 'a', start_line: -3, max_lines: 1})).toMatchObject({
    data: {runs: [{hash: second, date: '2024-05-01T23:30:00-07:00', start_line: 3, end_line: 3}]},
    next: {start_line: 4},
  })
  expect((await box.data('git_blame', {file: 'a', ref: 'HEAD^'})).runs).toMatchObject([{hash: first, end_line: 4}])
})

test('an empty file is a success', async () => {
  expect((await repository({a: ''}).call('git_blame', {file: 'a'})).summary).toBe('a: empty')
})

test.each([
  [{file: 'a', start_line: 9}, 'invalid_input'],
  [{file: 'missing'}, 'not_found'],
  [{file: 'fresh'}, 'not_found'],
  [{file: 'binary'}, 'binary_file'],
  [{file: '.'}, 'invalid_input'],
])('%j is %s', async (args, code) => {
  const box = repository({a: 'x\n', binary: Buffer.from([0, 0, 1])}).write({fresh: 'x\n'})
  expect((await box.error('git_blame', args)).code).toBe(code)
})

test('says so when it cuts a line, or history is shallow', async () => {
  const box = repository({a: 'x'.repeat(999)})
  box.commit('Second')
  box.git('clone', '--depth=1', `file://${box.project}`, '../shallow')
  expect(await box.call('git_blame', {file: '../shallow/a'})).toMatchObject({
    truncated: true,
    warnings: [expect.stringContaining('shallow'), expect.stringContaining('read_file')],
  })
})
