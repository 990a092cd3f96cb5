// Web search. The config names a `Service` (service.ts). Its `Provider` (providers.ts) knows how to ask it and how to
// read its answer, and `searchWeb` returns that as `SearchResult`s.
import {ToolError} from '../../../base/errors.ts'
import {clip} from '../../../base/wording.ts'
import {decodeBody, httpError, readBody} from '../body.ts'
import {get, type WebContext} from '../request.ts'
import {PROVIDERS, type SearchResult, turnedAway} from './providers.ts'
import type {Service} from './service.ts'

export async function searchWeb(
  service: Service,
  query: string,
  count: number,
  context: WebContext,
): Promise<SearchResult[]> {
  const {provider, apiKey, isUsersOwn} = service
  const url = new URL(service.url)
  for (const [name, value] of Object.entries(PROVIDERS[provider].parameters(query, count)))
    url.searchParams.set(name, value)
  const user = decodeURIComponent(url.username)
  const password = decodeURIComponent(url.password)
  const login = user && Buffer.from(`${user}:${password}`).toString('base64')
  url.username = ''
  url.password = ''
  const keys = [apiKey, password, login].flatMap((key) => key || [])

  const {deny_hosts, allow_hosts = []} = context.config.web ?? {}
  const isHtml = provider === 'duckduckgo'
  const response = await get(
    url,
    {
      accept: isHtml ? 'text/html' : 'application/json',
      hosts: {deny_hosts, allow_hosts: isUsersOwn ? [...allow_hosts, url.host] : allow_hosts},
      credentials: {...(apiKey && {'x-subscription-token': apiKey}), ...(login && {authorization: `Basic ${login}`})},
    },
    context,
  )
  // DuckDuckGo's rate limit is a 202.
  if (response.status !== 200) {
    const {message, details} = await httpError(response, context.signal, keys)
    if (provider !== 'searxng' || response.status !== 403) throw turnedAway(message, details)
    throw new ToolError(
      'http_error',
      message,
      "Ask the user to add json to search.formats in SearXNG's settings.",
      details,
    )
  }
  const {text: body, guessedEncoding} = await decodeBody(await readBody(response, context.signal), response, {isHtml})
  if (guessedEncoding) context.warn(`The encoding of the results, ${guessedEncoding}, is a guess.`)
  // A short password may be an ordinary word of the results.
  const withoutKeys = keys
    .filter(({length}) => length >= 8)
    .reduce((rest, key) => rest.replaceAll(key, '(hidden)'), body)
  const results = context.compute(() => PROVIDERS[provider].read(withoutKeys, context.warn))
  if (!results) throw turnedAway(`${url.host} answered with something other than ${provider} results`)
  const tidy = (text: string, length: number): string => clip(text.replace(/\s+/g, ' ').trim(), length)
  return results.map(({title, url, snippet}) => ({
    title: tidy(title, 200),
    url: tidy(url, 2000),
    snippet: tidy(snippet, 500),
  }))
}
