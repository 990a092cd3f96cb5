// The `Content` of a file whose bytes can be anything: a text in its own encoding, or else something that no diff shows.
import {isToolError} from '../../base/errors.ts'
import type {NamedPath} from '../../base/paths.ts'
import type {Confinement} from '../access/boundary.ts'
import type {Codec} from '../text/codec.ts'
import {type Content, Document} from '../text/document.ts'
import {withoutWarnings} from '../text/source.ts'

/** It is binary, or secret, or in a folder that is only summed up. */
class OpaqueContent implements Content {
  readonly text = ''

  constructor(readonly bytes: Buffer) {}
}

export const opaque = (bytes: Buffer): Content => new OpaqueContent(bytes)

export const isOpaque = (content: Content | undefined): boolean => content instanceof OpaqueContent

/** Its text as read_file shows it. */
export const viewOf = (content: Content | undefined): string =>
  content instanceof Document ? content.view : (content?.text.replace(/^\ufeff/, '') ?? '')

/** The codec of a text that does not itself tell its encoding. */
export const guessOf = ({encoding: {basis, codec}}: Document): Codec | undefined =>
  basis === 'guessed' || basis === 'named' ? codec : undefined

/**
 * It refuses a private key. `earlier` is another version of the file: two guesses at their encoding could differ, and
 * the diff would then show changes in lines whose bytes stay.
 */
export async function openContent(
  path: NamedPath,
  bytes: Buffer,
  context: Confinement,
  earlier?: Content,
): Promise<Content> {
  const quiet = withoutWarnings(context)
  try {
    const document = await Document.of(path, bytes, quiet)
    const codec = earlier instanceof Document && guessOf(document) && guessOf(earlier)
    return codec ? await Document.of(path, bytes, quiet, {codec}) : document
  } catch (error) {
    if (isToolError(error, 'binary_file')) return opaque(bytes)
    throw error
  }
}

/** Such as "line ends CRLF to LF". There is none if only the text differs. */
export function describeFormatChange(before: Document, after: Document): string[] {
  const encodingOf = ({encoding, hasBom}: Document): string =>
    encoding.codec.name + (hasBom ? ' with a byte order mark' : '')
  const [oldEnds, newEnds] = [before, after].map(lineEndsOf)
  const remarks: string[] = []
  if (encodingOf(before) !== encodingOf(after)) remarks.push(`encoding ${encodingOf(before)} to ${encodingOf(after)}`)
  if (oldEnds && newEnds && oldEnds !== newEnds) remarks.push(`line ends ${oldEnds} to ${newEnds}`)
  else if (before.view === after.view && before.raw !== after.raw) remarks.push('only line ends change')
  return remarks
}

function lineEndsOf({raw, lineEnding}: Document): string {
  if (lineEnding === 'cr') return 'CR'
  return [raw.includes('\r\n') && 'CRLF', /(?<!\r)\n/.test(raw) && 'LF'].filter(Boolean).join(' and ')
}
