import {chmodSync, utimesSync, writeFileSync} from 'node:fs'
import {expect, test} from 'vitest'
import {WITHHELD} from '../support/fixtures.js'
import {repository, sandbox, UNPRIVILEGED} from '../support/sandbox.js'

const paths = async (box, args) => (await box.data('list_directory', args)).entries.map(({path}) => path)

test('gives type, size, mode, local time and link target', async () => {
  const box = sandbox({'a.txt': 'hello', folder: null, link: {link: '/nowhere'}})
  chmodSync(box.path('a.txt'), 0o640)
  utimesSync(box.path('a.txt'), 0, new Date('2024-03-15T12:00:00Z'))
  const options = {env: {TZ: 'Asia/Kolkata'}}
  expect((await box.data('list_directory', {}, options)).entries).toMatchObject([
    {path: 'a.txt', type: 'file', size: 5, mode: '640', modified: '2024-03-15T17:30:00+05:30'},
    {path: 'folder', type: 'directory', size: null},
    {path: 'link', type: 'symlink', link_target: '/nowhere'},
  ])
  expect(await box.text('list_directory', {}, options)).toMatch(
    /^3 entries in \.\na\.txt \(5 B, 640, 2024-03-15 17:30\)\nfolder\/ \(.*\)\nlink -> \/nowhere\n$/,
  )
})

test('recurses, but into neither links nor .git', async () => {
  const box = repository({'a/b/c': '', '.dot': '', loop: {link: '.'}})
  expect(await paths(box, {recursive: true})).toEqual(['a', 'a/b', 'a/b/c', 'loop'])
  expect(await paths(box, {recursive: true, hidden: true})).toEqual(['.dot', '.git', 'a', 'a/b', 'a/b/c', 'loop'])
  expect(await paths(box, {max_depth: 2})).toEqual(['a', 'a/b', 'loop'])
})

test.each(['org', '.org', '*.org', 'ORG', 'txt, org'])('filters by the extension %s', async (filter_extension) => {
  const box = sandbox({'a.org': '', borg: '', 'c.org/d.Org': ''})
  expect(await paths(box, {filter_extension, recursive: true})).toEqual(['a.org', 'c.org/d.Org'])
})

test('says what it left out', async () => {
  const box = sandbox({'closed/a': '', 'server.pem': ''})
  writeFileSync(Buffer.concat([Buffer.from(box.path('caf')), Buffer.from([0xe9])]), '')
  chmodSync(box.path('closed'), 0)
  const {data, warnings} = await box.call('list_directory', {recursive: true}, {through: UNPRIVILEGED})
  expect(data.entries.map(({path}) => path)).toEqual(['closed'])
  expect(warnings).toEqual([expect.stringContaining('not UTF-8'), 'Could not list closed (EACCES).', WITHHELD])
})

test('tells an empty folder from an offset past the end', async () => {
  expect((await sandbox().call('list_directory')).summary).toBe('no entries in ., hidden ones aside')
  expect((await sandbox({a: ''}).call('list_directory', {offset: 5})).summary).toContain(
    'nothing at offset 5: the total is 1 entry',
  )
})

test('its text has paths that can be passed back', async () => {
  expect(await sandbox({'sub/a': ''}).text('list_directory', {path: 'sub'})).toMatch(/\nsub\/a \(/)
})
