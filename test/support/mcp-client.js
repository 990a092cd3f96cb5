import {pathToFileURL} from 'node:url'
import {Client} from '@modelcontextprotocol/sdk/client/index.js'
import {StdioClientTransport} from '@modelcontextprotocol/sdk/client/stdio.js'
import {ElicitRequestSchema, ListRootsRequestSchema} from '@modelcontextprotocol/sdk/types.js'
import {onTestFinished} from 'vitest'
import {BIN} from './sandbox.js'

/** The SDK's client, connected to `gtools mcp`. It has the capabilities for which it is given functions. */
export async function mcpClient(box, {flags = [], roots, elicit, cwd = box.project, name = 'test', through = []} = {}) {
  const capabilities = {...(roots && {roots: {listChanged: true}}), ...(elicit && {elicitation: {}})}
  const client = new Client({name, version: '1'}, {capabilities})
  if (roots)
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots().map((root) => ({uri: root.includes('://') ? root : pathToFileURL(root).href})),
    }))
  if (elicit) client.setRequestHandler(ElicitRequestSchema, ({params}) => elicit(params))
  client.errors = []
  client.onerror = (error) => client.errors.push(error)
  const [command, ...args] = [...through, process.execPath, BIN, 'mcp', ...flags]
  await client.connect(new StdioClientTransport({command, args, cwd, env: box.env, stderr: 'ignore'}))
  onTestFinished(() => client.close())
  return Object.assign(client, {
    names: async () => (await client.listTools()).tools.map(({name}) => name),
    envelope: async (name, args) => (await client.callTool({name, arguments: args})).structuredContent,
  })
}
