import {text} from '../../core/arguments/parameters.ts'
import {defineTool} from '../../core/command/tool-command.ts'
import {questionOf} from '../../core/transcript/log.ts'
import {appendRecord, TRANSCRIPT_VERSION} from '../../core/transcript/store.ts'
import type {Refusal} from '../../transcript/read.ts'

export default defineTool({
  name: 'refuse',
  description: 'Note in the transcript that the user refused a call. This is for a client that asks the user itself.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {token: text('From approval_required', {required: true})},
  examples: [{title: 'Note a refusal', argv: ['4f1c9a']}],

  async run({token}, {conversation, config}) {
    const isLogged = conversation !== null && config.transcript?.enabled !== false
    const refusal: Refusal = {version: TRANSCRIPT_VERSION, question: questionOf(token), decision: 'refused'}
    if (isLogged) appendRecord(conversation, refusal)
    return {summary: isLogged ? 'noted the refusal' : 'no transcript is kept', data: {logged: isLogged}, content: ''}
  },
})
