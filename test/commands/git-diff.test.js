import {chmodSync, utimesSync, writeFileSync} from 'node:fs'
import {expect, test} from 'vitest'
import {FILTERS, numberedLines, privateKey, WITHHELD} from '../support/fixtures.js'
import {repository, sandbox} from '../support/sandbox.js'

const changed = async (box, args, options) =>
  (await box.data('git_diff', args, options)).files.map(({change, path}) => `${change} ${path}`)

function busy() {
  const box = repository({staged: 'a\n', unstaged: 'a\n', touched: 'a\n'})
  box.write({staged: 'b\n'}).git('add', 'staged')
  utimesSync(box.path('touched'), 1, 1)
  return box.write({unstaged: 'a\nb\n', fresh: 'x\n'})
}

test('a binary file that was only touched has not changed', async () => {
  const box = repository({touched: 'a\0', edited: 'a\0', executable: 'a\0'}).write({edited: 'b\0'})
  utimesSync(box.path('touched'), 1, 1)
  chmodSync(box.path('executable'), 0o755)
  expect(await changed(box)).toEqual(['modified edited', 'modified executable'])
})

test('with no refs, names all that is uncommitted before the patch', async () => {
  expect(await busy().text('git_diff')).toMatch(
    /^2 files changed in the work tree since HEAD \(\+2 -1\), 1 untracked\nmodified staged \+1 -1\nmodified unstaged \+1 -0\nuntracked fresh\n\ndiff --git a\/staged b\/staged\n/,
  )
})

test('narrows to the index, a file, the list, or less context', async () => {
  const box = busy()
  expect(await changed(box, {staged: true})).toEqual(['modified staged'])
  expect(await changed(box, {file: 'unstaged'})).toEqual(['modified unstaged'])
  expect(await box.data('git_diff', {stat_only: true})).toMatchObject({patch: '', totals: {changed: 2, untracked: 1}})
  expect((await box.data('git_diff', {file: 'unstaged', context: 0})).patch).toMatch(/@@ -1,0 \+2 @@.*\n\+b\n$/)
})

test('compares commits, ranges and the start of a branch', async () => {
  const box = repository({old: numberedLines(9)})
  box.git('switch', '--create', 'topic')
  box.git('mv', 'old', 'new')
  box.commit('Topic', {image: Buffer.from([0, 1])})
  box.git('switch', 'main')
  box.commit('Main', {main: ''})
  const {data} = await box.run(['git-diff', 'main~1', 'topic'])
  expect(data.files).toEqual([
    {path: 'image', change: 'added', added: null, deleted: null},
    {path: 'new', change: 'renamed', from: 'old', added: 0, deleted: 0},
  ])
  expect(await changed(box, {ref1: 'main...topic'})).toEqual(['added image', 'renamed new'])
  expect(await changed(box, {ref1: 'main..topic'})).toEqual(['added image', 'deleted main', 'renamed new'])
  for (const args of [{ref2: 'topic'}, {ref1: 'main', ref2: 'topic', staged: true}]) {
    expect((await box.error('git_diff', args)).code).toBe('invalid_input')
  }
})

test('works before the first commit', async () => {
  const box = sandbox({a: 'x\n', b: ''})
  box.git('init')
  box.git('add', 'a')
  expect(await changed(box)).toEqual(['added a', 'untracked b'])
})

test('a file that exists nowhere is not "no diff"', async () => {
  const box = busy()
  expect(await box.error('git_diff', {file: 'unstagd'})).toMatchObject({
    code: 'not_found',
    hint: 'Did you mean unstaged?',
  })
  expect(await box.call('git_diff', {file: 'touched'})).toMatchObject({
    summary: expect.stringMatching(/^no changes/),
    warnings: [FILTERS],
  })
})

test('a file is a name, not a pattern', async () => {
  const box = repository({k: '', '[k]': '', ':k': ''}).write({k: '1', '[k]': '1', ':k': '1'})
  for (const file of ['[k]', ':k']) expect(await changed(box, {file})).toEqual([`modified ${file}`])
})

test('from elsewhere, a file may be relative to the repository or decide it', async () => {
  const box = busy()
  for (const args of [
    {path: 'project', file: 'staged'},
    {path: 'project', file: 'project/staged'},
    {file: 'project/staged'},
  ]) {
    expect(await changed(box, args, {cwd: '..'})).toEqual(['modified project/staged'])
  }
})

