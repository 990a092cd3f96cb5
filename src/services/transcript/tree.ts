// From logged calls to what is shown: each with its view and its children, and adjacent ones in groups.

import {resolve} from 'node:path'
import type {Group, LoggedCall, View} from '../../../types/extension.d.ts'
import type {Warn} from '../../base/answer.ts'
import {expandHome} from '../../base/folders.ts'
import {addToGroup} from '../../base/groups.ts'
import {withoutPrefix} from '../../base/remote-chat.ts'
import {clip, oneLine} from '../../base/wording.ts'
import {namesTool} from '../access/rules.ts'
import {drawCall, drawGroup} from './draw.ts'
import type {LoggingHost} from './host-log.ts'
import {type TranscriptStyle, viewOf, warnIfFails} from './view.ts'

const BUILT_IN_GROUPS: Group[] = [
  {
    name: 'explore',
    select: {
      tags: ['explore'],
      tools: ['read_buffer', 'list_buffers', 'search_org_notes', 'org_agenda', 'outline', 'find_symbol'],
    },
  },
  {
    name: 'lsp',
    select: {tools: ['inspect_symbol', 'inspect_symbol_at', 'find_definition', 'find_references', 'diagnostics']},
  },
  {name: 'web', select: {tools: ['web_search', 'web_fetch']}},
]

/** The line of a group names its first calls, as far as there is room. */
const MAX_CALLS_IN_TITLE = 30
const MAX_TITLE_LENGTH = 120

const MARKERS = {ok: '✓', failed: '✗', waiting: '?', refused: '⊘'}

export interface CallNode
  extends View,
    Pick<LoggedCall, 'id' | 'tool' | 'time' | 'cwd' | 'arguments' | 'decision' | 'duration_ms' | 'size' | 'change_id'> {
  type: 'call'
  /** Of a call that ran on another host, as a prefix in TRAMP's syntax. Its paths are that host's. */
  host?: string
  status: keyof typeof MARKERS
  marker: string
  /** Its change is taken back. */
  undone: boolean
  /** The file that it was about, to be visited. */
  path: string | null
  line: number | null
  /** Its own lines, without those of its items. */
  text: string
  items: Node[]
}

export interface GroupNode {
  type: 'group'
  name: string
  marker: string
  title: string
  folded: boolean
  duration_ms: number
  /** Its own line when it is open, and when it is folded. */
  text: string
  folded_text: string
  items: CallNode[]
}

export type Node = CallNode | GroupNode

/** A group, with the file of the extension that has registered it. */
type RegisteredGroup = Group & {file?: string}

export class Tree {
  readonly #groups: RegisteredGroup[]
  readonly #groupOfTool = new Map<string, RegisteredGroup | undefined>()

