import {existsSync, readdirSync} from 'node:fs'
import {expect, test} from 'vitest'
import {isRunning} from '../../../src/base/process/liveness.ts'
import {x11} from '../../support/desktop.js'
import {eventually, withEmacsOnPath} from '../../support/emacs.js'
import {exampleProject} from '../../support/fixtures.js'
import {IMAGE_TOOLS, png, pngsIn} from '../../support/images.js'
import {mcpClient} from '../../support/mcp-client.js'
import {sandbox} from '../../support/sandbox.js'

const EDIT = {path: 'README.md', old_text: 'Demo', new_text: 'Démo'}

test('it serves the catalogue with its extensions, and the same answers as the command line', async () => {
  const box = exampleProject().extend(
    `gtools.tools.register({name: 'noisy', effect: 'read', execute() { console.log('noise'); return 'fine' }})
    gtools.tools.register({name: 'stray', effect: 'read', execute() { setTimeout(() => null.x) }})`,
  )
  const client = await mcpClient(box)
  const {tools} = await client.listTools()
  const catalogue = (await box.data('tools')).tools.filter(
    ({available, modes}) => available && modes.includes('normal'),
  )
  expect(tools.map(({name, inputSchema}) => [name, inputSchema])).toEqual(
    catalogue.map(({name, parameters}) => [name, parameters]),
  )
  const hints = (name) => Object.values(tools.find((tool) => tool.name === name).annotations)
  expect(['read_file', 'edit_file', 'web_fetch'].map(hints)).toEqual([
    [true, false, false],
    [false, true, false],
    [false, false, true],
  ])

  expect((await client.envelope('noisy')).data.content).toBe('fine')
  for (const [name, args] of [
    ['git_diff', {}],
    ['read_file', {path: 'README.md', max_lines: '1'}],
    ['read_file', {path: '/etc/passwd'}],
    ['read_file', {yes: true}],
  ]) {
    const envelope = await box.call(name, args)
    expect(await client.callTool({name, arguments: args})).toEqual({
      content: [{type: 'text', text: await box.text(name, args)}],
      structuredContent: envelope,
      isError: !envelope.ok,
    })
  }
  await client.envelope('stray')
  expect((await client.envelope('git_status')).ok).toBe(true)
  for (const name of ['allow', 'nothing']) expect((await client.envelope(name)).error.code).toBe('unknown_tool')
  expect(client.errors).toEqual([])
})

test('--category and --tag choose the tools, and a bad start is an envelope', async () => {
  const box = exampleProject()
  const client = await mcpClient(box, {flags: ['--category', 'search,files', '--tag', 'explore']})
  expect(await client.names()).toEqual(['find_file_by_name', 'list_directory', 'read_file', 'search_in_files'])
  expect((await client.envelope('edit_file', EDIT)).error.code).toBe('unknown_tool')
  for (const flags of [['--tag', 'raed'], ['--yes']])
    expect((await box.run(['mcp', ...flags], {input: ''})).error.code).toBe('invalid_input')
})

test("without a mode the client's confirmation governs, and what still asks is an elicitation", async () => {
  const box = exampleProject()
  const [messages, actions] = [[], ['decline', 'accept']]
  const elicit = ({message}) => messages.push(message) && {action: actions.shift(), content: {}}
  const client = await mcpClient(box, {elicit})
  expect([(await client.envelope('edit_file', EDIT)).ok, messages]).toEqual([true, []])
  const plant = {path: '.envrc', content: 'echo hi\n'}
  expect([(await client.envelope('write_file', plant)).error.code, existsSync(box.path('.envrc'))]).toEqual([
    'denied',
    false,
  ])
  expect([(await client.envelope('write_file', plant)).ok, messages[1]]).toEqual([
    true,
    expect.stringContaining('+echo hi'),
  ])

  const mute = await mcpClient(box, {flags: ['--permission-mode', 'normal']})
  expect((await mute.envelope('create_directory', {path: 'd'})).error).toMatchObject({
    code: 'approval_required',
    hint: expect.stringContaining('cannot ask'),
  })
  expect(readdirSync(`${box.base}/state/gtools/transcripts`)).toHaveLength(2)
  expect((await mute.envelope('undo_change')).error.code).toBe('not_found')
})

