import {execFileSync} from 'node:child_process'
import {existsSync, rmSync, writeFileSync} from 'node:fs'
import {expect, onTestFinished, test} from 'vitest'
import {emacs, eventually, lisp, liveEmacs} from '../support/emacs.js'
import {privateKey} from '../support/fixtures.js'
import {
  approving,
  committed,
  NORMAL,
  PLAN,
  push,
  STALL,
  stateOf,
  stopStalled,
  withIdentity,
  writable,
} from '../support/git-writes.js'
import {mcpClient} from '../support/mcp-client.js'
import {BIN, repository, sandbox} from '../support/sandbox.js'

const HAS_GPG = existsSync('/usr/bin/gpg')

/** The user has a partly staged file, a staged one, one that is meant to be added, and an untracked one. */
function busy() {
  const box = writable({mine: 'old\n', partly: '1\n', staged: '1\n', gone: 'gone\n', from: 'moved as it is\n'})
  box.write({partly: '2\n', staged: '2\n', intended: 'i\n'}).git('add', 'partly', 'staged')
  box.git('add', '--intent-to-add', 'intended')
  return box.write({partly: '3\n', untracked: 'u\n', mine: 'new\n'})
}

const commit = (files, more) => ({message: 'Subject', files, ...more})

test("commits the named files, new, deleted and renamed ones too, and leaves the user's work as it is", async () => {
  const box = busy()
  const others = () => box.git('status', '--porcelain=v2', '--', 'partly', 'staged', 'intended', 'untracked')
  const before = others()
  box.write({'dir/[id].tsx': 'x\n', to: 'moved as it is\n'})
  for (const name of ['gone', 'from']) rmSync(box.path(name))
  const files = ['mine', 'dir', 'gone', 'from', 'to']
  const {data, summary} = await box.call('git_commit', {message: 'Subject\n\n#12 is `$(why)`\n', files})
  expect(committed(box)).toEqual(['A\tdir/[id].tsx', 'D\tgone', 'M\tmine', 'R100\tfrom\tto'])
  expect(box.git('log', '-1', '--format=%an%n%B')).toBe('The User\nSubject\n\n#12 is `$(why)`')
  expect([others(), box.git('status', '--porcelain', '--', ...files)]).toEqual([before, ''])
  expect(data).toMatchObject({written: true, commit: box.git('rev-parse', 'HEAD'), branch: 'main'})
  expect(summary).toMatch(/^committed \w{10} on main \[Subject\]: 4 files changed \(\+2 -2\); written as change \w+$/)
})

test('without files it commits what is staged, and says what is left', async () => {
  const box = busy()
  expect(await box.text('git_commit', commit([]))).toContain(
    'Left uncommitted: 3 unstaged (intended, mine, partly), 1 untracked',
  )
  expect([committed(box), box.git('show', 'HEAD:partly')]).toEqual([['M\tpartly', 'M\tstaged'], '2'])
  expect(await box.error('git_commit', commit())).toMatchObject({
    code: 'no_match',
    hint: expect.stringContaining('mine'),
  })
})

test('takes a staged removal, a file that was added by force, and the whole work tree', async () => {
  const box = writable({'.gitignore': '*.log\n', gone: 'x\n', 'sub/a': '1\n'})
  box.write({'kept.log': 'kept\n', 'other.log': '', 'sub/a': '2\n'}).git('add', '--force', 'kept.log')
  box.git('rm', 'gone')
  await box.data('git_commit', commit(['../gone', '../kept.log']), {cwd: 'sub'})
  expect(committed(box)).toEqual(['D\tgone', 'A\tkept.log'])
  expect((await box.error('git_commit', commit(['other.log']))).message).toBe('other.log is ignored by git')
  expect((await box.error('git_commit', commit(['missing']))).code).toBe('not_found')
  writeFileSync(Buffer.from(`${box.project}/caf\xe9`, 'latin1'), 'x\n')
  await box.data('git_commit', commit(['.']))
  expect([committed(box), box.git('status', '--porcelain')]).toEqual([['A\t"caf\\351"', 'M\tsub/a'], ''])
  await box.data('undo_change')
  expect(box.git('status', '--porcelain')).toBe('M sub/a\n?? "caf\\351"')
})

