import {existsSync} from 'node:fs'
import {expect, test} from 'vitest'
import {APPLY, approving, diverged, PLAN, writable} from '../../../support/git-writes.js'

const RAN = 'touch "$HOME/ran"'
const hasRun = (box) => existsSync(box.path('../ran'))

let commits = 0

function nextCommit(box) {
  box.write({work: `${++commits}\n`})
  return {message: 'Work', files: ['work']}
}

/** The question about trust, which is then answered with yes. */
async function trust(box, tool = 'git_commit', args = nextCommit(box)) {
  const error = await box.error(tool, args, APPLY)
  expect(error.details.title).toContain('run the hooks and filters')
  await box.data(tool, args, approving(error, APPLY))
  return error.details
}

const commitsUnasked = (box) => box.data('git_commit', nextCommit(box), APPLY)

test("nothing is asked for the user's own hooks and filters, for samples or for a hook of pushes", async () => {
  const box = writable({'.gitattributes': 'work filter=own\n'})
  box.script('../hooks/pre-commit', RAN)
  box.script('.git/hooks/pre-push', 'false')
  await commitsUnasked(box)
  box.git('config', '--global', 'core.hooksPath', box.path('../hooks'))
  box.git('config', '--global', 'filter.own.clean', 'cat')
  await commitsUnasked(box)
  expect(hasRun(box)).toBe(true)
})

test('a hook in the git folder asks once, and is shown', async () => {
  const box = writable()
  box.script('.git/hooks/pre-commit', RAN)
  await box.data('git_commit', {...nextCommit(box), dry_run: true}, PLAN)
  await box.error('git_commit', nextCommit(box), APPLY)
  expect(hasRun(box)).toBe(false)
  expect((await trust(box)).preview).toContain(`.git/hooks/pre-commit:\n    #!/bin/sh\n    ${RAN}\n`)
  expect(hasRun(box)).toBe(true)
  box.script('.git/hooks/pre-commit', 'true')
  await commitsUnasked(box)
})

test('a mode that asks nothing is not remembered', async () => {
  const box = writable()
  box.script('.git/hooks/pre-commit', 'true')
  await box.data('git_commit', nextCommit(box), {flags: ['--permission-mode', 'yolo']})
  await trust(box)
})

test.each([
  ['filter.own.clean', 'git_commit', {message: 'Work', files: ['other'], dry_run: true}],
  ['filter.own.smudge', 'git_restore', {files: ['other'], dry_run: true}],
  ['filter.own.smudge', 'git_branch', {action: 'switch', name: 'topic'}],
  ['merge.own.driver', 'git_merge', {action: 'start', ref: 'topic'}],
])('%s does not run for the preview of %s before it is trusted', async (key, tool, args) => {
  const box = diverged({'.gitattributes': '* filter=own merge=own\n'}).write({other: 'mine\n'})
  box.git('config', key, `${RAN}; cat`)
  await box.error(tool, args, APPLY)
  expect(hasRun(box)).toBe(false)
  expect((await trust(box, tool, args)).preview).toContain(key)
  expect(hasRun(box)).toBe(true)
})

test("a signing program of the repository's needs trust, and its monitor never runs", async () => {
  const box = writable()
  box.git('config', 'core.fsmonitor', box.script('../monitor', RAN))
  await commitsUnasked(box)
  expect(hasRun(box)).toBe(false)
  box.git('config', 'gpg.program', 'true')
  await trust(box)
})

const WAYS_TO_EDIT = {
  '.githooks/pre-commit': (box) => box.git('config', 'core.hooksPath', '.githooks'),
  '.hooks/pre-commit': (box) => box.git('config', '--global', 'core.hooksPath', '.hooks'),
  'tools/linked': (box) => box.write({'.git/hooks/pre-commit': {link: '../../tools/linked'}}),
  'tools/called': (box) => box.script('.git/hooks/pre-commit', '"$(git rev-parse --show-toplevel)/tools/called"'),
  'tools/clean': (box) => box.git('config', 'filter.own.clean', './tools/clean'),
  '.pre-commit-config.yaml': (box) => box.script('.git/hooks/pre-commit', ': python -mpre_commit hook-impl'),
  '.husky/pre-commit': (box) => {
    box.git('config', 'core.hooksPath', '.husky/_')
    box.script('.husky/_/pre-commit', 'sh "$(dirname "$0")/../$(basename "$0")"')
  },
}

test.each(Object.entries(WAYS_TO_EDIT))('asks again once %s has changed', async (name, install) => {
  const box = writable()
  box.script(name, 'true')
  install(box)
  await trust(box)
  await commitsUnasked(box)
  box.script(name, 'true edited')
  expect(await trust(box)).toMatchObject({
    reason: expect.stringContaining(name),
    preview: expect.stringContaining('edited'),
  })
})

test('of package.json only the commands count, and a yes holds only for what was shown', async () => {
  const box = writable({'package.json': '{"version": "1", "scripts": {"test": "true"}}'})
  box.script('.git/hooks/pre-commit', ': npm test')
  await trust(box)
  await commitsUnasked(box.write({'package.json': '{"version": "2", "scripts": {"test": "true"}}'}))
  const args = nextCommit(box.write({'package.json': '{"scripts": {"test": "one"}}'}))
  const question = await box.error('git_commit', args, APPLY)
  box.write({'package.json': '{"scripts": {"test": "another"}}'})
  expect((await box.error('git_commit', args, approving(question, APPLY))).details.preview).toContain('another')
})

test.each([
  ['post-checkout', 'git_branch', {action: 'switch', name: 'topic'}],
  ['post-merge', 'git_merge', {action: 'start', ref: 'topic'}],
])('a %s hook that is yet to be checked out is shown first', async (hook, tool, args) => {
  const box = writable()
  box.git('switch', '--create', 'topic')
  box.script(`hooks/${hook}`, RAN)
  box.commit('Add a hook')
  box.git('switch', 'main')
  box.git('config', 'core.hooksPath', 'hooks')
  await box.error(tool, args, APPLY)
  expect(hasRun(box)).toBe(false)
  expect((await trust(box, tool, args)).preview).toContain(`hooks/${hook}, as it would be checked out:`)
  expect(hasRun(box)).toBe(true)
})

test("a submodule's own filter never runs for the repository around it", async () => {
  const box = diverged()
  box.git('clone', '.', '../library')
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', box.path('../library'), 'sub')
  box.commit('Add a submodule')
  box.git('config', 'submodule.recurse', 'true')
  box.git('-C', 'sub', 'config', 'filter.own.clean', `${RAN}; cat`)
  box.write({'sub/.gitattributes': '* filter=own\n', 'sub/b': 'b3\n'})
  await box.data('git_commit', {...nextCommit(box), files: ['.']}, APPLY)
  await box.data('git_merge', {action: 'start', ref: 'topic'}, APPLY)
  await box.data('git_merge', {action: 'abort'}, APPLY)
  await box.data('git_branch', {action: 'switch', name: 'older', from: 'HEAD~1'}, APPLY)
  await box.data('git_restore', {files: ['.']}, APPLY)
  await box.data('undo_change', {whole_conversation: true}, APPLY)
  expect(hasRun(box)).toBe(false)
})
