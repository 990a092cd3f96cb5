// `npm run test:quick` starts no process. A test that comes to need one is skipped there, and reported as skipped.
import {TestRunner} from 'vitest'

export const IS_QUICK = process.env.MODE === 'quick'

export function needsProcess() {
  if (IS_QUICK) TestRunner.getCurrentTest().context.skip('it needs a process')
}
