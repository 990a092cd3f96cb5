import {checkDeadline} from '../deadline.ts'

/** A check for each item would slow a walk, and one for each batch of thousands may come seconds late. */
const SLICE_LENGTH = 64

/** The same items in small batches, with a look at the deadline before each. For items that may be slow to judge. */
export async function* inSlices<Item>(
  batches: AsyncIterable<Item[]> | Iterable<Item[]>,
  signal: AbortSignal,
): AsyncGenerator<Item[]> {
  for await (const batch of batches) {
    for (let start = 0; start < batch.length; start += SLICE_LENGTH) {
      await checkDeadline(signal)
      yield batch.slice(start, start + SLICE_LENGTH)
    }
  }
}
