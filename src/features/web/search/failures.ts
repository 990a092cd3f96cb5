// Why a search failed, and what mends that. `details.reason` names the kind for programs.
import {ToolError} from '../../../base/errors.ts'
import {clip} from '../../../base/wording.ts'
import type {WebResponse} from '../request.ts'
import {describeWait, secondsToWait} from './rate-limit.ts'
import {SERVICE_NAMES, type Service} from './service.ts'

const OTHER_SERVICE = 'ask the user to set another service as web.search in the config'

const HINTS = {
  bad_key: 'Ask the user to correct web.search.api_key in the config. No search works until then.',
  wrong_plan: 'Ask the user for the key of a plan with web search, as web.search.api_key in the config.',
  bad_login: 'Ask the user to put the right user name and password in web.search.url in the config.',
  quota: `No search works until it renews. Ask the user to raise the plan's limit, or ${OTHER_SERVICE}.`,
  rate_limit: `Wait before searching again, or ${OTHER_SERVICE}.`,
  limiter:
    "By default it allows 4 such searches an hour. Ask the user to add this machine's address to pass_ip in " +
    "SearXNG's limiter.toml, or to turn server.limiter off.",
  json_off: "Ask the user to add json to search.formats in SearXNG's settings.",
  challenge: `The query is not at fault. Wait some minutes, or ${OTHER_SERVICE}.`,
  engines:
    "This says nothing about the query. Try later, or ask the user to enable other engines in SearXNG's settings.",
  long_query: 'Shorten the query to its key words.',
  bad_query: 'Change what the message names, or search for plainer words.',
  bang: 'Search for plain words, without ! or \\.',
  wrong_url: 'Ask the user to check that web.search.url in the config leads straight to the service.',
  not_running: 'Ask the user to check that the service is running, at the web.search.url of the config.',
  no_network: 'Try once more. If that fails too, ask the user to check the network and any proxy.',
  server: 'The fault is with the service, not the query. Try later.',
  unknown: `Tell the user what it answered. If it does so again, ${OTHER_SERVICE}.`,
}

type Reason = keyof typeof HINTS

export const searchFailure = (reason: Reason, message: string, details = {}): ToolError =>
  new ToolError('http_error', message, HINTS[reason], {...details, reason})

/** Restates the plain `httpError` of a response whose status is not 200. */
export function explainStatus(service: Service, response: WebResponse, {message, details}: ToolError): ToolError {
  const location = response.header('location')
  const target = location === undefined ? null : URL.parse(location, response.url.href)
  if (target && response.status >= 300 && response.status < 400) {
    const where = clip(target.host || target.protocol, 200)
    const isBang = service.provider === 'duckduckgo' && /[!\\]/.test(response.url.searchParams.get('q') ?? '')
    return searchFailure(
      isBang ? 'bang' : reasonForForeignAnswer(service),
      `${response.url.host} redirects the search to ${where}, and the query was not sent there`,
      {status: response.status},
    )
  }

  const [reason, cause] = findCause(service, response, String(details.body))
  const failure = searchFailure(reason, cause ? `${cause}. ${message}` : message, details)
  const seconds = response.status === 429 ? secondsToWait(response) : undefined
  if (seconds === undefined) return failure
  const wait = `It asks for a wait of ${describeWait(seconds)}.`
  return new ToolError(failure.code, failure.message, `${wait} ${failure.hint}`, {
    ...failure.details,
    wait_seconds: seconds,
  })
}

function findCause(service: Service, response: WebResponse, body: string): [reason: Reason, cause?: string] {
  const {provider} = service
  const {status, url, header} = response
  const name = SERVICE_NAMES[provider]
  const refusesCaller = status === 401 || status === 403
  if (status === 414 || status === 431) return ['long_query', `The query is too long for ${name}`]
  // Brave's statuses overlap, so its own codes decide: a wrong key is a 422, like a wrong query.
  const refusesKey = provider === 'brave' && /SUBSCRIPTION_TOKEN_INVALID|x-subscription-token/i.test(body)
  const hasCredentials = service.apiKey !== undefined || service.url.username !== ''
  if ((status === 401 || refusesKey) && hasCredentials && url.origin !== service.url.origin)
    return ['wrong_url', `${name} has moved to ${url.origin}, and no key or login follows a redirect`]

  if (provider === 'brave') {
    if (status === 402 || /QUOTA_LIMITED|USAGE_LIMIT_EXCEEDED/.test(body))
      return ['quota', "The quota of Brave's key is used up"]
    if (body.includes('OPTION_NOT_IN_PLAN')) return ['wrong_plan', "The plan of Brave's key has no web search"]
    if (refusesKey || (refusesCaller && !header('www-authenticate')?.startsWith('Basic') && !isWebPage(response)))
      return ['bad_key', 'Brave refuses the API key']
  }
  if (provider === 'searxng') {
    // Its limiter never says how long to wait. One that does stands in front of it.
    if (status === 429 && secondsToWait(response) === undefined) return ['limiter', LIMITER]
    if (status === 403) return ['json_off', 'SearXNG refuses to answer in JSON']
  }
  if (provider === 'duckduckgo' && [202, 403, 418].includes(status)) return ['challenge', CHALLENGE]

  if (status === 429) return ['rate_limit', `${name} limits how often it is asked`]
  if (status === 401 && service.isUsersOwn) return ['bad_login', `${name} wants a valid login`]
  if (status === 400 || status === 422) return ['bad_query', `${name} refuses the search`]
  if (status >= 500) return ['server']
  return [status === 404 || status === 405 ? reasonForForeignAnswer(service) : 'unknown']
}

const LIMITER = "SearXNG's limiter turned the search away"

export const CHALLENGE = 'DuckDuckGo took the search for a bot'

const isWebPage = ({header}: WebResponse): boolean => header('content-type')?.includes('html') ?? false

/** Something other than the service answered. Only an address that the user wrote can be wrong. */
const reasonForForeignAnswer = ({isUsersOwn}: Service): Reason => (isUsersOwn ? 'wrong_url' : 'unknown')

/** For an answer with status 200 that is no list of results. */
export function explainStrangeAnswer(service: Service, {url}: WebResponse): ToolError {
  // The limiter sends an address that it suspects to the front page.
  const isFrontPage = `${url.pathname}search` === service.url.pathname && !url.searchParams.has('q')
  if (service.provider === 'searxng' && isFrontPage) return searchFailure('limiter', LIMITER)
  return searchFailure(
    reasonForForeignAnswer(service),
    `${url.host} answered with something other than ${service.provider} results`,
  )
}

/** The hints of a fetch speak of another page or another spelling, and a search has the choice of neither. */
export function explainTransportError(service: Service, error: unknown): unknown {
  if (!(error instanceof ToolError)) return error
  const {code, message, details} = error
  const restate = (reason: Reason): ToolError => new ToolError(code, message, HINTS[reason], {...details, reason})
  if ('cause' in details) return restate(service.isUsersOwn ? 'not_running' : 'no_network')
  const isOfFetch = (code === 'http_error' || code === 'too_large') && !('reason' in details)
  return isOfFetch ? restate(reasonForForeignAnswer(service)) : error
}
