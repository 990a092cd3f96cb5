// Tools and replies in the protocol's terms.
import {readFileSync} from 'node:fs'
import type {CallToolResult, Tool} from '@modelcontextprotocol/sdk/types.js'
import type {Reply} from '../../base/envelope.ts'
import {textView} from '../../base/text-view.ts'
import type {CatalogueEntry} from '../catalogue/listing.ts'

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
  const images = reply.attachments.map(
    ({path, mediaType}) => ({type: 'image', mimeType: mediaType, data: readFileSync(path, 'base64')}) as const,
  )
  const text = textView(reply).toWellFormed() + (images.length > 0 ? 'The image is attached.\n' : '')
  return {structuredContent: {...envelope}, isError: !envelope.ok, content: [{type: 'text', text}, ...images]}
}