  constructor(
    private readonly style: TranscriptStyle,
    private readonly folded: Record<string, boolean>,
    private readonly home: string,
    private readonly warn: Warn,
    /** The ids of the changes that are taken back. */
    private readonly undone: Set<string>,
  ) {
    this.#groups = [
      ...style.groups,
      ...BUILT_IN_GROUPS.filter(({name}) => !style.groups.some((group) => group.name === name)),
    ]
  }

  /** A call whose parent is not logged, as while that still runs, stands on its own. */
  arrange(calls: LoggedCall[]): Node[] {
    const ids = new Set(calls.map(({id}) => id))
    const byParent = new Map<string | null, LoggedCall[]>()
    for (const call of calls) {
      const parent = call.parent !== null && ids.has(call.parent) ? call.parent : null
      addToGroup(byParent, parent, call)
    }
    const nodesBelow = (parent: string | null, depth: number): Node[] => {
      const children = byParent.get(parent)
      if (!children) return []
      return this.#groupAdjacent(children, depth, (call, callDepth) =>
        this.#makeCallNode(call, nodesBelow(call.id, callDepth + 1), callDepth),
      )
    }
    return nodesBelow(null, 0)
  }

  #groupAdjacent(calls: LoggedCall[], depth: number, toNode: (call: LoggedCall, depth: number) => CallNode): Node[] {
    const runs: {group: Group | undefined; bucket: string; members: LoggedCall[]}[] = []
    for (const call of calls) {
      const group = this.#findGroup(call)
      const bucket = warnIfFails(group?.file, this.warn, () => String(group?.bucket?.(call) ?? '')) ?? ''
      const last = runs.at(-1)
      if (group && last?.group === group && last.bucket === bucket) last.members.push(call)
      else runs.push({group, bucket, members: [call]})
    }
    return runs.flatMap(({group, bucket, members}): Node[] => {
      if (!group || members.length < (group.min ?? 2)) return members.map((call) => toNode(call, depth))
      const items = members.map((call) => toNode(call, depth + 1))
      return [this.#makeGroupNode(group, bucket, items, depth)]
    })
  }

  #findGroup({tool, category, tags, effect}: LoggedCall): RegisteredGroup | undefined {
    const fits = ({select}: Group): boolean | undefined =>
      select.tools?.some((pattern) => namesTool(pattern, {name: tool})) ||
      select.categories?.includes(category) ||
      select.tags?.some((tag) => tags.includes(tag)) ||
      select.effects?.includes(effect)
    if (!this.#groupOfTool.has(tool)) this.#groupOfTool.set(tool, this.#groups.find(fits))
    return this.#groupOfTool.get(tool)
  }

  /** Folding never hides that something went wrong. */
  #makeGroupNode({name, view}: Group, bucket: string, items: CallNode[], depth: number): GroupNode {
    const notOk = items.filter(({status}) => status !== 'ok')
    const compacts = new Set(items.slice(0, MAX_CALLS_IN_TITLE).map(({compact, title}) => compact ?? title))
    const amount = `${items.length} ${items.length === 1 ? 'call' : 'calls'}`
    const trouble = notOk.length > 0 ? `, ${notOk.length} not ok` : ''
    const undoneCount = items.filter(({undone}) => undone).length
    const undone = undoneCount > 0 ? `, ${undoneCount} undone` : ''
    const listing = clip([...compacts].join(', '), MAX_TITLE_LENGTH)
    const marker = notOk[0]?.marker ?? MARKERS.ok
    const title = oneLine(`${name}${bucket && ` ${bucket}`}, ${amount}${trouble}${undone}: ${listing}`)
    const duration_ms = items.reduce((sum, item) => sum + item.duration_ms, 0)
    const folded = this.folded[name] ?? view !== 'open'
    const {text, folded_text} = drawGroup({marker, title, duration_ms}, depth)
    return {type: 'group', name, marker, title, folded, duration_ms, text, folded_text, items}
  }

  #makeCallNode(call: LoggedCall & {host?: LoggingHost}, items: Node[], depth: number): CallNode {
    const {id, tool, time, cwd, decision, duration_ms, size, change_id, arguments: args} = call
    const status = statusOf(call)
    const marker = MARKERS[status]
    const {prefix, home = this.home} = call.host ?? {}
    const given = args.file ?? args.path
    const path = prefix && typeof given === 'string' ? withoutPrefix(given, prefix) : given
    const line = args.line ?? args.start_line
    const {title: fullTitle, body, compact} = viewOf(call, this.style, this.warn)
    const title = oneLine(fullTitle)
    const undone = change_id !== null && this.undone.has(change_id)
    return {
      type: 'call',
      host: prefix,
      id,
      tool,
      time,
      cwd,
      arguments: args,
      decision,
      duration_ms,
      size,
      change_id,
      status,
      marker,
      undone,
      title,
      body,
      compact,
      path: typeof path === 'string' ? resolve(cwd, expandHome(path, home)) : null,
      line: typeof line === 'number' && line > 0 ? line : null,
      text: drawCall({marker, title, duration_ms, body, undone}, depth),
      items,
    }
  }
}

/** The lines of a node, and of all in it that is not folded. */
export function joinLines(node: Node, {expand}: {expand: boolean}): string {
  if (node.type === 'group' && node.folded && !expand) return node.folded_text
  return node.text + node.items.map((item) => joinLines(item, {expand})).join('')
}

function statusOf({decision, outcome}: LoggedCall): CallNode['status'] {
  if (decision === 'asked') return 'waiting'
  if (decision === 'refused' || decision === 'denied') return 'refused'
  return outcome === 'failed' ? 'failed' : 'ok'
}
