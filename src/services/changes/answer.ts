// What a call says of a change that it has made, or would make: a summary, and then the diff or only its places.
import type {Answer, MadeChange, Pageable} from '../../base/answer.ts'
import {toPieces} from '../../base/paging/pieces.ts'
import {inline} from '../../base/wording.ts'
import type {Hunks} from '../text/unified-diff.ts'
import {cutLists, describeCuts, lengthToFit, listsIn} from './lists.ts'
import type {Proposal} from './proposal.ts'
import type {SyntaxErrorPlace} from './syntax-errors.ts'

/** The answer to a change, and the part of its data that says what was written. */
export interface ChangeAnswer extends Pageable {
  changes: MadeChange[]
  record: {
    written: boolean
    change_id: string | null
    files: object[]
    buffers: object[]
    syntax_errors?: SyntaxErrorPlace[]
  }
}

interface ChangeOutcome {
  record: ChangeAnswer['record']
  diff: Hunks
  /** The lines to show in place of the diff. */
  places: string[] | undefined
  /** The files are already as asked. */
  isNothing: boolean
}

export function answerChange(proposal: Proposal, outcome: ChangeOutcome, budget: number): ChangeAnswer {
  const {record, diff, places} = outcome
  const {added, deleted} = diff
  const diffLines = toPieces(diff.text, {isWhole: diff.isWhole, startsPage: false})
  const changes = record.change_id === null ? [] : [{id: record.change_id}]
  const summary = summarise(proposal, outcome)
  const fullData = {...record, ...proposal.data}
  const listLength = lengthToFit(listsIn(fullData), budget)
  const answerWith = (content: string, diffLength: number, warnings: string[]): Answer => {
    const cuts = [...warnings, ...describeCuts(fullData, listLength)]
    return {
      summary,
      changes,
      data: {...cutLists(fullData, listLength), added, deleted, diff: diffLines.slice(0, diffLength).join('')},
      content,
      truncated: cuts.length > 0 || proposal.isTruncated,
      warnings: cuts,
    }
  }
  const warnIfCut = (what: string, isCut: boolean): string[] =>
    isCut ? [`${what} is cut short. The change itself is not.`] : []

  if (places) {
    const diffLength = countLinesWithin(diffLines, budget)
    const diffCut = warnIfCut('data.diff', !diff.isWhole || diffLength < diffLines.length)
    return {
      changes,
      record,
      itemCount: places.length,
      withFirst(count) {
        const listCut = warnIfCut('The list', count < places.length)
        return answerWith(places.slice(0, count).join(''), diffLength, [...listCut, ...diffCut])
      },
    }
  }
  // The summary of a move or of a new folder says all that its diff does.
  const isSaid = record.written && added + deleted === 0 && !proposal.git
  return {
    changes,
    record,
    itemCount: record.written ? Math.min(diffLines.length, proposal.shownLines ?? diffLines.length) : diffLines.length,
    withFirst(count) {
      const content = isSaid ? '' : diffLines.slice(0, count).join('')
      return answerWith(content, count, warnIfCut('The diff', !diff.isWhole || count < diffLines.length))
    },
  }
}

function summarise({verb, object, changes, git}: Proposal, {record, diff, isNothing}: ChangeOutcome): string {
  if (isNothing) return 'nothing written: the text is already as asked, and line endings stay as the file has them'
  const [presentVerb, pastVerb] = verb
  const id = record.change_id
  const counts = diff.added + diff.deleted > 0 ? ` (+${diff.added} -${diff.deleted})` : ''
  if (id === null) return `dry run, nothing written: would ${presentVerb} ${object}${counts}`
  if (changes.isEmpty && !git) return `${pastVerb} ${object}, of which nothing was left; noted as change ${id}`
  const unsaved = changes.buffers.flatMap(({name, path}) => (path === null ? [] : inline(name)))
  const unsavedNote = unsaved.length > 0 ? `, left unsaved in Emacs (${unsaved.join(', ')})` : ''
  return `${pastVerb} ${object}${counts}; written as change ${id}${unsavedNote}`
}

function countLinesWithin(lines: string[], budget: number): number {
  let bytes = 0
  const firstBeyond = lines.findIndex((line) => {
    bytes += Buffer.byteLength(line)
    return bytes > budget
  })
  return firstBeyond === -1 ? lines.length : Math.max(1, firstBeyond)
}
