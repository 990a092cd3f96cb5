import {chmodSync} from 'node:fs'
import {expect, test} from 'vitest'
import {eventually, liveEmacs} from '../support/emacs.js'
import {
  APPLY,
  approving,
  branchWith,
  NORMAL,
  PLAN,
  push,
  STALL,
  stateOf,
  stopStalled,
  writable,
} from '../support/git-writes.js'

const to = (name, more) => ({action: 'switch', name, ...more})

test('a rule against all writes leaves the list open, and plan mode denies a switch before any question', async () => {
  const box = writable()
  box.script('.git/hooks/post-checkout', 'true')
  expect((await box.error('git_branch', to('new', {from: 'HEAD'}), PLAN)).code).toBe('denied')
  box.configure({permissions: {deny: [{effect: 'write'}]}})
  expect((await box.data('git_branch', {}, NORMAL)).current).toBe('main')
  expect((await box.error('git_branch', {action: 'create', name: 'new'})).code).toBe('denied')
})

test('lists the branches with upstream and last commit, in plan mode too', async () => {
  const box = writable()
  push(box)
  const hash = box.commit('Second', {a: '1\n'}, {date: '2024-04-01T12:00:00Z'})
  box.git('worktree', 'add', '../linked', '-b', 'side', 'HEAD~1')
  expect((await box.data('git_branch', {}, PLAN)).branches).toMatchObject([
    {name: 'main', current: true, upstream: 'origin/main', ahead: 1, behind: 0, commit: hash, subject: 'Second'},
    {name: 'side', current: false, upstream: null, work_tree: box.path('../linked')},
    {name: 'origin/main', remote: true},
  ])
  expect(await box.text('git_branch', {}, NORMAL)).toContain(
    `* main (1 ahead of origin/main) ${hash.slice(0, 10)} 2024-04-01 Second\n`,
  )
  for (const action of ['create', 'switch'])
    expect((await box.error('git_branch', {action, name: 'new', from: 'HEAD'}, PLAN)).code).toBe('denied')
  expect((await box.error('git_branch', to('side'))).message).toContain('another work tree')
})

test('creates a branch without switching, which can be undone until it has moved', async () => {
  const box = writable()
  box.commit('Second')
  const before = stateOf(box)
  const args = {action: 'create', name: 'fix/a', from: 'HEAD~1'}
  await box.data('git_branch', args, approving(await box.error('git_branch', args, NORMAL)))
  expect([box.git('log', '--format=%s', 'fix/a'), box.git('branch', '--show-current')]).toEqual(['First', 'main'])
  for (const name of ['fix/a', 'fix', 'fix/a/b'])
    expect((await box.error('git_branch', {action: 'create', name})).code).toBe('already_exists')
  for (const name of ['-f', 'a b', 'HEAD', '@{-1}'])
    expect((await box.error('git_branch', {action: 'create', name})).code).toBe('invalid_input')
  await box.data('undo_change')
  expect(stateOf(box)).toEqual(before)
  await box.data('git_branch', args)
  box.git('branch', '--force', 'fix/a', 'main')
  expect((await box.error('undo_change')).message).toContain('fix/a has changed since')
})

test('a switch takes uncommitted work along, and is undone and redone exactly', async () => {
  const box = writable({a: '1\n', run: 'x\n', 'old/deep/file': 'x\n', kind: 'file\n', mine: '1\n', staged: '1\n'})
  box.git('switch', '--create', 'topic')
  box.git('rm', '-r', 'old', 'kind')
  chmodSync(box.path('run'), 0o755)
  box.commit('Topic', {a: '2\n', 'kind/inner': 'x\n', 'new/deep/bin': Buffer.from([0, 1, 2]), link: {link: 'a'}})
  box.git('switch', 'main')
  box.write({mine: '2\n', staged: '2\n', untracked: ''}).git('add', 'staged')
  const before = stateOf(box)
  const question = await box.error('git_branch', to('topic'), NORMAL)
  expect(question.details.preview).toContain('-1\n+2\n')
  await box.data('git_branch', to('topic'), approving(question))
  expect(box.git('status', '--porcelain', '--branch')).toBe('## topic\n M mine\nM  staged\n?? untracked')
  const after = stateOf(box)

  const undo = await box.data('undo_change')
  expect(stateOf(box)).toEqual(before)
  await box.data('undo_change', {id: undo.change_id})
  expect(stateOf(box)).toEqual(after)
})

