import {isWide} from './codec.ts'

/**
 * The encodings that jschardet may answer with: its name for each, and ours. With all that it knows, it takes more short
 * Western texts for something rare, above all CP850 and Mac Roman. iconv-lite lacks the last two, which are here so that
 * the answer can name them.
 */
const CANDIDATES: Record<string, string> = {
  cp1252: 'windows-1252',
  ascii: 'utf-8',
  'utf-8': 'utf-8',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  'utf-32-le': 'utf-32le',
  'utf-32-be': 'utf-32be',
  cp1250: 'windows-1250',
  cp1251: 'windows-1251',
  cp1253: 'windows-1253',
  cp1254: 'windows-1254',
  cp1255: 'windows-1255',
  cp1256: 'windows-1256',
  cp1257: 'windows-1257',
  cp874: 'windows-874',
  'iso8859-2': 'iso-8859-2',
  'iso8859-5': 'iso-8859-5',
  'iso8859-7': 'iso-8859-7',
  'koi8-r': 'koi8-r',
  'koi8-u': 'koi8-u',
  cp866: 'cp866',
  cp932: 'shift_jis',
  euc_jis_2004: 'euc-jp',
  gb18030: 'gb18030',
  big5hkscs: 'big5',
  cp949: 'euc-kr',
  iso2022_jp_2: 'iso-2022-jp',
  iso2022_kr: 'iso-2022-kr',
}

export const GUESSABLE_ENCODINGS = [...new Set(Object.values(CANDIDATES))]

/** What jschardet says. Where it names nothing, as for text with many escape codes, this gives its usual default. */
export const guessEncoding = (bytes: Buffer, maxBytes = bytes.length): Promise<string> =>
  detect(bytes, maxBytes, Object.keys(CANDIDATES))

/** For bytes that look binary. With fewer candidates it is quicker, which counts in a tree of pictures. */
export async function guessWideEncoding(bytes: Buffer, maxBytes: number): Promise<string | undefined> {
  // Without its default among the candidates, jschardet prints a warning.
  const name = await detect(bytes, maxBytes, ['cp1252', ...Object.keys(CANDIDATES).filter((name) => isWide({name}))])
  return isWide({name}) ? name : undefined
}

async function detect(bytes: Buffer, maxBytes: number, includeEncodings: string[]): Promise<string> {
  // It takes longer to load than an ordinary call takes in all.
  const {chardet} = await import('jschardet')
  const {encoding} = chardet.detect(bytes, {includeEncodings, compatNames: false, maxBytes})
  return CANDIDATES[encoding ?? ''] ?? 'windows-1252'
}