test('takes a file that has become a folder, and a folder that has become a file or a link', async () => {
  const box = writable({file: '1\n', 'folder/a': '2\n', 'linked/a': '3\n', 'real/a': '4\n'})
  for (const name of ['file', 'folder', 'linked']) rmSync(box.path(name), {recursive: true})
  const before = stateOf(box.write({'file/a': '5\n', folder: '6\n', linked: {link: 'real'}}))
  await box.data('git_commit', commit(['file', 'folder', 'linked']))
  expect([box.git('ls-files'), box.git('status', '--porcelain')]).toEqual(['file/a\nfolder\nlinked\nreal/a', ''])
  await box.data('undo_change')
  expect(stateOf(box)).toEqual(before)
})

test('Emacs shows the trust question, then the message and the diff, and commits on a yes', async () => {
  const box = writable({a: 'old\n'}).write({a: 'new\n'})
  box.script('.git/hooks/pre-commit', 'echo checked')
  const call = `(gtools-call "git_commit" '((message . "Subject\\n\\n- a point") (files . ["a"])) #'ignore)`
  const user = await liveEmacs(box, `(setq gtools-program ${lisp(BIN)}) ${call}`)
  for (const question of [
    /May the model run the hooks.*echo checked/s,
    /commit on main.* {4}- a point.*-old\n\+new/s,
  ]) {
    await eventually(async () =>
      expect(await user('(with-current-buffer gtools--question-buffer (buffer-string))')).toMatch(question),
    )
    await user('(with-current-buffer gtools--question-buffer (gtools-allow-once)) t')
  }
  await eventually(() => expect(box.git('log', '-1', '--format=%s')).toBe('Subject'))
})

test('takes a list from Lisp', async () => {
  const box = writable().write({a: '1\n', b: '2\n'})
  const form = `(progn (setq gtools-program ${lisp(BIN)} gtools-permission-mode 'apply) (gtools-get-all) (gtools/git-commit "Subject" '("a" "b")))`
  await emacs(box, ['-l', 'gtools', '--eval', form])
  expect(committed(box)).toEqual(['A\ta', 'A\tb'])
})

test('files may come as one path or as JSON from a flag, and over MCP', async () => {
  const box = writable().write({'[a].txt': 'a\n', b: 'b\n', c: 'c\n', d: 'd\n'})
  await box.runInProcess(['git-commit', 'One', '--files', '[a].txt'])
  await box.runInProcess(['git-commit', 'Two', '--files', '["b", "c"]'])
  const client = await mcpClient(box, {flags: ['--permission-mode', 'apply']})
  await client.callTool({name: 'git_commit', arguments: commit(['d'])})
  expect(box.git('log', '-3', '--format=', '--name-only').split('\n')).toEqual(['d', 'b', 'c', '[a].txt'])
  expect((await box.error('git_commit', commit(['d', '']))).message).toBe('files[1]: files must not hold an empty path')
})

test('asks with the message and the diff, and the approval holds only for that HEAD and content', async () => {
  const box = busy()
  const before = stateOf(box)
  const args = commit(['mine'])
  const dry = await box.call('git_commit', {...args, dry_run: true}, PLAN)
  expect(dry).toMatchObject({summary: expect.stringContaining('nothing written'), data: {written: false}})
  expect((await box.error('git_commit', args, PLAN)).code).toBe('denied')
  const question = await box.error('git_commit', args, NORMAL)
  expect(question.details.preview).toMatch(/^Message:\n {4}Subject\n[\s\S]*\n-old\n\+new\n$/)
  expect(stateOf(box)).toEqual(before)

  box.write({mine: 'newer\n'})
  expect((await box.error('git_commit', args, approving(question))).details.approval_outdated).toBe(true)
  box.write({mine: 'new\n'}).git('commit', '--message=Meanwhile', 'staged')
  expect((await box.error('git_commit', args, approving(question))).details.approval_outdated).toBe(true)
  await box.data('git_commit', args, approving(await box.error('git_commit', args, NORMAL)))
})

test.each([
  ['by its name', {'dir/.env': 'canary\n'}, /1 secret file/],
  ['by its content', {'dir/deploy': privateKey('canary')}, /private key, in dir\/deploy/],
])('refuses a secret %s, named or staged, and keeps it out of the objects', async (_, files, message) => {
  const box = writable().write(files)
  const objects = box.git('count-objects')
  const refusal = {code: 'denied', message: expect.stringMatching(message)}
  expect(await box.error('git_commit', commit(['dir']))).toMatchObject(refusal)
  expect(box.git('count-objects')).toBe(objects)
  box.git('add', 'dir')
  expect(await box.error('git_commit', commit())).toMatchObject(refusal)

  box.git('commit', '--message=Oops')
  box.git('rm', '-r', 'dir')
  expect(await box.text('git_commit', commit(), NORMAL)).not.toContain('canary')
  await box.data('git_commit', commit())
})

