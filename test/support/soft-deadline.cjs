// Preloaded into gtools. On SIGUSR2 the soft deadline of a long call comes at once, so no test has to wait for it.
const {setTimeout: realSetTimeout} = globalThis
let softDeadline

globalThis.setTimeout = (callback, delay, ...args) => {
  if (delay > 60_000) softDeadline ??= callback
  return realSetTimeout(callback, delay, ...args)
}

process.on('SIGUSR2', () => softDeadline())
