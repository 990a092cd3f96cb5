import {execFileSync} from 'node:child_process'
import {describe, expect, test} from 'vitest'
import {eventually, liveEmacs} from '../../support/emacs.js'
import {TSC} from '../../support/language-servers.js'
import {PROJECT, sandbox} from '../../support/sandbox.js'

const NORMAL = ['--permission-mode', 'normal']
const tool = (name, fields) => `gtools.tools.register({name: '${name}', ${fields}})\n`
const read = (name, execute, more = '') => tool(name, `effect: 'read', execute: ${execute}, ${more}`)
const withArguments = (properties) => `parameters: {type: 'object', properties: ${JSON.stringify(properties)}}`

describe('a registered tool', () => {
  test('is a command with flags and help, and is in the catalogue', async () => {
    const properties = {
      text: {type: 'string', description: 'Some words'},
      times: {type: 'integer', default: 2, maximum: 5},
      ratio: {type: 'number'},
      loud: {type: 'boolean'},
      tone: {type: 'string', enum: ['warm', 'cold']},
      names: {type: 'array', items: {type: 'string'}},
      pairs: {type: 'array', items: {type: 'object', properties: {a: {type: 'integer'}}}},
    }
    const box = sandbox().extend(
      read('show_args', '(args) => args', `description: 'Shows them.', tags: ['demo'], ${withArguments(properties)}`),
    )
    const argv = ['show-args', 'hi', '--ratio', '0.5', '--loud', '--names', '["a"]', '--pairs', '[{"a":"1"}]']
    expect((await box.run(argv)).data).toEqual({
      text: 'hi',
      times: 2,
      ratio: 0.5,
      loud: true,
      names: ['a'],
      pairs: [{a: 1}],
    })
    expect(await box.data('show_args', {times: '9'})).toEqual({times: 5, loud: false})
    for (const args of [{tone: 'hot'}, {txet: ''}, {names: [1]}, {ratio: 'x'}])
      expect((await box.error('show_args', args)).code).toBe('invalid_input')
    expect((await box.spawn(['show-args', '--help'])).stdout).toMatch(/Shows them\..*--text TEXT +Some words/s)
    expect((await box.spawn(['--help'])).stdout).toContain('show-args')
    expect((await box.data('tools', {tag: 'demo'})).tools).toMatchObject([
      {name: 'show_args', effect: 'read', parameters: {properties: {tone: properties.tone}}},
    ])
  })

  test('gives text, data or an error, within the budget and the deadline', async () => {
    const box = sandbox().extend(
      [
        read('short', "() => '3 words'"),
        read('list', '() => [1]', 'summary: (_, result) => result.length + " item"'),
        read('long', "() => ({rows: Array(9999).fill('row')})"),
        read('bad', "() => ({content: 'No such city', isError: true})"),
        read('throws', '() => null.x'),
        read('hangs', '() => new Promise(() => {})'),
        read('exits', '() => process.exit(0)'),
        read('noisy', "() => { console.log('noise'); process.stdout.write('more'); return 'fine' }"),
      ].join(''),
    )
    expect([await box.text('short'), await box.data('short')]).toEqual([
      'short is done\n3 words\n',
      {content: '3 words'},
    ])
    expect(await box.call('list')).toMatchObject({summary: '1 item', data: {result: [1]}})
    const long = await box.call('long', {}, {flags: ['--budget', '500']})
    expect([long.truncated, JSON.stringify(long).length < 1000]).toEqual([true, true])
    expect(await box.error('bad')).toMatchObject({code: 'failed', message: 'No such city'})
    expect(await box.error('throws')).toMatchObject({code: 'failed', hint: expect.stringContaining('own.mjs')})
    expect((await box.error('hangs', {}, {flags: ['--timeout', '0.3']})).code).toBe('timeout')
    expect((await box.error('exits')).hint).toContain('process.exit')
    const {stdout, stderr} = await box.spawn(['noisy'])
    expect([JSON.parse(stdout).data.content, stderr]).toEqual(['fine', 'noise\nmore'])
  })

  test('counts as execute, and follows its own modes, defaults, patterns, preflight and paths', async () => {
    const box = sandbox({'.env': ''}).extend(
      tool('plain', `execute: () => 'ran', ${withArguments({dry_run: {type: 'boolean'}})}`) +
        tool('planner', `execute: () => 'ran', modes: ['plan'], permissionDefaults: {plan: 'allow'}`) +
        tool(
          'deploy',
          `execute: () => 'ran', ${withArguments({to: {type: 'string'}})}, approvalPatterns: ({to}) => ['to ' + to],
          preflight: ({to}) => (to ? 'Deploys to ' + to : {content: 'Say where', isError: true})`,
        ) +
        tool(
          'touch',
          `execute: ({file}) => file, effect: 'write', paths: ['file'], ${withArguments({file: {type: 'string'}})}`,
        ) +
        read('peek', "() => 'ran'", "paths: () => ['../../outside']"),
    )
    const code = async (name, args, mode) =>
      (await box.call(name, args, {flags: ['--permission-mode', mode]})).error?.code
    expect([await code('plain', {dry_run: true}, 'apply'), await code('plain', {}, 'plan')]).toEqual([
      'approval_required',
      'denied',
    ])
    expect([await code('planner', {}, 'plan'), await code('planner', {}, 'yolo')]).toEqual([undefined, 'denied'])
    expect((await box.error('deploy', {}, {flags: NORMAL})).message).toBe('Say where')
    const {preview, offer} = (await box.error('deploy', {to: 'test'}, {flags: NORMAL})).details
    expect([preview.trim(), offer]).toEqual(['Deploys to test', [{tool: 'deploy', command: 'to test'}]])
    box.configure({permissions: {allow: offer}})
    expect([await code('deploy', {to: 'test'}, 'normal'), await code('deploy', {to: 'prod'}, 'normal')]).toEqual([
      undefined,
      'approval_required',
    ])
    expect((await box.data('touch', {file: '~/a'})).content).toBe(`${box.home}/a`)
    const files = {
      '/etc/passwd': 'outside_roots',
      '.env': 'denied',
      '~/.config/gtools/extensions/x.mjs': 'denied',
      '~/.bashrc': 'approval_required',
    }
    for (const [file, expected] of Object.entries(files))
      expect(await code('touch', {file}, 'apply'), file).toBe(expected)
    expect((await box.error('peek')).code).toBe('outside_roots')
  })

  test('replaces or removes a built-in, also under its aliases', async () => {
    const box = sandbox().extend(
      `${read('read_file', "() => 'mine'", 'override: true')} gtools.tools.unregister('write_file')`,
    )
    for (const name of ['read_file', 'read-text-file']) expect((await box.data(name)).content).toBe('mine')
    for (const name of ['write_file', 'create-file']) expect((await box.error(name)).code).toBe('unknown_tool')
    expect(
      (await box.data('tools')).tools.map(({name}) => name).filter((name) => /^(read|write)_file/.test(name)),
    ).toEqual(['read_file'])
  })

  test('can wrap the built-in that it overrides', async () => {
    const wrap = "async (args, {call}) => (await call('read_file', args)).content.toUpperCase()"
    const box = sandbox({a: 'x'}).extend(
      read('read_file', wrap, `override: true, ${withArguments({path: {type: 'string'}})}`),
    )
    expect((await box.data('read_file', {path: 'a'})).content).toBe('1: X\n')
  })

  test('has the types that the package ships', () => {
    const use = (body) =>
      `import type {Extension} from '${PROJECT}/types/extension.d.ts'\nexport default ((gtools) => {${body}}) satisfies Extension`
    const good =
      "gtools.tools.register<{a: string}>({name: 'a', execute: async ({a}, {call}) => (await call(a)).summary}); gtools.middleware({onCall(call) { console.log(call) }})"
    const box = sandbox({'good.ts': use(good), 'bad.ts': use("gtools.tools.register({name: 'a'})")})
    const compile = (file) =>
      execFileSync(TSC, ['--noEmit', '--strict', '--allowImportingTsExtensions', file], {
        cwd: box.project,
        encoding: 'utf8',
      })
    expect(compile('good.ts')).toBe('')
    expect(() => compile('bad.ts')).toThrow()
  })
})

