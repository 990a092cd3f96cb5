// The daemon and its client, both in this process, with residents that know nothing of language servers.
import {once} from 'node:events'
import {existsSync, rmSync, writeFileSync} from 'node:fs'
import {connect} from 'node:net'
import {expect, onTestFinished, test, vi} from 'vitest'
import {ToolError} from '../../../src/base/errors.ts'
import {LanguageServers} from '../../../src/features/code/daemon/language-servers.ts'
import {MOVE_EDITS} from '../../../src/features/code/protocol/moves.ts'
import {QUESTIONS, STATUS} from '../../../src/features/code/protocol/operations.ts'
import {Daemon} from '../../../src/frontends/daemon/daemon.ts'
import {callDaemon, callDaemonIfRunning} from '../../../src/services/daemon/client.ts'
import {currentBuild, daemonSocket} from '../../../src/services/daemon/identity.ts'
import {OUTDATED_BUILD, STOP} from '../../../src/services/daemon/messages.ts'
import {connectionOver} from '../../../src/services/daemon/protocol.ts'
import {defineOperation, handleOperation} from '../../../src/services/daemon/resident.ts'
import {daemonCall} from '../../support/daemon.js'
import {eventually} from '../../support/emacs.js'
import {sandbox} from '../../support/sandbox.js'

const WORK = defineOperation('first/work')

/** A resident with the one operation `NAME/work`. It holds the processes in `pids`. */
function resident(name, work, pids = [1]) {
  return {
    name,
    pids,
    handlers: [handleOperation(defineOperation(`${name}/work`), work)],
    processes: () => pids,
    retireIdle: vi.fn(),
    isEmpty: () => pids.length === 0,
    end: vi.fn(),
  }
}

async function daemonWith(...residents) {
  const box = sandbox()
  const socketPath = daemonSocket(daemonCall(box))
  const onEnd = vi.fn()
  const daemon = new Daemon({socketPath, build: currentBuild(), residents, onEnd})
  await daemon.listen()
  onTestFinished(() => daemon.end())
  return {socketPath, onEnd, newCall: () => daemonCall(box)}
}

async function untilAborted(signal) {
  if (!signal.aborted) await once(signal, 'abort')
}

test('each request reaches the resident of its operation, and any JSON comes back whole', async () => {
  const {newCall} = await daemonWith(
    resident('first', async (params) => params),
    resident('second', async () => 'second'),
  )
  for (const params of [{text: '😀\r\n\ud800'.repeat(500_000)}, [1, [2]], '', 0, false, null])
    expect(await callDaemon(WORK, params, newCall())).toEqual(params)
  expect(await callDaemon(defineOperation('second/work'), null, newCall())).toBe('second')
  await expect(callDaemon(defineOperation('third/work'), null, newCall())).rejects.toThrow('no operation third/work')
})

test('a ToolError crosses whole, and any other error as it would be reported in the call', async () => {
  const {newCall} = await daemonWith(
    resident('first', async (isExpected) => {
      throw isExpected ? new ToolError('ambiguous', 'Two of them', 'Pick one.', {lines: [1, 2]}) : new TypeError('bug')
    }),
  )
  const expected = await callDaemon(WORK, true, newCall()).catch((error) => error)
  expect(expected).toBeInstanceOf(ToolError)
  expect(expected).toMatchObject({
    code: 'ambiguous',
    message: 'Two of them',
    hint: 'Pick one.',
    details: {lines: [1, 2]},
  })
  await expect(callDaemon(WORK, false, newCall())).rejects.toMatchObject({
    code: 'internal',
    message: 'bug',
    details: {stack: expect.stringContaining('TypeError')},
  })
})

test.each(['before', 'during'])('a soft deadline %s the work gets an answer with what there is', async (when) => {
  const {newCall} = await daemonWith(
    resident('first', async (_, softDeadline) => {
      if (when === 'during') call.hurry()
      await untilAborted(softDeadline)
      return `half, as it was ${softDeadline.reason.code}`
    }),
  )
  const call = newCall()
  if (when === 'before') call.hurry()
  expect(await callDaemon(WORK, null, call)).toBe('half, as it was not_ready')
})

