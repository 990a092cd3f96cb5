// The user's extensions: modules that register tools, middleware and ways to show the transcript, through the API in
// types/extension.d.ts. `loadExtensions` runs them and returns what they registered. tool.ts makes each of their
// definitions a `Tool` like any other.
import {createRequire} from 'node:module'
import {join} from 'node:path'
import {pathToFileURL} from 'node:url'
import {version} from '../../../../package.json'
import type {Extension, Gtools, ToolDefinition} from '../../../../types/extension.d.ts'
import {withDeadline} from '../../../base/deadline.ts'
import {messageOf} from '../../../base/errors.ts'
import {INSTALLATION_FOLDER} from '../../../base/installation.ts'
import {suggest} from '../../../base/nearest.ts'
import {tryRealPath} from '../../../base/paths.ts'
import {clip, kebabCase} from '../../../base/wording.ts'
import type {Hooks, Tool} from '../../../pipeline/tool.ts'
import type {TranscriptStyle} from '../../../services/transcript/view.ts'
import {checkShape} from './definition.ts'
import {explainStrayErrors} from './stray-errors.ts'
import {toTool} from './tool.ts'

const SECONDS_TO_LOAD = 5

type ImportModule = (url: string) => Promise<{default?: unknown}>

export interface Extensions {
  /** By command. Null takes a built-in one away. */
  tools: Map<string, Tool | null>
  middleware: Hooks[]
  transcriptStyle: TranscriptStyle
  /** A warning for each extension that was not loaded. */
  loadErrors: string[]
  /** A warning for each error that an extension did not catch. Whoever reports one removes it. */
  strayErrors: string[]
}

/** The commands that gtools comes with. */
export interface BuiltIns {
  tools: string[]
  /** Aliases and utilities, which no extension can take. */
  reserved: string[]
}

/** In the order of their names. One that fails leaves nothing of itself behind. */
export async function loadExtensions(files: string[], builtIns: BuiltIns): Promise<Extensions> {
  // Standard output is the envelope's, or the protocol's.
  process.stdout.write = process.stderr.write.bind(process.stderr)
  const importModule: ImportModule = createRequire(join(INSTALLATION_FOLDER, 'bin/'))('./import.js')
  const loadErrors: string[] = []
  const strayErrors: string[] = []
  explainStrayErrors((error) => {
    const stack = error instanceof Error ? (error.stack ?? '') : ''
    const file = files.find((each) => stack.includes(pathToFileURL(tryRealPath(each)).href))
    if (file === undefined && stack.includes(INSTALLATION_FOLDER)) return false
    const warning = `${file ? `The extension ${file}` : 'An extension'} had an error that it did not catch: ${describeBriefly(error)}`
    if (!strayErrors.includes(warning)) strayErrors.push(warning)
    return true
  })
  let loaded: Extensions = {
    tools: new Map(),
    middleware: [],
    transcriptStyle: {displays: new Map(), groups: [], wrappers: []},
    loadErrors,
    strayErrors,
  }
  for (const file of files) {
    const draft = copyExtensions(loaded)
    try {
      await withDeadline(SECONDS_TO_LOAD, new AbortController().signal, async () => {
        const {default: extension} = await importModule(pathToFileURL(file).href)
        if (typeof extension !== 'function') throw new Error('its default export is not a function')
        await (extension as Extension)(createApi(draft, file, builtIns))
      })
      loaded = draft
    } catch (error) {
      loadErrors.push(`The extension ${file} was not loaded: ${describeBriefly(error)}`)
    }
  }
  // An error that nothing awaits is reported on the next turn.
  await new Promise(setImmediate)
  return loaded
}

const describeBriefly = (error: unknown): string => clip(messageOf(error), 300)

const copyExtensions = ({tools, middleware, transcriptStyle, ...errors}: Extensions): Extensions => ({
  tools: new Map(tools),
  middleware: [...middleware],
  transcriptStyle: {
    displays: new Map(transcriptStyle.displays),
    groups: [...transcriptStyle.groups],
    wrappers: [...transcriptStyle.wrappers],
  },
  ...errors,
})

function createApi({tools, middleware, transcriptStyle}: Extensions, file: string, builtIns: BuiltIns): Gtools {
  const exists = (command: string): boolean =>
    tools.has(command) ? tools.get(command) !== null : builtIns.tools.includes(command)
  return {
    version,
    tools: {
      register(given) {
        const definition = checkShape('tool', given) as ToolDefinition
        const {name, override, display} = definition
        const command = kebabCase(name)
        if (builtIns.reserved.includes(command)) throw new Error(`the name ${name} is reserved`)
        if (exists(command) && !override)
          throw new Error(`there is a tool ${name} already; set override: true to replace it`)
        tools.set(command, toTool(definition, file))
        if (display) transcriptStyle.displays.set(name, {...display, file})
      },
      unregister(name) {
        const command = kebabCase(String(name))
        if (!exists(command) && !tools.has(command))
          throw new Error(`there is no tool ${name}. ${suggest(command, builtIns.tools, '')}`.trim())
        tools.set(command, null)
      },
    },
    middleware(hooks) {
      middleware.push({...checkShape('middleware', hooks), file})
    },
    transcript: {
      display(tool, display) {
        transcriptStyle.displays.set(tool, {...checkShape('display', display), file})
      },
      group(group) {
        transcriptStyle.groups.push({...checkShape('group', group), file})
      },
      wrap(renderer) {
        transcriptStyle.wrappers.push({renderer: checkShape('renderer', renderer), file})
      },
    },
  }
}
