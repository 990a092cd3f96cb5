import {existsSync, readFileSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {Client} from '@modelcontextprotocol/sdk/client/index.js'
import {StdioClientTransport} from '@modelcontextprotocol/sdk/client/stdio.js'
import {BIN, report} from './measure.js'

const REFERENCE = fileURLToPath(new URL('../test/servers/node_modules/.bin/mcp-server-filesystem', import.meta.url))

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

async function connect(args, cwd) {
  const transport = new StdioClientTransport({command: process.execPath, args, cwd, env: process.env, stderr: 'ignore'})
  const client = new Client({name: 'bench', version: '1'})
  await client.connect(transport)
  await client.listTools()
  const megabytes = () => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${transport.pid}/status`, 'utf8'))[1]) / 1000
  return {client, megabytes, times: []}
}

/** The same small file, read through each server in turn by the SDK's client. gtools also writes its transcript. */
export async function mcp(folder) {
  if (!existsSync(REFERENCE)) return console.log('  skipped: run npm ci --prefix test/servers')
  const path = join(folder, 'notes.txt')
  writeFileSync(path, 'A line of ordinary length, in an ordinary file.\n'.repeat(20))
  const [ours, reference] = [await connect([BIN, 'mcp'], folder), await connect([REFERENCE, folder], folder)]
  const sizes = []
  for (let call = 1; call <= 20_000; call++) {
    for (const [server, name] of [
      [ours, 'read_file'],
      [reference, 'read_text_file'],
    ]) {
      const start = performance.now()
      if ((await server.client.callTool({name, arguments: {path}})).isError) throw new Error(`${name} failed`)
      server.times.push(performance.now() - start)
    }
    if (call % 100 === 0) sizes.push(ours.megabytes())
  }
  for (const {client} of [ours, reference]) await client.close()

  const [own, other] = [ours, reference].map(({times}) => median(times))
  report('read_file, against the reference', {
    value: own / other,
    limit: 1,
    unit: 'x',
    note: `${own.toFixed(2)} ms, reference ${other.toFixed(2)} ms`,
  })
  // The heap grows to its working size at first, and then saws up and down.
  const [earlier, later] = [sizes.slice(50, 100), sizes.slice(150)].map((part) => Math.max(...part))
  report('peak memory, 10,000 calls later', {
    value: later / earlier,
    limit: 1.1,
    unit: 'x',
    note: `${later.toFixed(0)} MB, before ${earlier.toFixed(0)} MB`,
  })
}
