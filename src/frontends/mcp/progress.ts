import type {ProgressToken, ServerNotification} from '@modelcontextprotocol/sdk/types.js'

/** Well within the ten seconds that the least patient client waits. */
const INTERVAL_SECONDS = 2

/** Tells a client that has asked for progress that the call goes on. Returns the function that stops that. */
export function reportProgress(
  tool: string,
  progressToken: ProgressToken | undefined,
  send: (notification: ServerNotification) => Promise<void>,
): () => void {
  if (progressToken === undefined) return () => {}
  let seconds = 0
  const timer = setInterval(() => {
    seconds += INTERVAL_SECONDS
    const params = {progressToken, progress: seconds, message: `${tool} has run for ${seconds} s`}
    send({method: 'notifications/progress', params}).catch(() => {})
  }, INTERVAL_SECONDS * 1000)
  return () => clearInterval(timer)
}
