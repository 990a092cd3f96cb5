// A command sees the disk. Where a file that it has changed has unsaved changes too, the buffer gets both.
import {ToolError} from '../../base/errors.ts'
import {inline} from '../../base/wording.ts'
import {type Content, Document} from '../text/document.ts'
import {describeFormatChange} from './contents.ts'
import type {ChangeContext} from './context.ts'
import {describeLines, type LineRange} from './lists.ts'
import {losesBytes} from './rewound-text.ts'
import {mergeBack} from './three-way.ts'

/** The text of the buffer with the change from `before` to `after`, which are two versions of its file. */
export function mergeIntoBuffer(
  present: Document,
  before: Content,
  after: Content,
  {compute}: Pick<ChangeContext, 'compute'>,
): Content {
  if (!(before instanceof Document && after instanceof Document)) throw refusal(present, BINARY)
  const [format] = describeFormatChange(before, after)
  if (format !== undefined) throw refusal(present, `its buffer cannot take this change (${format})`)
  const {text, overlaps} = compute(() => mergeBack(after.view, before.view, present.raw))
  if (overlaps.length > 0) throw refusal(present, `they overlap this change at ${describeLines(overlaps)}`, overlaps)
  return withText(present, text, after)
}

export function replaceInBuffer(present: Document, after: Content): Content {
  if (!(after instanceof Document)) throw refusal(present, BINARY)
  return withText(present, after.view, after)
}

const BINARY = 'its buffer cannot take binary content'

function withText(present: Document, text: string, source: Document): Content {
  if (losesBytes(present.raw, text, source)) throw refusal(present, 'the new lines have bytes that are not text')
  return {text, bytes: Buffer.from(text)}
}

const refusal = ({path}: Document, problem: string, lines: LineRange[] = []): ToolError =>
  new ToolError(
    'unsaved_buffer',
    `${inline(path.shown)} has unsaved changes in Emacs, and ${problem}`,
    'Nothing was written. Ask the user to save or revert that buffer, then repeat the call.',
    {path: path.shown, lines: lines.slice(0, 50)},
  )
