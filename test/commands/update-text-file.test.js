import {expect, test} from 'vitest'
import {sandbox} from '../support/sandbox.js'

test.each([
  ['a.b a.b axb', {operation: 'replace', pattern: 'a.b', replacement: '$&'}, '$& $& axb', 2],
  ['a-b', {operation: 'replace', pattern: '-', replacement: ''}, 'ab', 1],
  ['a\r\n', {operation: 'append', pattern: 'b\nc'}, 'a\r\nb\r\nc\r\n', 2],
  ['a\n', {operation: 'append', pattern: 'b\n'}, 'a\nb\n', 1],
  ['a\r\nb', {operation: 'append', pattern: 'c'}, 'a\r\nb\r\nc', 1],
  ['a', {operation: 'append', pattern: '\nb'}, 'a\nb', 1],
  ['', {operation: 'append', pattern: 'a'}, 'a\n', 1],
  ['\ufeffb', {operation: 'prepend', pattern: 'a'}, '\ufeffa\nb', 1],
  ['a\nc\n', {operation: 'insert-at-line', pattern: 'b', line_num: 2}, 'a\nb\nc\n', 1],
  ['a\n', {operation: 'insert-at-line', pattern: 'b', line_num: 2}, 'a\nb\n', 1],
  ['x x\r\nkeep\nX\r\n.x', {operation: 'delete-lines', pattern: 'x'}, 'keep\nX\r\n', 2],
])('on %j, %j gives %j', async (before, args, after, count) => {
  const box = sandbox({a: before})
  expect((await box.data('update_text_file', {path: 'a', ...args})).count).toBe(count)
  expect(box.read('a')).toBe(after)
})

test.each([
  [{operation: 'replace', pattern: 'a'}, 'invalid_input'],
  [{operation: 'replace', pattern: '', replacement: 'x'}, 'invalid_input'],
  [{operation: 'replace', pattern: 'z', replacement: 'x'}, 'no_match'],
  [{operation: 'append', replacement: 'x'}, 'invalid_input'],
  [{operation: 'insert-at-line', pattern: 'x'}, 'invalid_input'],
  [{operation: 'insert-at-line', pattern: 'x', line_num: 0}, 'invalid_input'],
  [{operation: 'insert-at-line', pattern: 'x', line_num: 4}, 'invalid_input'],
  [{operation: 'delete-lines', pattern: 'a', line_num: 2}, 'invalid_input'],
  [{operation: 'delete-lines', pattern: 'z'}, 'no_match'],
  [{operation: 'delete-lines', pattern: 'a\nb'}, 'invalid_input'],
])('%j is %s', async (args, code) => {
  expect((await sandbox({a: 'a\nb\n'}).error('update_text_file', {path: 'a', ...args})).code).toBe(code)
})
