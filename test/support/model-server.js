import {json} from 'node:stream/consumers'
import {serve} from './web-server.js'

/** An OpenAI-style server on loopback. It asks for the given tool calls, and says "done" once it has their results. */
export async function modelServer(calls) {
  const requests = []
  const {host} = await serve(async (request, response) => {
    requests.push(await json(request))
    const tool_calls = calls.map(([name, args], index) => ({
      id: `call_${index}`,
      type: 'function',
      function: {name, arguments: JSON.stringify(args)},
    }))
    const choice =
      requests.length === 1
        ? {message: {role: 'assistant', content: null, tool_calls}, finish_reason: 'tool_calls'}
        : {message: {role: 'assistant', content: 'done'}, finish_reason: 'stop'}
    response.setHeader('content-type', 'application/json')
    response.end(JSON.stringify({choices: [{index: 0, ...choice}]}))
  })

  return {
    host,
    requests,
    /** What the model was told, in the order of its calls. */
    results: () =>
      calls.map(
        (_, index) => requests[1].messages.find(({tool_call_id}) => tool_call_id?.endsWith(`call_${index}`)).content,
      ),
  }
}
