// A page can tell a model to fetch the router's admin page, or a cloud's metadata. Nothing here touches the network.
import ipaddr from 'ipaddr.js'
import {ToolError} from '../../base/errors.ts'
import {patternSource} from '../../services/access/patterns.ts'
import {hostOf} from './url.ts'

export interface HostLists {
  allow_hosts?: string[]
  deny_hosts?: string[]
}

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3')

/** What an address is, such as `loopback` or `private`, unless it is a public one. */
function specialRange(text: string): string | undefined {
  const address = ipaddr.process(text)
  const range = address.range()
  // On an IPv6-only network, this is how every IPv4 host is reached.
  if (range === 'rfc6052') return specialRange(address.toByteArray().slice(-4).join('.'))
  if (range !== 'unicast') return range
  return address.kind() === 'ipv6' && !address.match(GLOBAL_IPV6) ? 'reserved' : undefined
}

/** Throws `denied` unless the URL may be fetched from these addresses, which its name resolved to. */
export function refuseIfHostIsClosed(
  url: URL,
  addresses: string[],
  {deny_hosts = [], allow_hosts = []}: HostLists,
): void {
  const host = hostOf(url)
  const denied = deny_hosts.find((entry) =>
    [host, ...addresses].some((name) => matchesEntry(entry, name, url, {coversSubdomains: true})),
  )
  if (denied !== undefined) {
    throw new ToolError(
      'denied',
      `${host} is denied by ${denied} in the config's web.deny_hosts`,
      'Do not work around it.',
      {host},
    )
  }
  if (isListed(url, allow_hosts)) return
  const meant = /(^|\.)localhost$/.test(host) ? '127.0.0.1' : host
  const literal = ipaddr.isValid(meant) ? [meant] : []
  const range = [...literal, ...addresses].map(specialRange).find(Boolean)
  if (range === undefined) return
  const hint = `Only the user can open it, by adding ${url.host} to web.allow_hosts in the config.`
  throw new ToolError('denied', `${host} is not a public address (${range})`, hint, {host})
}

export const isListed = (url: URL, entries: string[] = []): boolean =>
  entries.some((entry) => matchesEntry(entry, hostOf(url), url, {coversSubdomains: false}))

/** An entry is a host, perhaps with `*` and perhaps with a port. */
function matchesEntry(entry: string, name: string, url: URL, {coversSubdomains}: {coversSubdomains: boolean}): boolean {
  const [, pattern = '', port] = ipaddr.IPv6.isValid(entry)
    ? ['', `[${entry}]`]
    : (/^(.*?)(?::(\d+))?$/.exec(entry) ?? [])
  if (port !== undefined && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false
  const parsed = URL.parse(`http://${pattern}`)
  const source = patternSource(canonicalHost(parsed ? hostOf(parsed).replaceAll('%2A', '*') : pattern))
  return new RegExp(`^${coversSubdomains ? '(.*\\.)?' : ''}${source}$`, 'i').test(canonicalHost(name))
}

const canonicalHost = (host: string): string => (ipaddr.isValid(host) ? ipaddr.process(host).toString() : host)
