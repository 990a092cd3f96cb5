// The shell. sandbox/ decides what a command can see, and explains afterwards what it could not. overlay/ catches what
// it writes, and jobs/ runs it and answers for it.
import type {Folders} from '../../base/folders.ts'
import type {Prompt} from '../../services/access/prompt.ts'
import type {Config} from '../../services/config/config.ts'
import type {GitContext} from '../git/repository.ts'

/** What the shell needs of a call. Each function takes the part that it uses. */
export interface ShellContext extends GitContext {
  budget: number
  config: Config
  folders: Folders
  canAskUser(): boolean
  askUser(prompt: Prompt): Promise<string | null>
}
