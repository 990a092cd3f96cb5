// The client in this process, with the real daemon, which it starts from the source.
import {once} from 'node:events'
import {readFileSync} from 'node:fs'
import {createServer} from 'node:net'
import {dirname, join} from 'node:path'
import {execa} from 'execa'
import {expect, onTestFinished, test, vi} from 'vitest'
import {isRunning} from '../../../src/base/process/liveness.ts'
import {shortHash} from '../../../src/base/wording.ts'
import {QUESTIONS, STATUS} from '../../../src/features/code/protocol/operations.ts'
import {callDaemon, callDaemonIfRunning, stopDaemon} from '../../../src/services/daemon/client.ts'
import {daemonSocket} from '../../../src/services/daemon/identity.ts'
import {daemonCall} from '../../support/daemon.js'
import {eventually} from '../../support/emacs.js'
import {withServer} from '../../support/language-servers.js'
import {PROJECT, sandbox} from '../../support/sandbox.js'

const project = (name = 'a') => withServer(sandbox({'a.ts': `export function ${name}() {}\n`}), 'typescript')

const callerIn = (box) => ({
  path: box.path('a.ts'),
  roots: [box.project],
  workingDirectory: box.project,
  env: box.env,
  config: {},
  unsaved: {},
  trusted: [],
})

async function findAll(box, call = daemonCall(box)) {
  const {finding} = await callDaemon(QUESTIONS.find, {caller: callerIn(box), args: {query: ''}}, call)
  return finding.result.map(({name}) => name)
}

const status = (box) => callDaemonIfRunning(STATUS, null, daemonCall(box))

async function listenOn(path, onConnection) {
  const server = createServer(onConnection)
  await once(server.listen(path), 'listening')
  onTestFinished(() => server.close())
}

test('calls from one process with different homes each start a daemon of their own', async () => {
  const boxes = [project('one'), project('two')]
  expect(await status(boxes[0])).toBeUndefined()
  expect(await Promise.all(boxes.map((box) => findAll(box)))).toEqual([['one'], ['two']])
  const daemons = await Promise.all(boxes.map(status))
  for (const [index, {daemonPid, servers}] of daemons.entries()) {
    expect(servers).toMatchObject([{root: boxes[index].project}])
    expect(readFileSync(`/proc/${daemonPid}/cmdline`, 'utf8')).toContain('src/frontends/daemon/main.ts')
    const variables = readFileSync(`/proc/${daemonPid}/environ`, 'utf8').split('\0').filter(Boolean)
    expect(variables).toEqual(Object.entries(boxes[index].env).map(([name, value]) => `${name}=${value}`))
  }

  const pids = daemons.map(({daemonPid, servers}) => [daemonPid, servers[0].pid])
  expect(await stopDaemon(daemonCall(boxes[0]))).toEqual({
    pid: pids[0][0],
    processes: {code: [pids[0][1]], conversions: [], 'shell jobs': [], 'Babel sessions': []},
  })
  expect(pids.flat().map((pid) => isRunning(pid))).toEqual([false, false, true, true])
  expect(await stopDaemon(daemonCall(boxes[0]))).toBeUndefined()
})

test('the process that has started the daemon exits by itself, and the daemon goes on', async () => {
  const box = project()
  const script = `import {surroundingsOf} from '${PROJECT}src/base/surroundings.ts'
    import {QUESTIONS} from '${PROJECT}src/features/code/protocol/operations.ts'
    import {callDaemon} from '${PROJECT}src/services/daemon/client.ts'
    const {signal} = new AbortController()
    const call = {...surroundingsOf('/', process.env), signal, softDeadline: signal}
    await callDaemon(QUESTIONS.start, {caller: ${JSON.stringify(callerIn(box))}, args: null}, call)`
  box.write({'call.mjs': script})
  const args = [join(PROJECT, 'scripts/run-source.js'), box.path('call.mjs')]
  await execa(process.execPath, args, {env: box.env, extendEnv: false})
  expect((await status(box)).servers).toMatchObject([{server: 'typescript'}])
})

test('a daemon of release 0.1.0 is left alone', async () => {
  const box = project()
  const call = daemonCall(box)
  const onConnection = vi.fn()
  await listenOn(join(dirname(daemonSocket(call)), `lsp-${shortHash(call.folders.configFile)}`), onConnection)
  expect(await box.data('daemon_stop')).toEqual({stopped: false, servers: 0, jobs: 0})
  expect((await box.data('find_symbol', {path: 'a.ts', query: 'a'})).total).toBe(1)
  expect(await box.data('daemon_stop')).toEqual({stopped: true, servers: 1, jobs: 0})
  expect(onConnection).not.toHaveBeenCalled()
})

test('a daemon that does not start says why', async () => {
  const box = project()
  const start = (env) => findAll(box, daemonCall(box, env))
  await expect(start({NODE_OPTIONS: '--no-such-option'})).rejects.toMatchObject({
    code: 'failed',
    message: expect.stringMatching(/^The daemon did not start: .*--no-such-option/),
  })
  // The system refuses to start any program with so long a variable.
  await expect(start({HUGE: 'x'.repeat(3_000_000)})).rejects.toMatchObject({
    code: 'failed',
    message: expect.stringMatching(/^The daemon did not start: .*E2BIG/),
  })
})

test('a call that is cancelled while its daemon starts leaves neither that nor the lock', async () => {
  const box = project()
  const stall = `require('fs').writeFileSync('${box.base}/pid', String(process.pid))
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)`
  box.write({'stall.cjs': stall})
  const call = daemonCall(box, {NODE_OPTIONS: `--require ${box.path('stall.cjs')}`})
  const answer = findAll(box, call)
  await eventually(() => expect(box.read(`${box.base}/pid`)).not.toBe(''))
  call.cancel(new Error('cancelled by the user'))
  await expect(answer).rejects.toThrow('cancelled by the user')
  await eventually(() => expect(isRunning(Number(box.read(`${box.base}/pid`)))).toBe(false))
  expect(await findAll(box)).toEqual(['a'])
})

test('a daemon that always ends before it answers is given up on', async () => {
  const box = sandbox()
  await listenOn(daemonSocket(daemonCall(box)), (socket) => socket.destroy())
  await expect(findAll(box)).rejects.toMatchObject({code: 'failed', message: 'The daemon keeps ending'})
})

test('the client loads execa only to start the daemon', () => {
  const loaded = new Set([join(PROJECT, 'src/services/daemon/client.ts')])
  for (const file of loaded) {
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/^import (?!type )[^']*'(\.[^']+)'/gm))
      loaded.add(join(dirname(file), path))
  }
  expect(loaded).toContain(join(PROJECT, 'src/services/daemon/exchange.ts'))
  expect(loaded).not.toContain(join(PROJECT, 'src/base/process/run.ts'))
})
