import {surroundingsOf} from '../../src/base/surroundings.ts'

/** What the daemon's client needs of a call in this sandbox. `hurry` is the soft deadline, and `cancel` ends the call. */
export function daemonCall(box, env = {}) {
  const end = new AbortController()
  const softDeadline = new AbortController()
  return {
    ...surroundingsOf(box.project, {...box.env, ...env}),
    signal: end.signal,
    softDeadline: softDeadline.signal,
    hurry: () => softDeadline.abort(),
    cancel: (reason) => end.abort(reason),
  }
}
