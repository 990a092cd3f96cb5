// What a run would evaluate. An Emacs that evaluates nothing reads the text, so this is safe before the user is asked.
import {ToolError} from '../../../base/errors.ts'
import type {Environment} from '../../../base/folders.ts'
import {suggest} from '../../../base/nearest.ts'
import {indented, inline, quoteClipped} from '../../../base/wording.ts'
import type {Config} from '../../../services/config/config-schema.ts'
import {callBatchEmacs} from '../../../services/emacs/batch.ts'
import type {Bridge} from '../../../services/emacs/bridge.ts'
import type {OrgSource} from './source.ts'

/** A block, a call, or a named table or the like, as lisp/gtools-babel.el describes it. */
interface Element {
  position: number
  line: number
  name: string | null
  isRunnable: boolean
  language?: string | null
  /** Org's support for the language, where that was loaded on demand. */
  library?: string | null
  headers: string
  /** Its code as it is written. */
  source?: string | null
  /** With its noweb references filled in. */
  body: string
  /** Why it will not run. */
  obstacle?: string | null
}

export interface Block extends Element {
  number: number
}

interface Settings {
  executable: string
  loadPath: string[]
  execPath: string[]
  environment: string[]
  languages: string[]
  options: string
}

export interface RunPlan {
  blocks: Block[]
  /** Those that run, and all that they may call or read. */
  approved: Element[]
  emacs: Partial<Pick<Settings, 'executable' | 'environment'>>
  /** What both batch runs are told. */
  request: {text: string; folder: string; allowLisp: boolean; languages: string[]}
}

export async function planRun(
  source: OrgSource,
  text: string,
  choice: string | undefined,
  context: {bridge: Bridge; config: Config; env: Environment; signal: AbortSignal},
): Promise<RunPlan> {
  const {languages = [], allow_lisp: allowLisp = false} = context.config.babel ?? {}
  const {buffer: name, file} = source
  const {executable, environment, ...settings}: Partial<Settings> =
    (name === undefined
      ? await context.bridge.callEmacsIfFree<Settings>(
          'babel-settings',
          {file},
          "the user's Babel settings are not in force",
        )
      : await context.bridge.callEmacs<Settings>('babel-settings', {name})) ?? {}
  const emacs = {executable, environment}
  const request = {
    ...settings,
    languages: [...(settings.languages ?? []), ...languages],
    anyLanguage: executable === undefined,
    allowLisp,
    text,
    folder: source.folder,
    file,
  }
  const elements = await callBatchEmacs<Element[]>('babel-inspect', request, {
    signal: context.signal,
    env: context.env,
    ...emacs,
  })
  const all = elements
    .filter(({isRunnable}) => isRunnable)
    .map((block, index) => Object.assign(block, {number: index + 1}))
  request.languages.push(...new Set(elements.flatMap(({library}) => library ?? [])))
  const blocks = choice === undefined ? all : [pick(all, choice)]
  return {blocks, approved: withReferenced(blocks, elements), emacs, request}
}

function pick(blocks: Block[], choice: string): Block {
  const found = blocks.find(({name}) => name === choice) ?? blocks.find(({number}) => String(number) === choice)
  if (found) return found
  const names = blocks.flatMap(({name}) => name ?? [])
  const advice = `Blocks are numbered from 1 to ${blocks.length}${names.length > 0 ? `; those with names are ${names.slice(0, 20).join(', ')}` : ''}.`
  throw new ToolError(
    'not_found',
    `There is no block ${quoteClipped(choice)}`,
    suggest(choice, names, blocks.length > 0 ? advice : 'There is none at all.'),
  )
}

/** A name counts wherever a reference can stand. What this misses is refused when it is about to run. */
function withReferenced(blocks: Block[], elements: Element[]): Element[] {
  const reached = new Set<Element>(blocks.filter(({obstacle}) => !obstacle))
  for (const {isRunnable, headers, body} of reached) {
    const references = isRunnable ? [headers, ...(body.match(/<<.*>>/g) ?? [])].join(' ') : ''
    const words = ` ${references.replace(/[=()[\],<>]/g, ' ')} `
    for (const element of elements)
      if (element.name && !element.obstacle && words.includes(` ${element.name} `)) reached.add(element)
  }
  return [...reached]
}

export const labelOf = ({number, name, language}: Element & {number?: number}): string =>
  [number ? `block ${number}` : 'data', name && inline(name), language && `(${language})`].filter(Boolean).join(' ')

export function previewOf({blocks, approved, request}: RunPlan): string {
  const shown = approved.map((element) => {
    const role = blocks.includes(element as Block) ? '' : ', which another refers to'
    return `${labelOf(element)}${role}${element.headers && ` ${inline(element.headers)}`}\n${indented(element.body)}`
  })
  const skipped = blocks
    .filter(({obstacle}) => obstacle)
    .map((block) => `${labelOf(block)} will not run. ${block.obstacle}.\n`)
  // Lisp can stand in a table or a local variable too.
  const whole = request.allowLisp ? [`Lisp anywhere in this text may be evaluated:\n${indented(request.text)}`] : []
  return [`This runs with all of your rights, in ${inline(request.folder)}.\n`, ...shown, ...skipped, ...whole].join(
    '\n',
  )
}
