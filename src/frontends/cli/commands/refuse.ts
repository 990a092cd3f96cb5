import {text} from '../../../base/arguments/parameters.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import type {Refusal} from '../../../services/transcript/read.ts'
import {appendRecord, questionOf, TRANSCRIPT_VERSION} from '../../../services/transcript/store.ts'

export default defineTool({
  name: 'refuse',
  description: 'Note in the transcript that the user refused a call. This is for a client that asks the user itself.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {token: text('From approval_required', {required: true})},
  examples: [{title: 'Note a refusal', argv: ['4f1c9a']}],

  async run({token}, {conversation, config, env, folders}) {
    const isLogged = conversation !== null && config.transcript?.enabled !== false
    const refusal: Refusal = {version: TRANSCRIPT_VERSION, question: questionOf(token, env), decision: 'refused'}
    if (isLogged) appendRecord(folders, conversation, refusal)
    return {summary: isLogged ? 'noted the refusal' : 'no transcript is kept', data: {logged: isLogged}, content: ''}
  },
})
