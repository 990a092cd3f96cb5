import type {Folders} from '../../base/folders.ts'
import type {Config} from '../../services/config/config-schema.ts'
import type {GitContext} from '../git/repository.ts'

/** What the shell needs of a call. Each function takes the part that it uses. */
export interface ShellContext extends GitContext {
  budget: number
  config: Config
  folders: Folders
}
