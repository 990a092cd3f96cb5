import {decodeUtf8, splitRecords} from '../../base/process/records.ts'
import {withoutDot} from './scope.ts'

export interface FileCount {
  /** Relative to the scope's folder, as all paths here are. */
  path: string
  count: number
  /** What the file has to be decoded from for the pattern to match. */
  encoding?: string
}

export interface Hit {
  path: string
  line: number
  lastLine: number
  /** Bytes from the start of the line to the match. */
  byte: number
}

/** A program that searches one scope for one query. It only says where matches are: it never delivers a line. */
export interface Engine {
  /** Whether it reads other encodings as UTF-8, by their byte order mark or when told to. */
  decodes: boolean
  /**
   * Walks the scope. `clue` is text that the name of any wanted file holds. Files that it cannot search without
   * decoding them go into `undecoded`.
   */
  countAll(clue: string, undecoded: string[]): AsyncIterable<FileCount[]>
  count(paths: string[], encoding?: string): AsyncIterable<FileCount[]>
  /** In the order of `paths`. */
  locate(paths: string[], encoding?: string): AsyncIterable<Hit[]>
  /** The files of the scope that fit any of these globs, whatever they hold. */
  list(globs: string[]): AsyncIterable<string[]>
  /** The text files of the scope that are not UTF-8. Only an engine that decodes has it. */
  listLegacy?(clue: string): AsyncIterable<string[]>
}

/** Reads lines of the form `path NUL fields`, where the path may itself hold line breaks. */
async function* pathLines<T>(
  output: AsyncIterable<Buffer>,
  parse: (path: string, fields: string) => T,
): AsyncGenerator<T[]> {
  let pathStart = ''
  for await (const lines of splitRecords(decodeUtf8(output), '\n', 10_000)) {
    const parsed: T[] = []
    for (const line of lines) {
      const end = line.indexOf('\0')
      if (end !== -1) parsed.push(parse(withoutDot(pathStart + line.slice(0, end)), line.slice(end + 1)))
      pathStart = end === -1 ? `${pathStart}${line}\n` : ''
    }
    yield parsed
  }
}

export const readCounts = (output: AsyncIterable<Buffer>): AsyncIterable<FileCount[]> =>
  pathLines(output, (path, fields) => ({path, count: Number.parseInt(fields, 10)}))

export const readHits = (output: AsyncIterable<Buffer>): AsyncIterable<Hit[]> =>
  pathLines(output, (path, fields) => {
    const [line = 1, column = 1] = fields.split(/[:\0]/, 2).map(Number)
    return {path, line, lastLine: line, byte: (column || 1) - 1}
  })

export async function* readPaths(output: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  for await (const paths of splitRecords(decodeUtf8(output), '\0')) yield paths.map(withoutDot)
}
