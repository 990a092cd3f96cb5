// All that gtools may ask of an Emacs. `OPERATIONS` gives each operation its parameters, its result, its progress and
// the routes by which it may travel. `gtools--operations` in lisp/gtools-operations.el has the same names and routes.
import type {Captured, CaptureNote, CaptureTemplate} from './capture-shapes.ts'
import type {
  Agenda,
  AgendaQuery,
  EntryUpdate,
  OrgFiles,
  OrgOutcome,
  OrgPlaces,
  OrgSettings,
  OrgWork,
  UpdatedEntry,
} from './org-shapes.ts'
import type {EvaluationWanted, SessionProgress, SessionStart} from './session-shapes.ts'
import type {
  AproposPage,
  AproposQuery,
  BabelElement,
  BabelSettings,
  BabelText,
  BlockOutcome,
  BufferChange,
  BufferCheck,
  BufferFocus,
  BufferId,
  Compilation,
  EditorView,
  EmacsAnswer,
  EmacsPrompt,
  LispSettings,
  LispSource,
  LiveBuffer,
  Snippet,
  SymbolDescription,
} from './shapes.ts'

/**
 * `bridge` is the socket of the user's Emacs, and `stderr` reaches that Emacs when it has made the call itself. `batch`
 * is an Emacs that gtools starts, and the only one that may read or evaluate Lisp.
 */
export type EmacsRoute = 'bridge' | 'stderr' | 'batch'

type NoParameters = Record<string, never>

export const OPERATIONS = {
  buffers: via('bridge').typed<{unsaved?: boolean}, LiveBuffer[]>(),
  'read-buffer': via('bridge').typed<BufferId, {text: string; pointLine: number}>(),
  'change-buffers': via('bridge').typed<{changes: BufferChange[]; onlyCheck: boolean}, true>(),
  'follow-files': via('bridge', 'stderr').typed<
    {files: {path: string; destination?: string; isRepository?: boolean}[]; folder: string},
    true
  >(),
  'editor-view': via('bridge').typed<{conversation: string | null}, EditorView>(),
  'buffer-focus': via('bridge').typed<BufferId & {withText: boolean; maxLength: number}, BufferFocus>(),
  'buffer-checks': via('bridge').typed<BufferId, BufferCheck[]>(),
  compilation: via('bridge').typed<BufferId, Compilation>(),
  apropos: via('bridge', 'batch').typed<AproposQuery, AproposPage>(),
  describe: via('bridge', 'batch').typed<
    {name: string; kind: 'function' | 'variable'; withValue: boolean},
    SymbolDescription
  >(),
  source: via('bridge', 'batch').typed<{name: string}, LispSource>(),
  'info-folders': via('bridge', 'batch').typed<NoParameters, string[]>(),
  'lisp-settings': via('bridge').typed<NoParameters, LispSettings>(),
  'org-places': via('bridge').typed<NoParameters, OrgPlaces>(),
  'org-settings': via('bridge').typed<{work: OrgWork}, OrgSettings>(),
  'org-agenda': via('batch').typed<OrgFiles & AgendaQuery, OrgOutcome<Agenda>>(),
  'org-update': via('batch').typed<OrgFiles & EntryUpdate, OrgOutcome<UpdatedEntry>>(),
  'babel-settings': via('bridge').typed<{name: string} | {file: string | null}, BabelSettings>(),
  'babel-inspect': via('batch').typed<BabelText, BabelElement[]>(),
  'babel-run': via('batch').typed<
    BabelText & {scratchFolder: string; blocks: number[]; approved: number[]; uncached?: number[]},
    true,
    BlockOutcome | EvaluationWanted
  >(),
  'babel-session': via('batch').typed<SessionStart & {scratchFolder: string}, never, SessionProgress>(),
  'babel-show': via('bridge').typed<({name: string} | {file: string | null}) & {line: number}, boolean>(),
  'capture-templates': via('bridge').typed<{make?: string}, CaptureTemplate[]>(),
  capture: via('bridge').typed<CaptureNote & {key: string}, Captured>(),
  ask: via('bridge').typed<EmacsPrompt, EmacsAnswer>(),
  snippets: via('bridge').typed<{mode?: string}, {packages: string[]; snippets: Snippet[]}>(),
}

interface EmacsOperation<Route extends EmacsRoute, Input, Output, Progress> {
  routes: Route[]
  /** This is for the compiler alone, and has no value. */
  types?: {parameters: Input; result: Output; progress: Progress}
}

/** It takes two calls, because the routes are inferred and the other types are written out. */
function via<Route extends EmacsRoute>(...routes: Route[]) {
  return {typed: <Input, Output, Progress = never>(): EmacsOperation<Route, Input, Output, Progress> => ({routes})}
}

type EmacsOperations = typeof OPERATIONS

export type EmacsOperationName = keyof EmacsOperations

/** The names of the operations that may travel by a route. */
export type OperationVia<Route extends EmacsRoute> = {
  [Name in EmacsOperationName]: Route extends EmacsOperations[Name]['routes'][number] ? Name : never
}[EmacsOperationName]

type EmacsTypes<Name extends EmacsOperationName> = NonNullable<EmacsOperations[Name]['types']>

export type EmacsParameters<Name extends EmacsOperationName> = EmacsTypes<Name>['parameters']
export type EmacsResult<Name extends EmacsOperationName> = EmacsTypes<Name>['result']
export type EmacsProgress<Name extends EmacsOperationName> = EmacsTypes<Name>['progress']

/** The parameters as the rest of an argument list. They may be left out where none is required. */
export type EmacsArguments<Name extends EmacsOperationName> =
  NoParameters extends EmacsParameters<Name>
    ? [parameters?: EmacsParameters<Name>]
    : [parameters: EmacsParameters<Name>]
