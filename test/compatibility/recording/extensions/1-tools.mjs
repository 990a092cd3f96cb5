// Uses every key of a tool's definition, and all of its context.
import {readFileSync} from 'node:fs'

export default async (gtools) => {
  gtools.tools.register({
    name: 'word_count',
    description: 'Count the words in a file.',
    category: 'prose',
    tags: ['read', 'words'],
    effect: 'read',
    parameters: {type: 'object', properties: {file: {type: 'string', description: 'The file'}}, required: ['file']},
    paths: ['file'],
    execute: ({file}) => ({file, words: readFileSync(file, 'utf8').match(/\S+/g).length}),
    summary: (_args, result) => `${result.words} words`,
    display: {
      title: (call) => `Counted ${call.arguments.file}`,
      body: (call) => call.summary,
      compact: (call) => call.arguments.file,
    },
  })

  gtools.tools.register({
    name: 'echo_all',
    effect: 'read',
    parameters: {
      properties: {
        text: {type: 'string'},
        count: {type: 'integer', minimum: 1, maximum: 5, default: 2},
        ratio: {type: 'number'},
        loud: {type: 'boolean', default: false},
        tone: {type: 'string', enum: ['warm', 'cold']},
        words: {type: 'array', items: {type: 'string'}},
        pairs: {type: 'array', items: {type: 'object', properties: {name: {type: 'string'}}, required: ['name']}},
      },
    },
    summary: 'echoed',
    execute(args, {signal, cwd, conversation, warn}) {
      warn('This is only an echo.')
      return {args, cwd, conversation, aborted: signal.aborted, hasVersion: /^\d+\.\d+\.\d+/.test(gtools.version)}
    },
  })

  gtools.tools.register({
    name: 'answer_with',
    effect: 'read',
    parameters: {properties: {kind: {type: 'string'}}},
    execute({kind}) {
      if (kind === 'throw') throw new Error('It broke')
      const error = {content: 'It went wrong', isError: true}
      return {text: 'plain', verdict: {content: 'fine'}, error, list: [1, 2], number: 7, boolean: true, null: null}[
        kind
      ]
    },
  })

  gtools.tools.register({
    name: 'publish',
    parameters: {properties: {site: {type: 'string'}}, required: ['site']},
    modes: ['normal', 'apply', 'yolo'],
    permissionDefaults: {apply: 'allow', yolo: 'deny'},
    approvalPatterns: ({site}) => [`publish ${site}`],
    paths: ({site}) => [`${site}.html`],
    preflight({site}, {cwd}) {
      if (site === 'thrown') throw new Error('No such site')
      return site === 'closed' ? {content: 'That site is closed', isError: true} : `Publish ${site} from ${cwd}`
    },
    execute: ({site}) => `published ${site}`,
    display: {render: (call) => ({title: `Publish ${call.arguments.site}`, body: call.decision, compact: 'publish'})},
  })

  gtools.tools.register({
    name: 'copy_first_line',
    effect: 'write',
    parameters: {properties: {path: {type: 'string'}}, required: ['path']},
    async execute({path}, context) {
      const read = await context.call('read_file', {path, max_lines: 1}).catch((error) => error)
      if (!read.ok) return {code: read.code, hasHint: read.hint.length > 0}
      const written = await context.call('write_file', {path: 'first.txt', content: read.data.lines[0].text})
      const {truncated, next, warnings, error, summary, content} = read
      return {truncated, next, warnings, error, types: [typeof summary, typeof content], written: written.data.written}
    },
  })

  gtools.tools.register({
    name: 'interview',
    effect: 'read',
    async execute(_args, {ask}) {
      const city = await ask('Which city?')
      return `${city} by ${await ask({question: 'How?', detail: 'Both take a day.', choices: ['train', 'boat']})}`
    },
  })

  gtools.tools.register({
    name: 'find_file_by_name',
    override: true,
    effect: 'read',
    parameters: {properties: {pattern: {type: 'string'}}, required: ['pattern']},
    execute: async (args, context) => (await context.call('find_file_by_name', args)).data.files.map(({path}) => path),
  })

  gtools.tools.register({name: 'short_lived', execute: () => 'never seen'})
}
