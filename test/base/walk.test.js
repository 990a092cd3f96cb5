import {mkdirSync, readdirSync, writeFileSync} from 'node:fs'
import {expect, test} from 'vitest'
import {byName, FolderWalk} from '../../src/base/walk.ts'
import {readTree} from '../../src/services/changes/tree.ts'
import {sandbox} from '../support/sandbox.js'

test('a walk visits what was entered right after its folder, and lists no other folder', () => {
  const {project} = sandbox({'a/b/c': '', 'a.txt': '', 'skipped/d': '', z: ''})
  const listed = []
  const walk = new FolderWalk(project, (folder) => {
    listed.push(folder.slice(project.length))
    return readdirSync(folder, {withFileTypes: true}).sort(byName)
  })
  const visited = []
  for (const {path, entry, depth} of walk) {
    visited.push(`${depth} ${path.slice(project.length)}`)
    if (entry.isDirectory() && entry.name !== 'skipped') walk.enter(path)
  }
  expect(visited).toEqual(['1 /a', '2 /a/b', '3 /a/b/c', '1 /a.txt', '1 /skipped', '1 /z'])
  expect(listed).toEqual(['', '/a', '/a/b'])
})

test('a tree comes in the order of its bytes, also where a name is not UTF-8', async () => {
  const box = sandbox({'é/😀': '', 'é/\uff21': '', 'é/link': {link: '..'}})
  const odd = Buffer.concat([Buffer.from(box.path('é/')), Buffer.from([0x2f, 0xff])])
  mkdirSync(odd)
  writeFileSync(Buffer.concat([odd, Buffer.from('/in')]), '')
  const suffixes = (await readTree(box.path('é'), new AbortController().signal)).entries.map(({suffix}) => suffix)
  expect(suffixes).toEqual(['', '/link', '/\uff21', '/😀', '/\ufffd', '/\ufffd/in'])
})
