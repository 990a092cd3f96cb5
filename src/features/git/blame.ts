import {ToolError} from '../../base/errors.ts'
import type {Exit} from '../../base/process/run.ts'
import {inline} from '../../base/wording.ts'
import type {Codec} from '../../services/text/codec.ts'
import {type Line, pastLastLine} from '../../services/text/lines.ts'
import {decodeLine, isRecodedByGit, readRawLines} from './raw-lines.ts'
import type {Repository, RepositoryFile} from './repository.ts'

const MAX_LINE_BYTES = 10_000

/** The commit that last changed a line. All is null for a line that is not committed yet. */
export interface Origin {
  hash: string | null
  date: string | null
  author: string | null
  subject: string | null
}

export interface BlamedLine extends Line {
  origin: Origin
}

export interface BlameRequest {
  file: RepositoryFile
  /** Undefined for the work tree. */
  commit: string | undefined
  startLine: number
  lineCount: number
  /** The encoding of the whole file. */
  codec: Codec
}

export async function readBlame(
  repository: Repository,
  {file, commit, startLine, lineCount, codec}: BlameRequest,
): Promise<BlamedLine[]> {
  // The list of commits to ignore may name any file, and git quotes that in its error.
  const flags = [
    '--porcelain',
    '--no-textconv',
    '--no-ignore-revs-file',
    '--encoding=UTF-8',
    `-L${startLine},+${lineCount}`,
  ]
  const output = repository.output(['blame', ...flags, ...(commit ? [commit] : []), '--', file.name], {
    succeeded: (exit) => judgeBlameExit(exit, file, startLine),
  })

  const isRecoded = await isRecodedByGit(repository, file.name, codec)

  // Each line is a header with its commit, that commit's facts if it is new, and the text after a tab.
  const origins = new Map<string, Origin>()
  const lines: BlamedLine[] = []
  let facts = new Map<string, string>()
  for await (const batch of readRawLines(output, MAX_LINE_BYTES)) {
    for (const record of batch) {
      if (!record.startsWith('\t')) {
        const [key = '', ...words] = decodeLine(record).split(' ')
        if (facts.size === 0) facts.set('hash', key)
        else facts.set(key, words.join(' '))
        continue
      }
      const hash = facts.get('hash') ?? ''
      const origin = origins.get(hash) ?? toOrigin(hash, facts)
      origins.set(hash, origin)
      const text = decodeLine(record.slice(1), codec, isRecoded).replace(/^\ufeff|\r$/g, '')
      lines.push({line: startLine + lines.length, text, origin})
      facts = new Map()
    }
  }
  return lines
}

function toOrigin(hash: string, facts: Map<string, string>): Origin {
  if (/^0+$/.test(hash)) return {hash: null, date: null, author: null, subject: null}
  const [, sign = '+', hours = '00', minutes = '00'] = /([+-])(\d\d)(\d\d)/.exec(facts.get('author-tz') ?? '') ?? []
  const secondsEast = Number(`${sign}${Number(hours) * 3600 + Number(minutes) * 60}`)
  const clock = new Date((Number(facts.get('author-time')) + secondsEast) * 1000).toJSON()?.slice(0, -5)
  return {
    hash,
    date: clock ? `${clock}${sign}${hours}:${minutes}` : null,
    author: facts.get('author') ?? '',
    subject: facts.get('summary') ?? '',
  }
}

function judgeBlameExit({status, stderr}: Exit, file: RepositoryFile, startLine: number): boolean {
  const total = /has only (\d+) lines?\n/.exec(stderr)?.[1]
  if (total === '0' && startLine === 1) return true
  if (total !== undefined) throw pastLastLine(startLine, Number(total))
  if (/no such (path|ref)/.test(stderr)) {
    throw new ToolError(
      'not_found',
      `${inline(file.shown)} has never been committed`,
      'It has no history yet. Call read_file.',
    )
  }
  return status === 0
}
