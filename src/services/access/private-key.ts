// A private key gives itself away, whatever its file is called and whatever surrounds it: a certificate, JSON, YAML or
// source code. Code and manuals often mention its first line, so that counts only with key material after it.

const HEADER = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g
const HEADER_CLUE = 'PRIVATE KEY'

/** `-----BEGIN` in base64, which is how a kubeconfig or a Kubernetes secret holds a key. */
const ENCODED_CLUE = 'LS0tLS1CRUdJTi'
const ENCODED_PEM = new RegExp(`${ENCODED_CLUE}[A-Za-z0-9+/]{100,1000}`, 'g')

/** The clues in UTF-16, of either byte order. */
const WIDE_CLUES = [HEADER_CLUE, ENCODED_CLUE].map((clue) => [...clue].join('\0'))

/** So much after a header is enough to tell, also with deep indentation. */
const LOOKAHEAD = 2000

/** The same in bytes, of which UTF-16 takes two for each character. */
export const KEY_SPAN = 2 * LOOKAHEAD

/** Room between a header and its material, for lines such as `DEK-Info:` and for the syntax of a string. */
const MAX_GAP = 200

/** More than an example shows before it trails off, and less than two lines of a key. */
const MIN_MATERIAL = 100

/** Enough for a header in UTF-32. */
const OPENING_BYTES = 400

/** Bytes are turned into text in pieces of this size, which leave no large garbage behind. */
const PIECE_BYTES = 64 * 1024

export const startsAsPrivateKey = (text: string): boolean => text.trimStart().slice(0, 100).search(HEADER) === 0

/** For a whole text, or one from its start. */
export const containsPrivateKey = (text: string): boolean => startsAsPrivateKey(text) || containsKeyMaterial(text)

function containsKeyMaterial(text: string): boolean {
  if (text.includes(HEADER_CLUE)) {
    for (const {0: header, index} of text.matchAll(HEADER)) {
      if (startsWithMaterial(text.slice(index + header.length, index + LOOKAHEAD))) return true
    }
  }
  if (!text.includes(ENCODED_CLUE)) return false
  return (text.match(ENCODED_PEM) ?? []).some((encoded) =>
    startsAsPrivateKey(Buffer.from(encoded, 'base64').toString()),
  )
}

function startsWithMaterial(afterHeader: string): boolean {
  const [body = '', boundary] = afterHeader.split(/-----(BEGIN|END)/, 2)
  const plain = body.replace(/\\+\//g, '/').replace(/(?:\s|\\+[nrt])+/g, ' ')
  const runs = [...plain.matchAll(/[A-Za-z0-9+/]{32,}/g)].filter(([run]) => looksRandom(run))
  if (runs[0] === undefined || runs[0].index > MAX_GAP) return false
  const isWhole = boundary === 'END' && !/\.\.\.|…/.test(plain)
  return isWhole || runs.reduce((length, [run]) => length + run.length, 0) >= MIN_MATERIAL
}

/** Unlike a long name, a hash in hex or a row of `X`. */
const looksRandom = (run: string): boolean => /[a-z]/.test(run) && /[A-Z]/.test(run) && /\d/.test(run)

/** Looks for a key in bytes that arrive piece by piece from the start of a file, and are not decoded yet. */
export class KeyScanner {
  hasFound = false
  /** The end of what came before, since a key may lie across two pieces. */
  #recent = ''

  add(bytes: Buffer): this {
    for (let start = 0; start < bytes.length && !this.hasFound; start += PIECE_BYTES) {
      const text = this.#recent + bytes.toString('latin1', start, start + PIECE_BYTES)
      const isAtStart = this.#recent.length < KEY_SPAN
      const isWide = text.includes('\0') && WIDE_CLUES.some((clue) => text.includes(clue))
      this.hasFound =
        (isAtStart && startsAsPrivateKey(asciiOf(text.slice(0, OPENING_BYTES)))) ||
        containsKeyMaterial(isWide ? asciiOf(text) : text)
      this.#recent = text.slice(-KEY_SPAN)
    }
    return this
  }
}

/** Without a byte order mark, and without the padding of UTF-16 or UTF-32. */
const asciiOf = (latin1: string): string => latin1.replace(/[\0\x80-\xff]/g, '')
