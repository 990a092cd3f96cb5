import {type Codec, codecFor} from './codec.ts'

/** In these, a later byte of a character may be that of an ASCII one: 表 in Shift-JIS ends in a backslash. */
const WITH_ASCII_TRAIL_BYTES = ['shift_jis', 'gb18030', 'big5', 'euc-kr']

const LEAD_THEN_ASCII = /[\x81-\xfe][0-9@-~]/

/** The texts that these bytes are in each such encoding in which they are valid, if any ASCII could be affected. */
export async function* readingsWithTrailBytes(bytes: Buffer): AsyncGenerator<{name: string; text: string}> {
  if (!LEAD_THEN_ASCII.test(bytes.toString('latin1'))) return
  for (const name of WITH_ASCII_TRAIL_BYTES) {
    const text = ((await codecFor(name)) as Codec).decoder().write(bytes)
    if (!text.includes('\ufffd')) yield {name, text}
  }
}
