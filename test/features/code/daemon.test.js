import {cpSync, existsSync, readdirSync, readFileSync} from 'node:fs'
import {execa} from 'execa'
import {expect, test} from 'vitest'
import {isRunning} from '../../../src/base/process/liveness.ts'
import {SERVERS} from '../../../src/features/code/languages/servers.ts'
import {eventually} from '../../support/emacs.js'
import {codeProject, TSC, withServer} from '../../support/language-servers.js'
import {PROJECT, repository, sandbox} from '../../support/sandbox.js'

const status = (box) => box.data('language_server_status')

/** All that was started from within a sandbox, whoever its parent is by now. */
const processesOf = (box) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'latin1').includes(`HOME=${box.home}\0`) && isRunning(Number(pid))
    } catch {
      return false
    }
  })

/** The real TypeScript server under another name, behind a line of shell. */
function wrapped(box, name, prelude, entry = {}, lsp = {}) {
  // Without the built-in's settings, it would download types.
  const settings = {...SERVERS[0].settings, ...entry.settings}
  const program = box.script(`${box.base}/servers/${name}`, `${prelude}\nexec ${TSC} --lsp --stdio`)
  return box.configure({
    lsp: {
      ...lsp,
      servers: {[name]: {cmd: [program], extensions: ['ts'], language_id: 'typescript', ...entry, settings}},
    },
  })
}

const project = () =>
  withServer(repository({'a.ts': 'export function a() {}\n', 'b.ts': "import {a} from './a'\na()\n"}))

