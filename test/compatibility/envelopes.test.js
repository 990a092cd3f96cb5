// An answer may gain keys, and its summary, warnings, message and hint may be reworded.
import {describe, expect, test} from 'vitest'
import {mcpClient} from '../support/mcp-client.js'
import {expectToAccept, RELEASES, replay} from './support/releases.js'
import {sandbox} from './support/sandbox.js'

describe.each(RELEASES)('the answers of $version', (release) => {
  test('commands give the same envelopes', async () => {
    const box = sandbox()
    const {files, calls} = release.json('envelopes.json', box)
    await replay(box.write(files), calls)
  })

  test('the MCP server lists the same tools, and gives the same results', async () => {
    const box = sandbox()
    const {files, flags, server, tools, outputSchema, calls} = release.json('mcp.json', box)
    const catalogue = release.json('catalogue.json').tools
    const client = await mcpClient(box.write(files), {flags})
    expect(client.getServerVersion().name).toBe(server)

    const listed = (await client.listTools()).tools
    for (const {name, annotations} of tools) {
      const today = listed.find((tool) => tool.name === name)
      expect(today, name).toMatchObject({
        description: expect.any(String),
        annotations,
        outputSchema: {...outputSchema, required: expect.arrayContaining(outputSchema.required)},
      })
      // Over MCP, arguments are always given by name.
      expectToAccept(today.inputSchema, catalogue.find((tool) => tool.name === name).parameters, name, {
        isOrdered: false,
      })
    }

    for (const {request, result} of calls) {
      const today = await client.callTool(request)
      expect(today).toMatchObject(result)
      expect(today.content[0].text).toContain(today.structuredContent.summary)
    }
  })
})
