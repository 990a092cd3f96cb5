import {runToEnd} from '../../../base/process/run.ts'
import {discard} from '../../../services/changes/disk.ts'

/** Removes what a command has written, which may lie deeper than a path can name. */
export function forceRemove(path: string): void {
  try {
    discard(path)
  } catch {
    const script = 'chmod -R u+rwX -- "$1"; rm -rf -- "$1"'
    runToEnd('/bin/sh', ['-c', script, 'sh', path], {env: {PATH: '/usr/bin:/bin'}})
  }
}
