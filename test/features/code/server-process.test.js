import {expect, test} from 'vitest'
import {isRunning} from '../../../src/base/process/liveness.ts'
import {startServerProcess} from '../../../src/features/code/daemon/server-process.ts'
import {eventually} from '../../support/emacs.js'
import {sandbox} from '../../support/sandbox.js'

test('a server that cannot be started says why', async () => {
  const box = sandbox()
  const inMissingFolder = startServerProcess(['true'], box.path('gone'), box.env)
  expect(await inMissingFolder.ended).toMatch(/could not be started.*"cwd"/s)
  inMissingFolder.kill()
  const withHugeVariable = startServerProcess(['true'], box.project, {HUGE: 'x'.repeat(3_000_000)})
  expect(await withHugeVariable.ended).toMatch(/could not be started.*E2BIG/)
  withHugeVariable.kill()
})

test('the end of a server is reported with its last words, and takes its children along', async () => {
  const box = sandbox()
  const script = 'sleep 600 & echo $! > child; echo no licence >&2; exit 7'
  const server = startServerProcess(['sh', '-c', script], box.project, box.env)
  expect([await server.ended, server.stderr()]).toEqual(['it ended with status 7', 'no licence\n'])
  await eventually(() => expect(isRunning(Number(box.read('child')))).toBe(false))
})