test.each([
  ['a changed file', {a: 'mine\n'}, 'uncommitted changes in a'],
  ['an untracked file', {new: 'mine\n'}, 'ignores: new'],
  ['an ignored file', {'out.log': 'mine\n'}, 'ignores: out.log'],
  ['an ignored file in a folder that would be a file', {'new/x.log': 'mine\n'}, 'ignores: new/x.log'],
  ['a file that would be a folder', {dir: 'mine\n'}, 'ignores: dir'],
])('neither a switch nor a merge overwrites %s', async (_, files, message) => {
  const box = writable({a: '1\n'})
  branchWith(box, 'topic', {a: '2\n', new: 'x\n', 'out.log': 'x\n', 'dir/file': 'x\n'})
  box.commit('Ignore logs', {'.gitignore': '*.log\n'})
  const before = stateOf(box.write(files))
  expect((await box.error('git_branch', to('topic'))).message).toContain(message)
  expect((await box.error('git_merge', {action: 'start', ref: 'topic'})).message).toContain(message)
  expect(stateOf(box)).toEqual(before)
})

test('does not leave behind commits that no branch holds', async () => {
  const box = writable()
  box.git('switch', '--detach')
  box.commit('Adrift')
  expect((await box.error('git_branch', to('main'))).message).toContain('no branch holds')
  await box.data('git_branch', to('saved', {from: 'HEAD'}))
  await box.data('git_branch', to('main'))
})

test("makes a branch from a remote's, and suggests one for a typo", async () => {
  const box = writable()
  branchWith(box, 'topic', {a: '1\n'})
  expect((await box.error('git_branch', to('topci'))).hint).toContain('topic')
  push(box, 'topic')
  box.git('branch', '--delete', '--force', 'topic')
  const before = stateOf(box)
  await box.data('git_branch', to('topic'))
  expect(box.git('rev-parse', '--abbrev-ref', '@{upstream}')).toBe('origin/topic')
  expect((await box.call('git_branch', to('topic'), NORMAL)).summary).toBe('already on topic')
  const after = stateOf(box)
  const undo = await box.data('undo_change')
  expect(stateOf(box)).toEqual(before)
  await box.data('undo_change', {id: undo.change_id})
  expect(stateOf(box)).toEqual(after)
})

test('open buffers follow a switch, its undo and a merge, and an unsaved one stops them', async () => {
  const box = writable({a: '1\n'})
  branchWith(box, 'topic', {
    a: '2\n',
    ...Object.fromEntries(Array.from({length: 60}, (_, index) => [`many/${index}`, ''])),
  })
  const user = await liveEmacs(box, '(find-file "a")')
  const shown = () => user('(with-current-buffer "a" (buffer-string))')
  await box.data('git_branch', to('topic'))
  expect(await shown()).toBe('2\n')
  await box.data('undo_change')
  expect(await shown()).toBe('1\n')
  await box.data('git_merge', {action: 'start', ref: 'topic'})
  expect(await shown()).toBe('2\n')
  await user('(with-current-buffer "a" (insert "typed"))')
  expect((await box.error('git_branch', to('old', {from: 'HEAD~1'}))).code).toBe('unsaved_buffer')
})

test('the mode line follows a switch and its undo, and Emacs tells of a buffer whose file has gone', async () => {
  const box = writable({same: '1\n', 'dir/gone': '1\n'})
  branchWith(box, 'topic', {'dir/gone': false})
  const user = await liveEmacs(box, '(find-file-noselect "same") (find-file-noselect "dir/gone")')
  const shows = (branch) =>
    eventually(async () =>
      expect(await user('(with-current-buffer "same" (substring-no-properties vc-mode))')).toContain(branch),
    )
  await shows('main')
  await box.data('git_branch', to('topic'))
  await shows('topic')
  expect(await user('(with-current-buffer "*Messages*" (buffer-string))')).toContain('gtools removed the file of gone')
  await box.data('undo_change')
  await shows('main')
})

