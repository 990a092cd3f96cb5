import {expect, test} from 'vitest'
import {inSlices} from '../../src/base/paging/slices.ts'

const ITEMS = Array.from({length: 1000}, (_, index) => index)

test('slices hold every item, in order', async () => {
  const seen = []
  for await (const slice of inSlices([ITEMS, [], [1000]], new AbortController().signal)) seen.push(...slice)
  expect(seen).toEqual([...ITEMS, 1000])
})

test('a signal stops them within a batch', async () => {
  const controller = new AbortController()
  const slices = inSlices([ITEMS], controller.signal)
  await slices.next()
  controller.abort(new Error('too late'))
  await expect(slices.next()).rejects.toThrow('too late')
})