test('ten simultaneous first calls start one daemon and one server', async () => {
  const box = project()
  wrapped(box, 'counted', `echo $PPID >> ${box.base}/starts`)
  expect((await status(box)).daemon_pid).toBeNull()
  const answers = await Promise.all(Array.from({length: 10}, () => box.data('find_symbol', {path: 'a.ts', query: 'a'})))
  expect(answers.map(({total}) => total)).toEqual(Array(10).fill(1))
  const {daemon_pid, servers} = await status(box)
  expect(box.read(`${box.base}/starts`)).toBe(`${daemon_pid}\n`)
  expect(
    processesOf(box).filter((pid) => /daemon\.cjs|daemon\/main\.ts/.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8'))),
  ).toHaveLength(1)
  expect(servers).toMatchObject([{server: 'counted', root: '.', open_files: 1}])
  await eventually(async () => expect((await status(box)).servers[0].state).toBe('ready'))
  expect(servers[0].memory_bytes).toBeGreaterThan(1e6)
})

test.each([
  ['daemon-stop', async (box) => expect(await box.data('daemon_stop')).toEqual({stopped: true, servers: 1, jobs: 0})],
  ['SIGKILL', async (box) => process.kill((await status(box)).daemon_pid, 'SIGKILL')],
])('nothing is left behind after %s, and the next call works', async (_, end) => {
  const box = wrapped(project(), 'stubborn', "trap '' TERM HUP; sleep 600 &")
  await box.data('find_symbol', {path: 'a.ts', query: 'a'})
  await end(box)
  await eventually(() => expect(processesOf(box)).toEqual([]))
  await box.data('find_symbol', {path: 'a.ts', query: 'a'})
})

test('it ends when it is idle', async () => {
  const box = wrapped(project(), 'own', '', {}, {idle_minutes: 0.02})
  await box.data('find_symbol', {path: 'a.ts', query: 'a'})
  await eventually(() => expect(processesOf(box)).toEqual([]))
})

test('a crashed server is restarted, and one that cannot start says why', async () => {
  const box = project()
  wrapped(box, 'frail', `[ -e ${box.base}/broken ] && echo no licence >&2 && exit 7`)
  const references = {path: 'a.ts', symbol: 'a'}
  await box.data('find_references', references)
  process.kill((await status(box)).servers[0].pid, 'SIGKILL')
  expect((await box.data('find_references', references)).references.at(-1)).toMatchObject({path: 'b.ts', line: 2})

  box.write({[`${box.base}/broken`]: ''})
  process.kill((await status(box)).servers[0].pid, 'SIGKILL')
  expect(await box.error('find_references', references)).toMatchObject({
    code: 'failed',
    message: expect.stringMatching(/status 7.*no licence/),
  })
  expect((await status(box)).servers[0]).toMatchObject({
    state: 'stopped',
    last_errors: expect.arrayContaining([expect.stringContaining('SIGKILL')]),
  })
})

test('a change of the config replaces the servers, and an upgrade replaces the daemon', async () => {
  const box = wrapped(project(), 'own', '')
  const pidsAfter = async (call) => {
    await call
    const {daemon_pid, servers} = await status(box)
    expect(servers).toHaveLength(1)
    return {daemon: daemon_pid, server: servers[0].pid}
  }
  const first = await pidsAfter(box.data('find_symbol', {path: 'a.ts', query: 'a'}))
  expect(await pidsAfter(box.data('find_symbol', {path: 'b.ts', query: 'a'}))).toEqual(first)

  const second = await pidsAfter(
    wrapped(box, 'own', '', {settings: {a: 1}}).data('find_symbol', {path: 'a.ts', query: 'a'}),
  )
  expect(second.daemon).toBe(first.daemon)
  await eventually(() => expect([first, second].map(({server}) => isRunning(server))).toEqual([false, true]))

  for (const part of ['bin', 'dist', 'package.json'])
    cpSync(`${PROJECT}/${part}`, `${box.outside}/${part}`, {recursive: true})
  const third = await pidsAfter(
    execa(process.execPath, [`${box.outside}/bin/run.js`, 'find-symbol', 'a', '--path', 'a.ts'], {
      cwd: box.project,
      env: box.env,
      extendEnv: false,
    }),
  )
  const pids = [second.daemon, second.server, third.daemon, third.server]
  await eventually(() => expect(pids.map((pid) => isRunning(pid))).toEqual([false, false, true, true]))
})

test('a call that is under way when the config changes keeps its server to the end', async () => {
  const box = project()
  wrapped(box, 'own', `touch ${box.base}/started; until [ -e ${box.base}/go ]; do sleep 0.05; done`)
  const underWay = box.data('find_symbol', {path: 'a.ts', query: 'a'})
  await eventually(() => expect(existsSync(`${box.base}/started`)).toBe(true))
  await wrapped(box, 'own', '', {settings: {a: 1}}).data('find_symbol', {path: 'a.ts', query: 'a'})
  const [current, outdated] = (await status(box)).servers
  expect(outdated.state).toBe('starting')
  box.write({[`${box.base}/go`]: ''})
  expect((await underWay).total).toBe(1)
  await eventually(async () => expect((await status(box)).servers).toMatchObject([{pid: current.pid}]))
  await eventually(() => expect(isRunning(outdated.pid)).toBe(false))
})

test('a server that closes its output before it ends is reported as crashed', async () => {
  const box = project()
  // The server answers `initialize`, so that more is sent to it while its end is not yet known.
  const answer = JSON.stringify({jsonrpc: '2.0', id: 0, result: {capabilities: {}}})
  const print = `printf 'Content-Length: ${answer.length}\\r\\n\\r\\n%s' '${answer}'`
  wrapped(box, 'mute', `read -r _; ${print}; exec >&-; sleep 0.3; echo out of memory >&2; exit 9`)
  expect(await box.error('find_symbol', {path: 'a.ts', query: 'a'})).toMatchObject({
    code: 'failed',
    message: 'mute failed: it ended with status 9. out of memory',
  })
})

test('two work trees are two roots, and only so many servers live', async () => {
  const box = wrapped(project(), 'own', '', {}, {max_servers: 2})
  for (const tree of ['one', 'two']) box.git('worktree', 'add', tree)
  for (const path of ['one/a.ts', 'a.ts', 'two/a.ts']) {
    const {references, unaccounted} = await box.data('find_references', {path, symbol: 'a'})
    expect(new Set([...references, ...unaccounted].map((place) => place.path))).toEqual(
      new Set([path.replace('a.ts', 'b.ts')]),
    )
  }
  expect((await status(box)).servers.map(({root}) => root)).toEqual(['.', 'two'])
})

test('without the signal that a server is ready, a query warns and a rename changes nothing', async () => {
  // Real pyright, whose word that it has found all files never gets through.
  const {box, library} = codeProject('pyright')
  const filter = `process.stdin.on('data', (data) => process.stdout.write(data.toString('latin1').replaceAll('Found ', 'Fxxxx '), 'latin1'))`
  box.configure({lsp: {servers: {pyright: {cmd: ['sh', '-c', `pyright-langserver --stdio | node -e "${filter}"`]}}}})
  await box.data('find_symbol', {path: library, query: 'a'})
  const [before, hurry] = [box.snapshot(), {flags: ['--timeout', '8']}]
  const {data, truncated, warnings} = await box.call('find_references', {path: library, symbol: 'greet'}, hurry)
  expect([data.complete, truncated, warnings[0]]).toEqual([false, true, expect.stringContaining('may be incomplete')])
  expect((await box.error('rename_symbol', {path: library, symbol: 'greet', new_name: 'hail'}, hurry)).code).toBe(
    'not_ready',
  )
  expect((await box.error('diagnostics', {}, hurry)).code).toBe('not_ready')
  expect(box.snapshot()).toEqual(before)
})

test('a missing server is named with its install command', async () => {
  const box = withServer(sandbox({'a.rs': 'fn a() {}', 'a.txt': ''})).keepOnly('git')
  for (const [tool, args] of [
    ['find_references', {path: 'a.rs', symbol: 'a'}],
    ['diagnostics', {}],
  ])
    expect(await box.error(tool, args)).toMatchObject({
      code: 'missing_dependency',
      hint: expect.stringContaining('rustup component add'),
    })
  expect((await box.error('outline', {path: 'a.txt'})).hint).toContain('lsp.servers')
})

test("a server that runs a project's code asks once, apart from the call's own question", async () => {
  const box = project()
  wrapped(box, 'builder', `touch ${box.base}/started`, {runs_project_code: true})
  const rename = (...flags) =>
    box.call(
      'rename_symbol',
      {path: 'a.ts', symbol: 'a', new_name: 'z'},
      {flags: ['--permission-mode', 'apply', ...flags]},
    )
  const first = (await rename()).error.details
  expect([first.title, existsSync(`${box.base}/started`)]).toEqual([`start builder in ${box.project}`, false])
  const second = (await rename('--approve', first.token)).error.details
  expect(second.preview).toContain('+z()')
  await box.data('daemon_stop')
  expect((await rename('--approve', second.token)).data.written).toBe(true)
})

test("trust is looked up in the caller's state folder, whoever started the daemon", async () => {
  const box = wrapped(project(), 'builder', '', {runs_project_code: true})
  const find = (options, ...flags) =>
    box.call('find_symbol', {path: 'a.ts', query: 'a'}, {...options, flags: ['--permission-mode', 'normal', ...flags]})
  const other = {env: {XDG_STATE_HOME: `${box.base}/other-state`}}
  expect((await find({})).error.code).toBe('approval_required')
  const {token} = (await find(other)).error.details
  expect((await find(other, '--approve', token)).error).toBeNull()

  const {pid} = (await status(box)).servers[0]
  process.kill(pid, 'SIGKILL')
  await eventually(async () => expect((await status(box)).servers[0].state).toBe('stopped'))
  expect((await find({})).error.code).toBe('approval_required')
  expect((await find(other)).error).toBeNull()
})

test('a question about JavaScript downloads no types', async () => {
  const files = {
    'a.js': "const _ = require('lodash')\nfunction a() {}\n",
    'package.json': '{"dependencies":{"lodash":"4"}}',
  }
  const box = withServer(repository(files), 'typescript')
  box.script(`${box.base}/servers/npm`, `touch ${box.base}/installed`)
  await box.data('find_references', {path: 'a.js', symbol: 'a'})
  await box.data('diagnostics')
  expect(existsSync(`${box.base}/installed`)).toBe(false)
})