test('refuses new conflict markers, but neither old ones nor an underline', async () => {
  const example = '<<<<<<< HEAD\n=======\n>>>>>>> topic\n'
  const box = writable({guide: example, a: 'a\n'})
  box.write({guide: `Changes\n=======\n${example}`, a: `a\r\n${example.replaceAll('\n', '\r\n')}`})
  expect(await box.error('git_commit', commit(['a', 'guide']))).toMatchObject({
    code: 'conflict',
    message: 'Conflict markers are left in a (lines 2, 4)',
  })
  await box.data('git_commit', commit(['guide']))
})

test('refuses a file with unsaved changes, also in a folder or staged', async () => {
  const box = writable({'d/a': '1\n', 'd/b': '1\n'}).write({'d/b': '2\n'})
  const unsaved = (name) => ({env: {GTOOLS_UNSAVED_FILES: box.path(name)}})
  expect((await box.error('git_commit', commit(['d']), unsaved('d/a'))).code).toBe('unsaved_buffer')
  box.git('add', 'd/b')
  expect((await box.error('git_commit', commit(), unsaved('d/b'))).code).toBe('unsaved_buffer')
  await box.data('git_commit', commit(), unsaved('d/a'))
})

test('amends, unless the commit is pushed', async () => {
  const box = writable()
  const former = box.commit('Typo', {a: '1\n'})
  box.write({b: '1\n'})
  const {preview} = (await box.error('git_commit', commit(['b'], {amend: true}), NORMAL)).details
  expect(preview).toContain('Former message:\n    Typo\n')
  await box.data('git_commit', commit(['b'], {amend: true}))
  expect([box.git('log', '--format=%s'), committed(box)]).toEqual(['Subject\nFirst', ['A\ta', 'A\tb']])
  await box.data('undo_change')
  expect([box.git('rev-parse', 'HEAD'), box.git('status', '--porcelain')]).toEqual([former, '?? b'])
  push(box)
  expect((await box.error('git_commit', commit([], {amend: true}))).message).toContain(
    'is pushed, as origin/main has it',
  )
})

test('works before the first commit, and on a detached HEAD', async () => {
  const box = withIdentity(sandbox({a: '1\n', b: '1\n'}))
  box.git('init', '--initial-branch=main')
  box.git('add', 'b')
  const before = stateOf(box)
  const {change_id} = await box.data('git_commit', commit(['a']))
  expect([committed(box), box.git('status', '--porcelain')]).toEqual([['A\ta'], 'A  b'])
  await box.data('undo_change', {id: change_id})
  expect(stateOf(box)).toEqual(before)

  box.commit('First')
  box.git('switch', '--detach')
  const detached = stateOf(box.write({a: '2\n'}))
  expect((await box.call('git_commit', commit(['a']))).warnings).toEqual([expect.stringContaining('No branch holds')])
  await box.data('undo_change')
  expect(stateOf(box)).toEqual(detached)
})

test('works in a linked work tree and in a submodule, and commits where a submodule is', async () => {
  const box = writable()
  box.git('worktree', 'add', '../linked')
  box.write({'../linked/a': '1\n'})
  expect((await box.data('git_commit', commit(['a'], {path: '../linked'}))).branch).toBe('linked')

  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', box.path('../linked'), 'sub')
  box.commit('Add a submodule')
  box.write({'sub/a': '2\n', top: '1\n'})
  expect((await box.error('git_commit', commit(['top', 'sub/a']))).message).toContain('another repository')
  const {data: inner, summary} = await box.call('git_commit', commit(['sub/a']))
  expect(summary).toContain(' in the repository sub; ')
  await box.data('git_commit', commit(['sub']))
  expect([inner.repository, box.git('rev-parse', 'HEAD:sub')]).toEqual(['sub', inner.commit])
  expect((await box.error('git_restore', {files: ['sub']})).message).toBe('sub is a submodule')
  expect((await box.data('undo_change', {since: inner.change_id})).diff).toMatch(
    /^git: move .*\ngit in the repository sub: move /,
  )
  expect(box.git('-C', 'sub', 'status', '--porcelain')).toBe('M a')
})

test('says what to do where git has no identity, or is busy', async () => {
  const box = repository().write({a: '1\n', '../.gitconfig': '[user]\nuseConfigOnly = true\n'})
  expect((await box.error('git_commit', commit(['a']), NORMAL)).hint).toContain('git config --global user.name')
  withIdentity(box).write({'.git/index.lock': ''})
  expect((await box.error('git_commit', commit(['a']))).code).toBe('not_ready')
  box.write({'.git/rebase-merge': null})
  expect((await box.error('git_commit', commit(['a']))).message).toContain('git rebase')
})

