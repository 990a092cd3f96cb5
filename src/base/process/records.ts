import {StringDecoder} from 'node:string_decoder'

export async function* decodeUtf8(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new StringDecoder()
  for await (const chunk of chunks) yield decoder.write(chunk)
  yield decoder.end()
}

/**
 * Splits text into records. They come in batches, since awaiting each of 100,000 would cost more than the walk that
 * found them. A record may be cut anywhere after `maxLength`, so that a huge line takes no memory.
 */
export async function* splitRecords(
  chunks: AsyncIterable<string>,
  separator: string,
  maxLength = 1_000_000,
): AsyncGenerator<string[]> {
  let pending = ''
  for await (const chunk of chunks) {
    const batch = chunk.split(separator)
    batch[0] = pending.length > maxLength ? pending : pending + batch[0]
    pending = batch.pop() ?? ''
    yield batch
  }
  if (pending !== '') yield [pending]
}

export async function wholeBytes(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const all: Buffer[] = []
  for await (const chunk of chunks) all.push(chunk)
  return Buffer.concat(all)
}

export const wholeText = async (chunks: AsyncIterable<Buffer>): Promise<string> => (await wholeBytes(chunks)).toString()