test("the hint for a remote branch's own name leads onto it", async () => {
  const box = writable()
  branchWith(box, 'manual', {a: '1\n'})
  push(box, 'manual')
  expect((await box.error('git_branch', to('origin/manual'))).hint).toMatch(/^Switch to the local branch manual/)
  box.git('branch', '-D', 'manual')
  for (const more of [{}, {from: 'HEAD'}, {action: 'create'}])
    expect((await box.error('git_branch', to('origin/manual', more))).hint).toMatch(/^Switch to manual, without from/)
  box.git('remote', 'add', '--fetch', 'fork', box.path('../origin.git'))
  expect((await box.error('git_branch', to('manual'))).hint).toContain('from: fork/manual, origin/manual')
  await box.data('git_branch', to('manual', {from: 'origin/manual'}))
})

test('rules and the guard on self-running files hold for the files that a switch writes', async () => {
  const box = writable()
  branchWith(box, 'topic', {'.envrc': 'x\n', 'vendor/a': ''})
  expect((await box.error('git_branch', to('topic'), APPLY)).details.reason).toContain('run by other programs')
  box.configure({permissions: {deny: [{effect: 'write', path: `${box.project}/vendor/**`}]}})
  expect((await box.error('git_branch', to('topic'))).code).toBe('denied')
})

test('a secret is in no preview and not in the journal, so that switch cannot be undone', async () => {
  const box = writable()
  branchWith(box, 'topic', {'tests/.env': 'canary\n'})
  expect(await box.text('git_branch', to('topic'), NORMAL)).not.toMatch(/canary|tests/)
  expect((await box.call('git_branch', to('topic'))).warnings).toContainEqual(
    expect.stringContaining('cannot take this back'),
  )
  expect(await box.error('undo_change')).toMatchObject({code: 'conflict', hint: expect.stringContaining('switch back')})
})

function withSmudge(smudge) {
  const box = writable({'.gitattributes': 'z filter=odd\n', a: '1\n', gone: '1\n', z: '1\n'})
  branchWith(box, 'topic', {a: '2\n', gone: false, 'new/file': '', z: '2\n'})
  for (const [key, value] of Object.entries({smudge, clean: 'cat', required: 'true'}))
    box.git('config', `filter.odd.${key}`, value)
  return box
}

test('a switch whose filter fails leaves everything as it was', async () => {
  const box = withSmudge('false')
  const before = stateOf(box)
  expect([(await box.error('git_branch', to('topic'))).code, stateOf(box)]).toEqual(['failed', before])
})

test('a switch whose filter meets the deadline is taken back, but not what the user has typed meanwhile', async () => {
  const box = withSmudge(`if [ -e .git/index.lock ]; then ${STALL}; else cat; fi`)
  const {error} = await stopStalled(box, ['git-branch', 'switch', 'topic'], 'deadline', () => box.write({a: 'typed\n'}))
  expect([error.code, box.git('status', '--porcelain', '--branch'), box.read('a')]).toEqual([
    'timeout',
    '## main\n M a',
    'typed\n',
  ])
  expect(stateOf(box).isLocked).toBe(false)
})

test('a hook that fails after the switch is reported with it', async () => {
  const box = writable()
  box.git('branch', 'topic')
  box.script('.git/hooks/post-checkout', 'echo no such tool; exit 1')
  expect(await box.text('git_branch', to('topic'))).toMatch(/^switched[\s\S]*no such tool[\s\S]*a hook failed/)
})

test('an undo keeps what a sparse checkout leaves out', async () => {
  const box = writable({'in/a': '1\n', 'out/a': '1\n'})
  branchWith(box, 'topic', {'in/a': '2\n', 'out/a': '2\n'})
  box.git('sparse-checkout', 'set', 'in')
  const before = stateOf(box)
  await box.data('git_branch', to('topic'))
  await box.data('git_commit', {message: 'Subject', files: ['.'], amend: true})
  expect(box.git('show', 'HEAD:out/a')).toBe('2')
  await box.data('undo_change', {whole_conversation: true})
  expect(stateOf(box)).toEqual(before)
})
