// The projects in which the user has let a server run build code.
import type {Folders} from '../../../base/folders.ts'
import {hasGrant, storeGrant} from '../../../services/access/grants.ts'
import type {ServerInProject} from '../protocol/operations.ts'

export const isTrusted = (
  {server, root}: ServerInProject,
  trustedForThisCall: ServerInProject[],
  folders: Folders,
): boolean =>
  trustedForThisCall.some((other) => other.server === server && other.root === root) ||
  hasGrant({server, root}, folders)

export const rememberTrust = ({server, root}: ServerInProject, folders: Folders): void =>
  storeGrant({server, root}, folders)
