import {readFileSync} from 'node:fs'
import {createRequire} from 'node:module'
import {basename, join} from 'node:path'
import {setFlagsFromString} from 'node:v8'
import {Language, type Node, Parser} from 'web-tree-sitter'
import {ToolError} from '../../../base/errors.ts'
import {INSTALLATION_FOLDER, IS_BUNDLED} from '../../../base/installation.ts'
import type {GrammarName} from '../model/languages.ts'
import WASM_FILES from './wasm-files.json' with {type: 'json'}

/** The recovery from errors can take without end, in a text that is not in the language at all. */
const MAX_PARSE_MS = 10_000

const parsers = new Map<GrammarName, Promise<Parser>>()
let initialized: Promise<void> | undefined

/** The nodes are freed when `read` returns, so it must return plain data. */
export async function readTree<Result>(
  grammar: GrammarName,
  text: string,
  read: (root: Node) => Result,
): Promise<Result> {
  const loading = parsers.get(grammar) ?? loadParser(grammar)
  parsers.set(grammar, loading)
  const parser = await loading
  const giveUpAt = Date.now() + MAX_PARSE_MS
  const tree = parser.parse(text, null, {progressCallback: () => Date.now() > giveUpAt})
  if (!tree) {
    parser.reset()
    throw new ToolError('too_large', `A file took over ${MAX_PARSE_MS / 1000} s to parse`, 'Call search_in_files.')
  }
  try {
    return read(tree.rootNode)
  } finally {
    tree.delete()
  }
}

async function loadParser(grammar: GrammarName): Promise<Parser> {
  initialized ??= withoutOptimizing(() => Parser.init({wasmBinary: readWasm('parser')}))
  await initialized
  const language = await withoutOptimizing(() => Language.load(readWasm(grammar)))
  return new Parser().setLanguage(language)
}

/** The parser and its grammars come from npm packages, and the build copies them into dist/grammars. */
function readWasm(name: keyof typeof WASM_FILES): Buffer {
  const file = WASM_FILES[name]
  return readFileSync(
    IS_BUNDLED
      ? join(INSTALLATION_FOLDER, 'dist/grammars', basename(file))
      : createRequire(import.meta.url).resolve(file),
  )
}

/**
 * V8 takes 300 ms to optimize a grammar, for which a process waits even at its exit, and the parse is no quicker for it.
 * The flags are set back, as V8 refuses a cache of compiled code that was made under others.
 */
async function withoutOptimizing<Result>(load: () => Promise<Result>): Promise<Result> {
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up')
  try {
    return await load()
  } finally {
    setFlagsFromString('--wasm-dynamic-tiering --wasm-tier-up')
  }
}
