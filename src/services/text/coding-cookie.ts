// Emacs takes a file's encoding from `-*- coding: latin-1 -*-` at its top, or from a Local Variables list at its end.
import {standardName} from './encoding-names.ts'

export const COOKIE_REACH = 3000

/** These say nothing about the bytes, or cannot be true of a file whose cookie reads as ASCII. */
const NO_CLAIM = /^(undecided|unix|dos|mac|raw-text|binary|no-conversion|(us-)?ascii|utf-(16|32).*)$/

/** The encoding that a cookie names, under its standard name where it has one. Both ends are read as Latin-1. */
export function readCodingCookie(start: string, end: string): string | undefined {
  const top = start.split('\n', /^(#!|'\\")/.test(start) ? 2 : 1).join('\n')
  const written =
    /-\*-(?:.*?[;\s])?coding:\s*([\w.-]+?)\s*(?:;.*)?-\*-/i.exec(top)?.[1] ??
    /Local Variables:[^\f]*?[\s;]coding:[ \t]*([\w.-]+)[^\f]*?End:[^\f]*$/i.exec(end)?.[1]
  if (written === undefined) return undefined
  const name = standardName(written)
  return NO_CLAIM.test(name) ? undefined : name
}
