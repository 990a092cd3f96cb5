import {isWide} from '../../services/text/codec.ts'
import {
  type ByteSample,
  chooseEncoding,
  type Encoding,
  type EncodingChoice,
  PLAIN_UTF8,
} from '../../services/text/encoding.ts'
import {type DecodedFile, warnOfEncodings} from '../../services/text/encoding-notices.ts'
import {readSample} from '../../services/text/file.ts'
import {readBlobHead} from './blob.ts'
import type {BlobScan} from './blob-scan.ts'
import {decodeLine, isRecodedByGit, readRawLines} from './raw-lines.ts'
import type {Repository} from './repository.ts'

/** One file of a patch, under git's names. */
export interface PatchedFile {
  name: string
  /** The former name of a file that was renamed or copied. */
  origin: string | undefined
  oldBlob: string | undefined
  newBlob: string | undefined
  /** Its new side is not a blob yet, but the file in the work tree. */
  isOnDisk: boolean
}

export const blobsOf = ({oldBlob, newBlob}: PatchedFile): string[] =>
  [oldBlob, newBlob].filter((hash) => hash !== undefined)

export const namesInPatch = ({name, origin}: PatchedFile): string[] => (origin === undefined ? [name] : [origin, name])

interface PatchSource {
  repository: Repository
  files: PatchedFile[]
  scan: BlobScan
  choice: EncodingChoice
}

type PatchSide = 'old' | 'new'

type LineDecoder = (raw: string) => string

/** A line without these is the same in every encoding that git can compare. An escape may start ISO-2022. */
const NEEDS_DECODING = /[\x1b\x80-\xff]/

/** Warns, once the reader stops, of the encodings that were in doubt up to there. */
export async function* decodePatch(output: AsyncIterable<Buffer>, source: PatchSource): AsyncGenerator<string> {
  const filesByName = new Map(source.files.map((file) => [file.name, file]))
  const decoded: DecodedFile[] = []
  let name = ''
  let isInHunks = false
  let decoders: Partial<Record<PatchSide, LineDecoder>> = {}
  try {
    for await (const lines of readRawLines(output, Number.POSITIVE_INFINITY)) {
      let text = ''
      for (const line of lines) {
        if (line.startsWith('diff --git ')) {
          isInHunks = false
          decoders = {}
        } else if (line.startsWith('@@')) isInHunks = true
        else if (!isInHunks) name = nameInHeader(line) ?? name

        if (!NEEDS_DECODING.test(line)) text += `${line}\n`
        else if (!isInHunks) text += `${decodeLine(line)}\n`
        else {
          // The heading of a hunk quotes a line of the old side.
          const side = /^[-@]/.test(line) ? 'old' : 'new'
          decoders[side] ??= await decoderFor(filesByName.get(name), side, line, source, decoded)
          text += `${decoders[side](line)}\n`
        }
      }
      yield text
    }
  } finally {
    warnOfEncodings(decoded, source.choice, source.repository.context.warn)
  }
}

/** Adds the file to `decoded`. */
async function decoderFor(
  file: PatchedFile | undefined,
  side: PatchSide,
  firstLine: string,
  source: PatchSource,
  decoded: DecodedFile[],
): Promise<LineDecoder> {
  if (!file) return decodeLine
  const {repository} = source
  const encoding = await encodingOfSide(file, side, firstLine, source)
  // Git has either recoded such a file, or been told to compare its bytes, whose lines then cannot be decoded singly.
  if (!encoding || isWide(encoding.codec)) return decodeLine
  const isRecoded = await isRecodedByGit(repository, file.name, encoding.codec)
  if (!isRecoded) decoded.push({path: repository.show(file.name), encoding})
  return (raw) => decodeLine(raw, encoding.codec, isRecoded)
}

async function encodingOfSide(
  file: PatchedFile,
  side: PatchSide,
  firstLine: string,
  {repository, scan, choice}: PatchSource,
): Promise<Encoding | undefined> {
  const blob = side === 'old' ? file.oldBlob : file.newBlob
  if (blob === undefined) return chooseEncoding(sampleOnDisk(repository.pathOf(file.name), firstLine), choice)
  const size = scan.unusual.get(blob)
  if (size === undefined && (choice.isForMany || !choice.codec)) return PLAIN_UTF8
  const head = await readBlobHead(repository, blob)
  return chooseEncoding({head, size: size ?? head.length}, choice)
}

/** A symbolic link, or a file whose name is not UTF-8, cannot be opened. Its line is then all that there is to go by. */
function sampleOnDisk(path: string, line: string): ByteSample {
  try {
    return readSample(path)
  } catch {
    return {size: line.length, head: Buffer.from(line, 'latin1')}
  }
}

const ESCAPES: Record<string, string> = {a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v'}

/** The file that a line `--- a/NAME` or `+++ b/NAME` names. Git quotes an odd name as C does. */
function nameInHeader(line: string): string | undefined {
  const [, quote, name] = /^(?:---|\+\+\+) ("?)[ab]\/(.*?)\1\t?$/s.exec(line) ?? []
  if (name === undefined) return undefined
  if (!quote) return decodeLine(name)
  const toByte = (_: string, code: string): string =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code)
  return decodeLine(name.replace(/\\([0-7]{3}|.)/g, toByte))
}
