import {execFileSync} from 'node:child_process'
import {describe, expect, test} from 'vitest'
import {withoutCredentials} from '../../../src/features/shell/sandbox/toolchain/settings.ts'
import {chooseVariables} from '../../../src/features/shell/sandbox/toolchain/variables.ts'
import {privateKey} from '../../support/fixtures.js'
import {CERTIFICATE} from '../../support/keys.js'
import {CAN_SANDBOX, sandbox, whereIs} from '../../support/sandbox.js'
import {later, layOut, script, shell, withShell} from './support.js'

const home = (files, config) => layOut(withShell(sandbox(), config), files)
const onlyProject = (box) => ['--root', box.project]

/** Finds whatever can be read of the scratch folders. */
const search = (box) => `grep -Rls canar[y] ${box.base} 2>/dev/null`

const python = (prefix) => ({
  [`${prefix}/bin/python3.12`]: script(`cat ${prefix}/lib/python3.12/os.py`),
  [`${prefix}/bin/python3`]: {link: 'python3.12'},
  [`${prefix}/lib/python3.12/os.py`]: 'base\n',
})

const virtualenv = (folder, base) => ({
  [`${folder}/pyvenv.cfg`]: `home = ${base}/bin\r\n`,
  [`${folder}/bin/python`]: {link: `${base}/bin/python3`},
  [`${folder}/bin/pytest`]: script('exec "$(dirname "$(readlink -f "$0")")/python"'),
})

test('only harmless variables pass, and PATH keeps its order', () => {
  const harmless = {VIRTUAL_ENV: '/v', PYENV_VERSION: '3.12', ASDF_NODEJS_VERSION: '22', JAVA_HOME: '/j', LANG: 'C'}
  const others = ['CARGO_REGISTRY_TOKEN', 'MISE_GITHUB_TOKEN', 'UV_INDEX_URL', 'PYENV_TOKEN', 'GOPROXY', 'LC_SECRET']
  const env = {...harmless, ...Object.fromEntries(others.map((name) => [name, 'canary'])), PATH: '/b::/usr/bin:a'}
  const variables = chooseVariables(env, {home: '/h'})
  expect(variables).toMatchObject({...harmless, PATH: '/b:/usr/bin:a:/bin', HOME: '/h', GIT_OPTIONAL_LOCKS: '0'})
  expect(Object.values(variables)).not.toContain('canary')
})

test("a manager's settings lose their tokens and variables", () => {
  const text = [
    ...['env.A = "canary"', '[env]', 'B = "canary"', '[tools]', 'node = "22"', '# old: canary'],
    ...['[registries.own]', 'index = "https://me:canary@example.org/i"', 'token = "canary"'],
  ].join('\r\n')
  expect(withoutCredentials(text).trim().split('\r\n')).toEqual([
    ...['[tools]', 'node = "22"', '[registries.own]', 'index = "https://example.org/i"'],
  ])
})

