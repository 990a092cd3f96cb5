import {withEmacsOnPath} from './emacs.js'
import {sandbox} from './sandbox.js'

/** Hours east of Greenwich at which it is about noon, so that no test runs across midnight. */
const OFFSET = 12 - new Date().getUTCHours()

const noon = (days) => new Date(Date.now() + (OFFSET + days * 24) * 3_600_000)

/** The date so many days from today. */
export const day = (days) => noon(days).toISOString().slice(0, 10)

export const weekday = (days, form = 'long') => noon(days).toLocaleDateString('en', {weekday: form, timeZone: 'UTC'})

/** As Org writes it, with `rest` after the weekday. */
export const stamp = (days, rest = '') => `<${`${day(days)} ${weekday(days, 'short')} ${rest}`.trim()}>`

/** A sandbox whose Emacs agrees with `day`. */
export function orgSandbox(files) {
  const box = withEmacsOnPath(sandbox(files))
  box.env.TZ = `NOON${-OFFSET}`
  return box
}
