// Preloaded into gtools. Time stands still, so no timer fires however slow the machine is. On SIGUSR2 it leaps ahead:
// each timer that is set at that moment fires, and then the file CLOCK_MARK is written.
const {writeFileSync} = require('node:fs')

const NEVER = 2 ** 31 - 1
const {setTimeout: realSetTimeout, clearTimeout: realClearTimeout} = globalThis
const pending = new Map()

globalThis.setTimeout = (callback) => {
  const timer = realSetTimeout(callback, NEVER)
  pending.set(timer, callback)
  return timer
}

globalThis.clearTimeout = (timer) => {
  pending.delete(timer)
  realClearTimeout(timer)
}

process.on('SIGUSR2', () => {
  for (const [timer, callback] of [...pending]) {
    clearTimeout(timer)
    callback()
  }
  writeFileSync(process.env.CLOCK_MARK, '')
})