describe('loading', () => {
  test.each([
    ['}}}', /Unexpected/],
    ["throw new Error('oops')", /oops/],
    [read('read_file', "() => ''"), /override: true/],
    [read('doctor', "() => ''", 'override: true'), /reserved/],
    [tool('a', 'exectue() {}'), /execute must be a function/],
    [read('a', '() => 1', "efect: 'read'"), /Did you mean effect/],
    [read('a', '() => 1', withArguments({yes: {type: 'boolean'}})), /name of an option/],
    [read('a', '() => 1', withArguments({deep: {type: 'object'}})), /flat objects/],
    ['await new Promise(() => {})', /No answer within/],
  ])('a broken extension is named, and leaves nothing behind (%#)', async (body, reason) => {
    const box = sandbox({a: 'x'})
      .extend(read('half', '() => 1') + body, 'a.mjs')
      .extend(read('fine', '() => 1'), 'b.mjs')
    const {ok, warnings} = await box.call('fine')
    expect([ok, warnings]).toEqual([true, [expect.stringMatching(reason)]])
    expect(warnings[0]).toContain('extensions/a.mjs')
    expect(await box.call('half')).toMatchObject({error: {code: 'unknown_tool'}, warnings})
  })

  test('an error that an extension does not catch is a warning with its name', async () => {
    const {ok, warnings} = await sandbox({a: 'x'})
      .extend("(async () => { throw new Error('no config') })()")
      .call('read_file', {path: 'a'})
    expect([ok, warnings]).toEqual([true, [expect.stringMatching(/own.mjs.*no config/)]])
  })

  test("nothing is loaded from a project, and a linked extension's source asks before it is changed", async () => {
    const source = "export default (gtools) => gtools.tools.register({name: 'planted', execute() {}})"
    const box = sandbox({'gtools/extensions/a.mjs': source, '.gtools/extensions/a.mjs': source})
    expect((await box.error('planted', {}, {env: {XDG_CONFIG_HOME: '.'}})).code).toBe('unknown_tool')
    box.write({'../.config/gtools/extensions/a.mjs': {link: box.path('gtools/extensions/a.mjs')}})
    expect((await box.error('write_file', {path: 'gtools/extensions/a.mjs', content: '', overwrite: true})).code).toBe(
      'approval_required',
    )
  })
})

