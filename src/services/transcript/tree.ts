// From logged calls to what is shown: each with its view and its children, and adjacent ones in groups.
import {resolve} from 'node:path'
import type {Group, LoggedCall, View} from '../../../types/extension.d.ts'
import type {Warn} from '../../base/answer.ts'
import {oneLine} from '../../base/envelope.ts'
import {expandHome} from '../../base/folders.ts'
import {addToGroup} from '../../base/groups.ts'
import {clip} from '../../base/wording.ts'
import {namesTool} from '../access/rules.ts'
import {type TranscriptStyle, viewOf, warnIfFails} from './view.ts'

const BUILT_IN_GROUPS: Group[] = [
  {
    name: 'explore',
    select: {tags: ['explore'], tools: ['read_buffer', 'list_buffers', 'search_org_notes', 'outline', 'find_symbol']},
  },
  {
    name: 'lsp',
    select: {tools: ['inspect_symbol', 'inspect_symbol_at', 'find_definition', 'find_references', 'diagnostics']},
  },
  {name: 'web', select: {tools: ['web_search', 'web_fetch']}},
]

const MARKERS = {ok: '✓', failed: '✗', waiting: '?', refused: '⊘'}

export interface CallNode
  extends View,
    Pick<LoggedCall, 'id' | 'tool' | 'time' | 'cwd' | 'arguments' | 'decision' | 'duration_ms' | 'size' | 'change_id'> {
  type: 'call'
  status: keyof typeof MARKERS
  marker: string
  /** The file that it was about, to be visited. */
  path: string | null
  line: number | null
  items: Node[]
}

export interface GroupNode {
  type: 'group'
  name: string
  marker: string
  title: string
  folded: boolean
  duration_ms: number
  items: CallNode[]
}

export type Node = CallNode | GroupNode

export class Tree {
  readonly #groups: (Group & {file?: string})[]
  readonly #groupOfTool = new Map<string, (Group & {file?: string}) | undefined>()

  constructor(
    private readonly looks: TranscriptStyle,
    private readonly folded: Record<string, boolean>,
    private readonly home: string,
    private readonly warn: Warn,
  ) {
    this.#groups = [
      ...looks.groups,
      ...BUILT_IN_GROUPS.filter(({name}) => !looks.groups.some((group) => group.name === name)),
    ]
  }

  /** A call whose parent is not logged, as while that still runs, stands on its own. */
  of(calls: LoggedCall[]): Node[] {
    const ids = new Set(calls.map(({id}) => id))
    const byParent = new Map<string | null, LoggedCall[]>()
    for (const call of calls) {
      const parent = call.parent !== null && ids.has(call.parent) ? call.parent : null
      addToGroup(byParent, parent, call)
    }
    const below = (parent: string | null): Node[] =>
      this.#grouped(byParent.get(parent) ?? [], (call) => this.#node(call, below(call.id)))
    return below(null)
  }

  #grouped(calls: LoggedCall[], toNode: (call: LoggedCall) => CallNode): Node[] {
    const runs: {group: Group | undefined; bucket: string; calls: LoggedCall[]}[] = []
    for (const call of calls) {
      const group = this.#groupOf(call)
      const bucket = warnIfFails(group?.file, this.warn, () => String(group?.bucket?.(call) ?? '')) ?? ''
      const last = runs.at(-1)
      if (group && last?.group === group && last.bucket === bucket) last.calls.push(call)
      else runs.push({group, bucket, calls: [call]})
    }
    return runs.flatMap(({group, bucket, calls: members}): Node[] => {
      const items = members.map(toNode)
      return group && items.length >= (group.min ?? 2) ? [this.#group(group, bucket, items)] : items
    })
  }

  #groupOf({tool, category, tags, effect}: LoggedCall): (Group & {file?: string}) | undefined {
    const fits = ({select}: Group): boolean | undefined =>
      select.tools?.some((pattern) => namesTool(pattern, {name: tool})) ||
      select.categories?.includes(category) ||
      select.tags?.some((tag) => tags.includes(tag)) ||
      select.effects?.includes(effect)
    if (!this.#groupOfTool.has(tool)) this.#groupOfTool.set(tool, this.#groups.find(fits))
    return this.#groupOfTool.get(tool)
  }

  /** Folding never hides that something went wrong. */
  #group({name, view}: Group, bucket: string, items: CallNode[]): GroupNode {
    const troubled = items.filter(({status}) => status !== 'ok')
    const compacts = clip([...new Set(items.slice(0, 30).map(({compact, title}) => compact ?? title))].join(', '), 120)
    const amount = `${items.length} ${items.length === 1 ? 'call' : 'calls'}${troubled.length > 0 ? `, ${troubled.length} not ok` : ''}`
    return {
      type: 'group',
      name,
      marker: troubled[0]?.marker ?? MARKERS.ok,
      title: oneLine(`${name}${bucket && ` ${bucket}`}, ${amount}: ${compacts}`),
      folded: this.folded[name] ?? view !== 'open',
      duration_ms: items.reduce((sum, {duration_ms}) => sum + duration_ms, 0),
      items,
    }
  }

  #node(call: LoggedCall, items: Node[]): CallNode {
    const {id, tool, time, cwd, decision, duration_ms, size, change_id, arguments: args} = call
    const status = statusOf(call)
    const [path, line] = [args.file ?? args.path, args.line ?? args.start_line]
    const {title, body, compact} = viewOf(call, this.looks, this.warn)
    return {
      type: 'call',
      ...{id, tool, time, cwd, arguments: args, decision, duration_ms, size, change_id},
      ...{status, marker: MARKERS[status], title: oneLine(title), body, compact},
      path: typeof path === 'string' ? resolve(cwd, expandHome(path, this.home)) : null,
      line: typeof line === 'number' && line > 0 ? line : null,
      items,
    }
  }
}

function statusOf({decision, outcome}: LoggedCall): CallNode['status'] {
  if (decision === 'asked') return 'waiting'
  if (decision === 'refused' || decision === 'denied') return 'refused'
  return outcome === 'failed' ? 'failed' : 'ok'
}
