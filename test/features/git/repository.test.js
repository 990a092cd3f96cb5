// A repository is untrusted: reading it must run nothing, write nothing, and not depend on its settings.
import {execFileSync} from 'node:child_process'
import {chownSync, existsSync, readFileSync, utimesSync} from 'node:fs'
import {expect, test} from 'vitest'
import {repository, sandbox} from '../../support/sandbox.js'

const READS = [
  ['git_status', {}],
  ['git_diff', {}],
  ['git_log', {}],
  ['git_log', {changed_text: 'one', file: 'sub/é'}],
  ['git_show', {ref: 'HEAD'}],
  ['git_show', {ref: 'HEAD', file: 'sub/é'}],
  ['git_blame', {file: 'sub/é'}],
]

async function readAll(box, options) {
  const answers = []
  for (const [tool, args] of READS) answers.push(await box.data(tool, args, options))
  return answers
}

function changed() {
  const box = repository({'sub/é': 'one\n\n', same: 'same\n', '.gitattributes': '* diff=evil filter=e=vil\n'})
  box.commit('Café', {'sub/é': 'one\n\ntwo\n'})
  utimesSync(box.path('same'), 1, 1)
  return box.write({'sub/é': 'one\n\n2\n', fresh: ''})
}

const fingerprint = (box) => execFileSync('find', ['.', '-printf', '%p %T@ %s\n'], {cwd: box.project, encoding: 'utf8'})

test('runs no program that the repository names, and writes nothing', async () => {
  const box = changed()
  const trap = box.script('../trap', `touch ${box.home}/sprung; exit 1`)
  const signed = box
    .git('cat-file', 'commit', 'HEAD')
    .replace('\n\n', '\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n')
  box
    .write({'../signed': `${signed}\n`})
    .git('update-ref', 'HEAD', box.git('hash-object', '-t', 'commit', '-w', '../signed'))
  box.script('.git/hooks/post-index-change', trap)
  box.write({'.git/included': `[filter "e=vil"]\nclean = ${trap}\nprocess = ${trap}\nrequired = true\n`})
  const programs = [
    'diff.external',
    'diff.evil.command',
    'diff.evil.textconv',
    'core.fsmonitor',
    'gpg.program',
    'core.pager',
  ]
  for (const key of programs) box.git('config', key, trap)
  box.git('config', 'log.showSignature', 'true')
  box.git('config', 'include.path', 'included')

  const before = fingerprint(box)
  await readAll(box, {env: {GIT_EXTERNAL_DIFF: trap}})
  expect([existsSync(box.path('../sprung')), fingerprint(box)]).toEqual([false, before])
  expect((await box.call('git_status')).warnings[0]).toContain('filters (e=vil) were not run')

  expect(() => box.git('diff')).toThrow()
  expect(existsSync(box.path('../sprung'))).toBe(true)
})

test("runs no filter of a submodule's", async () => {
  const box = repository()
  const inner = repository({a: 'x\n', '.gitattributes': '* filter=evil\n'})
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', inner.project, 'module')
  box.commit('Add a submodule')
  box.git('-C', 'module', 'config', 'filter.evil.clean', box.script('../trap', `touch ${box.home}/sprung; cat`))
  box.write({'module/a': 'y\n'})
  for (const tool of ['git_status', 'git_diff']) await box.data(tool)
  expect((await box.data('git_status', {path: 'module'})).unstaged).toMatchObject([{path: 'module/a'}])
  expect(existsSync(box.path('../sprung'))).toBe(false)
})

test("leaves the user's own filters on", async () => {
  const box = sandbox({'.gitattributes': 'a filter=upper\n', '../.gitconfig': '[filter "upper"]\nclean = tr a-z A-Z\n'})
  box.git('init')
  box.commit('First', {a: 'lower\n'})
  utimesSync(box.path('a'), 1, 1)
  expect((await box.data('git_status')).unstaged).toEqual([])
})

test('a partial clone fetches nothing', async () => {
  const box = changed()
  box.git('config', 'uploadpack.allowFilter', 'true')
  box.git('clone', '--filter=blob:none', '--no-checkout', `file://${box.project}`, '../partial')
  const before = box.git('-C', '../partial', 'count-objects', '-v')
  expect((await box.error('git_show', {ref: 'HEAD', path: '../partial'})).code).toBe('failed')
  expect(box.git('-C', '../partial', 'count-objects', '-v')).toBe(before)
})

test('no setting or variable changes an answer', async () => {
  const box = changed()
  const plain = await readAll(box)
  const settings = {
    'color.ui': 'always',
    'color.diff': 'always',
    'diff.noprefix': 'true',
    'diff.mnemonicPrefix': 'true',
    'diff.relative': 'true',
    'diff.context': '0',
    'diff.suppressBlankEmpty': 'true',
    'diff.orderFile': 'missing',
    'core.quotePath': 'true',
    'i18n.logOutputEncoding': 'latin1',
    'format.pretty': 'oneline',
    'log.decorate': 'full',
    'log.showRoot': 'false',
    'grep.patternType': 'fixed',
    'blame.ignoreRevsFile': 'missing',
  }
  for (const setting of Object.entries(settings)) box.git('config', ...setting)
  box.git('config', '--global', 'status.showUntrackedFiles', 'no')
  const env = {
    GIT_DIR: box.outside,
    GIT_INDEX_FILE: `${box.outside}/index`,
    GIT_DIFF_OPTS: '-u0',
    GIT_TRACE: '1',
    GIT_LITERAL_PATHSPECS: '1',
  }
  expect(await readAll(box, {env})).toEqual(plain)
})

test.each([
  ['git_diff', 'ref1'],
  ['git_log', 'ref'],
  ['git_show', 'ref'],
])('%s takes no option for a ref', async (tool, key) => {
  const box = repository({victim: 'kept'})
  expect((await box.error(tool, {[key]: '--output=victim'})).code).toBe('invalid_input')
  expect(readFileSync(box.path('victim'), 'utf8')).toBe('kept')
})

test('a repository that reaches outside the roots is refused', async () => {
  const box = repository({'sub/a': ''})
  expect((await box.error('git_log', {path: 'sub'}, {flags: ['--root', 'sub']})).code).toBe('outside_roots')
  box.git('clone', '.', `${box.outside}/private`)
  box.write({'../pointer/.git': `gitdir: ${box.outside}/private/.git\n`})
  expect((await box.error('git_log', {path: '../pointer'})).code).toBe('outside_roots')
  box.git('config', 'core.worktree', box.outside)
  expect((await box.error('git_status')).code).toBe('outside_roots')
})

test('a linked work tree is read, though its git folder lies outside the roots', async () => {
  const box = repository()
  box.git('worktree', 'add', '--detach', '../linked\nname')
  box.git('-C', '../linked\nname', 'switch', '--create', 'side')
  expect((await box.data('git_status', {}, {cwd: '../linked\nname', flags: ['--root', '.']})).branch).toBe('side')
})

test('a plain folder is not a repository', async () => {
  const box = sandbox({'sub/é': ''})
  for (const [tool, args] of READS) expect((await box.error(tool, args)).code).toBe('not_a_repository')
})

test.runIf(process.getuid() === 0)("another user's repository is refused with git's remedy", async () => {
  const box = repository()
  chownSync(box.project, 65_534, 65_534)
  expect(await box.error('git_diff')).toMatchObject({code: 'denied', hint: expect.stringContaining('safe.directory')})
})
