import {existsSync, readlinkSync} from 'node:fs'
import {expect, test} from 'vitest'
import {otherVolume} from '../support/fixtures.js'
import {sandbox} from '../support/sandbox.js'

test.each([
  ['a', 'new/b', 'new/b'],
  ['a', 'folder/', 'folder/a'],
  ['a', 'new/', 'new/a'],
  ['folder', 'renamed/', 'renamed/inner'],
])('moves %s to %s', async (path, destination, arrived) => {
  const box = sandbox({a: 'x', 'folder/inner': 'x'})
  await box.data('move_file', {path, destination})
  expect([existsSync(box.path(path)), box.read(arrived)]).toEqual([false, 'x'])
})

test('moves a link, not what it points to', async () => {
  const box = sandbox({link: {link: '/etc/passwd'}})
  await box.data('move_file', {path: 'link', destination: 'moved'})
  expect(readlinkSync(box.path('moved'))).toBe('/etc/passwd')
})

test.each([
  ['a', 'b', 'already_exists'],
  ['a', 'dangling', 'already_exists'],
  ['a', 'folder', 'already_exists'],
  ['folder', 'folder/deeper', 'invalid_input'],
  ['missing', 'c', 'not_found'],
  ['with-secret', 'c', 'denied'],
  ['with-git', 'c', 'denied'],
  ['folder', '.kube', 'denied'],
  ['folder', '~/.config', 'denied'],
  ['.', '../elsewhere', 'denied'],
])('%s to %s is %s', async (path, destination, code) => {
  const box = sandbox({
    a: '1',
    b: '2',
    dangling: {link: 'none'},
    'folder/config': '',
    'with-secret/deep/.env': '',
    'with-git/deep/.git': '',
  })
  const before = box.snapshot()
  expect((await box.error('move_file', {path, destination}, {flags: ['--root', '.', '--root', '~']})).code).toBe(code)
  expect(box.snapshot()).toEqual(before)
})

test('moves a folder to another file system and back, whole', async ({skip}) => {
  const box = sandbox({'folder/a': 'x', 'folder/link': {link: 'a'}})
  box.script('folder/run', '')
  const volume = otherVolume(box, skip)
  const [before, options] = [box.snapshot(), {flags: ['--root', '.', '--root', volume]}]
  await box.data('move_file', {path: 'folder', destination: `${volume}/`}, options)
  expect([box.snapshot(), box.snapshot(volume)]).toEqual([{}, before])
  await box.data('undo_change', {}, options)
  expect([box.snapshot(), box.snapshot(volume)]).toEqual([before, {}])
})
