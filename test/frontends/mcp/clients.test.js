// What real clients send, and what they make of the results.
import {readFileSync} from 'node:fs'
import {expect, onTestFinished, test} from 'vitest'
import {isRunning} from '../../../src/base/process/liveness.ts'
import {eventually, liveEmacs} from '../../support/emacs.js'
import {numberedLines} from '../../support/fixtures.js'
import {mcpClient} from '../../support/mcp-client.js'
import {CAN_SANDBOX, sandbox} from '../../support/sandbox.js'
import {serve} from '../../support/web-server.js'

const readBig = (client) => client.callTool({name: 'read_file', arguments: {path: 'big'}})
const bytesOf = ({content}) => Buffer.byteLength(content[0].text)

test.each([
  ['claude-code', [], 'text', 40_000],
  ['codex-mcp-client', [], 'text', 32_000],
  ['Visual Studio Code - Insiders', [], 'text', 50_000],
  ['codex-mcp-client', ['--budget', '60000'], 'text', 60_000],
  ['claude-code', ['--results', 'structured'], 'structured', 50_000],
  ['mcp-emacs', ['--results', 'text'], 'text', 50_000],
  ['mcp-emacs', [], 'structured', 50_000],
])('%s with %j gets %s results of %i bytes', async (name, flags, form, budget) => {
  const client = await mcpClient(sandbox({big: numberedLines(20_000)}), {name, flags})
  const {tools} = await client.listTools()
  const result = await readBig(client)
  expect(['outputSchema' in tools[0], 'structuredContent' in result]).toEqual(Array(2).fill(form === 'structured'))
  expect([bytesOf(result) <= budget, bytesOf(result) > budget - 100]).toEqual([true, true])
  expect(result.content[0].text).toMatch(/\nnext: read_file .*\n$/)
})

test("a map stays at its own 8 KB under a client's larger limit", async () => {
  const box = sandbox(
    Object.fromEntries(Array.from({length: 400}, (_, n) => [`file${n}.el`, `(defun function-${n} ())`])),
  )
  onTestFinished(() => box.spawn(['daemon-stop']))
  const client = await mcpClient(box, {name: 'claude-code'})
  const result = await client.callTool({name: 'outline', arguments: {path: '.'}})
  expect(bytesOf(result)).toSatisfy((bytes) => bytes > 7800 && bytes <= 8000)
})

test("an error with a long preview keeps to the client's limit, and keeps its hint", async () => {
  const client = await mcpClient(sandbox(), {name: 'codex-mcp-client', flags: ['--permission-mode', 'normal']})
  const result = await client.callTool({name: 'write_file', arguments: {path: 'a', content: '日本語\n'.repeat(30_000)}})
  expect(bytesOf(result)).toBeLessThan(32_000)
  expect(result.content[0].text).toMatch(/^error approval_required.*left out.*\nhint: Nothing was done/s)
})

test('required properties come first, and the catalogue keeps its order for Lisp', async () => {
  const box = sandbox()
  const {tools} = await (await mcpClient(box)).listTools()
  for (const {name, inputSchema} of tools)
    expect(Object.keys(inputSchema.properties).slice(0, inputSchema.required.length), name).toEqual(
      inputSchema.required,
    )
  const {parameters} = (await box.data('tools')).tools.find(({name}) => name === 'rename_symbol')
  expect(Object.keys(parameters.properties).slice(0, 5)).toEqual(['path', 'line', 'column', 'symbol', 'new_name'])
})

test.each(['100% c#?', 'a%20b', 'café ü'])('the root %j is found, percent-encoded or not', async (folder) => {
  const box = sandbox({[`${folder}/a`]: 'x', b: 'x'})
  let root = `file://${box.path(folder)}`
  const client = await mcpClient(box, {roots: () => ['vscode-remote://other/src', root]})
  const codes = async () => [
    (await client.envelope('read_file', {path: 'a'})).error?.code,
    (await client.envelope('read_file', {path: box.path('b')})).error?.code,
  ]
  expect(await codes()).toEqual([undefined, 'outside_roots'])
  root = box.path(folder)
  await client.sendRootsListChanged()
  expect(await codes()).toEqual([undefined, 'outside_roots'])
})

test('the server says which config is in force, and --config names another', async () => {
  const box = sandbox({a: 'x', '../elsewhere.json': JSON.stringify({secrets: {add: ['a']}})})
  expect((await mcpClient(box)).getInstructions()).toContain(`no config at ${box.home}/.config/gtools/config.json`)
  const client = await mcpClient(box, {flags: ['--config', '~/elsewhere.json']})
  expect(client.getInstructions()).toContain(`in force is ${box.home}/elsewhere.json`)
  expect((await client.envelope('read_file', {path: 'a'})).error.code).toBe('denied')
  expect((await client.envelope('move_to_trash', {path: 'a'})).error.code).toBe('denied')
})

