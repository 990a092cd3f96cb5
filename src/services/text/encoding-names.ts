const LATIN_PARTS: Record<string, number> = {0: 15, 1: 1, 2: 2, 3: 3, 4: 4, 5: 9, 6: 10, 7: 13, 8: 14, 9: 15, 10: 16}

/** Emacs's names that iconv-lite lacks, and the several spellings of the Unicode encodings. */
const OTHER_NAMES: [RegExp, string][] = [
  [/^((mule-|prefer-)?utf[-_ ]?8|cp65001$|unicode-?1-?1-?utf-?8$)/, 'utf-8'],
  [/^(utf[-_ ]?16[-_ ]?le|ucs[-_ ]?2$)/, 'utf-16le'],
  [/^utf[-_ ]?16[-_ ]?be/, 'utf-16be'],
  [/^utf[-_ ]?16$/, 'utf-16'],
  [/^(utf[-_ ]?32|ucs[-_ ]?4)[-_ ]?le/, 'utf-32le'],
  [/^(utf[-_ ]?32|ucs[-_ ]?4)[-_ ]?be/, 'utf-32be'],
  [/^(utf[-_ ]?32|ucs[-_ ]?4)$/, 'utf-32'],
  [/^(japanese-shift-jis|sjis|shift[-_]jis|(japanese-)?cp932)/, 'shift_jis'],
  [/^(japanese-iso-8bit|euc-japan|eucjp-ms)/, 'euc-jp'],
  [/^(korean-iso-8bit|euc-korea|(korean-)?cp949)$/, 'euc-kr'],
  [/^(chinese-iso-8bit|chinese-gbk|cn-gb(-2312)?|euc-(china|cn)|gb2312|cp936)$/, 'gbk'],
  [/^chinese-gb18030$/, 'gb18030'],
  [/^((chinese|cn)-big5|cp950)$/, 'big5'],
  [/^(chinese|cn)-big5-hkscs$/, 'big5-hkscs'],
  [/^((cyrillic-)?koi8|cp878)$/, 'koi8-r'],
  [/^(ruscii|cp866u)$/, 'cp1125'],
  [/^(cyrillic-)?alternativnyj$/, 'cp866'],
  [/^cyrillic-iso-8bit$/, 'iso-8859-5'],
  [/^greek-iso-8bit$/, 'iso-8859-7'],
  [/^(hebrew-iso-8bit|iso-8859-8-[ei])$/, 'iso-8859-8'],
  [/^(thai-|th-)?tis-?620$/, 'tis-620'],
  [/^ibm874$/, 'windows-874'],
  [/^vietnamese-viscii$/, 'viscii'],
  [/^((vietnamese-)?vscii|vietnamese-tcvn)$/, 'tcvn'],
  [/^mac-roman$/, 'macintosh'],
]

/** Takes a name of Emacs's or of iconv-lite's. Emacs's suffix for the line ending is dropped. */
export function standardName(given: string): string {
  const name = given
    .trim()
    .toLowerCase()
    .replace(/-(unix|dos|mac)$/, '')
  const part = LATIN_PARTS[/^(?:iso-)?latin-?(\d+)$/.exec(name)?.[1] ?? '']
  if (part) return `iso-8859-${part}`
  return OTHER_NAMES.find(([other]) => other.test(name))?.[1] ?? name.replace(/^cp(?=125\d$)/, 'windows-')
}
