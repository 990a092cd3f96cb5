import type {TextEdit, WorkspaceEdit} from 'vscode-languageserver-protocol'

export type EditsByFile = [uri: string, edits: TextEdit[]][]

/** The protocol has two forms for them. `refuse` gives the error for an edit that would create, rename or delete a file. */
export function editsByFile(answer: WorkspaceEdit | null, refuse: (kind: string) => Error): EditsByFile {
  const changes = answer?.documentChanges?.map((change): EditsByFile[number] => {
    if ('edits' in change) return [change.textDocument.uri, change.edits as TextEdit[]]
    throw refuse(change.kind)
  })
  return changes ?? Object.entries(answer?.changes ?? {})
}
