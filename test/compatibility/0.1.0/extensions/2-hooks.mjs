// Uses the rest of the API: removing tools, each hook, and the looks of the transcript.
export default (gtools) => {
  gtools.tools.unregister('short_lived')
  gtools.tools.unregister('git_blame')

  gtools.middleware({
    onCall({name, args, effect, conversation}) {
      if (name === 'echo_all' && args.text === 'forbidden') throw new Error('Not that')
      if (name === 'echo_all' && args.text === 'hook') return {args: {...args, text: `${effect} in ${conversation}`}}
    },
    onResult(result, {name, args}) {
      if (name === 'answer_with' && args.kind === 'text') return result.content.toUpperCase()
      if (name === 'answer_with' && args.kind === 'replaced')
        return {summary: 'replaced', content: 'new', data: {wasOk: result.ok}, warnings: ['It was replaced.']}
    },
    onResponse: (message, {conversation}) => `${message} (${conversation})`,
  })
  gtools.middleware({onResponse: async (message) => message.replace('colour', 'color')})

  gtools.transcript.display('edit_file', {title: (call) => `Edit of ${call.arguments.path}: ${call.decision}`})
  gtools.transcript.group({
    name: 'prose',
    select: {tools: ['echo_*'], categories: ['prose'], tags: ['words'], effects: ['network']},
    min: 2,
    bucket: (call) => call.effect,
    view: 'open',
  })
  gtools.transcript.wrap((call, next) => (call.parent ? {...next(call), body: `in ${call.conversation}`} : next(call)))
  gtools.transcript.wrap((call, next) => (call.tool === 'answer_with' ? `Answer: ${call.error}` : next(call)))
}