describe.skipIf(!CAN_SANDBOX)('the toolchain', () => {
  test("nvm's node runs, and not the system's, with npm as a link into its modules", async () => {
    const prefix = '~/.nvm/versions/node/v22.0.0'
    const box = home({
      [`${prefix}/bin/node`]: script('echo own node "$(basename "$1")"'),
      [`${prefix}/bin/npm`]: {link: '../lib/node_modules/npm/cli.js'},
      [`${prefix}/lib/node_modules/npm/cli.js`]: '#!/usr/bin/env node\n',
      [`${prefix}/etc/npmrc`]: 'canary',
      '~/.nvm/.cache/x': 'canary',
      '~/.npmrc': 'canary',
    })
    const {output, warnings} = await shell(box, `npm; echo $HOME; ${search(box)}`, {path: [`${prefix}/bin`]})
    expect([output, warnings]).toEqual([`own node npm\n${box.home}\n`, []])
  })

  test('a real virtualenv outside the project works, and cannot be changed', async () => {
    const box = home({'~/envs/notes': 'canary'})
    execFileSync('/usr/bin/python3', ['-m', 'venv', '--without-pip', `${box.home}/envs/a`])
    layOut(box, {'~/envs/a/pip.conf': 'canary'})
    const command = `python -c 'import sys; print(sys.prefix)'; ${search(box)}; touch ~/envs/a/lib/x`
    const {output, warnings} = await shell(box, command, {path: ['~/envs/a/bin']})
    expect(output).toMatch(new RegExp(`^${box.home}/envs/a\ntouch: .*Read-only.*\n$`))
    expect(warnings).toContainEqual(expect.stringContaining('lib/x is read-only in the sandbox'))
  })

  test.each([
    ['uv', '~/.local/share/uv/python/cpython-3.12', true],
    ['pyenv', '~/.pyenv/versions/3.12.1', true],
    ['conda', '~/miniforge3', true],
    ['a build in the roots', '~/opt/python', false],
  ])("the project's virtualenv finds its interpreter from %s, off PATH", async (_name, base, isOutsideRoots) => {
    const box = home({...python(base), ...virtualenv('.venv', base), '~/.local/share/uv/credentials/a': 'canary'})
    const flags = isOutsideRoots ? onlyProject(box) : []
    expect(await shell(box, `.venv/bin/pytest; ${search(box)}`, {flags})).toMatchObject({
      output: 'base\n',
      warnings: [],
    })
  })

  test('a virtualenv with a copied interpreter finds its base through pyvenv.cfg, also behind a link', async () => {
    const box = home({
      ...python('~/opt/python'),
      '~/.virtualenvs/a/pyvenv.cfg': 'home = ~/opt/python/bin\n',
      '~/.virtualenvs/a/bin/python': script('cat ~/opt/python/lib/python3.12/os.py'),
      '.venv': {link: '~/.virtualenvs/a'},
    })
    expect((await shell(box, '.venv/bin/python')).output).toBe('base\n')
  })

  test('the programs in ~/.local/bin and ~/bin work wherever they lead, and nothing beside them is shown', async () => {
    const box = home({
      ...python('@/python'),
      ...virtualenv('~/.local/share/pipx/venvs/a', '@/python'),
      '~/.local/bin/pytest': {link: '../share/pipx/venvs/a/bin/pytest'},
      '~/.local/bin/by-name': '#!~/.local/share/pipx/venvs/a/bin/python\n',
      '~/.local/lib/python3.11/site-packages/own.py': 'user site\n',
      '~/.local/share/notes/a': 'canary',
      '~/bin': {link: 'dotfiles/bin'},
      '~/dotfiles/bin/one': script('echo one'),
      '~/dotfiles/bin/two': {link: '~/work/two.sh'},
      '~/dotfiles/bin/diary': {link: '~/work/diary'},
      '~/dotfiles/bin/deploy': privateKey('canary'),
      '~/dotfiles/bin/.env': 'canary',
      '~/dotfiles/lib/letter': 'canary',
      '~/work/two.sh': script('echo two'),
      '~/work/diary': 'canary',
    })
    const command = `pytest; by-name; one; two; cat ~/.local/lib/*/*/own.py; ${search(box)}`
    const {output} = await shell(box, command, {path: ['~/.local/bin', '~/bin'], flags: onlyProject(box)})
    expect(output).toBe('base\nbase\none\ntwo\nuser site\n')
  })

  test('of the home folder or the downloads on PATH, only the programs are shown', async () => {
    const box = home({
      '~/hello': script('echo hello'),
      '~/notes': 'canary',
      '~/Downloads/tool': script('echo tool'),
      '~/Downloads/letter': 'canary',
    })
    expect((await shell(box, `hello; tool; ${search(box)}`, {path: ['~', '~/Downloads']})).output).toBe('hello\ntool\n')
  })

  test('an entry outside the home folder and the system works too, in the order of PATH', async () => {
    const box = home({
      '@/node/bin/node': script('cat @/node/share/version'),
      '@/node/include/node/node.h': '',
      '@/node/share/version': 'outside\n',
      '@/notes': 'canary',
      'tools/node': script('echo project'),
    })
    const run = async (...path) => (await shell(box, `node; ${search(box)}`, {path})).output
    expect(await run(`${box.outside}/node/bin`, 'tools')).toBe('outside\n')
    expect(await run(box.path('tools'), `${box.outside}/node/bin`)).toBe('project\n')
  })

  test("cargo has its registry and rustup's toolchains, wherever those were moved, and no token", async () => {
    const box = home({
      '~/.cargo/bin/cargo': script(
        'cat ~/.cargo/registry/a ~/.rustup/toolchains/a ~/.cargo/config.toml ~/go/pkg/mod/a',
      ),
      '~/.cargo/registry/a': 'crate\n',
      '~/.cargo/credentials.toml': 'canary',
      '~/.cargo/credentials': 'canary',
      '~/.cargo/config.toml': '[registry]\ntoken = "canary"\n',
      '~/.rustup': {link: '@/rustup'},
      '@/rustup/toolchains/a': 'stable\n',
      '~/go/pkg/mod/a': 'module\n',
      '~/go/src/own.go': 'canary',
    })
    const {output} = await shell(box, `cargo; ${search(box)}`, {path: ['~/.cargo/bin']})
    expect(output).toBe('crate\nstable\n[registry]\nmodule\n')
  })

  test("asdf's shims find the version that the home folder chooses", async () => {
    const box = home({
      '~/.asdf/shims/node': script('exec ~/.asdf/installs/nodejs/$(cut -d" " -f2 ~/.tool-versions)/bin/node'),
      '~/.asdf/installs/nodejs/22/bin/node': script('echo 22'),
      '~/.tool-versions': {link: 'dotfiles/versions'},
      '~/dotfiles/versions': 'nodejs 22\n',
    })
    expect((await shell(box, 'node', {path: ['~/.asdf/shims']})).output).toBe('22\n')
  })

  test('shims on PATH lead to their manager, though no variable names its folder', async () => {
    const box = home({
      '@/pyenv/shims/python': script('exec @/pyenv/libexec/pyenv'),
      '@/pyenv/libexec/pyenv': script('cat @/pyenv/versions/$(cat @/pyenv/version)/name'),
      '@/pyenv/version': '3',
      '@/pyenv/versions/3/name': 'three\n',
      '@/pyenv/vars': 'canary',
    })
    expect((await shell(box, `python; ${search(box)}`, {path: [`${box.outside}/pyenv/shims`]})).output).toBe('three\n')
  })

  test('no link or pyvenv.cfg that the model could make brings in what is outside the roots', async () => {
    const box = home({
      ...python('@/python'),
      '@/python/lib/python3.12/os.py': 'canary',
      '@/venv/pyvenv.cfg': 'canary',
      '@/bin/tool': script('echo canary'),
      '@/lisp/a.el': 'canary',
      ...virtualenv('.venv', '@/python'),
      ...virtualenv('~/other', '@/python'),
      venv: {link: '@/venv'},
      'second/pyvenv.cfg': 'home = ~/other/bin\n',
      'bin/script': '#!@/bin/tool\n',
      'bin/tool': {link: '@/bin/tool'},
      linked: {link: '@/bin'},
      lisp: {link: '@/lisp'},
      '~/bin/through': {link: '~/project/bin/tool'},
      '~/.pyenv/versions': {link: '@/python'},
      '~/.tool-versions': {link: '@/lisp/a.el'},
    })
    const options = {
      path: [box.path('bin'), box.path('linked'), box.path('.venv/bin'), '~/bin'],
      env: {VIRTUAL_ENV: box.path('venv'), GTOOLS_EMACS_LOAD_PATH: box.path('lisp')},
    }
    for (const flags of [[], [...onlyProject(box), '--root', box.home]])
      expect((await shell(box, `ls -A ${box.outside} 2>/dev/null; ${search(box)}`, {...options, flags})).output).toBe(
        '',
      )
    expect((await shell(box, '.venv/bin/pytest')).warnings).toEqual([
      expect.stringMatching(/lacks \.venv\/bin\/python.*shell\.folders/),
    ])
    withShell(box, {shell: {folders: [`${box.outside}/python`]}})
    expect((await shell(box, '.venv/bin/pytest')).output).toBe('canary')
  })

  test('a folder in the roots that is made to look like an interpreter keeps its secrets', async () => {
    const box = home({
      ...python('~/work'),
      ...virtualenv('.venv', '~/work'),
      '~/work/conda-meta/x': '',
      '~/work/lib/.env': 'canary',
      '~/work/share/deploy': privateKey('canary'),
    })
    expect((await shell(box, `.venv/bin/pytest; ${search(box)}`)).output).toBe('base\n')
  })

  test('a tool whose interpreter cannot be shown is named when it fails', async () => {
    const box = home({
      ...python('@/python'),
      ...virtualenv('~/.local/share/uv/tools/a', '@/python'),
      '~/.local/share/uv/tools/a/bin/tool': '#!~/.local/share/uv/tools/a/bin/python\n',
      '~/.local/bin/tool': {link: '~/.local/share/uv/tools/a/bin/tool'},
    })
    expect((await shell(box, 'tool', {path: ['~/.local/bin']})).warnings).toContainEqual(
      expect.stringMatching(/lacks .*bin\/tool.*shell\.folders/),
    )
  })

  test("the system's program never runs in silence for one that is left out", async () => {
    const box = home({'bin/cat': {link: '@/cat'}, '@/cat': script('echo own')})
    expect((await shell(box, 'true', {path: [box.path('bin')]})).warnings).toEqual([
      expect.stringContaining(`/usr/bin/cat runs in place of ${box.path('bin/cat')}`),
    ])
  })

  test("in libraries the user's own patterns hold, also for what has been added since the last call", async () => {
    const library = '~/.pyenv/versions/3/lib/python3.12/site-packages/a'
    const config = {
      secrets: {add: ['*.private']},
      permissions: {deny: [{path: '~/.cargo/registry/own'}, {effect: 'read', path: '~/go/pkg/mod/own'}]},
    }
    const box = home({
      [`${library}/test.pem`]: 'fixture\n',
      [`${library}/a.private`]: 'canary',
      '~/.cargo/registry/own/a': 'canary',
      '~/go/pkg/mod/own/a': 'canary',
    })
    const run = async () => (await later(() => shell(box, `cat ${library}/test.pem; ${search(box)}`))).output
    expect(await run()).toContain('a.private')
    withShell(box, config)
    expect(await run()).toBe('fixture\n')
    layOut(box, {[`${library}/b.private`]: 'canary', '~/.pyenv/versions/3/.env': 'canary'})
    expect(await run()).toBe('fixture\n')
  })

  test("a secret among the project's dependencies is covered, also if it has come since the last call", async () => {
    const box = home({'node_modules/a/deep/open': 'open\n', 'node_modules/a/ca.pem': CERTIFICATE})
    const run = async () => (await later(() => shell(box, 'cd node_modules/a; cat deep/open ca.pem deep/.en?'))).output
    expect(await run()).toContain(`open\n${CERTIFICATE}`)
    box.write({'node_modules/a/ca.pem': 'canary'})
    expect(await run()).not.toContain('canary')
    box.write({'node_modules/a/deep/.env': 'canary'})
    expect([await run(), await run()]).toEqual(['open\n', 'open\n'])
  })

  test('a key is found in a file that held none at the last call', async () => {
    const box = home({notes: 'plain\n'})
    const run = async () => (await later(() => shell(box, 'cat notes'))).output
    expect(await run()).toBe('plain\n')
    box.write({notes: privateKey('canary')})
    expect(await run()).toBe('')
  })

  test.each(['~/.emacs.d', '~/.config/emacs'])('Emacs compiles against the packages in %s', async (folder) => {
    const lisp = (name) => `(defmacro ${name}-value () "${name}")\n(provide '${name})\n`
    const box = home({
      [`${folder}/elpa/one-1/one.el`]: lisp('one'),
      [`${folder}/elpa/one-1/one-pkg.el`]: '(define-package "one" "1" "One")',
      [`${folder}/elpa/one-1/one-autoloads.el`]:
        "(add-to-list 'load-path (directory-file-name (file-name-directory #$)))",
      [`${folder}/straight/repos/two/two.el`]: lisp('two'),
      [`${folder}/straight/build/two/two.el`]: {link: '../../repos/two/two.el'},
      [`${folder}/elpaca/builds/three/three.el`]: {link: '~/src/three/three.el'},
      '~/src/three/three.el': lisp('three'),
      '~/org/four.el': lisp('four'),
      '~/org/diary.org': 'canary',
      [`${folder}/init.el`]: 'canary',
      [`${folder}/straight/repos/two/.git/config`]: 'canary',
      'a.el':
        "(require 'one) (require 'two) (require 'three) (require 'four)\n(princ (list (one-value) (two-value) (three-value) (four-value)))",
    })
    const emacs = `${whereIs('emacs')} --batch --no-site-file -f package-initialize -L ${folder}/straight/build/two -L ${folder}/elpaca/builds/three -L ~/org`
    const command = `cp a.el /tmp; ${emacs} -f batch-byte-compile /tmp/a.el && ${emacs} -l /tmp/a.elc; ${search(box)}`
    const {output} = await shell(box, command, {env: {GTOOLS_EMACS_LOAD_PATH: `${box.home}/org:${box.home}`}})
    expect(output).toBe('(one two three four)')
  })
})
