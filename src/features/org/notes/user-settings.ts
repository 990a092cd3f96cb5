import type {Warn} from '../../../base/answer.ts'
import {isToolError, ToolError} from '../../../base/errors.ts'
import type {Bridge} from '../../../services/emacs/bridge.ts'
import type {OrgPlaces} from '../../../services/emacs/org-shapes.ts'

const WITHOUT_THEM = "the user's TODO keywords, tag groups and link abbreviations are not known"

/** For a search of the user's own notes, which only Emacs can find. */
export async function requireOrgPlaces(bridge: Bridge): Promise<OrgPlaces> {
  try {
    return await bridge.callEmacs('org-places')
  } catch (error) {
    if (!isToolError(error, 'emacs_unavailable')) throw error
    const hint = `${error.hint} Or pass the folder of the notes as path, without user_notes.`
    throw new ToolError(error.code, error.message, hint, error.details)
  }
}

/** For any other search, which a fault in the user's settings must not stop. */
export async function tryToReadOrgPlaces(bridge: Bridge, warn: Warn): Promise<OrgPlaces | undefined> {
  try {
    return await bridge.callEmacsIfFree('org-places', {}, WITHOUT_THEM)
  } catch (error) {
    if (!isToolError(error, 'failed')) throw error
    warn(`${error.message}, so ${WITHOUT_THEM}.`)
    return undefined
  }
}
