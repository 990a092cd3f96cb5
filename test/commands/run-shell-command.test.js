import {spawnSync} from 'node:child_process'
import {once} from 'node:events'
import {existsSync, mkdirSync} from 'node:fs'
import {createServer} from 'node:net'
import {describe, expect, onTestFinished, test} from 'vitest'
import {findDestructiveCommand} from '../../src/features/shell/command.ts'
import {eventually} from '../support/emacs.js'
import {privateKey} from '../support/fixtures.js'
import {CERTIFICATE, KEY, OTHER_CERTIFICATE} from '../support/keys.js'
import {CAN_SANDBOX, repository, sandbox} from '../support/sandbox.js'
import {inMode, withoutOverlays} from '../support/shell-calls.js'

const TOOL = 'run_shell_command'
const enabled = (box, more) => box.configure({shell: {enabled: true, ...more}})
const output = async (box, command, more, options) => (await box.data(TOOL, {command, ...more}, options)).output

test('it is off until the config turns it on', async () => {
  const box = sandbox()
  expect(await box.error(TOOL, {command: 'true'}, inMode('yolo'))).toMatchObject({
    code: 'denied',
    hint: expect.stringContaining('shell.enabled'),
  })
  expect((await box.data('tools', {category: 'shell'})).tools).toMatchObject([{available: false}, {available: false}])
})

