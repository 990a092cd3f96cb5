// A server, and what it has been told of the project's files.
import {basename, extname} from 'node:path'
import {fileURLToPath, pathToFileURL} from 'node:url'
import type {Diagnostic, PublishDiagnosticsParams} from 'vscode-languageserver-protocol'
import type {Environment} from '../../../base/folders.ts'
import {type Project, takes} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import {Connection} from './connection.ts'
import type {DiskFile} from './disk-file.ts'
import type {Source} from './source.ts'

/** After a switch of branches, a new server is quicker than opening each file. */
const MAX_CHANGES = 200

const [CREATED, CHANGED, DELETED] = [1, 2, 3]

export interface OpenDocument {
  source: Source
  version: number
  /** The server's `era` when the text was last sent. */
  sentIn: number
  /** What the server has pushed since. */
  pushed?: Diagnostic[]
}

export class Server {
  readonly connection: Connection
  readonly documents = new Map<string, OpenDocument>()
  /** The text in which each file was last shown, also if it is closed by now. */
  readonly shown = new Map<string, string>()
  /** Files that have changed, and that it has yet to be shown. */
  readonly due = new Set<string>()
  /** Files that it has said it cannot follow. */
  readonly blind = new Set<string>()
  /** Goes up with each change of any file, which may change the diagnostics of any other. */
  era = 0
  #version = 0

  constructor(
    readonly spec: ServerSpec,
    readonly project: Project,
    program: {executable: string; env: Environment},
    private files: Map<string, DiskFile>,
    onError: (message: string) => void,
  ) {
    this.connection = new Connection(spec, project, program, {
      onError,
      onNotification: (method, params) => {
        if (method === 'textDocument/publishDiagnostics') this.#keep(params as PublishDiagnosticsParams)
      },
    })
  }

  /** Announces what has changed on disk, and notes what is due. False if that takes a restart. */
  announce(files: Map<string, DiskFile>): boolean {
    const former = this.files
    if (files === former) return true
    this.files = files
    const changes = [
      ...[...files].flatMap(([path, file]) =>
        former.get(path) === file ? [] : {path, type: former.has(path) ? CHANGED : CREATED},
      ),
      ...[...former.keys()].flatMap((path) => (files.has(path) ? [] : {path, type: DELETED})),
    ]
    const own = changes.filter(({path}) => takes(this.spec, path))
    const {configFiles, rootMarkers, lagsBehindNewFiles} = this.spec
    const isConfig = (name: string): boolean => configFiles?.test(name) ?? rootMarkers.includes(name)
    if (own.length > MAX_CHANGES || changes.some(({path}) => isConfig(basename(path)))) return false
    if (lagsBehindNewFiles && own.some(({type}) => type !== CHANGED)) return false
    if (changes.length === 0) return true
    this.era++
    this.connection.notify('workspace/didChangeWatchedFiles', {
      changes: changes.map(({path, type}) => ({uri: pathToFileURL(path).href, type})),
    })
    // Even a server that follows notices may not look into a new folder.
    for (const {path, type} of own)
      if (type === CREATED || (type === CHANGED && !this.spec.seesWholeProject)) this.due.add(path)
    return true
  }

  /** Opens a file or sends its text anew. */
  send(source: Source): OpenDocument {
    const {path, uri, text} = source
    const version = ++this.#version
    if (this.documents.has(path)) {
      // The last two are clangd's, which would otherwise skip a text that it has seen.
      this.connection.notify('textDocument/didChange', {
        textDocument: {uri, version},
        contentChanges: [{text}],
        wantDiagnostics: true,
        forceRebuild: true,
      })
    } else {
      this.connection.notify('textDocument/didOpen', {
        textDocument: {uri, version, text, languageId: this.spec.extensions[extname(path)]},
      })
    }
    const document = {source, version, sentIn: this.era}
    this.documents.set(path, document)
    this.shown.set(path, text)
    return document
  }

  close({source: {path, uri}}: OpenDocument): void {
    this.documents.delete(path)
    if (!this.spec.indexesOnOpen) this.shown.delete(path)
    this.connection.notify('textDocument/didClose', {textDocument: {uri}})
  }

  #keep({uri, version, diagnostics}: PublishDiagnosticsParams): void {
    const document = uri.startsWith('file:') ? this.documents.get(fileURLToPath(uri)) : undefined
    // clangd clears a closed file with a push that has no version, which may come after the file is open again.
    const isCurrent = version ? version === document?.version : !this.spec.indexesOnOpen
    if (!document || !isCurrent) return
    document.pushed = diagnostics
    const isBlind = diagnostics.some(({message}) => this.spec.blindSpot?.pattern.test(String(message)))
    this.blind[isBlind ? 'add' : 'delete'](document.source.path)
  }
}
