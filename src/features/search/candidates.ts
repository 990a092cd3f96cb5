// The files that a replacement must open: those that a search covers, and that hold a text which every match has.
import {ToolError} from '../../base/errors.ts'
import type {AdmittedPath, NamedPath} from '../../base/paths.ts'
import {head, longestOf} from '../../base/wording.ts'
import type {EncodingChoice} from '../../services/text/encoding.ts'
import {toQuery} from './query.ts'
import {absoluteIn, type SearchContext} from './scope.ts'
import {search} from './search.ts'

const MAX_CANDIDATES = 20_000
const MAX_CLUE_LENGTH = 200

/** What a view has in the place of other bytes, or what no command line can hold. */
const NOT_SEARCHABLE = /[\0\r\n\ufeff\ufffd]/

export interface CandidateQuery {
  clue: string
  ignoresCase: boolean
  path: AdmittedPath
  glob: string | undefined
  choice: EncodingChoice
}

export interface Candidates {
  files: NamedPath[]
  /** What was not looked into, for the end of a summary. Each clause starts with a semicolon. */
  gaps: string
}

export async function findCandidates(
  {clue, ignoresCase, ...where}: CandidateQuery,
  context: SearchContext,
): Promise<Candidates> {
  const longest = longestOf(clue.split(NOT_SEARCHABLE))
  const pattern =
    longest === '' ? {pattern: '^', literal: false} : {pattern: head(longest, MAX_CLUE_LENGTH), literal: true}
  const query = {...toQuery({...pattern, case_sensitive: true, multiline: false}), ignoreCase: ignoresCase}
  const {scope, counts, decoded} = await search(
    query,
    {...where, hidden: false, ignored: false},
    MAX_CANDIDATES,
    context,
  )
  const hint = 'Nothing was written. Narrow path or glob.'
  if (!counts.totals) throw new ToolError('timeout', 'The deadline came before all files were searched', hint)
  if (counts.totals.files > MAX_CANDIDATES) {
    const message = `${counts.totals.files} files may match, and one call opens at most ${MAX_CANDIDATES}`
    throw new ToolError('too_large', message, hint, {limit: MAX_CANDIDATES})
  }
  if (decoded.unsearchedCount > 0) decoded.warn()
  const files = counts.files.map(({path}) => absoluteIn(scope, path))
  const skipped = scope.ignored ? [] : [`${scope.hidden ? '' : 'hidden and '}ignored files were not searched`]
  return {
    files: files.map((real) => ({real, shown: context.boundary.show(real)})),
    gaps: [...skipped, ...counts.passedOver.describe({hasMatches: true})].map((gap) => `; ${gap}`).join(''),
  }
}