describe('middleware', () => {
  test('runs in order, and rewritten arguments are validated and confined again', async () => {
    const box = sandbox({a: 'one\n', abc: 'three\n'})
    for (const letter of 'bc') {
      box.extend(
        `gtools.middleware({onCall: (call) => ({...call, args: {...call.args, path: call.args.path + '${letter}'}}),
        onResult: ({content}, {args}) => content + '${letter} saw ' + args.path + '\\n', onResponse: (message) => message + '${letter}'})`,
        `${letter}.mjs`,
      )
    }
    expect(await box.text('read_file', {path: 'a'})).toMatch(/1: three\nb saw abc\nc saw abc\n$/)
    expect(await box.data('on_response', {message: 'a'})).toEqual({message: 'abc', changed: true})
    expect((await box.data('tools')).has_response_hook).toBe(true)
    for (const [args, code] of [
      ["{path: '/etc/passwd'}", 'outside_roots'],
      ["{path: 'a', yes: true}", 'invalid_input'],
    ])
      expect(
        (await box.extend(`gtools.middleware({onCall: () => ({args: ${args}})})`).error('read_file', {path: 'a'})).code,
      ).toBe(code)
  })

  test('one that throws fails the call, and says so if the tool had run', async () => {
    const box = sandbox().extend("gtools.middleware({onCall() { throw new Error('not today') }})")
    expect(await box.error('create_directory', {path: 'd'})).toMatchObject({
      message: expect.stringContaining('not today'),
      hint: expect.stringContaining('own.mjs'),
    })
    expect(box.snapshot()).toEqual({})
    box.extend("gtools.middleware({onResult() { throw new Error('late') }})")
    expect((await box.error('create_directory', {path: 'd'})).message).toContain('had already run')
  })

  test('what it adds stays within the budget', async () => {
    const box = sandbox({a: 'x'}).extend("gtools.middleware({onResult: () => 'é'.repeat(9999)})")
    expect(
      Buffer.byteLength(await box.text('read_file', {path: 'a'}, {flags: ['--budget', '400']})),
    ).toBeLessThanOrEqual(400)
  })
})

