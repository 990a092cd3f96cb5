// A commit or a diff is read as one sequence: the message, each file, the patch. An offset counts a file as one, and
// text by its length, so it does not depend on the budget and can point into a line that is longer than a page.

import type {Pageable, Warn} from '../../base/answer.ts'
import {type Page, pageable, tolerateTimeout} from '../../base/paging/page.ts'
import {toPieces} from '../../base/paging/pieces.ts'
import {count, inline} from '../../base/wording.ts'
import {TextCursor} from '../../services/text/cursor.ts'
import {changeLine} from './change.ts'
import type {FileChange} from './diff.ts'

export interface ChangeReport {
  summary: string
  data: object
  /** Stands before the message on the first page. */
  heading?: string
  message?: string
  files: FileChange[]
  patch: AsyncIterable<string> | undefined
}

interface ReportPart {
  message?: string
  file?: FileChange
  patch?: string
}

export async function pageChanges(
  report: ChangeReport,
  offset: number,
  context: {budget: number; warn: Warn},
): Promise<Pageable> {
  const place = {name: ''}
  const patchOffset = offset - (report.message?.length ?? 0) - report.files.length
  const patch = report.patch && noteFileAtOffset(patchOffset, report.patch, place)
  return pageable(await readParts({...report, patch}, offset, context), ({items}) => {
    const message = items.map((part) => part.message ?? '').join('')
    const files = items.flatMap((part) => part.file ?? [])
    const text = items.map((part) => part.patch ?? '').join('')
    const heading = offset === 0 ? (report.heading ?? '') : ''
    const continuation =
      items.length > 0 ? ` (continued${describePlace(report.files, place.name)})` : ` (nothing at offset ${offset})`
    return {
      summary: report.summary + (offset > 0 ? continuation : ''),
      data: {
        ...report.data,
        totals: totalsOf(report.files),
        ...(report.message !== undefined && {message}),
        files,
        patch: text,
      },
      content: [heading + message, files.map(fileLine).join(''), text].filter(Boolean).join('\n'),
      resume: {offset: offset + message.length + files.length + text.length},
    }
  })
}

/** Passes a patch on, and notes which file it has come to at an offset. */
async function* noteFileAtOffset(
  offset: number,
  patch: AsyncIterable<string>,
  place: {name: string},
): AsyncGenerator<string> {
  let passed = 0
  let lineStart = ''
  for await (const chunk of patch) {
    if (passed < offset) {
      const text = lineStart + chunk.slice(0, offset - passed)
      const header = text.match(/^diff --git .*(?=\n)/gm)?.at(-1)
      if (header) place.name = header.slice(header.lastIndexOf(' b/') + 3)
      lineStart = text.slice(text.lastIndexOf('\n') + 1).slice(0, 10_000)
    }
    passed += chunk.length
    yield chunk
  }
}

function describePlace(files: FileChange[], name: string): string {
  const exact = files.findIndex(({path}) => path === name)
  const index =
    exact === -1 ? files.findIndex(({path}) => path.endsWith(`/${name}`) || name.endsWith(`/${path}`)) : exact
  return name === '' || index === -1 ? '' : ` in ${inline(files[index]?.path ?? '')}, file ${index + 1}`
}

/** "2 files changed (+10 -3)", then where, then "1 untracked". */
export function describeChanges(files: FileChange[], where: string): string {
  const {changed, added, deleted, untracked} = totalsOf(files)
  const place = where && ` ${where}`
  const changes =
    changed === 0 ? `no changes${place}` : `${count(changed, 'file')} changed${place} (+${added} -${deleted})`
  return untracked === 0 ? changes : `${changes}, ${untracked} untracked`
}

async function readParts(
  {message = '', files, patch}: ChangeReport,
  offset: number,
  context: {budget: number; warn: Warn},
): Promise<Page<ReportPart>> {
  const room = context.budget + 2
  const isMessageWhole = message.length <= offset + room
  const messagePieces = toPieces(message.slice(offset, offset + room), {isWhole: isMessageWhole, startsPage: true})
  let items: ReportPart[] = messagePieces.map((piece) => ({message: piece}))
  if (!isMessageWhole) return {items, offset, rest: 'more'}

  const firstFile = Math.max(0, offset - message.length)
  items = items.concat(files.slice(firstFile, firstFile + room).map((file) => ({file})))
  if (files.length > firstFile + room) return {items, offset, rest: 'more'}
  if (!patch) return {items, offset, rest: 'none'}

  try {
    const {text, isWhole} = await TextCursor.over(patch, async (cursor) => {
      await cursor.skip(firstFile - files.length)
      return cursor.peek(room)
    })
    items = items.concat(toPieces(text, {isWhole, startsPage: items.length === 0}).map((piece) => ({patch: piece})))
    return {items, offset, rest: isWhole ? 'none' : 'more'}
  } catch (error) {
    tolerateTimeout(error, items.length > 0, context.warn)
    return {items, offset, rest: 'more'}
  }
}

function totalsOf(files: FileChange[]): Record<'changed' | 'added' | 'deleted' | 'untracked', number> {
  const totals = {changed: 0, added: 0, deleted: 0, untracked: 0}
  for (const {change, added, deleted} of files) {
    totals[change === 'untracked' ? 'untracked' : 'changed']++
    totals.added += added ?? 0
    totals.deleted += deleted ?? 0
  }
  return totals
}

export function fileLine(file: FileChange): string {
  if (file.change === 'untracked' || file.submodule) return `${changeLine(file)}\n`
  return `${changeLine(file)} ${file.added === null ? '(binary)' : `+${file.added} -${file.deleted}`}\n`
}
