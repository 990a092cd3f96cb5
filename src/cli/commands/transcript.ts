import {extensions} from '../../catalogue/registry.ts'
import {flag, offset, text} from '../../core/arguments/parameters.ts'
import {defineTool} from '../../core/command/tool-command.ts'
import {ToolError} from '../../core/errors.ts'
import {pageable, pageOf} from '../../core/paging/page.ts'
import {count, echo} from '../../core/wording.ts'
import {readCalls} from '../../transcript/read.ts'
import {type Node, Tree} from '../../transcript/tree.ts'

export default defineTool({
  name: 'transcript',
  description: 'Show what a model did in a conversation. Adjacent calls of one kind are folded into a group.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {
    conversation: text('Its id (default: GTOOLS_CONVERSATION, else the latest)'),
    expand: flag('Unfold every group'),
    offset: offset(),
  },
  examples: [{title: 'Show the latest conversation', argv: ['--format', 'text']}],

  async run(args, {config, conversation: current, warn}) {
    if (config.transcript?.enabled === false) warn('The config has turned the transcript off.')
    const calls = readCalls(args.conversation ?? current ?? undefined, warn)
    const conversation = calls[0]?.conversation ?? args.conversation ?? current
    if (calls.length === 0 && args.conversation !== undefined)
      throw new ToolError(
        'not_found',
        `No call is logged for ${echo(args.conversation)}`,
        'Leave it out for the latest conversation.',
      )
    const looks = (await extensions())?.looks ?? {displays: new Map(), groups: [], wrappers: []}
    const nodes = new Tree(looks, config.transcript?.folded ?? {}, warn).of(calls)
    const shown = nodes.map((node) => ({node, text: linesOf(node, '', args.expand)}))
    return pageable(pageOf(shown, args.offset, shown.length), ({items}) => ({
      summary: `${count(calls.length, 'call')}${conversation ? ` in ${echo(conversation)}` : ''}`,
      data: {conversation, total_calls: calls.length, items: items.map(({node}) => node)},
      content: items.map(({text}) => text).join(''),
      resume: {conversation, offset: args.offset + items.length},
    }))
  },
})

function linesOf(node: Node, indentation: string, expands: boolean): string {
  const {marker, title, duration_ms: time} = node
  const isFolded = node.type === 'group' && node.folded && !expands
  const fold = node.type === 'group' ? (isFolded ? '▸ ' : '▾ ') : ''
  const line = `${indentation}${marker} ${fold}${title} (${time < 1000 ? `${time} ms` : `${(time / 1000).toFixed(1)} s`})\n`
  if (isFolded) return line
  const body = node.type === 'call' && node.body ? `${node.body.trimEnd().replace(/^/gm, `${indentation}    `)}\n` : ''
  return line + body + node.items.map((item) => linesOf(item, `${indentation}  `, expands)).join('')
}