test('without a sandbox that starts, nothing runs', async () => {
  const box = enabled(sandbox()).keepOnly('git')
  const attempt = () => box.error(TOOL, {command: `touch ${box.path('ran')}`, writable: true})
  expect(await attempt()).toMatchObject({
    code: 'missing_dependency',
    hint: expect.stringContaining('install bubblewrap'),
  })
  // As where the system forbids user namespaces.
  box.script(`${box.env.PATH}/bwrap`, 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1')
  expect(await attempt()).toMatchObject({code: 'missing_dependency', message: expect.stringContaining('uid map')})
  expect(box.snapshot()).toEqual({})
})

test.each([
  ...[
    'rm -rf a',
    'make && /bin/rm a',
    'A=1 sudo -n mv a b',
    'ls | xargs -0 rm',
    'for f in *; do chmod 0 $f; done',
    "\\r'm' a",
  ].map((line) => [line, true]),
  ...[
    'find . -delete',
    'find . -exec rm {} +',
    'bash -c "cd x; dd of=a"',
    'echo $(rm a)',
    'git -C x clean -fd',
    'true\nrm a',
    'ls | xargs -I % rm %',
    '2>/dev/null timeout 1.5 rm a',
  ].map((line) => [line, true]),
  ...[
    'echo rm -rf',
    'grep "a; rm b" c',
    'npm run format',
    'cat > a <<E\nrm x\nE',
    'git log -- rm',
    'find . -name mv',
    'command -v rm',
    'git clean -n',
    'true # then; rm a',
  ].map((line) => [line, false]),
])('%j is plainly destructive: %s', (line, expected) => {
  expect(findDestructiveCommand(line) !== undefined).toBe(expected)
})

describe.skipIf(!CAN_SANDBOX)('in the sandbox', () => {
  test('the result has the exit status, and the head and tail of both streams', async () => {
    const box = enabled(repository({'sub/a': 'é\n'}))
    const {data, summary} = await box.call(
      TOOL,
      {command: 'cat a; echo oops >&2; git log --format=%s; read line || exit 3', path: 'sub'},
      inMode('normal'),
    )
    expect([data, summary]).toMatchObject([
      {exit_status: 3, output: 'é\noops\nFirst\n'},
      expect.stringMatching(/^failed with exit status 3/),
    ])
    expect((await box.data(TOOL, {command: 'no-such-program'})).exit_status).toBe(127)
    const text = await box.text(TOOL, {command: 'seq 3000000'}, {flags: ['--budget', '1000']})
    expect([text, Buffer.byteLength(text) <= 1000]).toEqual([
      expect.stringMatching(/\n1\n2\n.*left out.*\n3000000\nwarning: shell_job .*\n$/s),
      true,
    ])
  })

  test('nothing outside the project can be written but a private /tmp', async () => {
    const box = enabled(repository())
    const before = box.snapshot('..')
    const command =
      'for f in /new /usr/new /etc/new /proc/sys/kernel/hostname /tmp/new; do (echo x > $f) 2>/dev/null && echo $f; done; mount -o remount,rw . 2>/dev/null && echo remounted; grep CapEff /proc/self/status'
    expect(await output(box, command)).toMatch(/^\/tmp\/new\nCapEff:\s+0+\n$/)
    expect([box.snapshot('..'), await output(box, 'cat /tmp/new')]).toEqual([
      before,
      expect.stringContaining('No such file'),
    ])
  })

  test('no secret, variable or other folder can be read', async () => {
    const box = enabled(repository()).write({
      '.env': 'canary',
      'a/.ssh/x': 'canary',
      'a/deploy': privateKey('canary'),
      '../notes': 'canary',
      '../../outside/x': 'canary',
      out: {link: '../notes'},
      open: 'open\n',
    })
    const command = `cat open out ../notes ${box.outside}/x /etc/shadow; grep -r canar[y] .; env; cat /proc/*/environ`
    const {data, warnings} = await box.call(TOOL, {command}, {env: {API_TOKEN: 'canary', SSH_AUTH_SOCK: 'canary'}})
    expect(data.output).toMatch(/^open\n/)
    expect(data.output).not.toMatch(/canary|root:/)
    expect(warnings).toContainEqual(expect.stringContaining('withheld'))
    expect(await output(box, 'cat notes; cat .config/gtools/config.json project/.env', {path: '~'})).toMatch(/^canary$/)
  })

  test("a secret in git's history or index closes the objects, and a linked work tree has them", async () => {
    const box = enabled(repository())
    box.git('worktree', 'add', '../linked')
    expect(await output(box, 'git log --format=%s', {path: '../linked'})).toBe('First\n')
    box.write({'.env': 'canary'}).git('add', '.env')
    expect(await output(box, 'git show :.env')).not.toContain('canary')
    box.commit('Add')
    box.git('rm', '.env')
    box.commit('Remove')
    for (const path of ['.', '../linked']) {
      const {data, warnings} = await box.call(TOOL, {command: 'git show main~1:.env', path})
      expect([data.output.includes('canary'), warnings]).toEqual([false, [expect.stringContaining('history')]])
    }
  })

  test('a key is covered in history too, wherever the project lies, and a clean submodule works', async () => {
    const box = enabled(repository())
    box.git('clone', '.', '../target/lib')
    box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '../target/lib', 'sub')
    box.commit('Add a submodule')
    expect(await output(box, 'git status --short && git -C sub log --format=%s')).toBe('First\n')
    box.write({'../target/lib/deploy': privateKey('canary')}).commit('Add a key', {deploy: privateKey('canary')})
    for (const path of ['.', '../target/lib'])
      expect(await output(box, 'cat deploy; git show HEAD:deploy', {path})).not.toContain('canary')
  })

  test('certificates can be used, and a key after one cannot', async () => {
    const box = enabled(sandbox()).write({
      '.env/pyvenv.cfg': '',
      '.env/lib/site-packages/certifi/cacert.pem': CERTIFICATE,
      'both.pem': CERTIFICATE + KEY,
      'both.txt': CERTIFICATE + KEY,
    })
    expect(await output(box, 'cat .env/lib/*/certifi/cacert.pem both.*')).toBe(CERTIFICATE)
  })

  test.each([
    ['.netrc.bak', 'closes', 'canary'],
    ['a/#.netrc#', 'closes', 'canary'],
    ['.ssh.old/config', 'closes', 'canary'],
    ['prod.env', 'closes', 'canary'],
    ['cert.pem', 'closes', 'canary'],
    ['cert.pem', 'leaves open', OTHER_CERTIFICATE],
    ['com.acme.key/A.java', 'leaves open', 'class A {}'],
  ])('%s in an old commit %s the history', async (name, effect, content) => {
    const box = enabled(repository({[name]: content}))
    box.git('rm', name)
    box.commit('Replace', {'cert.pem': CERTIFICATE})
    expect((await output(box, `git show 'HEAD~1:${name}'`)) === content).toBe(effect === 'leaves open')
  })

  test('ordinary idioms work, and a name that is not UTF-8 is explained', async () => {
    const box = enabled(sandbox({'.env': 'canary', 'd/a': ''}))
    const command = 'echo a > /dev/stdout; echo b | tee /dev/stderr; cp -r . /tmp/c; exec > /tmp/log; sleep 0.2; exit 4'
    expect(await box.data(TOOL, {command})).toMatchObject({output: 'a\nb\nb\n', exit_status: 4})
    mkdirSync(Buffer.from(box.path('d/caf\xe9'), 'latin1'))
    expect((await box.call(TOOL, {command: 'true'})).warnings).toContainEqual(
      expect.stringMatching(/^d is empty here.*not UTF-8/),
    )
  })

  test('neither a port nor a socket can be reached, be it in the project', async () => {
    const box = enabled(repository())
    let connections = 0
    const addresses = [
      {host: '127.0.0.1', port: 0},
      {path: box.path('socket')},
      {path: `${box.outside}/socket`},
      {path: `\0${box.base}`},
    ]
    const servers = addresses.map((address) =>
      createServer((socket) => ++connections && socket.destroy()).listen(address),
    )
    onTestFinished(() => servers.forEach((server) => void server.close()))
    await Promise.all(servers.map((server) => server.listening || once(server, 'listening')))
    const targets = `[(s.AF_INET, ('127.0.0.1', ${servers[0].address().port})), (s.AF_UNIX, 'socket'), (s.AF_UNIX, '${box.outside}/socket'), (s.AF_UNIX, '\\0${box.base}')]`
    box.write({'probe.py': `import socket as s\nprint([s.socket(f).connect_ex(a) != 0 for f, a in ${targets}])`})
    expect([await output(box, 'python3 probe.py'), connections]).toEqual(['[True, True, True, True]\n', 0])
  })

  test('a background child cannot hang it, and the deadline ends the whole tree', async () => {
    const box = enabled(sandbox())
    const seconds = `600.${process.pid}`
    expect(await output(box, `setsid sleep ${seconds} & echo done`)).toBe('done\n')
    const {data} = await box.call(
      TOOL,
      {command: `echo so far; trap '' TERM; setsid sleep ${seconds} & sleep ${seconds}`},
      {flags: ['--timeout', '5']},
    )
    expect(data).toMatchObject({exit_status: null, timed_out: true, output: 'so far\n'})
    await eventually(() =>
      expect(
        spawnSync('sh', ['-c', `cat /proc/[0-9]*/cmdline | tr '\\0' ' ' | grep -c 'slee[p] ${seconds}'`], {
          encoding: 'utf8',
        }).stdout,
      ).toBe('0\n'),
    )
  })

  test('it asks in plan mode, where writable is denied', async () => {
    const box = enabled(repository())
    const codes = (writable) =>
      Promise.all(
        ['normal', 'plan', 'apply', 'yolo'].map(
          async (name) => (await box.call(TOOL, {command: 'true', writable}, inMode(name))).error?.code,
        ),
      )
    expect(await codes(false)).toEqual([undefined, 'approval_required', undefined, undefined])
    expect((await codes(true))[1]).toBe('denied')
    box.configure({shell: {enabled: true}, permissions: {deny: [{command: 'curl *'}]}})
    expect((await box.error(TOOL, {command: 'true && /bin/curl x'})).code).toBe('denied')
  })

  test('without overlays, writable opens the project, but not .git, what runs by itself, secrets or the home folder', async () => {
    const box = repository({'README.md': '', 'env.sh': '', '.envrc': {link: 'env.sh'}, 'a.lock': ''}).write({
      '.env': 'canary',
      'nested/.git/HEAD': '',
    })
    withoutOverlays(box).configure({shell: {enabled: true}, permissions: {deny: [{effect: 'write', path: '*.lock'}]}})
    const command =
      'for f in new README.md .git/config .git/hooks/x nested/.git/HEAD .envrc a.lock .env ../beside; do (echo x >> $f) 2>/dev/null; done; true'
    const before = box.snapshot()
    await box.data(TOOL, {command, writable: true})
    expect(box.snapshot()).toEqual({
      ...before,
      new: expect.anything(),
      'README.md': {...before['README.md'], content: 'x\n'},
    })
    expect([
      box.read('.git/config').endsWith('x\n'),
      box.read('nested/.git/HEAD'),
      ...['.git/hooks/x', '../beside'].map((file) => existsSync(box.path(file))),
    ]).toEqual([false, '', false, false])
  })

  test('shell.folders adds programs from the home folder', async () => {
    const box = enabled(repository(), {folders: ['~/tools']})
    box.script('../tools/bin/hello', 'echo hello')
    expect(await output(box, 'hello', {}, {env: {PATH: `${box.home}/tools/bin:${box.env.PATH}`}})).toBe('hello\n')
  })
})