test("a failing hook's output reaches the model, and the index is as it was", async () => {
  const box = busy().write({fresh: 'x\n'})
  box.script('.git/hooks/pre-commit', 'git add untracked; printf "\\033[31mline 3: bad\\033[0m\\n"; exit 1')
  const before = stateOf(box)
  expect(await box.text('git_commit', commit(['mine', 'fresh']))).toMatch(
    /^error failed: Nothing was committed.*\n.*\n {4}line 3: bad\n$/,
  )
  expect(stateOf(box)).toEqual(before)
})

test('says what a hook has changed, and the index follows', async () => {
  const box = writable().write({a: 'messy\n'})
  box.script('.git/hooks/pre-commit', 'echo tidy >a; echo 2 >version; git add a version')
  box.script('.git/hooks/commit-msg', 'echo "Ticket: 7" >>"$1"')
  const {data, warnings} = await box.call('git_commit', commit(['a']))
  expect(warnings).toEqual(
    ['rewrote a on disk', 'in a, version', 'wrote to version', 'Ticket: 7'].map((words) =>
      expect.stringContaining(words),
    ),
  )
  expect([data.changed_by_hooks, box.git('status', '--porcelain')]).toEqual([['a', 'version'], ''])
})

test('what a formatting hook writes is kept by the undo of the commit, and is in the way of nothing', async () => {
  const box = writable()
  box.script('.git/hooks/pre-commit', 'echo tidy >a; git add a')
  const before = stateOf(box)
  await box.data('write_file', {path: 'a', content: 'messy\n'})
  await box.data('git_commit', commit(['a']))
  expect((await box.runInProcess(['show-change'])).data.diff).toContain('@@ -0,0 +1 @@\n+tidy\n')
  await box.data('undo_change')
  expect([box.read('a'), box.git('status', '--porcelain')]).toEqual(['tidy\n', '?? a'])
  await box.data('git_commit', commit(['a']))
  await box.data('undo_change', {whole_conversation: true})
  expect(stateOf(box)).toEqual(before)
})

test('a hook that rewrites a file and then fails has made a change, which can be undone', async () => {
  const box = writable({a: 'old\n', b: 'old\n'}).write({a: 'messy\n', b: 'new\n'})
  box.script('.git/hooks/pre-commit', 'echo tidy >a; touch b; exit 1')
  const before = stateOf(box)
  const text = await box.text('git_commit', commit(['a', 'b']))
  expect(text).toMatch(/^error failed: Nothing was committed/)
  await box.data('undo_change', {id: /A hook rewrote a on disk.* change (\w+),/.exec(text)[1]})
  expect(stateOf(box)).toEqual(before)
})

test('a save that is not committed stays through an undo, and a file that the hook adds is named', async () => {
  const box = writable({a: 'old\n\n\n'})
  box.script('.git/hooks/pre-commit', 'echo saved >>a; echo made >made; git add made')
  await box.data('edit_file', {path: 'a', old_text: 'old', new_text: 'new'})
  expect((await box.call('git_commit', commit(['a']))).warnings).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^a changed .* user's edit/),
      expect.stringMatching(/leave on disk .* made/),
    ]),
  )
  await box.data('undo_change', {whole_conversation: true})
  expect(box.read('a')).toBe('old\n\n\nsaved\n')
})

test('of a hook that succeeds, only the last lines are passed on, and none of its progress', async () => {
  const box = writable().write({a: '1\n'})
  box.script(
    '.git/hooks/pre-commit',
    'seq 20; echo "[STARTED] prettier"; echo "[COMPLETED] prettier"; echo black.....Passed',
  )
  expect((await box.data('git_commit', commit(['a']))).output).toBe('[15 earlier lines left out]\n16\n17\n18\n19\n20')
})

test('commits what git rm --cached has staged for a named file, unless there is more to commit', async () => {
  const box = writable({a: '1\n', b: '1\n', c: '1\n'}).write({c: '2\n'})
  box.git('rm', '--cached', 'a', 'b')
  await box.data('git_commit', commit(['a']))
  expect([committed(box), box.read('a')]).toEqual([['D\ta'], '1\n'])
  await box.data('git_commit', commit(['b', 'c']))
  expect(committed(box)).toEqual(['M\tc'])
})

