import {Client} from '@modelcontextprotocol/sdk/client/index.js'
import {StdioClientTransport} from '@modelcontextprotocol/sdk/client/stdio.js'
import {promised} from './scratch.js'

const FILES = {'notes.txt': 'one\ntwo\nthree\n', 'src/greet.ts': '// TODO: other languages\n', '.env': 'A=1\n'}

const EDIT = ['edit-file', 'notes.txt', '--old-text', 'two', '--new-text', 'deux']

const CALLS = [
  ['ok', ['read-file', 'notes.txt', '--max-lines', '2']],
  ['ok', ['read_file', '--input', '{"path":"notes.txt","start_line":-1}']],
  ['ok', ['search-in-files', 'TODO|FIXME', '--glob', '*.ts']],
  ['ok', ['search-in-files', 'o', '--mode', 'count']],
  ['ok', ['find-file-by-name', '*.ts']],
  ['ok', [...EDIT, '--dry-run']],
  ['ok', ['refuse', '4f1c9a']],
  ['ok', ['daemon-stop']],
  ['approval_required', [...EDIT, '--permission-mode', 'normal']],
  ['denied', EDIT, {GTOOLS_PERMISSION_MODE: 'plan'}],
  ['denied', ['read-file', '.env']],
  ['outside_roots', ['--root', 'src', 'read-file', 'notes.txt']],
  ['not_found', ['read-file', 'missing.txt']],
  ['no_match', ['edit-file', 'notes.txt', '--old-text', 'four', '--new-text', 'five']],
  ['invalid_input', ['read-file']],
  ['unknown_tool', ['no-such-command']],
]

const MCP_CALLS = [
  {name: 'read_file', arguments: {path: 'notes.txt', max_lines: 2}},
  {name: 'search_in_files', arguments: {pattern: 'TODO'}},
  {name: 'edit_file', arguments: {path: 'notes.txt', old_text: 'two', new_text: 'deux', dry_run: true}},
  {name: 'read_file', arguments: {path: 'missing.txt'}},
]

export async function recordEnvelopes(box) {
  box.write(FILES)
  box.keepJson('envelopes.json', {files: FILES, calls: await box.answers(CALLS)})
}

export async function recordMcp(box) {
  box.write(FILES)
  // These are there on any machine that runs the tests.
  const flags = ['--category', 'files,git,search,web']
  const client = new Client({name: 'recorder', version: '1'})
  const server = {command: process.execPath, args: [box.bin, 'mcp', ...flags], cwd: box.project, env: box.env}
  await client.connect(new StdioClientTransport(server))
  try {
    const {tools} = await client.listTools()
    const calls = []
    for (const request of MCP_CALLS) {
      const {content, structuredContent, ...rest} = await client.callTool(request)
      const result = {
        ...rest,
        content: content.map(({type}) => ({type})),
        structuredContent: promised(structuredContent),
      }
      calls.push({request, result})
    }
    box.keepJson('mcp.json', {
      files: FILES,
      flags,
      server: client.getServerVersion().name,
      // The input schemas are those of the catalogue, and all tools have the same output schema.
      tools: tools.map(({name, annotations}) => ({name, annotations})),
      outputSchema: tools[0].outputSchema,
      calls,
    })
  } finally {
    await client.close()
  }
}
