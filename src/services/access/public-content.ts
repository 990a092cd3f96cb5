// A file called `*.pem` or `*.key` may be a private key, a certificate or a talk. This tells the harmless ones by what
// they hold. It knows a few forms exactly, and all else is taken for a secret.
import {closeSync, constants, openSync, readSync, statSync} from 'node:fs'

/** Several times the largest bundle of certificates that is in use. */
const MAX_PUBLIC_BYTES = 2_000_000

const PUBLIC_LABELS = [
  ...['(?:TRUSTED |X509 )?CERTIFICATE', '(?:NEW )?CERTIFICATE REQUEST', 'X509 CRL'],
  ...['(?:RSA )?PUBLIC KEY', 'PGP PUBLIC KEY BLOCK', '(?:DH|DSA|EC) PARAMETERS'],
]

const PUBLIC_BLOCK = new RegExp(
  `^-----BEGIN (${PUBLIC_LABELS.join('|')})-----\\n(?:(?:Version|Comment): .*\\n)*[A-Za-z0-9+/=\\n]+-----END \\1-----$`,
  'gm',
)

const SSH_PUBLIC_KEY = /^(?:ssh|ecdsa|sk)-[\w@.-]+ AAAA[A-Za-z0-9+/=]+(?: .*)?$/gm

/** What may stand between the blocks: comments, the underlined titles of curl's bundle, and what OpenSSL prints. */
const REMARK =
  /^(?:#.*|.+\n={3,}|(?:subject|issuer)=.*|(?:Certificate(?: Request)?:|Bag Attributes.*)(?:\n+[ \t].*)*)$/gm

/** A remark could be a key that was commented out, or its password. */
const SUSPECT_REMARK = /-----BEGIN|private.key|passw|passphrase|\bsecret\b/i

/** Most files have none of this, which spares decoding them. */
const PUBLIC_CLUES = ['-----END ', ' AAAA']

const ZIP_SIGNATURE = 'PK\x03\x04'
const KEYNOTE_ENTRY = /Index\/Document\.iwa|Index\.zip|index\.apxl/

/** Whether this is nothing but certificates, public keys and the like. */
export function isPublicText(text: string): boolean {
  if (text.length > MAX_PUBLIC_BYTES) return false
  const lines = text
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')
    .trim()
  const rest = lines.replace(PUBLIC_BLOCK, '').replace(SSH_PUBLIC_KEY, '')
  return rest !== lines && !SUSPECT_REMARK.test(rest) && rest.replace(REMARK, '').trim() === ''
}

/** `end` is all of the content, or the last `MAX_PUBLIC_BYTES` of it, which is where an archive lists its entries. */
function isPublicContent(start: Buffer, end: Buffer, size: number): boolean {
  if (start.toString('latin1', 0, ZIP_SIGNATURE.length) === ZIP_SIGNATURE)
    return KEYNOTE_ENTRY.test(end.toString('latin1'))
  return end.length === size && PUBLIC_CLUES.some((clue) => end.includes(clue)) && isPublicText(end.toString())
}

export const isPublicBytes = (bytes: Buffer): boolean =>
  isPublicContent(bytes, bytes.subarray(-MAX_PUBLIC_BYTES), bytes.length)

/** False also for what is missing, cannot be read or is no file. */
export function isPublicFile(path: string): boolean {
  let file: number | undefined
  try {
    const stats = statSync(path)
    if (!stats.isFile()) return false
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
    const start = Buffer.alloc(ZIP_SIGNATURE.length)
    const end = Buffer.alloc(Math.min(stats.size, MAX_PUBLIC_BYTES))
    readSync(file, start, {position: 0})
    readSync(file, end, {position: stats.size - end.length})
    return isPublicContent(start, end, stats.size)
  } catch {
    return false
  } finally {
    if (file !== undefined) closeSync(file)
  }
}