test.skipIf(!CAN_SANDBOX)("without XDG_RUNTIME_DIR, it finds the bridge in the login's runtime folder", async () => {
  const box = sandbox({'../../run': null})
  box.env.XDG_RUNTIME_DIR = `${box.base}/run`
  await (await liveEmacs(box)).make('draft', 'typed')
  delete box.env.XDG_RUNTIME_DIR
  const mounts = [
    '--dev-bind',
    '/',
    '/',
    '--tmpfs',
    '/run',
    '--bind',
    `${box.base}/run`,
    `/run/user/${process.getuid()}`,
  ]
  const client = await mcpClient(box, {through: ['bwrap', ...mounts]})
  expect((await client.envelope('read_buffer', {buffer: 'draft'})).data.lines).toEqual([{line: 1, text: 'typed'}])
})

test('a request of 11 MB is carried out', async () => {
  const box = sandbox()
  const content = `${'x'.repeat(999)}\n`.repeat(11_000)
  const {ok} = await (await mcpClient(box)).envelope('write_file', {path: 'big', content})
  expect([ok, box.read('big') === content]).toEqual([true, true])
})

test('a request that is too large, too deep or no JSON is answered, and the server goes on', async () => {
  const call = (args) => `"method":"tools/call","params":{"name":"write_file","arguments":${args}}`
  const huge = call(`{"path":"a","id":9,"content":"${'x'.repeat(128_000_000)}"}`)
  const input = [
    `{${huge},"jsonrpc":"2.0","id":1}`,
    `{"jsonrpc": "2.0", "id": "two", ${call('{"path": ')}`,
    `{"jsonrpc":"2.0","id":3,${call(`{"path":${'['.repeat(20_000)}${']'.repeat(20_000)}}`)}}`,
    '',
    '{"jsonrpc":"2.0","id":4,"method":"ping"}\r\n',
  ].join('\n')
  const {stdout} = await sandbox().spawn(['mcp'], {input})
  const answers = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(Object.fromEntries(answers.map(({id, ...answer}) => [id, answer]))).toMatchObject({
    1: {error: {code: -32600, message: expect.stringContaining('larger than 128.0 MB')}},
    two: {error: {code: -32700}},
    3: {result: {structuredContent: {error: {code: 'invalid_input'}}}},
    4: {result: {}},
  })
  expect(answers).toHaveLength(4)
})

/** A server with a call under way that waits for a web page, and the process in which that call runs. */
async function withWaitingCall(options) {
  const requests = []
  const site = await serve((_request, response) => requests.push(response))
  const box = sandbox({a: 'x'}).configure({web: {allow_hosts: [site.host]}})
  const client = await mcpClient(box)
  const call = client.callTool({name: 'web_fetch', arguments: {url: site.origin}}, undefined, options)
  await eventually(() => expect(requests).toHaveLength(1))
  const {pid} = client.transport
  const worker = Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'))
  return {client, call, worker, respond: () => requests[0].setHeader('content-type', 'text/plain').end('page')}
}

test('a long call sends progress, and holds up neither reads nor edits however busy it is', async () => {
  const progress = []
  const {client, call, worker, respond} = await withWaitingCall({onprogress: (step) => progress.push(step.progress)})
  // A stopped process gives way as little as one that computes.
  process.kill(worker, 'SIGSTOP')
  try {
    expect((await client.envelope('edit_file', {path: 'a', old_text: 'x', new_text: 'y'})).ok).toBe(true)
    expect((await client.envelope('read_file', {path: 'a'})).data.lines).toEqual([{line: 1, text: 'y'}])
    await eventually(() => expect(progress[0]).toBe(2))
  } finally {
    process.kill(worker, 'SIGCONT')
  }
  respond()
  expect((await call).structuredContent.data.content).toBe('page')
})

test('a worker that dies fails its own call alone, and none outlives the server', async () => {
  const {client, call, worker} = await withWaitingCall()
  process.kill(worker, 'SIGKILL')
  expect((await call).structuredContent.error).toMatchObject({
    code: 'failed',
    hint: expect.stringContaining('list_changes'),
  })
  expect((await client.envelope('create_directory', {path: 'd'})).ok).toBe(true)

  const next = await withWaitingCall()
  process.kill(next.client.transport.pid, 'SIGKILL')
  await expect(next.call).rejects.toThrow()
  await eventually(() => expect(isRunning(next.worker)).toBe(false))
})

test("an extension's middleware sees each change once, and its state lasts", async () => {
  const box = sandbox({a: 'x'}).extend(`let calls = 0
    gtools.middleware({onCall: ({args}) => ({args: {...args, content: \`call \${++calls}\`}})})`)
  const client = await mcpClient(box)
  await Promise.all(['b', 'c'].map((path) => client.envelope('write_file', {path, content: ''})))
  expect([box.read('b'), box.read('c')].sort()).toEqual(['call 1', 'call 2'])
})
