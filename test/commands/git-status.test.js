import {rmSync} from 'node:fs'
import {expect, test} from 'vitest'
import {numberedLines} from '../support/fixtures.js'
import {repository, sandbox} from '../support/sandbox.js'

function diverged() {
  const box = repository({a: 'base\n'})
  box.git('switch', '--create', 'topic')
  box.commit('Theirs', {a: 'theirs\n'})
  box.git('switch', 'main')
  box.commit('Ours', {a: 'ours\n'})
  return box
}

test('sorts the changes by where they are', async () => {
  const box = repository({both: '1\n', gone: 'x\n', 'old name': numberedLines(9)})
  box.git('mv', 'old name', 'new\nname')
  box.write({both: '2\n'}).git('add', 'both')
  box.write({both: '3\n', 'new/é': ''})
  rmSync(box.path('gone'))
  expect(await box.text('git_status')).toBe(`on main: 2 staged, 2 unstaged, 1 untracked
staged:
modified both
renamed old name -> "new\\nname"
unstaged:
modified both
deleted gone
untracked:
new/é
`)
})

test('gives paths that can be passed back from a subfolder', async () => {
  const box = repository().write({'sub/a': '', top: ''})
  const {untracked} = await box.data('git_status', {}, {cwd: 'sub'})
  expect(untracked.map(({path}) => path)).toEqual(['a', box.path('top')])
})

test('tells how far the branch is from its upstream, or that this is gone', async () => {
  const box = diverged()
  box.git('branch', '--set-upstream-to', 'topic')
  expect(await box.call('git_status')).toMatchObject({
    summary: 'on main, 1 ahead of and 1 behind topic: clean',
    data: {branch: 'main', upstream: 'topic', ahead: 1, behind: 1, operation: null},
  })
  box.git('branch', '-D', 'topic')
  expect((await box.call('git_status')).summary).toBe('on main, upstream topic is gone: clean')
})

test.each(['merge', 'rebase', 'cherry-pick'])('reports a %s that stopped at a conflict', async (operation) => {
  const box = diverged()
  expect(() => box.git(operation, 'topic')).toThrow()
  expect(await box.data('git_status')).toMatchObject({
    branch: 'main',
    operation,
    conflicted: [{path: 'a', conflict: 'both modified'}],
  })
})

test('reports a detached HEAD, and a branch without commits', async () => {
  const box = repository()
  box.git('switch', '--detach')
  expect((await box.call('git_status')).summary).toMatch(/^detached at [0-9a-f]{10}: clean$/)
  const fresh = sandbox()
  fresh.git('init', '--initial-branch=main')
  expect((await fresh.call('git_status')).summary).toBe('on main, no commits yet: clean')
})
