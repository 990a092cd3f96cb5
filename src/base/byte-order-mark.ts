/** The mark of UTF-32LE starts as that of UTF-16LE does, so it is tried first. */
const MARKS = [
  ['efbbbf', 'utf-8'],
  ['fffe0000', 'utf-32le'],
  ['0000feff', 'utf-32be'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
] as const

/** The encoding that the first bytes declare, and how many bytes say so. */
export function readByteOrderMark(bytes: Buffer): {name: string; length: number} | undefined {
  const opening = bytes.toString('hex', 0, 4)
  const found = MARKS.find(([hex]) => opening.startsWith(hex))
  return found && {name: found[1], length: found[0].length / 2}
}
