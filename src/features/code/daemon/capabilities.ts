import type {ClientCapabilities} from 'vscode-languageserver-protocol'

export const CAPABILITIES: ClientCapabilities = {
  general: {positionEncodings: ['utf-16']},
  window: {workDoneProgress: true},
  workspace: {
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: {documentChanges: true},
    didChangeWatchedFiles: {dynamicRegistration: true},
  },
  textDocument: {
    documentSymbol: {
      hierarchicalDocumentSymbolSupport: true,
      symbolKind: {valueSet: Array.from({length: 26}, (_, index) => (index + 1) as 1)},
    },
    hover: {contentFormat: ['markdown', 'plaintext']},
    publishDiagnostics: {versionSupport: true},
    diagnostic: {dynamicRegistration: true},
  },
  experimental: {serverStatusNotification: true},
}
