// Errors that nothing has caught. One from the user's own code need not end the call.

let isExplained = (_error: unknown): boolean => false

/** `explain` returns whether it has dealt with the error. */
export function explainStrayErrors(explain: typeof isExplained): void {
  isExplained = explain
}

/** Replaces any earlier handler. */
export function onStrayError(handle: (error: unknown) => void): void {
  process.removeAllListeners('uncaughtException').on('uncaughtException', (error) => {
    if (!isExplained(error)) handle(error)
  })
}
