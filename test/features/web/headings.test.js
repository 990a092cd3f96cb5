import {expect, test} from 'vitest'
import {headingsOf} from '../../../src/features/web/headings.ts'

test('the outline keeps the top headings, however many deeper ones lie between them', () => {
  const section = `# Top\n${'## Deep\n'.repeat(10_000)}`
  expect(headingsOf(section.repeat(3), 0, 100).map(({offset}) => offset / section.length)).toEqual([0, 1, 2])
})

test('a heading of any length is cut', () => {
  expect(headingsOf(`# ${'['.repeat(5_000_000)}`, 0, 1000)).toEqual([{level: 1, text: `${'['.repeat(80)}…`, offset: 0}])
})