test("an extension's question and a plan are elicitations, and the user's answer ends plan mode", async () => {
  const box = exampleProject().extend(
    `gtools.tools.register({name: 'asker', effect: 'read', execute: (_, {ask}) => ask('Name?')})`,
  )
  const elicit = ({requestedSchema}) => ({
    action: 'accept',
    content: {answer: requestedSchema.properties.answer.enum?.at(-1) ?? 'Ada'},
  })
  const client = await mcpClient(box, {flags: ['--permission-mode', 'plan'], elicit})
  expect((await client.envelope('asker')).data.content).toBe('Ada')
  expect([(await client.envelope('edit_file', EDIT)).error.code, await client.names()]).toEqual([
    'denied',
    expect.arrayContaining(['present_plan']),
  ])
  expect((await client.envelope('present_plan', {title: 'T', plan: 'P'})).data.mode).toBe('apply')
  expect([(await client.envelope('edit_file', EDIT)).ok, (await client.names()).includes('present_plan')]).toEqual([
    true,
    false,
  ])
})

test('an error that an extension did not catch is told once, and one that did not load on every call', async () => {
  const box = sandbox({'a.txt': ''})
    .extend("throw new Error('broken')", 'broken.mjs')
    .extend(`gtools.tools.register({name: 'stray', effect: 'read', execute: () =>
      new Promise((done) => setTimeout(() => { setTimeout(done); throw new Error('astray') }))})`)
  const client = await mcpClient(box)
  const notLoaded = expect.stringContaining('was not loaded: broken')
  expect((await client.envelope('stray')).warnings).toEqual([
    notLoaded,
    expect.stringContaining('did not catch: astray'),
  ])
  expect((await client.envelope('read_file', {path: 'a.txt'})).warnings).toEqual([notLoaded])
})

test("calls start at the client's root, while the server stays where it is", async () => {
  const box = sandbox({'in/a.txt': 'inner\n'}).extend(
    `gtools.tools.register({name: 'where', effect: 'read', execute: (args, {cwd}) => ({cwd, process: process.cwd()})})`,
  )
  const client = await mcpClient(box, {roots: () => [box.path('in')], cwd: box.base})
  expect((await client.envelope('where')).data).toEqual({cwd: box.path('in'), process: box.base})
  expect((await client.envelope('read_file', {path: 'a.txt'})).data.lines).toEqual([{line: 1, text: 'inner'}])
})

test("an image in an extension's data is attached, and any other file is not", async () => {
  const box = sandbox({'a.png': 'png', 'a.pdf': 'pdf'}).extend(
    `gtools.tools.register({name: 'show', effect: 'read', paths: ['path'], execute: (args) => args,
      parameters: {properties: {path: {type: 'string'}, media_type: {type: 'string'}}}})`,
  )
  const client = await mcpClient(box)
  const attached = async (path, media_type) =>
    (await client.callTool({name: 'show', arguments: {path, media_type}})).content.slice(1)
  expect(await attached('a.png', 'image/png')).toEqual([{type: 'image', mimeType: 'image/png', data: btoa('png')}])
  expect(await attached('a.pdf', 'application/pdf')).toEqual([])
  expect(await attached('gone.png', 'image/png')).toEqual([])
})

