import {setTimeout as sleep} from 'node:timers/promises'
import type {Warn} from '../../../base/answer.ts'
import type {Deadline} from '../../../base/deadline.ts'
import {toToolError} from '../../../base/errors.ts'
import type {Bridge} from '../../../services/emacs/bridge.ts'
import type {BabelRun} from './run.ts'
import type {OrgSource} from './source.ts'

/** Once the results are written, no deadline ends the wait. Past the soft deadline, there is only a moment left. */
const PATIENCE_MS = {usual: 10_000, late: 200}

const BUSY = 'Emacs is busy'

type ShowContext = Pick<Deadline, 'signal' | 'softDeadline'> & {bridge: Bridge; warn: Warn}

/** Has the user's Emacs show the last block that ran. The blocks have run, so nothing here fails the call. */
export async function showResults(
  {buffer, file}: OrgSource,
  {outcomes}: BabelRun,
  context: ShowContext,
): Promise<void> {
  const {bridge, warn} = context
  const last = [...outcomes].findLast(([, {status}]) => status !== 'skipped')
  if (!last || !bridge.exists) return
  const [block, {resultLine}] = last
  const request = {...(buffer === undefined ? {file} : {name: buffer}), line: resultLine ?? block.line}
  const obstacle = bridge.wasBusy
    ? BUSY
    : await Promise.race([
        bridge.callEmacs('babel-show', request).then(
          (isShown) => (isShown ? undefined : 'Emacs has no room for another window'),
          (error: unknown) => toToolError(error).message,
        ),
        waitUntilTooLate(context),
      ])
  if (obstacle) warn(`The results are not on the user's screen. ${obstacle}.`)
}

async function waitUntilTooLate({signal, softDeadline}: ShowContext): Promise<string> {
  const wait = (time: number, until: AbortSignal): Promise<void> =>
    sleep(time, undefined, {signal: until}).catch(() => {})
  await wait(PATIENCE_MS.usual, softDeadline)
  await wait(PATIENCE_MS.late, signal)
  return BUSY
}