test('a file whose change is only in the index is not listed as one to name', async () => {
  const box = writable({a: '1\n'}).write({a: '2\n'})
  box.git('add', 'a')
  expect((await box.write({a: '1\n'}).error('git_commit', commit(['a']))).hint).toBe(
    'Only the index has another version. To commit all that is staged, leave out files.',
  )
})

test('a hook can neither prompt nor keep the call waiting from the background', async () => {
  const box = writable().write({a: '1\n'})
  box.script('.git/hooks/pre-commit', 'if (: </dev/tty) 2>/dev/null; then echo has a terminal; else echo has none; fi')
  box.script('.git/hooks/post-commit', `(while [ -e ${box.project} ]; do sleep 1; done) &`)
  expect(await box.onTerminal('git-commit Subject --files a --format text')).toContain('has none')
})

test('the deadline leaves no lock and no commit, and lets the hook clean up', async () => {
  const box = busy()
  box.script('.git/hooks/pre-commit', `trap 'echo cleaned up; exit 1' INT; ${STALL}`)
  const before = stateOf(box)
  const {error} = await stopStalled(box, ['git-commit', 'Subject', '--files', 'mine'], 'deadline')
  expect([error.code, error.details.output, stateOf(box)]).toEqual(['timeout', 'cleaned up', before])
})

test.each([
  ['pre-commit', 'First', 'M mine'],
  ['post-commit', 'Subject', ''],
])('a call that is cancelled in %s leaves the index in step with HEAD', async (hook, subject, status) => {
  const box = writable({mine: '1\n'}).write({mine: '2\n'})
  box.script(`.git/hooks/${hook}`, STALL)
  const {error, warnings} = await stopStalled(box, ['git-commit', 'Subject', '--files', 'mine'], 'cancel')
  expect([error.code, warnings.length]).toEqual(['cancelled', status ? 0 : 1])
  expect([box.git('log', '-1', '--format=%s'), box.git('status', '--porcelain')]).toEqual([subject, status])
})

test('runs a clean filter, and commits nothing past a required one that fails', async () => {
  const box = writable({'.gitattributes': 'vault filter=rot\n'}).write({vault: 'plain\n'})
  box.git('config', 'filter.rot.required', 'true')
  box.git('config', 'filter.rot.clean', 'echo locked >&2; false')
  expect((await box.error('git_commit', commit(['vault']))).message).toContain('locked')
  box.git('config', 'filter.rot.clean', 'tr a-z n-za-m')
  await box.data('git_commit', commit(['vault']))
  expect(box.git('cat-file', 'blob', 'HEAD:vault')).toBe('cynva')
})

test.skipIf(!HAS_GPG)('signs with a gpg key, and does not ask for its passphrase', async () => {
  const box = writable().write({a: '1\n', b: '1\n'})
  onTestFinished(() => execFileSync('gpgconf', ['--kill', 'gpg-agent'], {env: box.env}))
  const useKey = (name, passphrase) => {
    const flags = ['--batch', '--pinentry-mode=loopback', '--passphrase', passphrase, '--quick-gen-key']
    execFileSync('gpg', [...flags, name, 'ed25519', 'sign', 'never'], {env: box.env, stdio: 'ignore'})
    execFileSync('gpgconf', ['--reload', 'gpg-agent'], {env: box.env})
    box.git('config', '--global', 'user.signingKey', name)
  }
  box.git('config', '--global', 'commit.gpgSign', 'true')
  useKey('open@example.com', '')
  await box.data('git_commit', commit(['a']))
  expect(box.git('log', '-1', '--format=%G?')).toBe('G')
  useKey('locked@example.com', 'a passphrase')
  const printed = await box.onTerminal('git-commit Subject --files b --format text', {env: {GPG_TTY: '/dev/tty'}})
  expect(printed).toMatch(/^\S*error failed: Nothing was committed: the commit could not be signed/)
})

test('signs with an ssh key, and does not ask for its passphrase', async () => {
  const box = writable().write({a: '1\n', b: '1\n'})
  const useKey = (name, passphrase) => {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', box.path(`../${name}`)])
    box.git('config', '--global', 'user.signingKey', box.path(`../${name}`))
  }
  box.git('config', '--global', 'gpg.format', 'ssh')
  box.git('config', '--global', 'commit.gpgSign', 'true')
  useKey('open', '')
  await box.data('git_commit', commit(['a']))
  expect(box.git('cat-file', 'commit', 'HEAD')).toContain('BEGIN SSH SIGNATURE')
  useKey('locked', 'a passphrase')
  const printed = await box.onTerminal('git-commit Subject --files b --format text', {input: 'a passphrase\n'})
  expect(printed).toContain('the commit could not be signed')
})
