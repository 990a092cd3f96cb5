import dns from 'node:dns'
import {isIP, type LookupFunction} from 'node:net'
import {getProxyForUrl} from 'proxy-from-env'
import {Agent, type Dispatcher, ProxyAgent, request} from 'undici'
import {version} from '../../../package.json'
import type {Warn} from '../../base/answer.ts'
import type {Deadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import {quoteClipped} from '../../base/wording.ts'
import type {Subject} from '../../services/access/rules.ts'
import type {Config} from '../../services/config/config.ts'
import {Cookies} from './cookies.ts'
import {type HostLists, isListed, refuseIfHostIsClosed} from './guard.ts'
import {hostOf, isWeb} from './url.ts'

const MAX_REDIRECTS = 10
const REDIRECTS = [301, 302, 303, 307, 308]

/** What the web tools need of a call. Each function takes the part that it uses. */
export interface WebContext extends Pick<Deadline, 'compute' | 'signal'> {
  config: Config
  warn: Warn
  refuseIfDenied(subject: Subject): void
}

export interface WebResponse {
  /** After redirects. */
  url: URL
  status: number
  header(name: string): string | undefined
  setCookieHeaders: string[]
  /** As it came, perhaps compressed. */
  body: Dispatcher.ResponseData['body']
}

interface WebRequest {
  /** Asked at each hop. */
  headersFor(url: URL): {accept: string}
  hosts: HostLists
  /** They go to the first origin only. */
  credentials?: Record<string, string>
  /** A redirect to another host is returned, not followed. */
  staysOnHost?: boolean
}

/** Follows redirects by hand, so that the guard sees every hop. Cookies last until the last one. */
export async function getWithRedirects(
  start: URL,
  {headersFor, hosts, credentials, staysOnHost}: WebRequest,
  context: Pick<WebContext, 'refuseIfDenied' | 'signal'>,
): Promise<WebResponse> {
  const cookies = new Cookies()
  let url = start
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    context.refuseIfDenied({kind: 'host', value: hostOf(url)})
    const headers = {...headersFor(url), 'accept-encoding': 'gzip, br, deflate', 'user-agent': `gtools/${version}`}
    const response = await getOnce(
      url,
      {...headers, ...cookies.headersFor(url), ...(url.origin === start.origin && credentials)},
      hosts,
      context.signal,
    )
    const location = response.header('location')
    if (!REDIRECTS.includes(response.status) || location === undefined) return response

    // Headers arrive as Latin-1, but a location that is not ASCII is UTF-8.
    const target = URL.parse(Buffer.from(location, 'latin1').toString(), url.href)
    if (staysOnHost && target?.host !== start.host) return response
    response.body.destroy()
    if (!target || !isWeb(target)) {
      throw new ToolError(
        'denied',
        `${url.host} redirects to ${quoteClipped(location)}, which is not on the web`,
        'Try another page.',
      )
    }
    await cookies.keep(response.setCookieHeaders, url)
    target.hash ||= url.hash
    url = target
  }
  throw new ToolError(
    'http_error',
    `${start.host} redirects over ${MAX_REDIRECTS} times`,
    'Cookies were kept along the way, so it may loop, or need a login or JavaScript. Try another page.',
  )
}

async function getOnce(
  url: URL,
  headers: Record<string, string>,
  hosts: HostLists,
  signal: AbortSignal,
): Promise<WebResponse> {
  refuseIfHostIsClosed(url, [], hosts)
  const dispatcher = await dispatcherFor(url, hosts)
  // The signal aborts when the call ends, however it ends.
  signal.addEventListener('abort', () => {
    dispatcher.destroy().catch(() => {})
  })
  try {
    const response = await request(url, {dispatcher, headers, signal, headersTimeout: 0, bodyTimeout: 0})
    const header = (name: string): string | undefined => [response.headers[name]].flat().at(-1)
    const setCookieHeaders = [response.headers['set-cookie'] ?? []].flat()
    return {url, status: response.statusCode, header, setCookieHeaders, body: response.body.on('error', () => {})}
  } catch (error) {
    signal.throwIfAborted()
    throw connectionError(url, error)
  }
}

const addressesOf = (found: dns.LookupAddress[]): string[] => found.map(({address}) => address)

async function dispatcherFor(url: URL, hosts: HostLists): Promise<Dispatcher> {
  const proxy = getProxyForUrl(url.href)
  if (proxy === '') return new Agent({connect: {lookup: guardedLookup(url, hosts), timeout: 0}})

  // A proxy resolves the name itself. It is checked here as far as it can be: behind a proxy there may be no resolver.
  if (!isIP(hostOf(url)) && !isListed(url, hosts.allow_hosts)) {
    const found = await dns.promises.lookup(hostOf(url), {all: true}).catch(() => [])
    refuseIfHostIsClosed(url, addressesOf(found), hosts)
  }
  if (!URL.canParse(proxy)) throw new ToolError('failed', 'A proxy variable is not a URL', 'Ask the user to mend it.')
  return new ProxyAgent({uri: proxy, proxyTunnel: false})
}

/** Checks the very addresses that are connected to, so a name cannot answer one way for the check and another after. */
const guardedLookup =
  (url: URL, hosts: HostLists): LookupFunction =>
  (name, options, callback) =>
    dns.lookup(name, {...options, all: true}, (error, found) => {
      try {
        if (error) throw error
        refuseIfHostIsClosed(url, addressesOf(found), hosts)
      } catch (refusal) {
        return callback(refusal as Error, [])
      }
      return options.all ? callback(null, found) : callback(null, found[0]?.address ?? '', found[0]?.family)
    })

export function connectionError({host}: URL, error: unknown): ToolError {
  if (error instanceof ToolError) return error
  const {message, code} = error as Error & {code?: string}
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER')
    return new ToolError('failed', `${host} does not speak https`, 'Start the URL with http://', {cause: code})
  const hint = code === 'ENOTFOUND' ? 'Check the spelling of the host.' : 'Try once more, or try another source.'
  return new ToolError('failed', `Could not fetch from ${host}: ${message || code}`, hint, {cause: code})
}
