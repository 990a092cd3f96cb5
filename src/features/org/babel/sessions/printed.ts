import {existsSync, statSync} from 'node:fs'
import {join} from 'node:path'
import {readPart} from '../../../../services/text/file.ts'

const TAIL_BYTES = 100_000

/** The end of what a block has printed, from the scratch folder of an Emacs that can no longer tell. */
export const readPrinted = (folder: string): {stdout: string; stderr: string} => ({
  stdout: readTail(join(folder, 'stdout')),
  stderr: readTail(join(folder, 'stderr')),
})

function readTail(file: string): string {
  if (!existsSync(file)) return ''
  const skipped = Math.max(0, statSync(file).size - TAIL_BYTES)
  const tail = readPart(file, skipped, TAIL_BYTES).bytes.toString()
  return skipped > 0 ? `[${skipped} bytes left out]\n${tail}` : tail
}
