import {execFileSync} from 'node:child_process'
import {describe, expect, test} from 'vitest'
import {privateKey} from '../../support/fixtures.js'
import {sandbox} from '../../support/sandbox.js'

const outcome = async (box, path, options) => (await box.call('read_file', {path}, options)).error?.code ?? 'ok'

describe('roots', () => {
  test('are by default the home folder and the work tree of the working directory', async () => {
    const box = sandbox({'../note': '', '../../outside/repository/deep/a': '', '../../outside/repository/b': ''})
    const cwd = `${box.outside}/repository/deep`
    expect(await outcome(box, 'a', {cwd})).toBe('outside_roots')
    box.git('init', `${box.outside}/repository`)
    for (const path of ['a', '../b', '~/note']) expect(await outcome(box, path, {cwd})).toBe('ok')
    expect(await outcome(box, '../..', {cwd})).toBe('outside_roots')
  })

  test('come from flags, else the variable, else the config', async () => {
    const box = sandbox({'a/f': '', 'b/f': '', 'c/f': ''}).configure({roots: ['~/project/a']})
    const reachable = async (options) =>
      (
        await Promise.all(
          ['a', 'b', 'c'].map(async (name) => ((await outcome(box, `${name}/f`, options)) === 'ok' ? name : '')),
        )
      ).join('')
    const env = {GTOOLS_ROOT: `${box.path('b')}:${box.path('c')}`}
    expect(await reachable()).toBe('a')
    expect(await reachable({env})).toBe('bc')
    expect(await reachable({env, flags: ['--root', 'a', '--root', 'c']})).toBe('ac')
  })

  test('are compared after resolving links on both sides', async () => {
    const box = sandbox({
      'real/f': '',
      alias: {link: 'real'},
      'real/dangling': {link: '../../../outside/none'},
      'real/loop': {link: 'loop'},
    })
    const flags = ['--root', 'alias']
    expect(await outcome(box, 'real/f', {flags})).toBe('ok')
    expect(await outcome(box, 'alias/dangling', {flags})).toBe('outside_roots')
    expect(await outcome(box, 'alias/loop', {flags})).toBe('failed')
  })
})

describe('secrets', () => {
  test.each([
    ...['.env.local', '.authinfo.gpg', '.netrc', 'a/notes.org.gpg', '.aws/config', '.password-store/a', 'id_ed25519'],
    ...[
      'tls/server.PEM',
      '.env~',
      '#.env#',
      '.netrc.~2~',
      'backups/!home!me!.env~',
      '.ssh/.env.example',
      '.kube/config',
    ],
  ])('%s is denied', async (path) => {
    expect(await outcome(sandbox({[path]: 'x'}), path)).toBe('denied')
  })

  test.each(['.env.example', 'id_rsa.pub', 'environment.ts', 'my.env.ts', 'ssh/config', 'keyboard.keys'])(
    '%s is not',
    async (path) => {
      expect(await outcome(sandbox({[path]: 'x'}), path)).toBe('ok')
    },
  )

  test('a private key is denied under any name', async () => {
    expect(await outcome(sandbox({deploy: privateKey('abc')}), 'deploy')).toBe('denied')
  })

  test('a link hides none, in either direction', async () => {
    const box = sandbox({
      '.env': '',
      plain: {link: '.env'},
      'dotfiles/ssh/config': '',
      '../.ssh': {link: 'project/dotfiles/ssh'},
    })
    for (const path of ['plain', '~/.ssh/config', 'dotfiles/ssh/config'])
      expect(await outcome(box, path)).toBe('denied')
  })

  test('the config adds and allows, and is itself secret', async () => {
    const box = sandbox({'.env': '', 'b/.env': '', 'diary/a': '', 'a.token': '', deploy: privateKey('abc')})
    box.configure({secrets: {add: ['*.token', '~/project/diary/'], allow: ['~/project/.env', 'deploy']}})
    for (const path of ['.env', 'deploy']) expect(await outcome(box, path)).toBe('ok')
    for (const path of ['b/.env', 'diary/a', 'a.token', '~/.config/gtools/config.json'])
      expect(await outcome(box, path)).toBe('denied')
  })
})

