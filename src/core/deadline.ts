import {ToolError} from './errors.ts'

export interface Deadline {
  signal: AbortSignal
  wrapUp: AbortSignal
}

const WRAP_UP_SHARE = 0.2
const MAX_WRAP_UP_MS = 2000

/** Runs the work until the deadline or the caller's cancellation, and ends whatever it leaves running. */
export async function withDeadline<T>(
  seconds: number,
  cancel: AbortSignal,
  work: (deadline: Deadline) => Promise<T>,
): Promise<T> {
  const timeout = (): ToolError =>
    new ToolError('timeout', `No answer within ${seconds} s`, 'Narrow the call, or ask the user to raise the timeout.')
  const cancellation = (): ToolError =>
    new ToolError('cancelled', 'The call was cancelled', 'Do not repeat it unasked.')
  if (cancel.aborted) throw cancellation()

  const end = new AbortController()
  const wrapUp = new AbortController()
  const stop = (reason: unknown): void => {
    end.abort(reason)
    wrapUp.abort(reason)
  }
  const onCancel = (): void => stop(cancellation())
  const milliseconds = seconds * 1000
  const timers = [
    setTimeout(() => wrapUp.abort(timeout()), milliseconds - Math.min(milliseconds * WRAP_UP_SHARE, MAX_WRAP_UP_MS)),
    setTimeout(() => stop(timeout()), milliseconds),
  ]
  cancel.addEventListener('abort', onCancel)
  try {
    return await new Promise<T>((resolve, reject) => {
      end.signal.addEventListener('abort', () => reject(end.signal.reason))
      work({signal: end.signal, wrapUp: wrapUp.signal}).then(resolve, reject)
    })
  } finally {
    for (const timer of timers) clearTimeout(timer)
    cancel.removeEventListener('abort', onCancel)
    onCancel()
  }
}
