import type {Boundary} from './boundary.ts'
import {containsPrivateKey} from './private-key.ts'
import {isPublicText} from './public-content.ts'

/** Whether a text that is shown as the file at this path holds a private key, or may be one by that name. */
export function isSecretText(text: string, path: string, {secrets}: Boundary): boolean {
  if (secrets.needsPublicContent(path)) return !isPublicText(text)
  return containsPrivateKey(text) && !secrets.excepts(path)
}
