import {expect, test} from 'vitest'
import {privateKey} from '../support/fixtures.js'
import {
  approving,
  branchWith,
  diverged,
  NORMAL,
  push,
  STALL,
  stateOf,
  stopStalled,
  writable,
} from '../support/git-writes.js'

const START = {action: 'start', ref: 'topic'}
const ABORT = {action: 'abort'}
const RESOLVED = 'one\nboth\nthree\n'

function cleanlyDiverged() {
  const box = writable({a: '1\n', b: '1\n'})
  branchWith(box, 'topic', {a: '2\n', 'dir/new': 'new\n'})
  box.commit('Ours', {b: '2\n'})
  return box
}

test('a conflict is a result, with its files, lines and three versions', async () => {
  const box = diverged()
  const question = await box.error('git_merge', START, NORMAL)
  expect(question.details.preview).toMatch(/It brings 1 commit:\n {4}\w+ Work on topic\n/)
  expect(await box.data('git_merge', START, approving(question))).toMatchObject({
    state: 'conflicted',
    conflicts: [{path: 'a', conflict: 'both modified', lines: [{start: 2, end: 6}]}],
  })
  for (const [ref, text] of Object.entries({base: 'two', ours: 'ours', theirs: 'theirs'}))
    expect(await box.data('git_show', {ref, file: 'a', start_line: 2, max_lines: 1})).toMatchObject({
      side: ref,
      lines: [{text}],
    })
  expect((await box.error('git_show', {ref: 'ours', file: 'b'})).message).toContain('not in conflict')
  expect((await box.error('git_merge', START)).message).toBe('A merge is in progress')
})

test('git_commit concludes it once all is resolved, and each step can be undone', async () => {
  const box = diverged().write({other: 'mine\n'})
  const before = stateOf(box)
  expect(await box.text('git_merge', START)).toContain('both modified a: lines 2-6\n\na\n2\t<<<<<<< HEAD\n3\tours\n')
  const conclude = {message: 'Merge topic', files: ['a']}
  expect((await box.error('git_commit', {message: 'Merge'})).message).toBe(
    'The merge has conflicts left: a (both modified)',
  )
  expect((await box.error('git_commit', conclude)).message).toContain('a (lines 2, 4, 6)')
  box.write({a: 'one\nours\n=======\ntheirs\nthree\n'})
  expect((await box.error('git_commit', conclude)).message).toContain('a (line 3)')
  await box.data('git_restore', {files: ['a'], ref: 'theirs'})
  expect(box.read('a')).toBe('one\ntheirs\nthree\n')
  box.write({a: RESOLVED})
  const resolved = stateOf(box)

  expect((await box.data('git_commit', conclude)).parents).toEqual([
    before.status.match(/oid (\w+)/)[1],
    box.git('rev-parse', 'topic'),
  ])
  expect([box.git('status', '--porcelain'), box.git('show', 'HEAD:new')]).toEqual(['M other', 'new'])
  const concluded = stateOf(box)
  const undo = await box.data('undo_change')
  expect([undo.diff, stateOf(box)]).toEqual([expect.stringContaining('go back into the merge'), resolved])
  await box.data('undo_change', {id: undo.change_id})
  expect(stateOf(box)).toEqual(concluded)
})

test('the undo of a conversation goes back past the merge, its resolution and its commit', async () => {
  const box = diverged()
  const before = stateOf(box)
  await box.data('git_merge', START)
  await box.data('write_file', {path: 'a', content: RESOLVED, overwrite: true})
  await box.data('git_commit', {message: 'Merge topic', files: ['a']})
  await box.data('undo_change', {whole_conversation: true})
  expect(stateOf(box)).toEqual(before)
})

test('a clean merge is committed, and can be undone until it is pushed', async () => {
  const box = cleanlyDiverged()
  const before = stateOf(box)
  expect(await box.data('git_merge', START)).toMatchObject({state: 'merged', files: [{path: 'a'}, {path: 'dir/new'}]})
  expect(box.git('log', '-1', '--format=%s')).toBe("Merge branch 'topic'")
  expect((await box.call('git_merge', START, NORMAL)).summary).toContain('nothing to merge')
  await box.data('undo_change')
  expect(stateOf(box)).toEqual(before)
  await box.data('git_merge', START)
  push(box)
  expect((await box.error('undo_change')).message).toContain('is pushed')
})

test('a fast-forward to what a remote has can be undone', async () => {
  const box = writable()
  branchWith(box, 'topic', {a: '1\n'})
  push(box, 'topic')
  const before = stateOf(box)
  expect((await box.call('git_merge', {...START, ref: 'origin/topic'})).summary).toContain('fast-forward')
  await box.data('undo_change')
  expect(stateOf(box)).toEqual(before)
})

