// The functions that entries of servers.ts refer to.
import {existsSync, readFileSync, writeFileSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'
import type {Diagnostic, DiagnosticSeverity} from 'vscode-languageserver-protocol'
import type {Folders} from '../../../base/folders.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {ancestry, tryRealPath} from '../../../base/paths.ts'
import {shortHash} from '../../../base/wording.ts'
import type {Launch, LaunchSite, SendRequest} from './spec.ts'

/** Each flag came with another version of clangd, which does not start with a flag that it does not know. */
const CLANGD_FLAGS = ['--limit-references=0', '--limit-results=0', '--rename-file-limit=0', '--use-dirty-headers']

export function clangdLaunch({root, folders, outputOf}: LaunchSite): Launch {
  const help = outputOf(['--help-hidden'])
  const flags = CLANGD_FLAGS.filter((flag) => help.includes(flag.replace(/=.*/, '')))
  const database = ['.', 'build'].map((folder) => join(root, folder, 'compile_commands.json')).find(existsSync)
  const entries = database === undefined ? [] : entriesOf(database)
  const {args, ...index} = copyCompilationDatabase(entries, root, folders)
  return {
    ...index,
    args: [...flags, ...args],
    includes: includesOf(entries, root),
    readsIncludesFromDisk: !flags.includes('--use-dirty-headers'),
  }
}

interface CompileCommand {
  directory: string
  file: string
  command?: string
  arguments?: string[]
}

const INCLUDE_FLAG =
  /(?<![\w-])-(?:(include|imacros)|I|isystem|iquote|idirafter)[\s,]*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s,\]"']+))/g

function includesOf(entries: CompileCommand[], root: string): Launch['includes'] {
  const commands = entries.map(({directory, command, arguments: words = []}) => ({
    directory,
    // A value with a space in it is quoted, as in a command.
    flags: command ?? words.map((word) => word.replace(/^(-I)?(.* .*)$/, '$1"$2"')).join(' '),
  }))
  for (const file of ['compile_flags.txt', '.clangd'].map((name) => join(root, name))) {
    if (existsSync(file)) commands.push({directory: root, flags: readFileSync(file, 'utf8')})
  }
  const folders = new Set<string>()
  const files = new Set<string>()
  for (const {directory, flags} of commands) {
    for (const [, isFile, ...spellings] of flags.matchAll(INCLUDE_FLAG)) {
      const found = isFile ? files : folders
      found.add(resolve(directory, spellings.join('')))
    }
  }
  return {folders: [...folders], files: [...files]}
}

/** clangd keeps its index beside the database, so it gets a copy that lies outside the project. */
function copyCompilationDatabase(entries: CompileCommand[], root: string, {state}: Folders): Launch {
  if (entries.length === 0) return {args: ['--background-index=false']}
  const folder = join(state, 'clangd', shortHash(root))
  makePrivateFolder(folder)
  writeFileSync(join(folder, 'compile_commands.json'), JSON.stringify(entries))
  return {
    args: [`--compile-commands-dir=${folder}`, '--background-index'],
    readySignal: {method: '$/progress', pattern: /"kind":"end"/},
    indexed: new Set(entries.map(({directory, file}) => tryRealPath(resolve(directory, file)))),
  }
}

function entriesOf(database: string): CompileCommand[] {
  try {
    const entries: CompileCommand[] = JSON.parse(readFileSync(database, 'utf8'))
    return entries.map((entry) => ({...entry, directory: resolve(dirname(database), entry.directory)}))
  } catch {
    return []
  }
}

/** typescript-language-server runs the first of these that it finds from the root upwards, with its plugins. */
const OWN_TYPESCRIPT = ['node_modules/typescript/lib', '.vscode/pnpify/typescript/lib', '.yarn/sdks/typescript/lib']

export const hasOwnTypescript = (root: string): boolean =>
  [...ancestry(root)].some((folder) => OWN_TYPESCRIPT.some((lib) => existsSync(join(folder, lib, 'tsserver.js'))))

const SEVERITIES: Record<string, DiagnosticSeverity> = {error: 1, warning: 2}
const HINT = 4

interface TsserverDiagnostic {
  start: {line: number; offset: number}
  text: string
  code: number
  category: string
}

export async function tsserverDiagnostics(request: SendRequest, uri: string): Promise<Diagnostic[]> {
  const answers = await Promise.all(
    ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'].map((command) =>
      request<{body: TsserverDiagnostic[]}>('workspace/executeCommand', {
        command: 'typescript.tsserverRequest',
        arguments: [command, {file: uri}],
      }),
    ),
  )
  return answers
    .flatMap(({body}) => body)
    .map(({start: {line, offset}, text, code, category}) => {
      const start = {line: line - 1, character: offset - 1}
      return {
        range: {start, end: start},
        message: text,
        code,
        severity: SEVERITIES[category] ?? HINT,
      }
    })
}
