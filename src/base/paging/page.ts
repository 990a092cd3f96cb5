// Answers that come in pages. A tool collects a `Page` of candidates, and `pageable` pairs it with the way to word an
// answer. fit.ts then chooses how many of them fit the budget, and pieces.ts does the same job for text.
import type {Answer, Pageable, Warn} from '../answer.ts'
import {isToolError} from '../errors.ts'
import {count} from '../wording.ts'

/** Consecutive items of a longer sequence: the candidates for a page, or the page itself. */
export interface Page<Item> {
  items: Item[]
  offset: number
  /** Whether items follow. After `timeout`, any may be missing, and there is no telling where to continue. */
  rest: 'none' | 'more' | 'timeout'
  /** The length of the whole sequence, where that is known. */
  total?: number
  /** The sequence may lack items, so its length is only a lower bound. */
  isAtLeast?: boolean
}

/**
 * Lets the pipeline choose how many of the items to show. The call continues at the next offset, unless the answer
 * has its own `resume`.
 */
export function pageable<Item>(candidates: Page<Item>, answer: (page: Page<Item>) => Answer): Pageable {
  return {
    itemCount: candidates.items.length,
    withFirst(itemCount) {
      const isCut = itemCount < candidates.items.length && candidates.rest === 'none'
      const page = {...candidates, items: candidates.items.slice(0, itemCount), rest: isCut ? 'more' : candidates.rest}
      const {resume = {offset: page.offset + itemCount}, ...answered} = answer(page)
      return page.rest === 'more'
        ? {...answered, resume}
        : {...answered, truncated: answered.truncated || page.rest === 'timeout'}
    },
  }
}

export const pageOf = <Item>(all: Item[], offset: number, limit: number, total = all.length): Page<Item> => ({
  items: all.slice(offset, offset + limit),
  offset,
  rest: total > offset + limit ? 'more' : 'none',
  total,
})

/** Takes a page from items that arrive in order, and stops their source as soon as it is full. */
export async function takePage<Item>(
  source: AsyncIterable<Item>,
  {offset, limit}: {offset: number; limit: number},
  warn: Warn,
): Promise<Page<Item>> {
  const items: Item[] = []
  let seen = 0
  try {
    for await (const item of source) {
      if (items.length === limit) return {items, offset, rest: 'more'}
      if (seen++ >= offset) items.push(item)
    }
    return {items, offset, rest: 'none', total: seen}
  } catch (error) {
    tolerateTimeout(error, items.length > 0, warn)
    return {items, offset, rest: 'more'}
  }
}

/** A read that meets its deadline with results in hand answers with them. Any other error is thrown on. */
export function tolerateTimeout(error: unknown, hasResults: boolean, warn: Warn): void {
  if (!hasResults || !isToolError(error, 'timeout')) throw error
  warn('The deadline came first, so this answer is incomplete. A narrower call will get further.')
}

/** "3 matches", "first 50 of 312 matches", "matches 51-100, more follow". A subject goes after the noun. */
export function describePage(
  {items, offset, rest, total, isAtLeast}: Page<unknown>,
  one: string,
  many = `${one}s`,
  subject = '',
): string {
  const shown = items.length
  const about = subject && ` ${subject}`
  const bound = isAtLeast ? 'at least ' : ''
  if (shown === 0 && offset === 0 && !isAtLeast) return `no ${many}${about}`
  if (shown === 0 && offset > 0)
    return `nothing at offset ${offset}${total === undefined ? '' : `: the total is ${bound}${count(total, one, many)}${about}`}`
  if (offset === 0 && rest === 'none') return `${bound}${count(shown, one, many)}${about}`
  const range = `${offset + 1}-${offset + shown}`
  if (total !== undefined && offset === 0) return `first ${shown} of ${bound}${total} ${many}${about}`
  if (total !== undefined) return `${many} ${range} of ${bound}${total}${about}`
  const ending = rest === 'timeout' ? 'stopped early' : 'more follow'
  if (offset > 0) return `${many} ${range}${about}, ${ending}`
  return `first ${shown === 1 ? one : `${shown} ${many}`}${about}, ${ending}`
}
