import fc from 'fast-check'
import {expect, test} from 'vitest'
import {rebase} from '../../../src/features/edit/merge.ts'

const apply = (text, splices) =>
  splices
    .toReversed()
    .reduce((result, splice) => result.slice(0, splice.start) + splice.text + result.slice(splice.end), text)

test('results and typing at any places both survive, and typing always does', () => {
  const lines = fc.array(fc.record({isTyped: fc.boolean(), hasResult: fc.boolean()}), {maxLength: 12})
  const property = fc.property(lines, (plan) => {
    const textOf = (typing, results) =>
      plan
        .map(
          ({isTyped, hasResult}, n) =>
            `line ${n}${typing && isTyped ? ' 😀' : ''}\n${results && hasResult ? `: ${n}\n` : ''}`,
        )
        .join('')
    const {splices, dropped} = rebase(textOf(false, false), textOf(false, true), textOf(true, false))
    expect([apply(textOf(true, false), splices), dropped]).toEqual([textOf(true, true), 0])
  })
  fc.assert(property, {seed: 1})
})

test.each([
  ['a\n', 'a\nresult\n', 'a\ntyped', 'a\nresult\ntyped', 0],
  ['a\nold\n', 'a\nnew\n', 'a\nold!\n', 'a\nold!\n', 1],
  ['x\na\nb\n', 'x\na\nresult\nb\n', 'x\n', 'x\n', 1],
])('%j, with results %j and typed to %j', (base, ours, theirs, merged, lost) => {
  const {splices, dropped} = rebase(base, ours, theirs)
  expect([apply(theirs, splices), dropped]).toEqual([merged, lost])
})
