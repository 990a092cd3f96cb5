import {ToolError} from '../../base/errors.ts'
import {quoteClipped} from '../../base/wording.ts'

/** A bare `example.org/page` is taken for https. */
export function parseUrl(given: string): URL {
  const text = given.trim()
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(\/|$))/i.test(text)
  const url = /^[/~.]/.test(text) ? null : URL.parse(hasScheme ? text : `https://${text}`)
  if (!url || !isWeb(url)) {
    throw new ToolError(
      'invalid_input',
      `${quoteClipped(given)} is not an http or https URL`,
      'For a local file, call read_file.',
      {argument: 'url'},
    )
  }
  if (url.username || url.password) {
    throw new ToolError(
      'invalid_input',
      'The URL holds a user name or a password',
      'Only public pages can be fetched.',
      {argument: 'url'},
    )
  }
  return url
}

export const isWeb = ({protocol}: URL): boolean => protocol === 'http:' || protocol === 'https:'

/** In one spelling: the URL parser has already turned `0x7f.1` and its like into dotted numbers. */
export const hostOf = ({hostname}: URL): string => hostname.replace(/^\[|\]$|\.+$/g, '')
