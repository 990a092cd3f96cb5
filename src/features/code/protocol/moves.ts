// What a call asks of a language server when it moves a file or a folder. Paths are real and absolute.
import {defineOperation} from '../../../services/daemon/resident.ts'
import type {Splice} from '../../../services/text/splices.ts'
import {type CodeQuestion, RESIDENT_NAME} from './operations.ts'

export interface MoveQuery {
  from: string
  to: string
  isFolder: boolean
  /** The file that moves, or those in the folder. */
  movedFiles: string[]
  /** The source files that are known to need an edit. A server may know nothing of a file until it is shown that. */
  referrers: string[]
}

export interface FileEdits {
  path: string
  /** The whole text to which the splices apply. */
  before: string
  splices: Splice[]
}

export interface ProposedMoveEdits {
  server: string
  /** The files of the query that belong to this server and its project. */
  ownFiles: string[]
  /** Whether the server declares that it follows such a move. */
  followsMove: boolean
  edits: FileEdits[]
  /** The files that it would edit too, but that are secret, lie outside the roots, or may not be read. */
  closedFiles: string[]
}

/** The caller's path chooses the server, and need not be what moves. */
export const MOVE_EDITS: CodeQuestion<MoveQuery, ProposedMoveEdits> = defineOperation(`${RESIDENT_NAME}/move-edits`)
