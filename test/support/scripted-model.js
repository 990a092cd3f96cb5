// A model on loopback that speaks the dialects of gptel's back ends, with streaming or without.
import {json} from 'node:stream/consumers'
import {crc32} from 'node:zlib'
import {serve} from './web-server.js'

const inTwo = (text) => [text.slice(0, 3), text.slice(3)]

const int32 = (number) => Buffer.from(number.toString(16).padStart(8, '0'), 'hex')
const withChecksum = (...parts) => Buffer.concat([...parts, int32(crc32(Buffer.concat(parts)))])

/** One message of Amazon's binary event stream. */
function toAmazonEvent([type, payload]) {
  const headers = Object.entries({':message-type': 'event', ':content-type': 'application/json', ':event-type': type})
    .map(
      ([name, value]) => `${String.fromCharCode(name.length)}${name}\x07\0${String.fromCharCode(value.length)}${value}`,
    )
    .join('')
  const body = Buffer.from(headers + JSON.stringify(payload))
  return withChecksum(withChecksum(int32(body.length + 16), int32(headers.length)), body)
}

const geminiResponse = ({calls = [], text}) => ({
  candidates: [
    {
      finishReason: 'STOP',
      content: {role: 'model', parts: text ? [{text}] : calls.map(({name, args}) => ({functionCall: {name, args}}))},
    },
  ],
})

const ollamaResponse = ({calls, text = ''}) => ({
  done: true,
  message: {
    role: 'assistant',
    content: text,
    tool_calls: calls?.map(({name, args}) => ({function: {name, arguments: args}})),
  },
})

/**
 * Each has `whole` for a turn `{calls, text, isCut}`, and as a stream either server-sent `events` or a `stream` of another
 * type. `history` has the calls that a request tells of.
 */
