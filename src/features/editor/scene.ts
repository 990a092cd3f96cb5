// What the user sees in Emacs. `findScene` asks which buffers matter, and admits them as a `Scene`. Of those, focus.ts
// reads the user's place, checks.ts the findings of Flymake and Flycheck, and compilation.ts those of the last build.
// problems.ts confines both kinds of finding, and report.ts words it all. open-files.ts has the checkers stand in for a
// language server.
import {type AdmittedBuffer, admitIfAllowed, type BufferContext} from '../../services/emacs/admit-buffer.ts'
import {isWithinReach} from '../../services/emacs/reach.ts'
import type {LiveBuffer, WindowView} from '../../services/emacs/shapes.ts'

export interface Scene {
  windows: (AdmittedBuffer & WindowView)[]
  /** The buffer that the user was last in. No earlier one stands in for one that is withheld. */
  current: AdmittedBuffer | 'withheld' | undefined
  compilation: AdmittedBuffer | undefined
}

const REASONS_TO_WITHHOLD = 'secret, denied or outside the roots'

export async function findScene(context: BufferContext & {conversation: string | null}): Promise<Scene> {
  const view = await context.bridge.callEmacs('editor-view', {conversation: context.conversation})
  const current = view.current ? (admitIfAllowed(view.current, context) ?? 'withheld') : undefined
  if (current === 'withheld')
    context.warn(`The buffer that the user was last in is ${REASONS_TO_WITHHOLD}. Ask them what they mean.`)

  const windows = view.windows.flatMap(({buffer, ...window}) => {
    const admitted = admitIfAllowed(buffer, context)
    if (!admitted) context.warn(`Visible buffers that are ${REASONS_TO_WITHHOLD} were withheld.`)
    return admitted ? {...admitted, ...window} : []
  })

  const compilation = view.compilation ? admitCompilation(view.compilation, context) : undefined
  if (view.compilation && !compilation)
    context.warn(`The last compilation was withheld, as it is ${REASONS_TO_WITHHOLD}.`)
  return {windows, current, compilation}
}

/** Its buffer has no file, but its output tells of the folder that it ran in. */
function admitCompilation(buffer: LiveBuffer, context: BufferContext): AdmittedBuffer | undefined {
  if (buffer.isRemote || buffer.folder === null || !isWithinReach(buffer.folder, context.boundary)) return undefined
  return admitIfAllowed(buffer, context)
}