describe('a missing path', () => {
  test.each([
    ['another case', 'readme.MD', 'README.md'],
    ['another Unicode form', 'caf\u00e9.org', 'cafe\u0301.org'],
    ['a look-alike space', 'Shot 9.41 AM.txt', 'Shot 9.41\u202fAM.txt'],
    ['swapped letters', 'mian.c', 'main.c'],
    ['typos in two names', 'sorce/indx.ts', 'source/index.ts'],
    ['a missing extension', 'README', 'README.md'],
  ])('suggests the file with %s', async (_, path, suggestion) => {
    const error = await sandbox({[suggestion]: '', other: ''}).error('read_file', {path})
    expect(error).toMatchObject({code: 'not_found', details: {suggestion}, hint: expect.stringContaining(suggestion)})
  })

  test('says that a path has no wildcards', async () => {
    expect((await sandbox({'a.ts': ''}).error('read_file', {path: '*.ts'})).hint).toContain('wildcards')
  })

  test('spells out a space that cannot be seen', async () => {
    expect((await sandbox({'a\u202fb': ''}).error('read_file', {path: 'a b'})).hint).toContain('"a\\u202fb"')
  })

  test('suggests neither a secret nor something unlike', async () => {
    const box = sandbox({'.env': '', 'unrelated.txt': ''})
    for (const path of ['.emv', 'notes.org']) expect((await box.error('read_file', {path})).details).toEqual({})
  })
})

test('a path in a result can be passed back', async () => {
  const box = sandbox({'./~/a': 'inner\n', '../a': 'home\n'})
  const {entries} = await box.data('list_directory', {recursive: true})
  expect(entries.map(({path}) => path)).toEqual(['./~', './~/a'])
  expect((await box.data('read_file', {path: entries[1].path})).lines[0].text).toBe('inner')
  expect((await box.data('read_file', {path: '../a'})).path).toBe(`${box.home}/a`)
})

test('a FIFO or a device is refused without being opened', async () => {
  const box = sandbox()
  execFileSync('mkfifo', [box.path('pipe')])
  expect((await box.error('read_file', {path: 'pipe'})).message).toBe('pipe is a FIFO, not a file')
  expect((await box.error('search_in_files', {pattern: 'a', path: 'pipe'})).details.kind).toBe('FIFO')
  expect((await box.error('read_file', {path: '/dev/zero'}, {flags: ['--root', '/dev']})).details.kind).toBe('device')
})

test('a program in the project is not run, even with . on PATH', async () => {
  const box = sandbox({a: 'hit\n'})
  box.script('rg', 'exit 9')
  const {matches} = await box.data('search_in_files', {pattern: 'hit'}, {env: {PATH: `.::${box.env.PATH}`}})
  expect(matches).toHaveLength(1)
})

test.each([
  ['NFC', 'NFD'],
  ['NFD', 'NFC'],
])('a pattern in %s covers a name in %s', async (patternForm, nameForm) => {
  const [secret, closed] = ['café.txt', 'Zoë/a'].map((name) => name.normalize(nameForm))
  const box = sandbox({[secret]: 'canary', [closed]: 'canary'})
  box.configure({
    secrets: {add: ['CAFÉ.*'.normalize(patternForm)]},
    permissions: {deny: [{path: 'Zoë'.normalize(patternForm)}]},
  })
  for (const path of [secret, closed]) expect((await box.error('read_file', {path})).code).toBe('denied')
  expect(await box.call('search_in_files', {pattern: 'canary'})).toMatchObject({
    data: {matches: []},
    warnings: [expect.stringContaining('withheld')],
  })
})
