import type {Server} from '@modelcontextprotocol/sdk/server/index.js'
import type {ElicitRequestFormParams} from '@modelcontextprotocol/sdk/types.js'
import type {Asker, Prompt} from '../../services/access/prompt.ts'

/** The SDK would give up on the user after a minute. */
const A_DAY_MS = 86_400_000

/** Asks the user through the client. For an approval, accepting the form is the answer. */
export const askByElicitation =
  (server: Server): Asker =>
  async (prompt, signal) => {
    const message = [prompt.question, prompt.detail].filter(Boolean).join('\n\n')
    const {action, content} = await server.elicitInput(
      {message, requestedSchema: formOf(prompt)},
      {signal, timeout: A_DAY_MS},
    )
    if (action !== 'accept') return null
    if (prompt.kind === 'approval') return 'yes'
    return typeof content?.answer === 'string' ? content.answer : null
  }

function formOf({kind, choices}: Prompt): ElicitRequestFormParams['requestedSchema'] {
  if (kind === 'approval') return {type: 'object', properties: {}}
  const listed = choices.length > 0 && {
    enum: choices.map(({value}) => value),
    enumNames: choices.map(({label}) => label),
  }
  return {type: 'object', properties: {answer: {type: 'string', title: 'Answer', ...listed}}, required: ['answer']}
}
