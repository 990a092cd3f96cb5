import type {Pageable} from '../../../base/answer.ts'
import {offset, text} from '../../../base/arguments/parameters.ts'
import {ToolError} from '../../../base/errors.ts'
import {pageable} from '../../../base/paging/page.ts'
import {textPage} from '../../../base/paging/pieces.ts'
import {clip, count, quoteClipped} from '../../../base/wording.ts'
import {defineTool} from '../../../pipeline/command/tool-command.ts'
import type {Context} from '../../../pipeline/tool.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import {findChange} from '../../../services/changes/history.ts'
import {keptDiff} from '../../../services/changes/journal.ts'
import {cutLists, describeCuts, lengthToFit} from '../../../services/changes/lists.ts'
import {makeNetDiff, type NetPart} from '../../../services/changes/net-diff.ts'
import {showInline} from '../../../services/changes/path-names.ts'
import {listPart} from '../../../services/changes/preview.ts'
import {readSeries, rewindSeries} from '../../../services/changes/series.ts'
import {countFiles} from '../../../services/changes/summaries.ts'
import {readCalls} from '../../../services/transcript/read.ts'

const MAX_NOTES = 20

export default defineTool({
  name: 'show_change',
  description:
    'Show the diff of a change in the journal, or all that a conversation has changed as one diff. ' +
    'The paths of a single change are as they were for the call that made it.',
  category: 'gtools',
  tags: [],
  effect: 'read',
  isUtility: true,
  parameters: {
    id: text('From a result, the transcript or list-changes'),
    offset: offset(),
    conversation: text('Without id: which conversation (default: GTOOLS_CONVERSATION, else the latest)'),
  },
  examples: [
    {title: 'Show a change', argv: ['mk3f9x2a', '--format', 'text']},
    {title: 'Show all that the latest conversation has changed', argv: ['--format', 'text']},
  ],

  async run({id, offset, conversation}, context) {
    if (id === undefined) return showConversation(conversation, offset, context)
    if (conversation !== undefined)
      throw new ToolError('invalid_input', 'Only one of id and conversation can be given', 'Leave one of them out.')
    const {budget, folders, signal} = context
    const change = await findChange(id, {folders, signal, warn() {}})
    if (!change)
      throw new ToolError(
        'not_found',
        `There is no change ${quoteClipped(id)}`,
        'list-changes --all shows what is kept.',
      )
    return pageable(textPage(keptDiff(change), offset, budget), ({items}) => {
      const diff = items.join('')
      return {summary: change.entry.summary, data: {id, diff}, content: diff, resume: {offset: offset + diff.length}}
    })
  },
})

async function showConversation(given: string | undefined, offset: number, context: Context): Promise<Pageable> {
  const {boundary, budget, folders, warn} = context
  const conversation = given ?? context.conversation ?? readCalls(folders, undefined, warn)[0]?.conversation
  if (conversation === undefined)
    throw new ToolError('not_found', 'No conversation is logged', 'Pass the id of a change, or --conversation.')
  const series = await readSeries(conversation, undefined, context)
  if (given !== undefined && series.all.length === 0 && readCalls(folders, given, warn).length === 0) {
    const hint = 'Leave it out for the latest conversation.'
    throw new ToolError('not_found', `Nothing is known of the conversation ${quoteClipped(given)}`, hint)
  }
  const {parts, notes} = await makeNetDiff(await rewindSeries(series, context), context)
  for (const gap of series.gaps) warn(`${gap}.`)
  for (const {entry} of series.standing.toReversed())
    if (entry.git && entry.steps.length === 0)
      notes.push(`No diff shows change ${entry.id}, which ${clip(entry.summary, 200)}.`)
  for (const note of notes.slice(0, MAX_NOTES)) warn(note)
  if (notes.length > MAX_NOTES) warn(`Not shown either: ${count(notes.length - MAX_NOTES, 'more such place')}.`)

  const added = parts.reduce((sum, part) => sum + part.added, 0)
  const deleted = parts.reduce((sum, part) => sum + part.deleted, 0)
  const listed = parts.map((part) => listNetPart(part, boundary))
  const paths = new Set(listed.map(({path, name}) => path ?? name))
  // A folder that is summarised is one part, and stands for all its files.
  const files = parts.reduce((sum, {step}) => sum + ('steps' in step ? countFiles(step) - 1 : 0), paths.size)
  const emptyVerdict = notes.length + series.gaps.length > 0 ? 'no change can be shown' : 'nothing is changed'
  const summary = parts.length === 0 ? emptyVerdict : `${count(files, 'file')} changed (+${added} -${deleted})`
  const data = {conversation, added, deleted, parts: listed}
  const listLength = lengthToFit([listed], budget)
  const cuts = describeCuts(data, listLength)
  return pageable(textPage(parts.map((part) => part.text).join(''), offset, budget), ({items}) => {
    const diff = items.join('')
    return {
      summary,
      data: {...cutLists(data, listLength), diff},
      content: diff,
      truncated: cuts.length > 0,
      warnings: cuts,
      resume: {conversation, offset: offset + diff.length},
    }
  })
}

/** What has moved is found at its destination. */
const listNetPart = (part: NetPart, boundary: Boundary) => ({
  ...listPart(part),
  ...('destination' in part.step && {
    name: `${part.name} → ${showInline(part.step.destination, boundary)}`,
    path: part.step.destination,
  }),
  key: part.key,
})
