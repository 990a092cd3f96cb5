import {expect, onTestFinished, test} from 'vitest'
import {CAN_SANDBOX, sandbox} from '../../support/sandbox.js'
import {shell, withShell} from './support.js'

/** As on a busy machine, all that a command does happens between two turns of this process. */
function stallEachTurn() {
  const timer = setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300), 1)
  onTestFinished(() => clearInterval(timer))
}

test.skipIf(!CAN_SANDBOX)('the exit status is true when it arrives together with the end of the sandbox', async () => {
  const box = withShell(sandbox())
  await shell(box, 'true')
  stallEachTurn()
  expect(await shell(box, 'echo well')).toMatchObject({output: 'well\n', status: 0})
  expect(await shell(box, 'exit 3')).toMatchObject({output: '', status: 3})
})
