import {expect, test} from 'vitest'
import {sandbox} from '../support/sandbox.js'

test('calls from different folders and homes run side by side in one process', async () => {
  const boxes = ['one', 'two'].map((name) =>
    sandbox({'a.txt': `${name}\n`, 'one.txt': '', 'two.txt': ''}).configure({secrets: {add: [`${name}.txt`]}}),
  )
  const inEach = (...argv) => Promise.all(boxes.map((box) => box.runInProcess(argv)))
  expect((await inEach('read-file', '~/project/a.txt')).map(({data}) => data.lines[0].text)).toEqual(['one', 'two'])
  expect((await inEach('read-file', 'one.txt')).map(({error}) => error?.code)).toEqual(['denied', undefined])
  await inEach('write-file', 'new.txt', '--content', 'new')
  expect((await inEach('list-changes', '--all')).map(({data}) => data.total)).toEqual([1, 1])
})
