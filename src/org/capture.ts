// Capture templates as lisp/gtools-capture.el serves them.
import {tryRealPath} from '../core/confine/paths.ts'
import type {Context} from '../core/tool.ts'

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

export const captureTemplates = ({emacs}: Context): Promise<CaptureTemplate[]> => emacs.ask('capture-templates')

export function isWithinReach({file}: CaptureTemplate, {boundary}: Context): boolean {
  return file === null || (boundary.contains(tryRealPath(file)) && !boundary.secrets.has(tryRealPath(file)))
}
