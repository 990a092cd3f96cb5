// A server, and what it has been told of the project's files.
import {basename, extname} from 'node:path'
import {fileURLToPath, pathToFileURL} from 'node:url'
import {type Diagnostic, FileChangeType, type PublishDiagnosticsParams} from 'vscode-languageserver-protocol/node'
import type {Environment} from '../../../base/folders.ts'
import {handlesFile, type Project} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import {Connection, type ServerProgram} from './connection.ts'
import type {DiskFile} from './disk-file.ts'
import type {Source} from './source.ts'

/** After a switch of branches, a new server is quicker than opening each file. */
const MAX_CHANGES = 200

export interface OpenDocument {
  source: Source
  version: number
  /** The server's `changeCount` when the text was last sent. */
  changeCountWhenSent: number
  /** The diagnostics that the server has pushed since. */
  pushed?: Diagnostic[]
}

export class LanguageServer {
  readonly connection: Connection
  readonly documents = new Map<string, OpenDocument>()
  /** The text in which each file was last shown, also if it is closed by now. */
  readonly shownTexts = new Map<string, string>()
  /** Files that have changed, and that it has yet to be shown. */
  readonly filesToShow = new Set<string>()
  /** Files that it has said it cannot follow. */
  readonly unfollowedFiles = new Set<string>()
  /** The closed files for which it has been given a mask. */
  readonly maskedFiles = new Set<string>()
  /** Goes up with each change of any file, which may change the diagnostics of any other. */
  changeCount = 0
  #version = 0

  constructor(
    readonly spec: ServerSpec,
    readonly project: Project,
    program: ServerProgram,
    private files: Map<string, DiskFile>,
    onError: (message: string) => void,
  ) {
    this.connection = new Connection(spec, project, program, {
      onError,
      onNotification: (method, params) => {
        if (method === 'textDocument/publishDiagnostics') this.#keepDiagnostics(params as PublishDiagnosticsParams)
      },
    })
  }

  /** What its answers may lack by its own account, with the remedy. */
  get faultNotice(): string | undefined {
    const {fault} = this.connection
    return fault && `${this.spec.name} has not loaded all of the project (${fault.reason}). ${fault.remedy}`
  }

  /** Whether a new server would know better, for a reason that `announceChanges` does not see. */
  isOutdated(env: Environment): boolean {
    const {fault, launch} = this.connection
    if (fault?.dependsOnSources && this.changeCount > 0) return true
    return launch.isOutdated?.(env, fault !== undefined) === true
  }

  isConfigFile(path: string): boolean {
    const {configFiles, rootMarkers} = this.spec
    return configFiles?.test(basename(path)) ?? rootMarkers.includes(basename(path))
  }

  /** Tells the server what has changed on disk, and notes the files to show it. False if it needs a restart instead. */
  announceChanges(files: Map<string, DiskFile>): boolean {
    const changes = changesBetween(this.files, files)
    this.files = files
    if (changes.length === 0) return true
    const ownChanges = changes.filter(({path}) => handlesFile(this.spec, path))
    const {lagsBehindNewFiles: lags = false, seesWholeProject} = this.spec
    const lagsBehind = (path: string): boolean => (typeof lags === 'boolean' ? lags : lags.test(path))
    if (ownChanges.length > MAX_CHANGES || changes.some(({path}) => this.isConfigFile(path))) return false
    if (ownChanges.some(({path, type}) => type !== FileChangeType.Changed && lagsBehind(path))) return false
    this.changeCount++
    this.connection.notify('workspace/didChangeWatchedFiles', {
      changes: changes.map(({path, type}) => ({uri: pathToFileURL(path).href, type})),
    })
    for (const {path, type} of ownChanges) {
      // Even a server that follows notices may not look into a new folder.
      if (type === FileChangeType.Created) this.filesToShow.add(path)
      if (type === FileChangeType.Changed && !seesWholeProject) this.filesToShow.add(path)
    }
    return true
  }

  /** Opens a file or sends its text anew. */
  send(source: Source): OpenDocument {
    const {path, uri, text} = source
    const version = ++this.#version
    if (this.documents.has(path)) {
      // The last two keys are for clangd, which would otherwise skip a text that it has seen.
      this.connection.notify('textDocument/didChange', {
        textDocument: {uri, version},
        contentChanges: [{text}],
        wantDiagnostics: true,
        forceRebuild: true,
      })
    } else {
      this.connection.notify('textDocument/didOpen', {
        textDocument: {uri, version, text, languageId: this.#languageOf(path)},
      })
    }
    const document = {source, version, changeCountWhenSent: this.changeCount}
    this.documents.set(path, document)
    this.shownTexts.set(path, text)
    return document
  }

  close({source: {path, uri}}: OpenDocument): void {
    this.documents.delete(path)
    if (!this.spec.indexesOnOpen) this.shownTexts.delete(path)
    this.connection.notify('textDocument/didClose', {textDocument: {uri}})
  }

  /** A mask may stand for a file of any kind. */
  #languageOf(path: string): string | undefined {
    const {extensions} = this.spec
    return extname(path) === '.json' ? 'json' : (extensions[extname(path)] ?? Object.values(extensions)[0])
  }

  #keepDiagnostics({uri, version, diagnostics}: PublishDiagnosticsParams): void {
    const document = uri.startsWith('file:') ? this.documents.get(fileURLToPath(uri)) : undefined
    // clangd clears a closed file with a push that has no version, which may come after the file is open again.
    const isCurrent = version ? version === document?.version : !this.spec.indexesOnOpen
    if (!document || !isCurrent) return
    document.pushed = diagnostics
    const {path} = document.source
    const cannotFollow = diagnostics.some(({message}) => this.spec.cannotFollow?.pattern.test(String(message)))
    if (cannotFollow) this.unfollowedFiles.add(path)
    else this.unfollowedFiles.delete(path)
  }
}

function changesBetween(
  before: Map<string, DiskFile>,
  after: Map<string, DiskFile>,
): {path: string; type: FileChangeType}[] {
  if (before === after) return []
  const written = [...after.keys()].filter((path) => before.get(path) !== after.get(path))
  const deleted = [...before.keys()].filter((path) => !after.has(path))
  const typeOf = (path: string): FileChangeType => {
    if (!after.has(path)) return FileChangeType.Deleted
    return before.has(path) ? FileChangeType.Changed : FileChangeType.Created
  }
  return [...written, ...deleted].map((path) => ({path, type: typeOf(path)}))
}