test("does not sweep in the user's staged work, and names what is wrong with a ref", async () => {
  const box = diverged().write({other: 'mine\n'})
  box.git('add', 'other')
  expect((await box.error('git_merge', START)).message).toMatch(/nothing staged.* has other$/)
  expect((await box.error('git_merge', {action: 'start'})).code).toBe('invalid_input')
  expect((await box.error('git_merge', {...START, ref: '--abort'})).code).toBe('invalid_input')
  expect((await box.error('git_merge', {...START, ref: 'topci'})).hint).toContain('topic')
  expect((await box.error('git_merge', ABORT)).message).toBe('No merge is in progress')
})

test('its commit leaves out what the user has staged meanwhile, but takes their resolutions', async () => {
  const box = diverged()
  await box.data('git_merge', START)
  box.write({a: RESOLVED, other: 'mine\n', 'my [notes]': 'mine\n', extra: 'named\n'}).git('add', 'a', 'other', 'my*')
  expect(await box.text('git_commit', {message: 'Merge', files: ['extra']})).toContain('2 staged (my [notes], other)')
  expect([box.git('diff', '--name-only', 'HEAD^', 'HEAD'), box.git('status', '--porcelain')]).toEqual([
    'a\nextra\nnew',
    'A  "my [notes]"\nM  other',
  ])
})

test('staged work in a file that the merge has changed must be named', async () => {
  const box = diverged()
  await box.data('git_merge', START)
  box.write({a: RESOLVED, new: 'new\nmine\n'}).git('add', 'new')
  expect((await box.error('git_commit', {message: 'Merge', files: ['a']})).message).toMatch(/told apart .* in new$/)
  await box.data('git_commit', {message: 'Merge', files: ['a', 'new']})
})

test('so must a part of the merge that the user has unstaged', async () => {
  const box = diverged()
  await box.data('git_merge', START)
  box.write({a: RESOLVED}).git('restore', '--staged', 'new')
  expect((await box.error('git_commit', {message: 'Merge', files: ['a']})).message).toMatch(/unstaged .* in new$/)
})

test('so must any staged work in a merge of several branches', async () => {
  const box = writable({other: '1\n'})
  for (const name of ['one', 'two']) branchWith(box, name, {[name]: '1\n'})
  box.git('merge', '--no-commit', '--no-ff', 'one', 'two')
  box.write({other: 'mine\n', extra: '1\n'}).git('add', 'other')
  expect((await box.error('git_commit', {message: 'Merge', files: ['extra']})).message).toMatch(/ in other$/)
})

test('a side of a folder is that of its conflicted files', async () => {
  const box = diverged().write({other: 'mine\n'})
  await box.data('git_merge', START)
  await box.data('git_restore', {files: ['.'], ref: 'ours'})
  expect(['a', 'new', 'other'].map((name) => box.read(name))).toEqual(['one\nours\nthree\n', 'new\n', 'mine\n'])
})

test("an abort keeps the user's other edits, and an undo brings back every resolution", async () => {
  const box = diverged().write({other: 'mine\n'})
  const before = stateOf(box)
  await box.data('git_merge', START)
  box.write({a: RESOLVED, new: 'edited since\n', b: 'staged by hand\n', intended: 'x\n'}).git('add', 'b')
  box.git('add', '--intent-to-add', 'intended')
  const midway = stateOf(box)
  const question = await box.error('git_merge', ABORT, NORMAL)
  expect(question.details.preview).toMatch(/-both\n\+ours\n[\s\S]*-staged by hand\n[\s\S]*-edited since\n/)
  await box.data('git_merge', ABORT, approving(question))
  const {intended, ...files} = box.snapshot()
  expect([files, box.git('status', '--porcelain'), stateOf(box).merge]).toEqual([
    before.files,
    'A intended\n M other',
    false,
  ])
  await box.data('undo_change')
  expect(stateOf(box)).toEqual(midway)
})

test('aborts a merge in which a file has met a folder', async () => {
  const box = writable()
  branchWith(box, 'topic', {'thing/inner': '1\n'})
  box.commit('Ours', {thing: '2\n'})
  const before = stateOf(box)
  expect((await box.data('git_merge', START)).output).toContain('file/directory')
  const midway = stateOf(box)
  await box.data('git_merge', ABORT)
  expect(stateOf(box)).toEqual(before)
  await box.data('undo_change')
  expect(stateOf(box)).toEqual(midway)
})

