// What a call can ask of the daemon about jobs. All else is read from their folders.
import {defineOperation} from '../../../services/daemon/resident.ts'
import type {SandboxLaunch} from './run.ts'

export const RESIDENT_NAME = 'shell jobs'

/** The result is why the sandbox has not started, or null. To repeat it starts nothing again. */
export const START_JOB = defineOperation<{home: string; launch: SandboxLaunch; minutes: number}, string | null>(
  'shell/start',
)

/** It answers when they have ended. */
export const STOP_JOBS = defineOperation<{ids: string[]}, null>('shell/stop')