test('warns of a staged change that the work tree undoes', async () => {
  const box = busy().write({staged: 'a\n'})
  expect((await box.call('git_diff')).warnings).toEqual([expect.stringContaining('staged for staged')])
})

test('shows files of two encodings in one patch', async () => {
  const box = repository({a: '', b: ''}).write({a: Buffer.from('caf\xe9\n', 'latin1'), b: 'café 😀\n'})
  expect((await box.data('git_diff')).patch).toMatch(/\+café\n[\s\S]*\+café 😀\n/)
})

test('withholds secrets: changed, renamed, oddly named, or keys by content', async () => {
  const box = repository({'.env': `canary\n${numberedLines(9)}`, 'a.pem': '', open: ''})
  box.git('mv', '.env', 'settings')
  box.write({
    settings: `canary 2\n${numberedLines(9)}`,
    'a.pem': 'canary',
    open: 'seen\n',
    deploy: privateKey('canary'),
  })
  writeFileSync(Buffer.from(`${box.project}/caf\xe9.pem`, 'latin1'), 'canary')
  box.commit('Change')
  for (const answer of [await box.call('git_diff', {ref1: 'HEAD~1'}), await box.call('git_show', {ref: 'HEAD'})]) {
    expect(JSON.stringify(answer)).not.toContain('canary')
    expect(answer).toMatchObject({data: {patch: expect.stringContaining('+seen')}, warnings: [WITHHELD]})
  }
})

test('withholds a change in the middle of a key, on disk or in history', async () => {
  const box = repository({deploy: privateKey(numberedLines(20, 'canary'))})
  box.write({deploy: privateKey(numberedLines(20, 'canary').replace('10', 'ten'))})
  expect(await box.call('git_diff')).toMatchObject({data: {files: [], patch: ''}, warnings: [WITHHELD]})
  box.commit('Change')
  expect(await box.call('git_show', {ref: 'HEAD'})).toMatchObject({data: {files: [], patch: ''}, warnings: [WITHHELD]})
})

test('with file, still sees a rename, also one from a secret', async () => {
  const box = repository({old: numberedLines(9), '.env': 'canary\n'})
  box.git('mv', 'old', 'new')
  box.git('mv', '.env', 'settings')
  for (const file of ['old', 'new']) expect(await changed(box, {file})).toEqual(['renamed new'])
  expect(await box.call('git_diff', {file: 'settings'})).toMatchObject({
    data: {files: [], patch: ''},
    warnings: [WITHHELD, FILTERS],
  })
})

test('names the conflicts of a merge', async () => {
  const box = repository({both: '0\n', gone: '0\n'})
  box.git('switch', '--create', 'topic')
  box.git('rm', 'gone')
  box.commit('Theirs', {both: '1\n'})
  box.git('switch', 'main')
  box.commit('Ours', {both: '2\n', gone: '2\n'})
  expect(() => box.git('merge', 'topic')).toThrow()
  expect(await changed(box)).toEqual(['conflicted both', 'conflicted gone'])
  expect((await box.call('git_diff')).warnings).toEqual([])
})

test('a later page says in which file it starts, and files can be left out', async () => {
  const box = repository({'a.txt': '', 'sub/big.lock': '', 'dist/x': ''})
  box.write({'a.txt': numberedLines(300), 'sub/big.lock': numberedLines(300), 'dist/x': 'x', 'dist/new': 'x'})
  const pages = await box.pages('git_diff', {}, {flags: ['--budget', '2000']})
  expect([pages[1].summary, pages.at(-1).summary]).toEqual([
    expect.stringContaining('continued in a.txt, file 1'),
    expect.stringContaining('continued in sub/big.lock, file 3'),
  ])
  const {data, summary} = await box.call('git_diff', {exclude: '*.lock, dist/'})
  expect([data.files.map(({path}) => path), data.patch.match(/^diff.*/gm).length, summary]).toEqual([
    ['a.txt'],
    1,
    expect.stringContaining('aside'),
  ])
})

test('exclude takes braces', async () => {
  const box = repository({'a.lock': '', 'x/b.map': '', c: ''}).write({'a.lock': '1', 'x/b.map': '1', c: '1'})
  expect((await box.data('git_diff', {exclude: '*.{lock,map}, d'})).files.map(({path}) => path)).toEqual(['c'])
})