test('a caller that goes away cancels its own work, and no other', async () => {
  const deadlines = {}
  const {newCall} = await daemonWith(
    resident('first', async (name, softDeadline) => {
      deadlines[name] = softDeadline
      await untilAborted(softDeadline)
      return name
    }),
  )
  const leaving = newCall()
  const staying = newCall()
  const left = callDaemon(WORK, 'leaving', leaving)
  const stayed = callDaemon(WORK, 'staying', staying)
  await eventually(() => expect(Object.keys(deadlines)).toHaveLength(2))
  leaving.cancel(new Error('cancelled by the user'))
  await expect(left).rejects.toThrow('cancelled by the user')
  await eventually(() => expect(deadlines.leaving.aborted).toBe(true))
  expect(deadlines.staying.aborted).toBe(false)
  staying.hurry()
  expect(await stayed).toBe('staying')
})

test('what is not a request leaves the daemon working', async () => {
  const {socketPath, newCall} = await daemonWith(resident('first', async () => 'fine'))
  const framed = (body) => `Content-Length: ${body.length}\r\n\r\n${body}`
  const withoutParams = framed('{"jsonrpc":"2.0","id":1,"method":"first/work"}')
  for (const text of ['{"operation":"status"}\n', 'Content-Length: 99\r\n\r\n{', framed('{]'), withoutParams])
    await once(connect(socketPath).resume().end(text), 'close')
  expect(await callDaemon(WORK, null, newCall())).toBe('fine')
})

test('it ends when every resident is empty, and not while one holds something', async () => {
  const first = resident('first', async () => 'done', [])
  const second = resident('second', async () => 'done')
  const {socketPath, onEnd, newCall} = await daemonWith(first, second)
  await callDaemon(WORK, null, newCall())
  await eventually(() => expect(first.retireIdle).toHaveBeenCalled())
  expect(onEnd).not.toHaveBeenCalled()
  second.retireIdle.mockImplementation(() => second.pids.pop())
  await eventually(() => expect(onEnd).toHaveBeenCalledOnce())
  expect(existsSync(socketPath)).toBe(false)
  expect(await callDaemonIfRunning(WORK, null, newCall())).toBeUndefined()
})

test('a new daemon that holds nothing waits for the call that started it', async () => {
  const empty = resident('first', async () => 'done', [])
  const {onEnd, newCall} = await daemonWith(empty)
  await callDaemonIfRunning(WORK, null, newCall())
  await eventually(() => expect(empty.retireIdle).toHaveBeenCalled())
  expect(onEnd).not.toHaveBeenCalled()
  expect(await callDaemon(WORK, null, newCall())).toBe('done')
  await eventually(() => expect(onEnd).toHaveBeenCalledOnce())
})

test('an outdated daemon gives up its socket, finishes its work, and leaves its successor alone', async () => {
  const work = vi.fn((_, softDeadline) => untilAborted(softDeadline).then(() => 'finished'))
  const held = resident('first', work)
  const {socketPath, onEnd, newCall} = await daemonWith(held)
  const call = newCall()
  const underWay = callDaemon(WORK, null, call)
  await eventually(() => expect(work).toHaveBeenCalled())

  // A later build may ask for an operation that this one has never heard of.
  const connection = connectionOver(connect(socketPath))
  connection.listen()
  await expect(connection.sendRequest('new/work', {build: 'later', params: null})).rejects.toMatchObject({
    code: OUTDATED_BUILD,
  })
  connection.dispose()
  expect(existsSync(socketPath)).toBe(false)
  writeFileSync(socketPath, 'the successor')

  expect(held.end).not.toHaveBeenCalled()
  call.hurry()
  expect(await underWay).toBe('finished')
  await eventually(() => expect(onEnd).toHaveBeenCalledOnce())
  expect(held.end).toHaveBeenCalledOnce()
  expect(existsSync(socketPath)).toBe(true)
})

test('it ends when its socket has been removed, as no call can reach it', async () => {
  const {socketPath, onEnd} = await daemonWith(resident('first', async () => 'done'))
  rmSync(socketPath)
  await eventually(() => expect(onEnd).toHaveBeenCalledOnce())
})

test('a stop names the processes of each resident, and ends them all', async () => {
  const residents = [resident('first', async () => 'done', [11, 12]), resident('second', async () => 'done', [21])]
  const {onEnd, newCall} = await daemonWith(...residents)
  expect(await callDaemonIfRunning(STOP, null, newCall())).toEqual({
    pid: process.pid,
    processes: {first: [11, 12], second: [21]},
  })
  await eventually(() => expect(onEnd).toHaveBeenCalledOnce())
  for (const {end} of residents) expect(end).toHaveBeenCalledOnce()
})

test('the language servers handle each of their operations', () => {
  const methodsOf = (items) => items.map(({method}) => method).sort()
  expect(methodsOf(new LanguageServers().handlers)).toEqual(
    methodsOf([...Object.values(QUESTIONS), MOVE_EDITS, STATUS]),
  )
})
