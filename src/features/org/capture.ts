// Capture templates as lisp/gtools-capture.el serves them.
import {tryRealPath} from '../../base/paths.ts'
import type {Boundary} from '../../services/access/boundary.ts'
import type {Bridge} from '../../services/emacs/bridge.ts'

export interface CaptureTemplate {
  key: string
  description: string
  type: string
  /** Null where a function or the clock decides. */
  file: string | null
  place: string | null
  template: string | null
  isImmediate: boolean
}

export type Captured =
  {status: 'cancelled'} | {status: 'filed'; text: string; file?: string | null; line?: number; outline?: string[]}

export const captureTemplates = (bridge: Bridge): Promise<CaptureTemplate[]> => bridge.callEmacs('capture-templates')

export function isWithinReach({file}: CaptureTemplate, boundary: Boundary): boolean {
  return file === null || (boundary.contains(tryRealPath(file)) && !boundary.secrets.has(tryRealPath(file)))
}
