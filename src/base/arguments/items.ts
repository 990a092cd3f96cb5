// Errors about the items of a list. A caller hears of all its bad items at once, and so needs only one more call.
import {ToolError, toToolError} from '../errors.ts'
import {count} from '../wording.ts'

/** An error is never cut to the budget, so later items are only named. */
const MAX_EXPLAINED = 10

export class ItemErrors {
  readonly #found: {index: number; error: ToolError}[] = []

  constructor(private readonly list: string) {}

  add(index: number, error: ToolError): void {
    this.#found.push({index, error})
  }

  /** The code and the details are those of the first item. `details.errors` lists them all. */
  throwIfAny(): void {
    const [first, ...others] = this.#found
    if (!first) return
    const {code, message, hint, details} = first.error
    const errors = this.#found.map(({index, error}, place) => ({
      index,
      code: error.code,
      ...(place < MAX_EXPLAINED && {message: error.message}),
    }))
    const more = others.length > 0 ? ` (and ${count(others.length, 'more is', 'more are')} bad)` : ''
    throw new ToolError(code, `${this.list}[${first.index}]: ${message}${more}`, hint + this.#describeOthers(), {
      ...details,
      index: first.index,
      errors,
    })
  }

  #describeOthers(): string {
    const lines = this.#found
      .slice(1, MAX_EXPLAINED)
      .map(({index, error}) => `${this.list}[${index}]: ${error.code}: ${error.message}. ${error.hint}`)
    const rest = this.#found.slice(MAX_EXPLAINED)
    for (const code of new Set(rest.map(({error}) => error.code))) {
      const indexes = rest.filter(({error}) => error.code === code).map(({index}) => index)
      lines.push(`${this.list}[${indexes.join(', ')}]: ${code}`)
    }
    if (lines.length === 0) return ''
    return `\n${lines.join('\n')}\nNothing was done. Mend these, and send the whole list again.`
  }
}

/** Converts each item of the list with this name. A bad item does not stop it, so that the error can name them all. */
export function mapItems<Item, Result>(list: string, items: Item[], convert: (item: Item) => Result): Result[] {
  const errors = new ItemErrors(list)
  const results: Result[] = []
  for (const [index, item] of items.entries()) {
    try {
      results.push(convert(item))
    } catch (error) {
      errors.add(index, toToolError(error))
    }
  }
  errors.throwIfAny()
  return results
}