test("the client's roots narrow ours, as they change, and never widen them", async () => {
  const box = sandbox({'in/a': 'x', b: 'x', '../../outside/c': 'x'})
  let roots = [box.path('in'), box.outside]
  const client = await mcpClient(box, {roots: () => roots, cwd: box.base})
  const codes = () =>
    Promise.all(
      [box.path('in/a'), box.path('b'), `${box.outside}/c`].map(
        async (path) => (await client.envelope('read_file', {path})).error?.code ?? 'ok',
      ),
    )
  expect(await codes()).toEqual(['ok', 'outside_roots', 'outside_roots'])
  expect((await client.envelope('read_file', {path: 'a'})).ok).toBe(true)
  for (const [next, expected] of [
    [['/'], ['ok', 'ok', 'outside_roots']],
    [[box.outside], Array(3).fill('outside_roots')],
    [[], ['ok', 'ok', 'outside_roots']],
  ]) {
    roots = next
    await client.sendRootsListChanged()
    expect(await codes()).toEqual(expected)
  }
  roots = [box.home]
  await client.sendRootsListChanged()
  await codes()
  box.configure({roots: [box.path('in')]})
  expect(await codes()).toEqual(['ok', 'outside_roots', 'outside_roots'])
})

test.each(['cancels', 'goes'])('when the client %s, the programs of its call end', async (how) => {
  const box = withEmacsOnPath(sandbox({'a.org': '#+begin_src sh\necho $$ > pid; sleep 600\n#+end_src\n'}))
  const client = await mcpClient(box)
  const cancel = new AbortController()
  const call = client
    .callTool({name: 'execute_org_babel_buffer', arguments: {path: 'a.org'}}, undefined, {signal: cancel.signal})
    .catch(() => {})
  await eventually(() => expect(box.read('pid')).toMatch(/\d\n/))
  expect((await client.envelope('read_file', {path: 'pid'})).ok).toBe(true)
  await (how === 'goes' ? client.close() : cancel.abort())
  await call
  await eventually(() => expect(isRunning(Number(box.read('pid')))).toBe(false))
})

test('several images are attached, and those that a provider would refuse are named', async () => {
  const box = sandbox({
    'a.png': png('a'),
    'b.png': png('b'),
    'large.png': png('large', {padding: 3_000_000}),
    'big.png': png('big', {padding: 3_750_000}),
    'wide.png': png('wide', {width: 8001}),
    'c.svg': '<svg/>',
  }).extend(IMAGE_TOOLS)
  const client = await mcpClient(box)
  const show = (names) => client.callTool({name: 'show', arguments: {names}})

  const mixed = await show(['b.png', 'gone.png', 'big.png', 'wide.png', 'c.svg', 'a.png'])
  const warnings = [
    `Image not attached, as the file is gone: ${box.path('gone.png')}`,
    `Image not attached, as the file is over 3.75 MB; make a smaller one: ${box.path('big.png')}`,
    `Image not attached, as a side is over 8000 pixels; make a smaller one: ${box.path('wide.png')}`,
    `Image not attached, as models take only PNG, JPEG, GIF and WebP: ${box.path('c.svg')}`,
  ]
  expect([pngsIn(mixed), mixed.structuredContent.warnings]).toEqual([[png('b'), png('a')], warnings])
  expect(mixed.content[0].text).toContain(
    `${warnings[3]}\nImages attached: ${box.path('b.png')}, ${box.path('a.png')}\n`,
  )

  for (const [name, most] of [
    ['a.png', 8],
    ['large.png', 2],
  ]) {
    const {content} = await show(Array(9).fill(name))
    expect(content).toHaveLength(1 + most)
    expect(content[0].text).toContain('not attached, as the limit is 8 images and 8 MB at a time')
  }
})

test('a screenshot is an image', async () => {
  const box = sandbox()
  Object.assign(box.env, await x11())
  const {content, structuredContent} = await (await mcpClient(box)).callTool({
    name: 'take_screenshot',
    arguments: {mode: 'screen'},
  })
  expect(content[1]).toEqual({
    type: 'image',
    mimeType: 'image/png',
    data: box.read(structuredContent.data.path, 'base64'),
  })
})

test('requests that come before the end of input are answered', async () => {
  const request = {jsonrpc: '2.0', id: 1, method: 'tools/call', params: {name: 'git_status'}}
  const {stdout, exitCode} = await exampleProject().spawn(['mcp'], {input: `${JSON.stringify(request)}\n`})
  expect([JSON.parse(stdout).result.isError, exitCode]).toEqual([false, 0])
})
