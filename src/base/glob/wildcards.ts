// Joins the parts of a glob into a regular expression that answers at once. With a plain `.*` for each star, a failing
// match tries every way to share the text among them, and `*a*a*a*a*a*a*a*a*a*a*a*a*b` never ends. But what lies between
// two wildcards may as well be taken where it first occurs, since that leaves the most for the rest. So each wildcard but
// the last stops there, and only the last has a choice.

/** What lies between two wildcards, as sources of regular expressions. */
export interface Part {
  source: string
  /** What the wildcard before it does not pass. By default, the source. */
  stop?: string
}

/** `step` is what a wildcard takes any number of: a character, or a folder with its slash. */
export function joinByWildcards(parts: Part[], step: string): string {
  const sources = parts.map(({source, stop = source}, index) => {
    if (index === 0) return source
    return index === parts.length - 1 ? `${step}*?${source}` : `(?:(?!${stop})${step})*?${source}`
  })
  return sources.join('')
}

/** The runs between separators. Several separators in a row count as one. */
export function splitAtWildcards<Item>(items: Item[], isWildcard: (item: Item) => boolean): Item[][] {
  const runs: Item[][] = [[]]
  for (const item of items) {
    const run = runs.at(-1) ?? []
    if (!isWildcard(item)) run.push(item)
    else if (run.length > 0 || runs.length === 1) runs.push([])
  }
  return runs
}
