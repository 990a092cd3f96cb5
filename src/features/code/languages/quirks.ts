// The functions that entries of servers.ts refer to.
import {existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'
import type {Diagnostic, DiagnosticSeverity} from 'vscode-languageserver-protocol'
import type {Folders} from '../../../base/folders.ts'
import {tryRealPath} from '../../../base/paths.ts'
import {shortHash} from '../../../base/wording.ts'
import type {Launch, LaunchSite, SendRequest} from './spec.ts'

/** Each flag came with another version of clangd, which does not start with a flag that it does not know. */
const CLANGD_FLAGS = ['--limit-references=0', '--limit-results=0', '--rename-file-limit=0', '--use-dirty-headers']

export function clangdLaunch({root, folders, outputOf}: LaunchSite): Launch {
  const help = outputOf(['--help-hidden'])
  const {args, ...index} = copyCompilationDatabase(root, folders)
  return {args: [...CLANGD_FLAGS.filter((flag) => help.includes(flag.replace(/=.*/, ''))), ...args], ...index}
}

/** clangd keeps its index beside the database, so it gets a copy that lies outside the project. */
function copyCompilationDatabase(root: string, {state}: Folders): Launch {
  const database = ['.', 'build'].map((folder) => join(root, folder, 'compile_commands.json')).find(existsSync)
  const entries = database === undefined ? [] : entriesOf(database)
  if (entries.length === 0) return {args: ['--background-index=false']}
  const folder = join(state, 'clangd', shortHash(root))
  mkdirSync(folder, {recursive: true, mode: 0o700})
  writeFileSync(join(folder, 'compile_commands.json'), JSON.stringify(entries))
  return {
    args: [`--compile-commands-dir=${folder}`, '--background-index'],
    readySignal: {method: '$/progress', pattern: /"kind":"end"/},
    indexed: new Set(entries.map(({directory, file}) => tryRealPath(resolve(directory, file)))),
  }
}

function entriesOf(database: string): {directory: string; file: string}[] {
  try {
    const entries: {directory: string; file: string}[] = JSON.parse(readFileSync(database, 'utf8'))
    return entries.map((entry) => ({...entry, directory: resolve(dirname(database), entry.directory)}))
  } catch {
    return []
  }
}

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
