// The kinds of file that are no text, but that read_file can read all the same. Their first bytes tell them apart.
import {IMAGE_TYPES} from './image-types.ts'

/** `zip` is also the container of office documents and books. */
export type Format = 'pdf' | 'zip' | 'gzip' | 'tar' | 'image'

/** A tar file has its signature furthest in. */
export const SIGNATURE_BYTES = 512

const SIGNATURES: [Format, RegExp][] = [
  ['tar', /^.{257}ustar(\0| {2}\0)/s],
  // Downloads often start with a stray line break or a byte order mark.
  ['pdf', /^(\xef\xbb\xbf)?\s*%PDF-/],
  ['zip', /^PK(\x03\x04|\x05\x06)/],
  ['gzip', /^\x1f\x8b\x08/],
  ...IMAGE_TYPES.map(({signature}): [Format, RegExp] => ['image', signature]),
]

export function formatOf(start: Buffer): Format | undefined {
  const text = start.toString('latin1', 0, SIGNATURE_BYTES)
  return SIGNATURES.find(([, signature]) => signature.test(text))?.[0]
}

export const isNotebook = (path: string): boolean => /\.ipynb$/i.test(path)

/** Ends the note that read_file puts in the place of a notebook's image. No change may write such a note to the file. */
export const FOLD_MARK = 'base64 folded by gtools'
