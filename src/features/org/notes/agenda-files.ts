import {toToolError} from '../../../base/errors.ts'
import {type AdmittedPath, entryAt} from '../../../base/paths.ts'
import {count, inline, listSome} from '../../../base/wording.ts'
import type {Confinement} from '../../../services/access/boundary.ts'
import type {OrgPlaces} from '../../../services/emacs/org-shapes.ts'
import type {UnsavedFiles} from '../../../services/emacs/unsaved.ts'

export type AgendaPlaces = Pick<OrgPlaces, 'agendaFiles' | 'remoteAgendaFileCount'>

export interface AgendaFiles {
  files: AdmittedPath[]
  /** Some may not be read, of which a warning tells. */
  hasLeftOut: boolean
}

/** Why the boundary has not admitted a path, as words to follow "is". */
export const describeRefusal = (error: unknown): string =>
  toToolError(error).code === 'outside_roots' ? 'outside the roots' : 'secret or denied'

/** Those of the user's agenda files that exist and may be read, in their order. The others are counted, not named. */
export async function admitAgendaFiles(
  {agendaFiles, remoteAgendaFileCount}: AgendaPlaces,
  {boundary, unsaved, warn}: Confinement & {unsaved: UnsavedFiles},
): Promise<AgendaFiles> {
  const admitted = new Map<string, AdmittedPath>()
  const reasons: string[] = Array(remoteAgendaFileCount).fill('on another host')
  for (const name of agendaFiles) {
    try {
      const file = boundary.admit(name)
      if (!admitted.has(file.real)) admitted.set(file.real, file)
    } catch (error) {
      reasons.push(describeRefusal(error))
    }
  }
  for (const reason of new Set(reasons)) {
    const amount = reasons.filter((each) => each === reason).length
    warn(`${count(amount, 'agenda file is', 'agenda files are')} ${reason}, and left out.`)
  }

  const buffers = await unsaved.buffers()
  const exists = ({real}: AdmittedPath): boolean => buffers.has(real) || entryAt(real)?.isFile() === true
  const missing = [...admitted.values()].filter((file) => !exists(file)).map(({shown}) => inline(shown))
  if (missing.length > 0) warn(`org-agenda-files names what does not exist: ${listSome(missing)}.`)
  return {files: [...admitted.values()].filter(exists), hasLeftOut: reasons.length > 0}
}
