// A change can touch any number of files. Its lists keep to the budget, also in its data, which no text view shows.

import {listSome} from '../../base/wording.ts'

/** The lines count from 1. */
export type LineRange = [first: number, last: number]

/** Such as "lines 3-4, 9". */
export function describeLines(lines: LineRange[], most?: number): string {
  const ranges = lines.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`))
  return `${ranges.length === 1 && !ranges[0]?.includes('-') ? 'line' : 'lines'} ${listSome(ranges, most)}`
}

/** The most items that each list may keep for all of them together to fit the budget as JSON. It is at least one. */
export function lengthToFit(lists: unknown[][], budget: number): number {
  let bytes = 0
  let length = 0
  for (let longer = lists; longer.length > 0; length++) {
    longer = longer.filter((list) => list.length > length)
    for (const list of longer) bytes += Buffer.byteLength(JSON.stringify(list[length])) + 1
    if (bytes > budget) break
  }
  return Math.max(1, length)
}

export const listsIn = (data: object): unknown[][] => Object.values(data).filter(Array.isArray)

/** Beside a list that is cut, such as `files`, `files_left_out` counts the rest. */
export function cutLists<Data extends object>(data: Data, length: number): Data {
  const cuts = longLists(data, length).flatMap(([key, list]) => [
    [key, list.slice(0, length)],
    [`${key}_left_out`, list.length - length],
  ])
  return {...data, ...Object.fromEntries(cuts)}
}

export const describeCuts = (data: object, length: number): string[] =>
  longLists(data, length).map(([key, list]) => `data.${key} has only the first ${length} of ${list.length}.`)

const longLists = (data: object, length: number): [string, unknown[]][] =>
  Object.entries(data).filter(([, value]) => Array.isArray(value) && value.length > length)
