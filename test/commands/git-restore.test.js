import {chmodSync, rmSync} from 'node:fs'
import {expect, test} from 'vitest'
import {liveEmacs} from '../support/emacs.js'
import {privateKey, WITHHELD} from '../support/fixtures.js'
import {diverged, stateOf, writable} from '../support/git-writes.js'

test('restores a folder with its modes and links, leaves what git does not track, and is undone', async () => {
  const box = writable({'d/a': '1\n', 'd/gone/b': '1\n', 'd/link': {link: 'a'}, 'd/private': '1\n'})
  box.script('d/run', 'true')
  box.commit('Script')
  chmodSync(box.path('d/private'), 0o600)
  box.write({'d/untracked': 'u\n', 'd/intended': 'i\n'}).git('add', '--intent-to-add', 'd/intended')
  const clean = stateOf(box)
  for (const name of ['d/gone', 'd/link']) rmSync(box.path(name), {recursive: true})
  chmodSync(box.path('d/run'), 0o644)
  const dirty = stateOf(box.write({'d/a': '2\n', 'd/link': 'a file\n', 'd/private': '2\n'}))
  await box.data('git_restore', {files: ['d']})
  expect(stateOf(box)).toEqual(clean)
  await box.data('undo_change')
  expect(stateOf(box)).toEqual(dirty)
})

test('takes the index unless it is given a ref, and never changes that', async () => {
  const box = writable({a: '1\n'})
  box.commit('Second', {a: '2\n', later: 'x\n'})
  box.write({a: 'staged\n'}).git('add', 'a')
  const {index} = stateOf(box.write({a: 'edited\n'}))
  expect((await box.call('git_restore', {files: ['a']})).warnings).toEqual([expect.stringContaining('pass HEAD')])
  expect(box.read('a')).toBe('staged\n')
  await box.data('git_restore', {files: ['.'], ref: 'HEAD~1'})
  expect([box.read('a'), Object.keys(box.snapshot()), stateOf(box).index]).toEqual(['1\n', ['a'], index])
})

test('writes what a checkout would: line ends, encodings and smudge filters', async () => {
  const attributes = 'dos eol=crlf\nwide working-tree-encoding=UTF-16LE\nvault filter=rot\n'
  const box = writable({'.gitattributes': attributes})
  for (const side of ['clean', 'smudge']) box.git('config', `filter.rot.${side}`, 'tr a-z n-za-m')
  box.commit('Add', {dos: 'a\r\n', wide: Buffer.from('é\n', 'utf16le'), vault: 'plain\n'})
  const before = box.snapshot()
  box.write({dos: 'a\n', wide: Buffer.from('x\n', 'utf16le'), vault: 'other\n'})
  await box.data('git_restore', {files: ['dos', 'wide', 'vault'], ref: 'HEAD'})
  expect(box.snapshot()).toEqual(before)
})

test('says why it cannot restore a file', async () => {
  const box = diverged({thing: 'x\n'})
  expect((await box.write({fresh: ''}).error('git_restore', {files: ['fresh']})).hint).toContain('move_to_trash')
  await box.data('git_merge', {action: 'start', ref: 'topic'})
  expect((await box.error('git_restore', {files: ['a']})).hint).toContain('ours, theirs or base')
  rmSync(box.path('thing'))
  box.write({'thing/precious': 'x\n'})
  expect((await box.error('git_restore', {files: ['thing']})).message).toContain('is in the way')
})

test('refuses a secret that is named, and passes over one in a folder', async () => {
  const box = writable({'d/.env': 'canary\n', 'd/deploy': privateKey('canary'), 'd/a': '1\n'})
  box.write({'d/.env': 'mine\n', 'd/deploy': 'harmless\n', 'd/a': '2\n'})
  expect((await box.error('git_restore', {files: ['d/deploy']})).code).toBe('denied')
  const {data, warnings} = await box.call('git_restore', {files: ['d']})
  expect([data.files, warnings]).toEqual([[{path: 'd/a', change: 'modified'}], [WITHHELD]])
})

test('replaces the text of an unsaved buffer', async () => {
  const box = writable({a: '1\n', b: '1\n'}).write({b: '2\n'})
  const user = await liveEmacs(box, '(find-file "a") (insert "typed ")')
  await box.data('git_restore', {files: ['.']})
  expect([await user('(with-current-buffer "a" (buffer-string))'), box.read('b')]).toEqual(['1\n', '1\n'])
})

test('says that a file is outside the sparse checkout', async () => {
  const box = writable({'in/a': '1\n', 'out/a': '1\n'})
  box.git('sparse-checkout', 'set', 'in')
  for (const args of [{files: ['out/a']}, {files: ['out'], ref: 'HEAD'}])
    expect((await box.error('git_restore', args)).message).toContain('is outside the sparse checkout')
})
