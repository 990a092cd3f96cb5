// Tools and replies in the protocol's terms.
import {readFileSync} from 'node:fs'
import type {CallToolResult, Tool} from '@modelcontextprotocol/sdk/types.js'
import type {CatalogueEntry} from '../catalogue/catalogue.ts'
import type {Reply} from '../core/envelope.ts'
import {textView} from '../core/text-view.ts'

const ENVELOPE_SCHEMA = {
  type: 'object',
  properties: {
    ok: {type: 'boolean'},
    summary: {type: 'string'},
    truncated: {type: 'boolean'},
    warnings: {type: 'array', items: {type: 'string'}},
  },
  required: ['version', 'ok', 'tool', 'summary', 'data', 'truncated', 'next', 'warnings', 'error'],
} satisfies Tool['outputSchema']

export const toMcpTool = ({name, description, parameters, effect}: CatalogueEntry): Tool => ({
  name,
  description,
  inputSchema: {...parameters},
  outputSchema: ENVELOPE_SCHEMA,
  annotations: {
    // A client may run these unasked, and a URL can carry out whatever the model has read.
    readOnlyHint: effect === 'read',
    destructiveHint: effect === 'write' || effect === 'execute',
    openWorldHint: effect === 'network' || effect === 'execute',
  },
})

export function toMcpResult(reply: Reply): CallToolResult {
  const {envelope} = reply
  const result = {structuredContent: {...envelope}, isError: !envelope.ok}
  const {media_type: mimeType, path} = (envelope.data ?? {}) as {media_type?: unknown; path?: unknown}
  if (envelope.tool !== 'take_screenshot' || typeof mimeType !== 'string' || typeof path !== 'string')
    return {...result, content: [{type: 'text', text: textView(reply).toWellFormed()}]}
  const image = {type: 'image', mimeType, data: readFileSync(path, 'base64')} as const
  return {...result, content: [{type: 'text', text: `${textView(reply)}The image is attached.\n`}, image]}
}
