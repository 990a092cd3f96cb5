import type {Surroundings} from '../../../../base/surroundings.ts'
import type {DaemonContext} from '../../../../services/daemon/client.ts'
import {STOP_SESSIONS} from './protocol.ts'
import {readRecord, recordFilesIn, recordsFolder} from './record.ts'

/** Ends the sessions of the conversation, or without one all, and returns how many there were. */
export async function stopSessions(context: DaemonContext & Pick<Surroundings, 'conversation'>): Promise<number> {
  const {conversation, folders} = context
  const hasAny = recordFilesIn(recordsFolder(folders))
    .map(readRecord)
    .some((record) => record && !record.ending && (conversation === null || record.conversation === conversation))
  // The daemon of an earlier release has no sessions, and would refuse the question.
  if (!hasAny) return 0
  const {callDaemonIfRunning} = await import('../../../../services/daemon/client.ts')
  return (await callDaemonIfRunning(STOP_SESSIONS, {conversation}, context)) ?? 0
}
