import {PRIVATE_KEY_HEADER, WITHHELD_WARNING} from '../core/confine/secrets.ts'
import type {Context} from '../core/tool.ts'

const KEY_START = new RegExp(`^[ +-]${PRIVATE_KEY_HEADER.source}\\s*$`)
const KEY_END = /^[ +-]-----END /
const LONGEST_MARKER = 100

/** Takes private keys out of a patch, whatever their files are called. */
export async function* withoutPrivateKeys(patch: AsyncIterable<string>, context: Context): AsyncGenerator<string> {
  let isInKey = false
  const redact = (line: string): string => {
    if (line.startsWith('diff --git ')) isInKey = false
    if (isInKey) {
      isInKey = !KEY_END.test(line)
      return ''
    }
    if (!KEY_START.test(line)) return line
    isInKey = true
    context.warn(WITHHELD_WARNING)
    return `${line.charAt(0)}[private key withheld]\n`
  }

  let carried = ''
  for await (const chunk of patch) {
    const text = carried + chunk
    // A short, unfinished line waits for its end, as it may be a marker.
    const lastLine = text.lastIndexOf('\n') + 1
    const end = text.length - lastLine <= LONGEST_MARKER ? lastLine : text.length
    carried = text.slice(end)
    const ready = text.slice(0, end)
    yield isInKey || ready.includes('PRIVATE KEY') ? ready.replace(/[^\n]*\n|[^\n]+/g, redact) : ready
  }
  yield redact(carried)
}
