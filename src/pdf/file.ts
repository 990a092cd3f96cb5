import {readFileSync, statSync} from 'node:fs'
import type {NamedPath} from '../core/confine/boundary.ts'
import {ToolError} from '../core/errors.ts'
import type {Context} from '../core/tool.ts'
import {byteSize, inline} from '../core/wording.ts'
import {UTF8} from '../text/encoding.ts'
import type {TextSource} from '../text/source.ts'
import {pdfText} from './text.ts'

const MAX_BYTES = 100_000_000

export async function openPdf(
  {real, shown}: NamedPath,
  context: Context,
): Promise<{source: TextSource; pages: number}> {
  const {size} = statSync(real)
  if (size > MAX_BYTES) {
    throw new ToolError(
      'too_large',
      `${inline(shown)} is a PDF of over ${byteSize(MAX_BYTES)}`,
      'Ask the user for the pages you need.',
    )
  }
  const {text, pages} = await pdfText(readFileSync(real), inline(shown), context)
  async function* chunks(): AsyncGenerator<string> {
    yield text
  }
  return {source: {size, encoding: {name: 'utf-8', bomLength: 0}, codec: UTF8, lineEnding: 'none', chunks}, pages}
}
