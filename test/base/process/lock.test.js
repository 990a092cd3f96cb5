import {once} from 'node:events'
import {hostname} from 'node:os'
import {join} from 'node:path'
import {Worker} from 'node:worker_threads'
import {build} from 'esbuild'
import {expect, onTestFinished, test} from 'vitest'
import {ToolError} from '../../../src/base/errors.ts'
import {lock, tryLock} from '../../../src/base/process/lock.ts'
import {needsProcess} from '../../support/quick.js'
import {PROJECT, sandbox} from '../../support/sandbox.js'

const TIME_IS_UP = AbortSignal.abort(new ToolError('timeout', 'No answer', 'Narrow the call.'))

/** A thread that runs a script, which has `tryLock` and the names of node:worker_threads. */
async function startThread(script, workerData) {
  needsProcess()
  const imports = `import {tryLock} from './src/base/process/lock.ts'; import {parentPort, workerData} from 'node:worker_threads'`
  const stdin = {contents: `${imports}\n${script}`, resolveDir: PROJECT}
  const {outputFiles} = await build({stdin, bundle: true, platform: 'node', write: false})
  const worker = new Worker(outputFiles[0].text, {eval: true, workerData})
  onTestFinished(() => worker.terminate())
  return worker
}

test('a change that cannot get the lock names who holds it', async () => {
  const box = sandbox()
  const folder = join(box.env.XDG_STATE_HOME, 'gtools/lock')
  onTestFinished(tryLock(folder))
  await expect(lock(folder, TIME_IS_UP)).rejects.toMatchObject({
    code: 'not_ready',
    message: expect.stringContaining(`in process ${process.pid}, has held the lock ${folder} for`),
    details: {pid: process.pid, host: hostname()},
  })
  expect((await box.error('create_directory', {path: 'd'}, {flags: ['--timeout', '5']})).code).toBe('not_ready')
})

test('a holder on another machine is named with it, also as release 0.1.0 wrote it', async () => {
  const box = sandbox({[`held/7+1+${Date.now()}+elsewhere`]: ''})
  await expect(lock(box.project, TIME_IS_UP)).rejects.toThrow('in process 7 on elsewhere')
})

test('threads of one process hold it in turn', async () => {
  const counts = new Int32Array(new SharedArrayBuffer(8))
  const script = `
    const {folder, counts} = workerData
    for (let turns = 0; turns < 100; ) {
      const release = tryLock(folder)
      if (!release) continue
      Atomics.add(counts, 1, Atomics.add(counts, 0, 1))
      Atomics.wait(counts, 0, 1, 1)
      Atomics.sub(counts, 0, 1)
      release()
      turns++
    }`
  const {project: folder} = sandbox()
  await Promise.all([1, 2, 3].map(async () => once(await startThread(script, {folder, counts}), 'exit')))
  expect([...counts]).toEqual([0, 0])
})

test.runIf(process.platform === 'linux')('the lock of a thread that was terminated is taken over', async () => {
  const {project} = sandbox()
  const worker = await startThread(
    'tryLock(workerData); parentPort.postMessage(0); setInterval(() => {}, 1000)',
    project,
  )
  await once(worker, 'message')
  expect(tryLock(project)).toBeUndefined()
  await worker.terminate()
  expect(await lock(project, AbortSignal.timeout(20_000))).toBeTypeOf('function')
})
