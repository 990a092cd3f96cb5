// Emacs takes a file's encoding from `-*- coding: latin-1 -*-` at its top, or from a Local Variables list at its end.

export const COOKIE_REACH = 3000

const LATIN_PARTS: Record<string, number> = {0: 15, 1: 1, 2: 2, 3: 3, 4: 4, 5: 9, 6: 10, 7: 13, 8: 14, 9: 15, 10: 16}

const EMACS_NAMES: [RegExp, string][] = [
  [/^(mule-|prefer-)?utf-8/, 'utf-8'],
  [/^(japanese-shift-jis|sjis|shift[-_]jis|(japanese-)?cp932)/, 'shift_jis'],
  [/^(japanese-iso-8bit|euc-japan|eucjp-ms)/, 'euc-jp'],
  [/^(korean-iso-8bit|euc-korea|(korean-)?cp949)$/, 'euc-kr'],
  [/^(chinese-iso-8bit|chinese-gbk|cn-gb(-2312)?|euc-(china|cn)|gb2312|cp936)$/, 'gbk'],
  [/^chinese-gb18030$/, 'gb18030'],
  [/^((chinese|cn)-big5|cp950)$/, 'big5'],
  [/^(cyrillic-)?koi8$/, 'koi8-r'],
  [/^cyrillic-iso-8bit$/, 'iso-8859-5'],
  [/^greek-iso-8bit$/, 'iso-8859-7'],
  [/^hebrew-iso-8bit$/, 'iso-8859-8'],
  [/^mac-roman$/, 'macintosh'],
]

/** These say nothing about the bytes, or cannot be true of a file whose cookie reads as ASCII. */
const NO_CLAIM = /^(undecided|unix|dos|mac|raw-text|binary|no-conversion|(us-)?ascii|utf-(16|32).*)$/

/** The encoding that the file declares, under its standard name where it has one. Both ends are read as Latin-1. */
export function declaredEncoding(start: string, end: string): string | undefined {
  const top = start.split('\n', /^(#!|'\\")/.test(start) ? 2 : 1).join('\n')
  const name =
    /-\*-(?:.*?[;\s])?coding:\s*([\w.-]+?)\s*(?:;.*)?-\*-/i.exec(top)?.[1] ??
    /Local Variables:[^\f]*?[\s;]coding:[ \t]*([\w.-]+)[^\f]*?End:[^\f]*$/i.exec(end)?.[1]
  return name === undefined ? undefined : standardName(name.toLowerCase().replace(/-(unix|dos|mac)$/, ''))
}

function standardName(name: string): string | undefined {
  if (NO_CLAIM.test(name)) return undefined
  const part = LATIN_PARTS[/^(?:iso-)?latin-?(\d+)$/.exec(name)?.[1] ?? '']
  if (part) return `iso-8859-${part}`
  return EMACS_NAMES.find(([emacsName]) => emacsName.test(name))?.[1] ?? name.replace(/^cp(?=125\d$)/, 'windows-')
}
