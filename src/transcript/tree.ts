// From logged calls to what is shown: each with its view and its children, and adjacent ones in groups.
import {resolve} from 'node:path'
import type {Display, Group, Gtools, LoggedCall, View} from '../../types/extension.d.ts'
import {oneLine} from '../core/envelope.ts'
import {isObject} from '../core/json.ts'
import {namesTool} from '../core/permissions/rules.ts'
import {expandHome} from '../core/settings/folders.ts'
import {clip} from '../core/wording.ts'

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

/** What extensions have registered, each with its file. */
export interface Looks {
  displays: Map<string, Display & {file: string}>
  groups: (Group & {file: string})[]
  wrappers: {file: string; renderer: Parameters<Gtools['transcript']['wrap']>[0]}[]
}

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
    private readonly looks: Looks,
    private readonly folded: Record<string, boolean>,
    private readonly warn: (message: string) => void,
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
      if (!byParent.get(parent)?.push(call)) byParent.set(parent, [call])
    }
    const below = (parent: string | null): Node[] =>
      this.#grouped(byParent.get(parent) ?? [], (call) => this.#node(call, below(call.id)))
    return below(null)
  }

  #grouped(calls: LoggedCall[], toNode: (call: LoggedCall) => CallNode): Node[] {
    const runs: {group: Group | undefined; bucket: string; calls: LoggedCall[]}[] = []
    for (const call of calls) {
      const group = this.#groupOf(call)
      const bucket = this.#guarded(group?.file, () => String(group?.bucket?.(call) ?? '')) ?? ''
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
    const {id, tool, time, cwd, decision, error, duration_ms, size, change_id, arguments: args} = call
    const status =
      decision === 'asked'
        ? 'waiting'
        : decision === 'refused' || decision === 'denied'
          ? 'refused'
          : error || /^\d+ failed|^failed/.test(call.summary)
            ? 'failed'
            : 'ok'
    const [path, line] = [args.file ?? args.path, args.line ?? args.start_line]
    const {title, body, compact} = this.#render(call, 0)
    return {
      type: 'call',
      ...{id, tool, time, cwd, arguments: args, decision, duration_ms, size, change_id},
      ...{status, marker: MARKERS[status], title: oneLine(title), body, compact},
      path: typeof path === 'string' ? resolve(cwd, expandHome(path)) : null,
      line: typeof line === 'number' && line > 0 ? line : null,
      items,
    }
  }

  #render(call: LoggedCall, depth: number): View {
    const wrapper = this.looks.wrappers[depth]
    const next = (inner = call): View => this.#render(inner, depth + 1)
    if (wrapper) return this.#guarded(wrapper.file, () => asView(wrapper.renderer(call, next))) ?? next()
    const display = this.looks.displays.get(call.tool)
    const usual = usualView(call)
    if (!display) return usual
    const own = (): unknown =>
      display.render?.(call) ?? {
        title: display.title?.(call) ?? usual.title,
        body: display.body?.(call),
        compact: display.compact?.(call) ?? usual.compact,
      }
    return this.#guarded(display.file, () => asView(own())) ?? usual
  }

  #guarded<Value>(file: string | undefined, work: () => Value): Value | undefined {
    try {
      return work()
    } catch (error) {
      this.warn(`A display of ${file} failed: ${error instanceof Error ? error.message : error}`)
      return undefined
    }
  }
}

function usualView({tool, summary, error, decision, arguments: args}: LoggedCall): View {
  const subject = Object.values(args).find((value) => typeof value === 'string')
  const compact = subject ?? tool
  if (decision === 'asked') return {title: `${tool}: asked to ${summary}`, compact}
  if (decision === 'refused' && !summary.startsWith('error'))
    return {title: `${tool}: the user refused to ${summary}`, compact}
  if (summary.startsWith(`${tool} is done`)) return {title: [tool, subject].filter(Boolean).join(' '), compact}
  return {title: `${tool}${error && subject && !summary.includes(subject) ? ` ${subject}` : ''}: ${summary}`, compact}
}

function asView(value: unknown): View {
  if (typeof value === 'string') return {title: value}
  if (!isObject(value) || typeof value.title !== 'string')
    throw new Error('it must give a string, or an object with a title')
  const textOf = (part: unknown): string | undefined => (part === undefined || part === null ? undefined : String(part))
  return {title: value.title, body: textOf(value.body), compact: textOf(value.compact)}
}
