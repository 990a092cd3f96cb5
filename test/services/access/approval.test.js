import {lstatSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {repository, sandbox} from '../../support/sandbox.js'

const EDIT = {path: 'a', old_text: 'x', new_text: 'y'}
const mode = (name, ...more) => ({flags: ['--permission-mode', name, ...more]})
const outcome = async (box, tool, args, options) => (await box.call(tool, args, options)).error?.code ?? 'ok'
const write = (box, path, options) => outcome(box, 'write_file', {path, content: 'new', overwrite: true}, options)

test('nobody is asked about a call that cannot succeed', async () => {
  const box = sandbox({a: 'z'})
  expect(await outcome(box, 'edit_file', EDIT, {env: {GTOOLS_PERMISSION_MODE: 'normal'}})).toBe('no_match')
  expect(await outcome(box.write({a: 'x'}), 'edit_file', EDIT, {env: {GTOOLS_PERMISSION_MODE: 'normal'}})).toBe(
    'approval_required',
  )
  expect(await outcome(box, 'edit_file', EDIT, mode('normal', '--yes'))).toBe('ok')
})

test.each([
  ['other arguments', 'edit_file', EDIT, {new_text: 'evil'}, {}],
  ['a change elsewhere in the file', 'edit_file', EDIT, {}, {a: 'x and more'}],
  ['a change that takes the match away', 'edit_file', EDIT, {}, {a: 'gone'}],
  ['a file that has appeared', 'write_file', {path: 'b', content: '', overwrite: true}, {}, {b: 'mine'}],
  ['a new file in the folder', 'move_to_trash', {path: 'd'}, {}, {'d/new': 'mine'}],
])('a token does not hold for %s', async (_, tool, args, otherArgs, since) => {
  const box = sandbox({a: 'x', 'd/old': ''})
  const {token} = (await box.error(tool, args, mode('normal'))).details
  const before = box.write(since).snapshot()
  expect(await outcome(box, tool, {...args, ...otherArgs}, mode('normal', '--approve', token))).toBe('conflict')
  expect(box.snapshot()).toEqual(before)
})

describe('at a terminal', () => {
  test.each([
    ['y\n', 'y', 'written as change'],
    ['\n', 'x', 'The user refused'],
  ])('the answer %j leaves %j', async (input, content, summary) => {
    const box = sandbox({a: 'x'})
    const output = await box.onTerminal('edit-file a --old-text x --new-text y --permission-mode normal', {
      input,
      env: {NO_COLOR: '1'},
    })
    expect(output).toMatch(new RegExp(`-x[^]*\\+y[^]*May gtools replace 1 match in a\\? \\[y/N\\][^]*${summary}`))
    expect(box.read('a')).toBe(content)
  })

  test('the preview cannot steer the terminal', async () => {
    const output = await sandbox().onTerminal(`write-file a --content '\x1b[2Jx' --permission-mode normal`, {
      input: 'n\n',
    })
    expect(output).toContain('+\\u001b[2Jx')
  })
})

describe('path rules', () => {
  const configured = (permissions) =>
    sandbox({'open/a': 'x', 'shut/a': 'x', 'open/link': {link: '../shut/a'}}).configure({permissions})

  test('an allow rule must cover every real path', async () => {
    const box = configured({allow: [{effect: 'write', path: '~/project/open/**'}]})
    expect(await write(box, 'open/new/b', mode('normal'))).toBe('ok')
    for (const path of ['shut/a', 'open/link', 'opening'])
      expect(await write(box, path, mode('normal'))).toBe('approval_required')
    expect(await outcome(box, 'move_file', {path: 'open/a', destination: 'b'}, mode('normal'))).toBe(
      'approval_required',
    )
  })

  test('a deny rule beats everything, through links and inside folders', async () => {
    const box = configured({allow: [{effect: 'write'}], deny: [{effect: 'write', path: 'shut/a'}]})
    for (const path of ['shut/a', 'open/link']) expect(await write(box, path, mode('yolo', '--yes'))).toBe('denied')
    expect(await outcome(box, 'move_to_trash', {path: 'shut'})).toBe('denied')
    expect(await outcome(box, 'read_file', {path: 'shut/a'})).toBe('ok')
  })

  test('what a rule denies to reads stays out of walks and of errors', async () => {
    const box = configured({deny: [{path: '~/project/shut'}]})
    expect((await box.data('search_in_files', {pattern: 'x'})).matches).toMatchObject([{path: 'open/a'}])
    expect(await outcome(box, 'edit_file', {path: 'shut/a', old_text: 'X', new_text: '', dry_run: true})).toBe('denied')
  })

  test('a rule that asks about a tool spares its dry run, and doctor finds a misspelt one', async () => {
    const box = configured({ask: [{tool: 'move_to_trash'}], deny: [{tool: 'move_fiel'}]})
    expect(await outcome(box, 'move_to_trash', {path: 'open', dry_run: true})).toBe('ok')
    expect((await box.call('doctor')).warnings).toEqual([expect.stringContaining('Did you mean move_file?')])
  })

  test('an ask rule holds without a mode, also for a read', async () => {
    const box = configured({ask: [{tool: 'read-text-file', path: 'shut'}]})
    const {token, offer} = (await box.error('read_file', {path: 'shut/a'})).details
    expect([offer, await outcome(box, 'read_file', {path: 'shut/a'}, {flags: ['--approve', token]})]).toEqual([
      [],
      'ok',
    ])
  })
})

describe('the offered pattern', () => {
  const offer = async (box, path) => (await box.error('write_file', {path, content: ''}, mode('normal'))).details.offer

  test('is the project, else the folder, and never the home folder or a wildcard of the model', async () => {
    const box = repository()
    expect(await offer(box, 'src/a')).toEqual([{effect: 'write', path: `${box.project}/**`}])
    expect(await offer(box, '~/a')).toEqual([{effect: 'write', path: `${box.home}/a`}])
    const starry = ['--allow', JSON.stringify(await offer(box, '~/*/a'))]
    expect(await write(box, '~/*/b', mode('normal', ...starry))).toBe('ok')
    expect(await write(box, '~/other/b', mode('normal', ...starry))).toBe('approval_required')
  })

  test('is kept by gtools allow, with the rest of a linked config', async () => {
    const box = sandbox({
      '../dotfiles/gtools.json': '{"roots":["~"]}',
      '../.config/gtools/config.json': {link: '../../dotfiles/gtools.json'},
    })
    const rules = await offer(box, 'a')
    for (const _ of [1, 2]) await box.run(['allow', JSON.stringify(rules)])
    expect(JSON.parse(box.read('../dotfiles/gtools.json'))).toEqual({roots: ['~'], permissions: {allow: rules}})
    expect(lstatSync(box.path('../.config/gtools/config.json')).isSymbolicLink()).toBe(true)
    expect(await write(box, 'a', mode('normal'))).toBe('ok')
    expect((await box.run(['allow', '[{}]'])).error.code).toBe('invalid_input')
  })
})

describe('a file that runs by itself later', () => {
  function home() {
    const box = sandbox({
      '../dotfiles/zshrc': '',
      '../.zshrc': {link: 'dotfiles/zshrc'},
      '../.emacs.d/init.el': {link: '../dotfiles/init.el'},
    })
    Object.assign(box.env, {PATH: `${box.home}/tools:${box.env.PATH}`, GTOOLS_EMACS_LOAD_PATH: box.path('lisp')})
    return box
  }

  test.each([
    ...[
      '~/.bashrc',
      '~/.emacs',
      '~/.emacs.d/elpa/x/x.el',
      '~/.config/emacs/init.el',
      'sub/.dir-locals.el',
      '~/.gitconfig',
    ],
    ...[
      '~/.config/git/config',
      '~/tools/ls',
      '~/.local/bin/x',
      '~/.config/autostart/x.desktop',
      '~/dotfiles/zshrc',
      '~/dotfiles/init.el',
      'lisp/x.el',
    ],
  ])('%s asks in apply mode', async (path) => {
    expect(await write(home(), path, mode('apply'))).toBe('approval_required')
  })

  test.each(['~/dotfiles/README', 'lisp/notes.org', '~/.config/app/settings'])('%s does not', async (path) => {
    expect(await write(home(), path, mode('apply'))).toBe('ok')
  })

  test('asks without a mode, under a broad rule and inside a moved folder, but not in yolo or when named', async () => {
    const box = home().write({'d/.dir-locals.el': ''})
    const allowing = (path) => mode('normal', '--allow', JSON.stringify([{path}]))
    for (const options of [{}, allowing('~/**')])
      expect(await write(box, '~/.bashrc', options)).toBe('approval_required')
    expect(await outcome(box, 'move_file', {path: 'd', destination: 'e'}, mode('apply'))).toBe('approval_required')
    expect(await write(box, '~/.bashrc', allowing('~/.bashrc'))).toBe('ok')
    expect(await write(box, '~/.profile', mode('yolo'))).toBe('ok')
  })
})