test('a file that is only meant to be added stops a merge before the question', async () => {
  const box = cleanlyDiverged().write({intended: 'mine\n'})
  box.git('add', '--intent-to-add', 'intended')
  expect((await box.error('git_merge', START, NORMAL)).message).toMatch(/ has intended$/)
})

test('tells of conflicts without lines, and quotes any encoding', async () => {
  const latin = (word) => Buffer.from(`d\xe9but\r\n${word}\r\n`, 'latin1')
  const box = writable({deleted: 'x\n', binary: Buffer.from([0, 0, 1, 2]), 'odd name': latin('caf\xe9')})
  branchWith(box, 'topic', {
    deleted: false,
    binary: Buffer.from([0, 1, 1, 2]),
    'odd name': latin('th\xe9'),
    added: '1\n',
  })
  box.commit('Ours', {deleted: 'y\n', binary: Buffer.from([0, 2, 1, 2]), 'odd name': latin('cr\xe8me'), added: '2\n'})
  const text = await box.text('git_merge', START)
  expect(text).toMatch(
    /both added added: lines 1-5\nboth modified binary: no lines.*\ndeleted by them deleted: no lines/,
  )
  expect(text).toContain('3\tcrème\n')
  expect((await box.error('git_show', {ref: 'theirs', file: 'deleted'})).hint).toBe('It has: base, ours.')
  const files = ['added', 'binary', 'deleted', 'odd name']
  await box.data('git_restore', {files, ref: 'theirs'})
  await box.data('git_commit', {message: 'Merge', files})
  expect(box.git('diff', 'topic')).toBe('')
})

test("shows no secret's lines, and does not abort what it cannot keep", async () => {
  const secrets = (text) => ({'.env': `canary ${text}\n`, deploy: privateKey(`canary ${text}`)})
  const box = writable(secrets('base'))
  branchWith(box, 'topic', secrets('theirs'))
  box.commit('Ours', secrets('ours'))
  for (const options of [NORMAL, {}]) expect(await box.text('git_merge', START, options)).not.toMatch(/canary|in \.env/)
  expect((await box.error('git_show', {ref: 'theirs', file: 'deploy'})).code).toBe('denied')
  expect((await box.error('git_merge', ABORT)).message).toContain('could not be kept')
})

test('a fixture or markers that the other side has committed do not stop the commit', async () => {
  const box = diverged()
  box.git('switch', 'topic')
  box.commit('Fixtures', {'tests/.env': 'A=1\n', guide: '<<<<<<< HEAD\n>>>>>>> topic\n'})
  box.git('switch', 'main')
  await box.data('git_merge', START)
  await box.write({a: RESOLVED}).data('git_commit', {message: 'Merge', files: ['a']})
})

test('when a hook refuses the commit, the merge waits for git_commit', async () => {
  const box = cleanlyDiverged()
  box.script('.git/hooks/pre-merge-commit', 'echo tests fail; exit 1')
  expect(await box.data('git_merge', START)).toMatchObject({
    state: 'uncommitted',
    output: expect.stringContaining('tests fail'),
  })
  expect((await box.data('git_commit', {message: 'Merge'})).parents).toHaveLength(2)
})

test.each(['pre-merge-commit', 'commit-msg'])('a merge that is cancelled in %s has not begun', async (hook) => {
  const box = cleanlyDiverged()
  box.script(`.git/hooks/${hook}`, STALL)
  const before = stateOf(box)
  const {error} = await stopStalled(box, ['git-merge', 'start', 'topic'], 'cancel')
  expect([error.code, stateOf(box)]).toEqual(['cancelled', before])
})

test('what the user types while a hook stalls is not taken back with the merge', async () => {
  const box = cleanlyDiverged()
  box.script('.git/hooks/pre-merge-commit', STALL)
  const {warnings} = await stopStalled(box, ['git-merge', 'start', 'topic'], 'deadline', () =>
    box.write({a: 'typed\n'}),
  )
  expect([warnings, box.git('status', '--porcelain'), box.read('a')]).toEqual([
    [expect.stringContaining('not put back: a')],
    'M a',
    'typed\n',
  ])
})

test('a merge whose last hook meets the deadline is done', async () => {
  const box = cleanlyDiverged()
  box.script('.git/hooks/post-merge', STALL)
  const {data, warnings} = await stopStalled(box, ['git-merge', 'start', 'topic'], 'deadline')
  expect([data.state, warnings, stateOf(box).merge]).toEqual(['merged', [expect.stringContaining('cut short')], false])
})
