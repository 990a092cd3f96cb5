import {json} from 'node:stream/consumers'
import {serve} from '../support/web-server.js'

/** As `modelServer`, but it answers in server-sent events, with the arguments of each call in two parts. */
export async function streamingServer(calls) {
  const requests = []
  const callDeltas = calls.flatMap(([name, args], index) => {
    const [first, ...rest] = JSON.stringify(args)
    return [
      {tool_calls: [{index, id: `call_${index}`, type: 'function', function: {name, arguments: first}}]},
      {tool_calls: [{index, function: {arguments: rest.join('')}}]},
    ]
  })
  const {host} = await serve(async (request, response) => {
    requests.push(await json(request))
    const isFirst = requests.length === 1
    const deltas = isFirst ? callDeltas : [{content: 'do'}, {content: 'ne'}]
    const choices = [...deltas.map((delta) => ({delta})), {delta: {}, finish_reason: isFirst ? 'tool_calls' : 'stop'}]
    response.setHeader('content-type', 'text/event-stream')
    for (const choice of choices) response.write(`data: ${JSON.stringify({choices: [{index: 0, ...choice}]})}\n\n`)
    response.end('data: [DONE]\n\n')
  })
  const resultOf = (_, index) =>
    requests[1].messages.find(({tool_call_id}) => tool_call_id?.endsWith(`call_${index}`)).content
  return {host, requests, results: () => calls.map(resultOf)}
}