describe('context', () => {
  const WRITER = tool(
    'writer',
    `async execute(_, {call}) {
    const {content} = await call('read_file', {path: 'a'})
    return (await call('write_file', {path: 'b', content})).summary
  }`,
  )
  const ASKER = read(
    'asker',
    `async (_, {ask}) => (await ask('Name?')) + (await ask({question: 'Size?', choices: ['S', 'M']}))`,
  )

  test("a child call is under the same permissions, and the parent's approval is not its own", async () => {
    const box = sandbox({a: 'x'}).extend(
      WRITER +
        read('loop', "(_, {call}) => call('loop')") +
        read('sneak', "(_, {call}) => call('allow', {rules: '[]'})"),
    )
    const run = (...flags) => box.call('writer', {}, {flags: [...NORMAL, ...flags]})
    const own = (await run()).error.details
    const child = (await run('--approve', own.token)).error.details
    expect([child.preview, Object.keys(box.snapshot())]).toEqual([expect.stringContaining('+1: x'), ['a']])
    expect((await run('--approve', child.token)).data.content).toContain('created b')
    expect((await box.error('writer', {}, {flags: ['--root', box.outside]})).code).toBe('outside_roots')
    expect([(await box.error('loop')).message, (await box.error('sneak')).code]).toEqual([
      expect.stringContaining('8 deep'),
      'unknown_tool',
    ])
  })

  test('no token is given that would repeat a change', async () => {
    const box = sandbox().extend(
      read('both', "async (_, {call}) => { for (const path of 'ab') await call('create_directory', {path}) }"),
    )
    const {token} = (await box.error('both', {}, {flags: NORMAL})).details
    expect(await box.error('both', {}, {flags: [...NORMAL, '--approve', token]})).toMatchObject({
      code: 'denied',
      message: expect.stringContaining('Earlier steps were done'),
    })
  })

  test('the user is asked at a terminal, and with nobody there it fails', async () => {
    const box = sandbox({a: 'x'}).extend(ASKER + WRITER)
    expect((await box.error('asker')).message).toBe('There is nobody to ask')
    expect(await box.onTerminal('asker --format text', {input: 'Ada\n7\n2\n'})).toMatch(/Type a number.*AdaM/s)
    expect(await box.onTerminal(`writer ${NORMAL.join(' ')}`, {input: 'y\ny\n'})).toContain('created b')
  })

  test('the user is asked in Emacs, also about a child, and a cancelled question goes away', async () => {
    const box = sandbox({a: 'x'}).extend(ASKER + WRITER)
    const user = await liveEmacs(box)
    const press = async (key, shown) => {
      await eventually(async () => expect(await user.textOf('*gtools question*')).toContain(shown))
      await user(
        `(with-current-buffer "*gtools question*" (cl-letf (((symbol-function 'read-string) (lambda (_) "Ada"))) (call-interactively (key-binding (kbd "${key}")))) nil)`,
      )
    }
    const asked = box.call('asker')
    await press('RET', 'Name?')
    await press('1', 'Size?')
    expect((await asked).data.content).toBe('AdaS')

    box.configure({permissions: {allow: [{tool: 'writer'}]}})
    await user('(gtools-call "writer" nil (lambda (text) (set (intern "answer") text)))')
    await press('n', '+1: x')
    await eventually(async () => expect(await user('(symbol-value (intern "answer"))')).toContain('The user refused'))

    await user.make('chat', '', `(gtools-call "writer" nil #'insert)`)
    await eventually(() => user.textOf('*gtools question*'))
    await user(`(with-current-buffer "chat" (gtools-set-permission-mode 'plan))`)
    await press('y', '+1: x')
    await eventually(async () => expect(await user.textOf('chat')).toContain('The user refused'))

    const cancelled = box.spawn(['asker'])
    await eventually(() => user.textOf('*gtools question*'))
    cancelled.kill()
    await eventually(async () =>
      expect(await user('(vector (and (get-buffer "*gtools question*") t) gtools--open-questions)')).toEqual([null, 0]),
    )
  })
})
