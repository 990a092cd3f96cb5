import type {Bridge} from './bridge.ts'
import type {EmacsResult} from './operations.ts'
import type {BufferId} from './shapes.ts'

export const readBuffer = (bridge: Bridge, {name, file}: BufferId): Promise<EmacsResult<'read-buffer'>> =>
  bridge.callEmacs('read-buffer', {name, file})
