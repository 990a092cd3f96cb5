// What gtools tells each server that it can do.
import type {ClientCapabilities, SymbolKind} from 'vscode-languageserver-protocol'
import {SYMBOL_KINDS} from '../languages/names.ts'

export const CAPABILITIES: ClientCapabilities = {
  general: {positionEncodings: ['utf-16']},
  window: {workDoneProgress: true},
  workspace: {
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: {documentChanges: true},
    fileOperations: {willRename: true},
    didChangeWatchedFiles: {dynamicRegistration: true},
  },
  textDocument: {
    documentSymbol: {
      hierarchicalDocumentSymbolSupport: true,
      symbolKind: {valueSet: SYMBOL_KINDS.map((_, index) => (index + 1) as SymbolKind)},
    },
    hover: {contentFormat: ['markdown', 'plaintext']},
    publishDiagnostics: {versionSupport: true},
    diagnostic: {dynamicRegistration: true},
  },
  experimental: {serverStatusNotification: true},
}
