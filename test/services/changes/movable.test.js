import {execFileSync} from 'node:child_process'
import {chmodSync, lstatSync, readdirSync} from 'node:fs'
import {expect, test} from 'vitest'
import {refuseIfUncopyable} from '../../../src/services/changes/movable.ts'
import {readTree} from '../../../src/services/changes/tree.ts'
import {otherVolume} from '../../support/fixtures.js'
import {sandbox, UNPRIVILEGED} from '../../support/sandbox.js'

function twoVolumes(skip) {
  const box = sandbox({'d/sub/deep/a': 'x', 'd/b': 'y'})
  const volume = otherVolume(box, skip)
  return {box, volume, options: {flags: ['--root', '.', '--root', volume], through: UNPRIVILEGED}}
}

test('a folder with read-only folders moves to another file system and back', async ({skip}) => {
  const {box, volume, options} = twoVolumes(skip)
  for (const path of ['d/sub/deep', 'd/sub', 'd']) chmodSync(box.path(path), 0o555)
  const before = box.snapshot()
  await box.data('move_file', {path: 'd', destination: `${volume}/`}, options)
  expect([box.snapshot(), box.snapshot(volume)]).toEqual([{}, before])
  await box.data('undo_change', {}, options)
  expect([box.snapshot(), box.snapshot(volume)]).toEqual([before, {}])
})

test('so does one with a FIFO', async ({skip}) => {
  const {box, volume, options} = twoVolumes(skip)
  execFileSync('mkfifo', [box.path('d/pipe')])
  await box.data('move_file', {path: 'd', destination: `${volume}/`}, options)
  await box.data('undo_change', {}, options)
  expect([lstatSync(box.path('d/pipe')).isFIFO(), readdirSync(volume)]).toEqual([true, []])
})

test.for(['d/b', 'd/sub'])('an unreadable %s is refused, by a dry run too', async (path, {skip}) => {
  const {box, volume, options} = twoVolumes(skip)
  chmodSync(box.path(path), 0o200)
  expect(await box.error('move_file', {path: 'd', destination: `${volume}/`, dry_run: true}, options)).toMatchObject({
    code: 'denied',
    message: expect.stringContaining(`${path} cannot be read`),
  })
})

test('a read-only folder can be renamed, but not be given another parent', async () => {
  const box = sandbox({'d/a': '', other: null})
  chmodSync(box.path('d'), 0o555)
  const options = {through: UNPRIVILEGED}
  const {message} = await box.error('move_file', {path: 'd', destination: 'other/', dry_run: true}, options)
  expect(message).toContain('is a read-only folder')
  await box.data('move_file', {path: 'd', destination: 'e'}, options)
})

test('a mount point in a folder is not copied and emptied', async () => {
  const {signal} = new AbortController()
  const tree = await readTree(sandbox({'d/mounted/a': ''}).path('d'), signal)
  tree.entries[1].dev++
  await expect(refuseIfUncopyable(tree, signal)).rejects.toThrow('d/mounted is a mount point')
})

// Only root can make another user's files, and then be that user.
test.runIf(process.getuid() === 0).for([
  ['chown 0 d/sub', "d/sub is another user's read-only folder"],
  ['chown 0 d/sub d/sub/deep; chmod 1777 d/sub', 'd/sub/deep belongs to another user'],
  ['chown 0 . d; chmod 1777 . d', 'd belongs to another user'],
])('after `%s`, the move is refused beforehand', async ([command, reason], {skip}) => {
  const {box, volume, options} = twoVolumes(skip)
  execFileSync('sh', ['-ec', `chown -R 4321 ${box.base} ${volume}; ${command}`], {cwd: box.project})
  const before = box.snapshot()
  // It may still read gtools, wherever that is checked out.
  const reading = ['--inh-caps=+dac_read_search', '--ambient-caps=+dac_read_search']
  const through = ['setpriv', '--reuid=4321', '--regid=4321', '--clear-groups', ...reading]
  const error = await box.error('move_file', {path: 'd', destination: `${volume}/`}, {...options, through})
  expect(error).toMatchObject({code: 'denied', message: expect.stringContaining(reason)})
  expect([box.snapshot(), readdirSync(volume)]).toEqual([before, []])
})
