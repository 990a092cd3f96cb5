// Texts, books and presentations become Markdown through anydoc. It gets a copy of the package that has only the
// markup, mended where anydoc would misread it.

import {initSync, toMarkdownBytes} from '@firecrawl/anydoc-wasm'
import {zipSync} from 'fflate'
import {ToolError} from '../../../base/errors.ts'
import {readWasm} from '../../../base/installation.ts'
import {countLineFeeds} from '../../../services/text/line-ends.ts'
import {encrypted} from '../archives/archive.ts'
import {type Conversion, type DocumentJob, tooLargeToConvert} from './conversion.ts'
import {findLostText} from './lost-text.ts'
import {dropEmptyItems, mendMarkup} from './office-markup.ts'
import {isMedia, listOmissions} from './office-omissions.ts'
import {Package} from './package.ts'
import {markSlides, readSlideMarks} from './slides.ts'
import {spellOutStyles} from './styled-text.ts'
import WASM_FILES from './wasm-files.json' with {type: 'json'}

/** anydoc holds a tree of each part, at over ten times its size. */
const MAX_MARKUP_BYTES = 50_000_000

export const convertOffice = (job: DocumentJob): Promise<Conversion> =>
  Package.use(job, async (opened) => {
    const {kind, name} = job
    const parts = await readMarkup(opened, name)
    const leftOut = listOmissions(kind, parts, [...opened.parts.keys()])
    if (kind === 'epub' && isProtectedBook(parts)) throw encrypted(name)
    mendMarkup(kind, parts)
    const slideCount = await markSlides(kind, parts, opened)

    const files = [...parts].map(([part, markup]) => [part, Buffer.from(markup, 'latin1')])
    const markdown = toMarkdown(zipSync(Object.fromEntries(files), {level: 0}), job)
    leftOut.push(...findLostText(parts, markdown))
    const mended = spellOutStyles(kind === 'odt' || kind === 'odp' ? dropEmptyItems(markdown) : markdown)
    const {text, sections} = readSlideMarks(mended, slideCount)
    return {text, lineCount: countLineFeeds(text), sections, sectionCount: slideCount, leftOut, remarks: []}
  })

/** Each part as a string with one character for each byte, so that a change leaves its encoding alone. */
async function readMarkup(opened: Package, name: string): Promise<Map<string, string>> {
  const entries = [...opened.parts.values()].filter((entry) => !isMedia(entry.name))
  if (entries.reduce((sum, {size}) => sum + size, 0) > MAX_MARKUP_BYTES)
    throw tooLargeToConvert(name, 'its markup expands to', MAX_MARKUP_BYTES)
  const parts = new Map<string, string>()
  for (const {name: part} of entries) parts.set(part, (await opened.bytesOf(part)).toString('latin1'))
  return parts
}

/** Many books encrypt only their fonts. */
const isProtectedBook = (parts: Map<string, string>): boolean =>
  /URI="[^"]*\.x?html?"/i.test(parts.get('META-INF/encryption.xml') ?? '')

function toMarkdown(bytes: Uint8Array, {kind, name}: DocumentJob): string {
  initSync({module: readWasm('converter', WASM_FILES.anydoc)})
  try {
    return toMarkdownBytes(bytes, kind)
  } catch (error) {
    const {code, message} = error as Error & {code?: string}
    if (code === 'encrypted') throw encrypted(name)
    if (code !== 'resourceLimit') throw error
    throw new ToolError('too_large', `${name} is too large to convert: ${message}`, 'Ask the user for a part of it.')
  }
}
