import {spawnSync} from 'node:child_process'
import {describe, expect, test} from 'vitest'
import {IS_QUICK} from '../../support/quick.js'
import {sandbox} from '../../support/sandbox.js'

/** From git 2.45. */
const HAS_REFTABLE = !IS_QUICK && spawnSync('git', ['init', '-h'], {encoding: 'utf8'}).stdout.includes('ref-format')

for (const format of ['files', 'reftable']) {
  describe.skipIf(format === 'reftable' && !HAS_REFTABLE)(`with refs in ${format}`, () => {
    function diverged() {
      const box = sandbox()
      box.git('init', '--initial-branch=main', ...(format === 'reftable' ? ['--ref-format=reftable'] : []))
      box.commit('First', {a: 'base\n'})
      box.git('switch', '--create', 'topic')
      box.commit('Theirs', {a: 'theirs\n'})
      box.commit('Theirs again', {a: 'again\n'})
      box.git('format-patch', '--output=../patch', 'main')
      box.git('switch', 'main')
      box.commit('Ours', {a: 'ours\n'})
      return box
    }

    test.each([
      ['merge', 'topic'],
      ['rebase', 'topic'],
      ['rebase', '--apply topic'],
      ['cherry-pick', 'topic'],
      ['revert', 'topic'],
      ['am', '--3way ../patch'],
    ])('reports %s %s at a conflict', async (operation, args) => {
      const box = diverged()
      expect(() => box.git(operation, ...args.split(' '))).toThrow()
      expect(await box.data('git_status')).toMatchObject({branch: 'main', operation, conflicted: [{path: 'a'}]})
      box.git(operation, '--abort')
      expect((await box.data('git_status')).operation).toBeNull()
    })

    test.each(['cherry-pick', 'revert'])('reports a %s between two commits of a series', async (operation) => {
      const box = diverged()
      expect(() => box.git(operation, 'main..topic')).toThrow()
      box.commit('Resolved', {a: 'both\n'})
      expect((await box.call('git_status')).summary).toBe(`on main, ${operation} in progress: clean`)
    })

    test('reports a bisection, and takes no branch for an operation', async () => {
      const box = diverged()
      box.git('branch', 'CHERRY_PICK_HEAD')
      box.git('bisect', 'start')
      expect((await box.data('git_status')).operation).toBe('bisect')
    })

    test('each work tree has its own operation', async () => {
      const box = diverged()
      box.git('worktree', 'add', '../linked')
      expect(() => box.git('-C', '../linked', 'cherry-pick', 'topic')).toThrow()
      expect((await box.data('git_status', {path: '../linked'})).operation).toBe('cherry-pick')
      expect((await box.data('git_status')).operation).toBeNull()
    })
  })
}
