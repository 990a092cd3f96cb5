// Scripts stand in for git-crypt and LFS. They store what the real ones do: binary blobs, and pointers to objects.
import {existsSync, rmSync} from 'node:fs'
import {expect, test} from 'vitest'
import {privateKey} from '../../support/fixtures.js'
import {approving, branchWith, NORMAL, STALL, stopStalled, writable} from '../../support/git-writes.js'

const FILTERS = {
  crypt: {clean: String.raw`printf '\0CRYPT'; tr a-z n-za-m`, smudge: 'tail -c +7 | tr a-z n-za-m'},
  lfs: {
    clean: String.raw`cat >.git/incoming; oid=$(openssl dgst -sha256 -r .git/incoming | cut -c1-64)
      folder=.git/lfs/objects/$(echo $oid | cut -c1-2)/$(echo $oid | cut -c3-4); mkdir -p $folder; cp .git/incoming $folder/$oid
      printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n' $oid $(wc -c <.git/incoming)`,
    smudge: `pointer=$(cat); case $pointer in *'<<<'*) echo "$pointer";; *) cat .git/lfs/objects/*/*/$(echo "$pointer" | sed -n 's/^oid sha256://p');; esac`,
  },
}

const MARKED = '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic\n'
const COMMIT = {message: 'Subject', files: ['data']}

function filtered(filter, scope = '--global') {
  const box = writable({'.gitattributes': `data filter=${filter} -text\n`})
  for (const [key, script] of Object.entries(FILTERS[filter]))
    box.git('config', scope, `filter.${filter}.${key}`, script)
  box.commit('Base', {data: 'base\n'})
  return box
}

test.each(['crypt', 'lfs'])('the question shows the text under %s, which stays out of the objects', async (filter) => {
  const box = filtered(filter).write({data: 'changed\n'})
  const {details} = await box.error('git_commit', COMMIT, NORMAL)
  expect(details.preview).toMatch(/modified data \+1 -1\n[\s\S]*\n-base\n\+changed\n$/)
  expect(box.git('cat-file', '--batch-all-objects', '--batch')).not.toContain('changed')
  expect((await box.call('git_show', {ref: 'HEAD'})).warnings).toEqual([
    expect.stringContaining('data through a filter'),
  ])
})

test.each(['crypt', 'lfs'])(
  'a conflict under %s is resolved by taking a side, and no marker is committed',
  async (filter) => {
    const box = filtered(filter)
    branchWith(box, 'topic', {data: 'theirs\n'})
    box.commit('Ours', {data: 'ours\n'})
    const answer = await box.text('git_merge', {action: 'start', ref: 'topic'})
    expect(answer).toMatch(/both modified data: .*take one side with git_restore/)
    expect(answer).not.toContain('Edit each file')
    expect((await box.data('git_show', {ref: 'theirs', file: 'data'})).lines).toMatchObject([{text: 'theirs'}])
    if (filter === 'crypt') box.write({data: MARKED})
    expect(await box.error('git_commit', COMMIT)).toMatchObject({
      message: expect.stringContaining('markers are left in data'),
      hint: expect.stringContaining(filter === 'lfs' ? 'git_restore' : 'Edit them out'),
    })
    await box.data('git_restore', {files: ['data'], ref: 'theirs'})
    await box.data('git_commit', COMMIT)
    expect(box.git('diff', 'topic')).toBe('')
  },
)

test.each(['crypt', 'lfs'])(
  'under %s, markers that are only staged count, and committed ones do not',
  async (filter) => {
    const box = filtered(filter).write({data: MARKED})
    box.git('add', 'data')
    expect((await box.write({data: 'clean\n'}).error('git_commit', {message: 'Subject'})).message).toContain(
      'lines 1, 5',
    )
    box.git('commit', '--message=An example')
    await box.write({data: `${MARKED}more\n`}).data('git_commit', COMMIT)
  },
)

test("git_show runs the repository's own filter only once that is trusted", async () => {
  const box = filtered('crypt', '--local')
  box.git('config', 'filter.crypt.smudge', `touch ../ran; ${FILTERS.crypt.smudge}`)
  const version = {ref: 'HEAD', file: 'data'}
  expect((await box.error('git_show', version)).message).toMatch(/is encrypted .* not trusted yet$/)
  expect(existsSync(box.path('../ran'))).toBe(false)
  await box
    .write({data: 'changed\n'})
    .error('git_commit', COMMIT, approving(await box.error('git_commit', COMMIT, NORMAL)))
  expect((await box.data('git_show', version)).lines).toMatchObject([{text: 'base'}])
})

test('says so where a pointer is all there is', async () => {
  const box = filtered('lfs').write({data: 'changed\n'})
  rmSync(box.path('.git/lfs'), {recursive: true})
  const words = 'an LFS pointer to content that is not downloaded'
  expect((await box.call('git_show', {ref: 'HEAD', file: 'data'})).warnings).toEqual([expect.stringContaining(words)])
  expect((await box.error('git_commit', COMMIT, NORMAL)).details.preview).toContain(`${words}: data\n`)
})

test('a filter that stalls for the question ends at the deadline', async () => {
  const box = filtered('crypt').write({data: 'changed\n'})
  box.git('config', '--global', 'filter.crypt.smudge', STALL)
  const {error} = await stopStalled(box, ['git-commit', 'Subject', '--files', 'data'], 'deadline')
  expect([error.code, box.git('log', '-1', '--format=%s')]).toEqual(['timeout', 'Base'])
})

test('a key that was committed encrypted is not shown decrypted', async () => {
  const box = filtered('crypt')
  box.commit('Key', {data: privateKey('canary')})
  expect((await box.error('git_show', {ref: 'HEAD', file: 'data'})).code).toBe('denied')
  expect(await box.write({data: 'none\n'}).text('git_commit', COMMIT, NORMAL)).not.toMatch(/canary|PRIVATE/)
})
