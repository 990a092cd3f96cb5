import {readFileSync, statSync} from 'node:fs'
import type {Warn} from '../../base/answer.ts'
import {ToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import {byteSize, inline} from '../../base/wording.ts'
import {PLAIN_UTF8} from '../../services/text/encoding.ts'
import type {TextSource} from '../../services/text/source.ts'
import {pdfText} from './pdf-text.ts'

const MAX_BYTES = 100_000_000

export async function openPdf(
  {real, shown}: NamedPath,
  context: {signal: AbortSignal; warn: Warn},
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
  return {source: {size, encoding: PLAIN_UTF8, lineEnding: 'none', chunks}, pages}
}