const DIALECTS = {
  '/chat/completions': {
    whole: ({calls, text, isCut}) => ({
      choices: [
        {
          finish_reason: isCut ? 'length' : 'stop',
          message: {
            role: 'assistant',
            content: text ?? null,
            tool_calls: calls?.map(({id, name, json}) => ({id, type: 'function', function: {name, arguments: json}})),
          },
        },
      ],
    }),
    events: ({calls = [], text, isCut}) => [
      ...(text ? [{choices: [{delta: {content: text}}]}] : []),
      ...calls.flatMap(({id, name, json}, index) =>
        inTwo(json).map((part, at) => {
          const call = at ? {function: {arguments: part}} : {id, type: 'function', function: {name, arguments: part}}
          return {choices: [{delta: {tool_calls: [{index, ...call}]}}]}
        }),
      ),
      {choices: [{delta: {}, finish_reason: isCut ? 'length' : 'stop'}]},
      '[DONE]',
    ],
    history: ({messages}) => ({
      calls: messages.flatMap(({tool_calls = []}) =>
        tool_calls.map((call) => [call.id, JSON.parse(call.function.arguments)]),
      ),
      results: messages.filter(({role}) => role === 'tool').map(({tool_call_id, content}) => [tool_call_id, content]),
    }),
  },
  '/responses': {
    whole: ({calls = [], text, isCut}) => ({
      status: isCut ? 'incomplete' : 'completed',
      output: [
        ...(text ? [{type: 'message', role: 'assistant', content: [{type: 'output_text', text}]}] : []),
        ...calls.map(({id, name, json}) => ({type: 'function_call', call_id: id, name, arguments: json})),
      ],
    }),
    events: ({calls = [], text, isCut}) => [
      ...(text ? [{type: 'response.output_text.delta', delta: text}] : []),
      ...calls.map(({id, name, json}) => ({
        type: 'response.output_item.done',
        item: {type: 'function_call', call_id: id, name, arguments: json},
      })),
      isCut
        ? {
            type: 'response.incomplete',
            response: {status: 'incomplete', incomplete_details: {reason: 'max_output_tokens'}},
          }
        : {type: 'response.completed', response: {status: 'completed'}},
    ],
    history: ({input}) => ({
      calls: input
        .filter(({type}) => type === 'function_call')
        .map((call) => [call.call_id, JSON.parse(call.arguments)]),
      results: input.filter(({type}) => type === 'function_call_output').map(({call_id, output}) => [call_id, output]),
    }),
  },
  '/messages': {
    whole: ({calls = [], text, isCut}) => ({
      stop_reason: isCut ? 'max_tokens' : 'end_turn',
      content: [
        ...(text ? [{type: 'text', text}] : []),
        ...calls.map(({id, name, args}) => ({type: 'tool_use', id, name, input: typeof args === 'string' ? {} : args})),
      ],
    }),
    events: ({calls = [], text, isCut}) => [
      ...(text
        ? [{type: 'content_block_start', content_block: {type: 'text', text}}, {type: 'content_block_stop'}]
        : []),
      ...calls.flatMap(({id, name, json}) => [
        {type: 'content_block_start', content_block: {type: 'tool_use', id, name, input: {}}},
        ...inTwo(json).map((partial_json) => ({
          type: 'content_block_delta',
          delta: {type: 'input_json_delta', partial_json},
        })),
        {type: 'content_block_stop'},
      ]),
      {type: 'message_delta', delta: {stop_reason: isCut ? 'max_tokens' : 'end_turn'}},
    ],
    history({messages}) {
      const blocksOf = (kind) => messages.flatMap(({content}) => content).filter(({type}) => type === kind)
      return {
        calls: blocksOf('tool_use').map(({id, input}) => [id, input]),
        results: blocksOf('tool_result').map(({tool_use_id, content}) => [tool_use_id, content]),
      }
    },
  },
  ':generateContent': {whole: geminiResponse},
  ':streamGenerateContent': {stream: (turn) => ['application/json', JSON.stringify([geminiResponse(turn)])]},
  '/api/chat': {
    whole: ollamaResponse,
    stream: (turn) => ['application/x-ndjson', `${JSON.stringify(ollamaResponse(turn))}\n`],
  },
  '/converse': {
    whole: ({calls = [], text}) => ({
      output: {
        message: {
          role: 'assistant',
          content: text ? [{text}] : calls.map(({id, name, args}) => ({toolUse: {toolUseId: id, name, input: args}})),
        },
      },
    }),
  },
  '/converse-stream': {
    stream({calls = [], text}) {
      const blocks = text
        ? [{delta: {text}}]
        : calls.map(({id, name, json}) => ({start: {toolUse: {toolUseId: id, name}}, delta: {toolUse: {input: json}}}))
      const events = blocks.flatMap(({start, delta}, contentBlockIndex) => [
        ...(start ? [['contentBlockStart', {contentBlockIndex, start}]] : []),
        ['contentBlockDelta', {contentBlockIndex, delta}],
        ['contentBlockStop', {contentBlockIndex}],
      ])
      const all = [['messageStart', {role: 'assistant'}], ...events, ['messageStop', {stopReason: 'end_turn'}]]
      return ['application/vnd.amazon.eventstream', Buffer.concat(all.map(toAmazonEvent))]
    },
  },
}

const toEvent = (event) =>
  `${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`

/**
 * Gives one of `turns` for each request, and after them says "done". A turn is a list of calls `[name, arguments]`, a
 * text, or null for a response that never comes. Arguments that are a string are sent as they are, and end the turn as
 * if the model had run out of tokens. `breakOff` may end a streamed response after its first event.
 */
export async function scriptedModel(turns, {idOf = (round, index) => `call_${round}_${index}`, breakOff} = {}) {
  const requests = []
  const headers = []
  let dialect
  const {host} = await serve(async (request, response) => {
    dialect = Object.entries(DIALECTS).find(([path]) => request.url.endsWith(path))[1]
    const body = await json(request)
    const round = requests.push(body) - 1
    headers.push(request.headers)
    const script = round < turns.length ? turns[round] : 'done'
    if (script === null) return
    const toCall = ([name, args], index) => ({
      id: idOf(round, index),
      name,
      args,
      json: typeof args === 'string' ? args : JSON.stringify(args),
    })
    const turn =
      typeof script === 'string'
        ? {text: script}
        : {calls: script.map(toCall), isCut: typeof script.at(-1)[1] === 'string'}
    if (dialect.stream && (body.stream || !dialect.whole)) {
      const [type, bytes] = dialect.stream(turn)
      return response.setHeader('content-type', type).end(bytes)
    }
    response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json')
    if (breakOff) return response.write(toEvent(dialect.events(turn)[0]), () => breakOff(response))
    response.end(body.stream ? dialect.events(turn).map(toEvent).join('') : JSON.stringify(dialect.whole(turn)))
  })
  const history = () => dialect.history(requests.at(-1))
  return {host, requests, headers, history, results: () => history().results.map(([, text]) => text)}
}
