import {existsSync, renameSync, rmSync} from 'node:fs'
import {expect, test} from 'vitest'
import {WITHHELD} from '../../support/fixtures.js'
import {repository, whereIs} from '../../support/sandbox.js'

const LOOK_INSIDE = 'Submodule module: to see what changed inside, pass a submodule as path.'

/** A project with the submodule `module`, which has the submodule `deep`. */
function withSubmodules() {
  const submodule = (box, ...args) => box.git('-c', 'protocol.file.allow=always', 'submodule', ...args)
  const files = {a: 'x\n', '.gitattributes': '* filter=evil\n'}
  const [box, module, deep] = [repository(), repository(files), repository(files)]
  submodule(module, 'add', deep.project, 'deep')
  module.commit('Add deep')
  submodule(box, 'add', '--name', 'a.name', module.project, 'module')
  submodule(box, 'update', '--init', '--recursive')
  box.commit('Add module')
  return box
}

const commitIn = (box, folder) => box.git('-C', folder, 'commit', '--allow-empty', '--message', 'More')

/** What status and diff each say of the submodules. */
async function statesIn(box, args) {
  const states = (changes) => Object.fromEntries(changes.map(({path, submodule}) => [path, submodule]))
  const inStatus = states((await box.data('git_status', args)).unstaged)
  expect(states((await box.data('git_diff', args)).files)).toEqual(inStatus)
  return inStatus
}

test('status and diff name a submodule, say what is up with it, and how to look inside', async () => {
  const box = withSubmodules()
  expect(await box.call('git_status')).toMatchObject({summary: 'on main: clean', warnings: []})
  box.write({'module/a': 'y\n'})
  expect(await box.call('git_status')).toMatchObject({summary: 'on main: 1 unstaged', warnings: [LOOK_INSIDE]})
  expect(await box.call('git_diff')).toMatchObject({
    summary: '1 file changed in the work tree since HEAD (+0 -0)',
    warnings: [LOOK_INSIDE],
  })

  box.write({'module/new/b': ''})
  commitIn(box, 'module')
  const line = 'modified module (submodule: new commits, modified content, untracked content)\n'
  expect(await box.text('git_status')).toContain(`unstaged:\n${line}`)
  expect(await box.text('git_diff')).toContain(line)

  box.git('add', 'module')
  expect(await box.data('git_status')).toMatchObject({
    staged: [{path: 'module', submodule: ['new commits']}],
    unstaged: [{path: 'module', submodule: ['modified content', 'untracked content']}],
  })
  expect((await box.data('git_diff', {staged: true})).files).toMatchObject([{submodule: ['new commits']}])
  expect((await box.data('git_diff', {exclude: 'module'})).files).toEqual([])
  expect((await box.data('git_diff', {file: 'README.md'})).files).toEqual([])
})

test('a nested submodule counts for those around it, as in git', async () => {
  const box = withSubmodules().write({'module/deep/new': ''})
  expect(await statesIn(box)).toEqual({module: ['untracked content']})
  rmSync(box.path('module/deep/new'))
  commitIn(box, 'module/deep')
  expect(await statesIn(box)).toEqual({module: ['modified content']})
  box.write({'module/deep/a': 'y\n'})
  expect(await statesIn(box, {path: 'module'})).toEqual({'module/deep': ['new commits', 'modified content']})
})

test.each([[['--index-version=4']], [['--split-index']]])(
  'a repository that was just added counts too, with an index of %s',
  async (flags) => {
    const box = repository()
    box.git('clone', repository().project, 'inner')
    box.commit('Add inner')
    box.git('update-index', ...flags)
    expect(await statesIn(box.write({'inner/README.md': 'changed\n'}))).toEqual({inner: ['modified content']})
  },
)

test('runs nothing that a submodule configures, at any depth', async () => {
  const box = withSubmodules()
  const trap = box.script('../trap', `touch ${box.home}/sprung; cat`)
  for (const folder of ['module', 'module/deep']) {
    for (const key of ['filter.evil.clean', 'core.fsmonitor']) box.git('-C', folder, 'config', key, trap)
    box.write({[`${folder}/a`]: 'y\n'})
  }
  expect(await statesIn(box)).toEqual({module: ['modified content']})
  expect((await box.call('git_status')).warnings[0]).toMatch(/^Submodules module, module\/deep: the filters .* not run/)
  expect(existsSync(box.path('../sprung'))).toBe(false)
  box.git('status')
  expect(existsSync(box.path('../sprung'))).toBe(true)
})

test('secrets and roots hold inside a submodule', async () => {
  const box = withSubmodules().write({'module/.env': 'KEY=1\n'})
  expect(await box.call('git_status')).toMatchObject({summary: 'on main: clean', warnings: [WITHHELD]})

  box.git('clone', repository().project, `${box.outside}/private`)
  box.write({'module/.git': `gitdir: ${box.outside}/private/.git\n`})
  expect((await box.call('git_status')).warnings).toContainEqual(
    expect.stringMatching(/^Submodule module: changes inside are unknown.*outside the roots/),
  )
})

test('a broken submodule is named, and one that is not checked out is clean', async () => {
  const box = withSubmodules()
  renameSync(box.path('module/deep'), box.path('../deep'))
  box.write({'module/deep': null})
  expect(await box.call('git_status')).toMatchObject({summary: 'on main: clean', warnings: []})
  box.write({'module/deep/.git': null})
  expect((await box.call('git_status')).warnings).toEqual([
    expect.stringMatching(/^Submodule module\/deep: changes inside are unknown/),
  ])
})

test('honours what git is set to ignore, and says so', async () => {
  const box = withSubmodules().write({'module/a': 'y\n', 'module/new': ''})
  commitIn(box, 'module')
  const expectIgnored = async (level, states) => {
    expect(await statesIn(box, {path: '.'})).toEqual(states)
    expect((await box.call('git_diff')).warnings[0]).toMatch(new RegExp(`^Submodule module: .* ignore=${level}\\.`))
  }
  box.git('config', 'diff.ignoreSubmodules', 'dirty')
  await expectIgnored('dirty', {module: ['new commits']})
  box.git('config', '--file', '.gitmodules', 'submodule.a.name.ignore', 'untracked')
  box.git('commit', '--message', 'Ignore', '.gitmodules')
  await expectIgnored('untracked', {module: ['new commits', 'modified content']})
  box.git('config', 'submodule.a.name.ignore', 'all')
  await expectIgnored('all', {})

  box.git('update-index', '--cacheinfo', `160000,${box.git('-C', 'module', 'rev-parse', 'HEAD')},module`)
  expect((await box.data('git_status')).staged).toMatchObject([{path: 'module'}])
  expect((await box.data('git_diff')).files).toMatchObject([{path: 'module'}])
})

test.each(['git_diff', 'git_log'])('%s does not call a file of a submodule untracked', async (tool) => {
  const box = withSubmodules().write({'module/a': 'y\n'})
  expect((await box.error(tool, {path: '.', file: 'module/a'})).message).toBe(
    'module/a is in the submodule or repository at module',
  )
})

test('a repository without submodules pays no run of git for them', async () => {
  const box = repository()
  box.script('../bin/git', `echo "$1" >> ${box.home}/runs; exec ${whereIs('git')} "$@"`)
  await box.data('git_status', {}, {env: {PATH: box.path('../bin')}})
  expect(box.read('../runs').trim().split('\n').sort()).toEqual(['config', 'rev-parse', 'status'])
})
