// Buffers as lisp/gtools-live-buffers.el serves them.
import type {Bridge} from './bridge.ts'

/** A name alone could have passed to another buffer since it was looked up. */
export interface BufferId {
  name: string
  /** As Emacs spells it. */
  file: string | null
}

/** A buffer that is to be changed, made or killed. */
export interface BufferPlace extends BufferId {
  /** The real path of its file. */
  path: string | null
  folder: string | null
  /** Of a buffer that is made or killed. */
  mode?: string
}

export interface LiveBuffer extends BufferId {
  folder: string | null
  /** It is Dired, and so shows its folder. */
  listsFolder: boolean
  isRemote: boolean
  isIndirect: boolean
  /** Its major mode, then those that this derives from. */
  modes: string[]
  size: number
  isModified: boolean
  /** It is unmodified, and its file has changed since it was read. */
  isStale: boolean
  isReadOnly: boolean
}

export const readBuffer = (bridge: Bridge, {name, file}: BufferId): Promise<{text: string; pointLine: number}> =>
  bridge.callEmacs('read-buffer', {name, file})
