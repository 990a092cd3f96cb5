// Running the source blocks of an Org text. `planRun` has a batch Emacs read the `OrgSource` without evaluating anything,
// so it is safe before the user is asked. Its `RunPlan` holds each `Block` that is to run, and all that these refer to.
// Once the user has approved that, run.ts carries it out in a second batch Emacs.
import {ToolError} from '../../../base/errors.ts'
import type {Environment} from '../../../base/folders.ts'
import {suggest} from '../../../base/nearest.ts'
import {indented, inline, quoteClipped} from '../../../base/wording.ts'
import type {Config} from '../../../services/config/config.ts'
import {callBatchEmacs} from '../../../services/emacs/batch.ts'
import type {Bridge} from '../../../services/emacs/bridge.ts'
import type {BabelElement, BabelSettings, BabelText} from '../../../services/emacs/shapes.ts'
import type {OrgSource} from './source.ts'

const MAX_NAMES_IN_HINT = 20

export interface Block extends BabelElement {
  number: number
}

export interface RunPlan {
  /** The file of the text, or else its buffer. */
  textName: string
  /** Every block of the text. */
  all: Block[]
  /** Those that were asked for. */
  blocks: Block[]
  /** The blocks that run, and all that they may call or read. */
  approved: BabelElement[]
  emacs: Partial<Pick<BabelSettings, 'executable' | 'environment'>>
  /** What both batch runs are told. */
  request: BabelText
}

export async function planRun(
  source: OrgSource,
  text: string,
  choice: string | undefined,
  {bridge, config, env, signal}: {bridge: Bridge; config: Config; env: Environment; signal: AbortSignal},
): Promise<RunPlan> {
  const {languages = [], allow_lisp: allowLisp = false} = config.babel ?? {}
  const {executable, environment, ...settings} = await readSettings(source, bridge)
  const emacs = {executable, environment}
  const request: BabelText = {
    ...settings,
    languages: [...(settings.languages ?? []), ...languages],
    anyLanguage: executable === undefined,
    allowLisp,
    text,
    folder: source.folder,
    file: source.file,
  }
  const elements = await callBatchEmacs('babel-inspect', request, {signal, env, ...emacs})
  const all = elements
    .filter(({isRunnable}) => isRunnable)
    .map((block, index) => Object.assign(block, {number: index + 1}))
  request.languages.push(...new Set(elements.flatMap(({library}) => library ?? [])))
  const blocks = choice === undefined ? all : [pickBlock(all, choice)]
  const textName = source.file ?? source.title
  return {textName, all, blocks, approved: withReferenced(blocks, elements), emacs, request}
}

/** A buffer cannot do without the user's Emacs. A file can, and then has no settings. */
async function readSettings({buffer, file}: OrgSource, bridge: Bridge): Promise<Partial<BabelSettings>> {
  if (buffer !== undefined) return bridge.callEmacs('babel-settings', {name: buffer})
  return (await bridge.callEmacsIfFree('babel-settings', {file}, "the user's Babel settings are not in force")) ?? {}
}

function pickBlock(blocks: Block[], choice: string): Block {
  const found = blocks.find(({name}) => name === choice) ?? blocks.find(({number}) => String(number) === choice)
  if (found) return found
  const names = blocks.flatMap(({name}) => name ?? [])
  const named = names.length > 0 ? `; those with names are ${names.slice(0, MAX_NAMES_IN_HINT).join(', ')}` : ''
  const advice = blocks.length > 0 ? `Blocks are numbered from 1 to ${blocks.length}${named}.` : 'There is none at all.'
  throw new ToolError('not_found', `There is no block ${quoteClipped(choice)}`, suggest(choice, names, advice))
}

/** A name counts wherever a reference can stand. What this misses is refused when it is about to run. */
function withReferenced(blocks: Block[], elements: BabelElement[]): BabelElement[] {
  const reached = new Set<BabelElement>(blocks.filter(({obstacle}) => !obstacle))
  for (const {isRunnable, headers, body} of reached) {
    const references = isRunnable ? [headers, ...(body.match(/<<.*>>/g) ?? [])].join(' ') : ''
    const words = ` ${references.replace(/[=()[\],<>]/g, ' ')} `
    for (const element of elements)
      if (element.name && !element.obstacle && words.includes(` ${element.name} `)) reached.add(element)
  }
  return [...reached]
}

export const labelOf = ({number, name, language}: BabelElement & {number?: number}): string =>
  [number ? `block ${number}` : 'data', name && inline(name), language && `(${language})`].filter(Boolean).join(' ')

export function previewOf({blocks, approved, request}: RunPlan): string {
  const shown = approved.map((element) => {
    const role = blocks.some((block) => block === element) ? '' : ', which another refers to'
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
