import {tryEntryAt} from '../../../../base/entries.ts'
import {readPart} from '../../../../services/text/file.ts'

/** The start of a file, or nothing. The path must be real. */
export function tryToReadStart(file: string, bytes: number): string {
  try {
    return tryEntryAt(file)?.isFile() ? readPart(file, 0, bytes).bytes.toString() : ''
  } catch {
    return ''
  }
}
