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
  ['folder', '.kube', 'denied'],
  ['folder', '~/.config', 'denied'],
  ['.', '../elsewhere', 'denied'],
])('%s to %s is %s', async (path, destination, code) => {
  const box = sandbox({
    a: '1',
    b: '2',
    dangling: {link: 'none'},
    'folder/config': '',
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

test.each([
  ['move_file', {path: 'link/', destination: 'moved'}],
  ['move_file', {path: 'link/.', destination: 'moved'}],
  ['move_to_trash', {path: 'link/'}],
  ['move_to_trash', {path: './link/.'}],
  ['move_file', {path: 'real', destination: 'dangling/'}],
  ['create_directory', {path: 'dangling/'}],
])('%s of %j does not take a link for what it leads to', async (tool, args) => {
  const box = sandbox({'real/a': '', link: {link: 'real'}, dangling: {link: 'none'}})
  const before = box.snapshot()
  expect(await box.error(tool, args)).toMatchObject({
    code: 'invalid_input',
    hint: expect.stringMatching(/^Pass (link|dangling) without the slash for the link, or (real|none) for/),
  })
  expect(box.snapshot()).toEqual(before)
})

test('moves into the folder behind a link', async () => {
  const box = sandbox({a: 'x', real: null, link: {link: 'real'}})
  await box.data('move_file', {path: 'a', destination: 'link/'})
  expect(box.read('real/a')).toBe('x')
})
