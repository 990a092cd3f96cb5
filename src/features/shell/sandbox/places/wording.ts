const MAX_LISTED = 8

/** A warning counts against the budget of its answer, so a long list is cut. */
export function listSome(items: string[]): string {
  const rest = items.length - MAX_LISTED
  return `${items.slice(0, MAX_LISTED).join(', ')}${rest > 0 ? ` and ${rest} more` : ''}`
}
