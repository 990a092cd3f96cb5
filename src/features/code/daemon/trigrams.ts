// A Bloom filter of the runs of three characters in a text. With it, a search of a project passes over most files
// without a look at their text. It ignores case, and takes all characters beyond ASCII for one.

/** The filter has a byte for this many characters of the text. */
const CHARACTERS_PER_BYTE = 8

const MIN_BYTES = 32

export function filterOf(text: string): Uint8Array {
  const filter = new Uint8Array(MIN_BYTES + Math.ceil(text.length / CHARACTERS_PER_BYTE))
  visitTrigrams(text, (hash) => {
    const index = (hash >>> 3) % filter.length
    filter[index] = (filter[index] ?? 0) | (1 << (hash & 7))
  })
  return filter
}

/** The test is false only for the filter of a text that lacks `part`, in any case. */
export function filterTestFor(part: string): (filter: Uint8Array) => boolean {
  const hashes: number[] = []
  visitTrigrams(part, (hash) => hashes.push(hash))
  return (filter) => hashes.every((hash) => (filter[(hash >>> 3) % filter.length] ?? 0) & (1 << (hash & 7)))
}

function visitTrigrams(text: string, visit: (hash: number) => void): void {
  let trigram = 0
  for (let offset = 0; offset < text.length; offset++) {
    const code = text.charCodeAt(offset)
    trigram = ((trigram << 8) | (code < 0x80 ? code | 0x20 : 0x80)) & 0xffffff
    if (offset >= 2) visit(Math.imul(trigram, 0x9e3779b1) >>> 8)
  }
}
