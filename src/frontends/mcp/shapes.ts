// Tools and replies in the protocol's terms.
import type {CallToolResult, Tool} from '@modelcontextprotocol/sdk/types.js'
import type {ParametersSchema} from '../../base/arguments/parameters.ts'
import type {Reply} from '../../base/envelope.ts'
import {textView} from '../../base/text-view.ts'
import {headAndTail} from '../../base/wording.ts'
import {DEFAULTS} from '../../services/config/options.ts'
import type {CatalogueEntry} from '../catalogue/listing.ts'
import type {ResultStyle} from './clients.ts'
import {readImages} from './images.ts'

const MAX_BYTES_PER_CHARACTER = 4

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

export const toMcpTool = ({name, description, parameters, effect}: CatalogueEntry, {form}: ResultStyle): Tool => ({
  name,
  description,
  inputSchema: withRequiredFirst(parameters),
  // A client refuses a result without structured content from a tool that has this.
  outputSchema: form === 'structured' ? ENVELOPE_SCHEMA : undefined,
  annotations: {
    // A client may run these unasked, and a URL can carry out whatever the model has read.
    readOnlyHint: effect === 'read',
    destructiveHint: effect === 'write' || effect === 'execute',
    openWorldHint: effect === 'network' || effect === 'execute',
  },
})

/** mcp.el takes as many of the first properties for required as `required` has names. */
function withRequiredFirst({properties, required}: ParametersSchema): Tool['inputSchema'] {
  const entries = Object.entries(properties).map(([name, schema]) => {
    const items = schema.items?.type === 'object' ? withRequiredFirst(schema.items) : schema.items
    return [name, {...schema, items}] as const
  })
  entries.sort(([a], [b]) => Number(required.includes(b)) - Number(required.includes(a)))
  return {type: 'object', properties: Object.fromEntries(entries), required}
}

export function toMcpResult(reply: Reply, {form, budget = DEFAULTS.budget}: ResultStyle): CallToolResult {
  const {images, note, warnings} = readImages(reply.envelope.attachments ?? [])
  const envelope = {...reply.envelope, warnings: [...reply.envelope.warnings, ...warnings]}
  const view = textView({...reply, envelope})
  // An error is not fitted to the budget, and may hold the whole preview of a change.
  const isTooLong = form === 'text' && !envelope.ok && Buffer.byteLength(view) > budget
  const shown = isTooLong ? headAndTail(view, Math.floor(budget / MAX_BYTES_PER_CHARACTER)) : view
  const text = shown.toWellFormed() + note
  return {
    structuredContent: form === 'structured' ? envelope : undefined,
    isError: !envelope.ok,
    content: [{type: 'text', text}, ...images],
  }
}
