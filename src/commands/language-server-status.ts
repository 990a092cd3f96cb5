import {dirname} from 'node:path'
import {path} from '../base/arguments/parameters.ts'
import {cutToFit} from '../base/paging/pieces.ts'
import {entryAt, isWithin} from '../base/paths.ts'
import {byteSize, count, indented, inline} from '../base/wording.ts'
import {configuredServers, executableOf, handlesFile} from '../features/code/languages/projects.ts'
import {codeTool} from '../features/code/parameters.ts'
import {STATUS} from '../features/code/protocol/operations.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {callDaemonIfRunning} from '../services/daemon/client.ts'

export default defineTool({
  ...codeTool,
  name: 'language_server_status',
  description:
    'Show which language servers are installed and running, with their last errors. Call it when a code tool fails.',
  tags: ['code', 'extra'],
  effect: 'read',
  parameters: {path: path('Only those for this file or folder', {expects: 'file or folder'})},
  examples: [{title: 'Show the servers', argv: []}],

  async run({path}, context) {
    const {boundary} = context
    const isFile = path !== undefined && !entryAt(path.real)?.isDirectory()
    const folder = isFile ? dirname(path.real) : (path?.real ?? boundary.workingDirectory)
    const configured = configuredServers(context.config.lsp ?? {}, context.folders.home)
      .filter((spec) => !isFile || handlesFile(spec, path.real))
      .map((spec) => ({
        name: spec.name,
        extensions: Object.keys(spec.extensions),
        executable: executableOf(spec, context.env, folder) ?? null,
        install: spec.install ?? null,
      }))
    const daemon = await callDaemonIfRunning(STATUS, null, context)
    const servers = (daemon?.servers ?? [])
      .filter(({root, server}) => boundary.contains(root) && configured.some(({name}) => name === server))
      .filter(({root}) => !path || isWithin(root, path.real) || isWithin(path.real, root))
      .map((server) => ({...server, root: boundary.show(server.root)}))

    const lines = [
      ...configured.map(({name, extensions, executable, install}) => {
        const remedy = install ? `; to install: ${install}` : ''
        const state = executable ? 'installed' : `missing${remedy}`
        return `${name} (${extensions.join(' ')}): ${state}\n`
      }),
      ...servers.map(({server, root, state, health_message, memory_bytes, last_errors}) => {
        const faults = health_message === null ? last_errors : [health_message, ...last_errors]
        const memory = memory_bytes === null ? '' : `, ${byteSize(memory_bytes)}`
        return `${server} in ${inline(root)}: ${state}${memory}\n${faults.map(indented).join('')}`
      }),
    ]
    const installed = configured.filter(({executable}) => executable).length
    return cutToFit(lines.join(''), () => ({
      summary: `${installed} of ${count(configured.length, 'server')} installed, ${servers.filter(({pid}) => pid).length} running`,
      data: {configured, servers, daemon_pid: daemon?.daemonPid ?? null},
    }))
  },
})
