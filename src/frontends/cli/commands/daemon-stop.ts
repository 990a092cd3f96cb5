import {setTimeout as sleep} from 'node:timers/promises'
import {isRunning} from '../../../base/process/liveness.ts'
import {count} from '../../../base/wording.ts'
import {callDaemonIfRunning} from '../../../features/code/query.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'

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
    const daemon = await callDaemonIfRunning('stop', context)
    if (!daemon) return {summary: 'no daemon was running', data: {stopped: false, servers: 0}, content: ''}
    const servers = daemon.servers.flatMap(({pid}) => pid ?? [])
    while ([daemon.pid, ...servers].some((pid) => isRunning(pid))) await sleep(10, undefined, {signal: context.signal})
    return {
      summary: `stopped the daemon and ${count(servers.length, 'server')}`,
      data: {stopped: true, servers: servers.length},
      content: '',
    }
  },
})
