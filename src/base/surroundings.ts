// Where a call comes from. A front end captures this once, and no code below it reads `process.cwd()` or `process.env`,
// so one process can serve calls from different folders at the same time.
import {type Environment, type Folders, foldersOf} from './folders.ts'

export interface Surroundings {
  workingDirectory: string
  env: Environment
  folders: Folders
  /** The chat that the call belongs to, if the caller has said. */
  conversation: string | null
}

export const surroundingsOf = (workingDirectory: string, env: Environment): Surroundings => ({
  workingDirectory,
  env,
  folders: foldersOf(env),
  conversation: env.GTOOLS_CONVERSATION || null,
})
