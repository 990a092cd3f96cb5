import {count} from '../../../base/wording.ts'
import {RESIDENT_NAME as LANGUAGE_SERVERS} from '../../../features/code/protocol/operations.ts'
import {RESIDENT_NAME as BABEL_SESSIONS} from '../../../features/org/babel/sessions/protocol.ts'
import {RESIDENT_NAME as SHELL_JOBS} from '../../../features/shell/jobs/protocol.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {stopDaemon} from '../../../services/daemon/client.ts'

export default defineTool({
  name: 'daemon_stop',
  description:
    'End the daemon, with its language servers, shell jobs and Babel sessions. The next call that needs it starts it again.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {},
  examples: [{title: 'End the daemon', argv: []}],

  async run(_args, context) {
    const daemon = await stopDaemon(context)
    if (!daemon) return {summary: 'no daemon was running', data: {stopped: false, servers: 0, jobs: 0}, content: ''}
    const servers = daemon.processes[LANGUAGE_SERVERS] ?? []
    const jobs = daemon.processes[SHELL_JOBS] ?? []
    const jobsNote = jobs.length > 0 ? `, and ${count(jobs.length, 'job')}` : ''
    const sessions = daemon.processes[BABEL_SESSIONS] ?? []
    const sessionsNote = sessions.length > 0 ? `, and ${count(sessions.length, 'Babel session')}` : ''
    return {
      summary: `stopped the daemon and ${count(servers.length, 'server')}${jobsNote}${sessionsNote}`,
      data: {stopped: true, servers: servers.length, jobs: jobs.length},
      content: '',
    }
  },
})
