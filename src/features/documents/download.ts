// What web_fetch gives for a body that is no plain text.
import type {Attachment} from '../../base/answer.ts'
import type {DaemonContext} from '../../services/daemon/client.ts'
import type {Format} from '../../services/text/formats.ts'
import {listEntries} from './archives/members.ts'
import {type OpenContext, openContents} from './contents.ts'
import {converterFor} from './converter-of-call.ts'
import {tooLargeToConvert} from './formats/conversion.ts'
import {describeGaps, refuseIfScan, withoutMembers} from './gaps.ts'
import {attachImage} from './read-image.ts'

/** As much as a body may have that was compressed only for the journey. */
const MAX_UNPACKED_LENGTH = 20_000_000

export interface ConvertedDownload {
  part: 'PDF text' | 'converted text' | 'unpacked text' | 'archive entries' | 'image'
  content: string
  attachments?: Attachment[]
}

export async function convertDownload(
  {bytes, format, name}: {bytes: Buffer; format: Format; name: string},
  context: OpenContext & DaemonContext,
): Promise<ConvertedDownload> {
  const path = {real: '/download', shown: name}
  const contents = await openContents({origin: bytes, path, format}, context)
  const joinChunks = async (chunks: AsyncIterable<string>): Promise<string> => {
    let text = ''
    for await (const chunk of chunks) {
      text += chunk
      if (text.length > MAX_UNPACKED_LENGTH) throw tooLargeToConvert(name, 'it expands to', MAX_UNPACKED_LENGTH)
    }
    return text
  }
  if (contents.type === 'text') return {part: 'unpacked text', content: await joinChunks(contents.source.chunks())}
  if (contents.type === 'archive') {
    context.warn('Only an archive on disk can have its members read, with read_file.')
    return {part: 'archive entries', content: await joinChunks(listEntries(contents.archive, {path}, context))}
  }

  const converter = converterFor(context)
  if (contents.type === 'image') {
    const {description, warnings, attachments} = await attachImage(contents, {...context, converter})
    for (const warning of warnings) context.warn(warning)
    return {part: 'image', content: `${description}\n`, attachments}
  }
  const {kind, origin} = contents
  const conversion = await converter.convert({kind, origin, name})
  refuseIfScan(kind, conversion, name)
  for (const gap of describeGaps(kind, withoutMembers(conversion), conversion.sections)) context.warn(gap)
  return {part: kind === 'pdf' ? 'PDF text' : 'converted text', content: conversion.text}
}
