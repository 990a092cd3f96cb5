import {count} from '../../../base/wording.ts'
import {RESIDENT_NAME as LANGUAGE_SERVERS} from '../../../features/code/protocol/operations.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import {stopDaemon} from '../../../services/daemon/client.ts'

export default defineTool({
  name: 'daemon_stop',
  description: 'End the daemon and its language servers. The next call that needs them starts them again.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {},
  examples: [{title: 'End the daemon', argv: []}],

  async run(_args, context) {
    const daemon = await stopDaemon(context)
    if (!daemon) return {summary: 'no daemon was running', data: {stopped: false, servers: 0}, content: ''}
    const servers = daemon.processes[LANGUAGE_SERVERS] ?? []
    return {
      summary: `stopped the daemon and ${count(servers.length, 'server')}`,
      data: {stopped: true, servers: servers.length},
      content: '',
    }
  },
})
