// Web search. The config names a `Service` (service.ts), and query.ts knows what that takes. Its `Provider`
// (providers.ts) knows how to ask it and how to read its answer, which `searchWeb` returns as `WebFindings`. failures.ts
// words all that can go wrong.

import {setTimeout as sleep} from 'node:timers/promises'
import type {Deadline} from '../../../base/deadline.ts'
import {ToolError} from '../../../base/errors.ts'
import {clip} from '../../../base/wording.ts'
import {singleSpaced} from '../../html/dom.ts'
import {decodeBody, hideSecrets, httpError, readBody} from '../body.ts'
import {getWithRedirects, type WebContext, type WebResponse} from '../request.ts'
import {explainStatus, explainStrangeAnswer, explainTransportError} from './failures.ts'
import {PROVIDERS, type WebFindings} from './providers.ts'
import {secondsToWait} from './rate-limit.ts'
import type {Service} from './service.ts'

type WebSearchContext = WebContext & Pick<Deadline, 'timeLeft'>

/** For a service that does not say how long. It is also what is left over for the second request. */
const USUAL_WAIT_MS = 1000

export async function searchWeb(
  service: Service,
  query: string,
  count: number,
  context: WebSearchContext,
): Promise<WebFindings> {
  const {send, secrets} = prepareRequest(service, query, count, context)
  try {
    const response = await sendWithRetry(send, service, secrets, context)
    return tidyFindings(await readFindings(response, service, secrets, context), query)
  } catch (error) {
    throw explainTransportError(service, error)
  }
}

/** `secrets` must be in no output. */
function prepareRequest(
  service: Service,
  query: string,
  count: number,
  context: WebContext,
): {send: () => Promise<WebResponse>; secrets: string[]} {
  const {provider, apiKey, isUsersOwn} = service
  const url = new URL(service.url)
  for (const [name, value] of Object.entries(PROVIDERS[provider].parameters(query, count)))
    url.searchParams.set(name, value)
  const user = decodeURIComponent(url.username)
  const password = decodeURIComponent(url.password)
  const login = user && Buffer.from(`${user}:${password}`).toString('base64')
  url.username = ''
  url.password = ''

  const {deny_hosts, allow_hosts = []} = context.config.web ?? {}
  const request = {
    headersFor: () => PROVIDERS[provider].headers,
    hosts: {deny_hosts, allow_hosts: isUsersOwn ? [...allow_hosts, url.host] : allow_hosts},
    credentials: {...(apiKey && {'x-subscription-token': apiKey}), ...(login && {authorization: `Basic ${login}`})},
    // The user has let the query go to this host, and to no other.
    staysOnHost: true,
  }
  return {
    send: () => getWithRedirects(url, request, context),
    secrets: [apiKey, password, login].flatMap((key) => key || []),
  }
}

/** A 429 is tried once more, if the wait leaves time for that. */
async function sendWithRetry(
  send: () => Promise<WebResponse>,
  service: Service,
  secrets: string[],
  {signal, timeLeft}: WebSearchContext,
): Promise<WebResponse> {
  const explain = async (response: WebResponse): Promise<ToolError> =>
    explainStatus(service, response, await httpError(response, signal, secrets))

  const first = await send()
  if (first.status === 200) return first
  const failure = await explain(first)
  if (first.status !== 429 || failure.details.reason === 'quota') throw failure
  const seconds = secondsToWait(first)
  const wait = seconds === undefined ? USUAL_WAIT_MS : seconds * 1000
  if (wait + USUAL_WAIT_MS > timeLeft())
    throw withRemark(failure, 'not tried again, as the wait would outlast the deadline')

  await sleep(wait, undefined, {signal})
  const second = await send()
  if (second.status === 200) return second
  throw withRemark(await explain(second), 'on the second try')
}

const withRemark = ({code, message, hint, details}: ToolError, remark: string): ToolError =>
  new ToolError(code, `${message} (${remark})`, hint, details)

async function readFindings(
  response: WebResponse,
  service: Service,
  secrets: string[],
  {signal, warn, compute}: WebContext,
): Promise<WebFindings> {
  const isHtml = service.provider === 'duckduckgo'
  const {text, guessedEncoding} = await decodeBody(await readBody(response, signal), response, {isHtml})
  if (guessedEncoding) warn(`The encoding of the results, ${guessedEncoding}, is a guess.`)
  // A short password may be an ordinary word of the results.
  const longSecrets = secrets.filter(({length}) => length >= 8)
  const body = hideSecrets(text, longSecrets)
  const findings = compute(() => PROVIDERS[service.provider].read(body, warn))
  if (!findings) throw explainStrangeAnswer(service, response)
  return findings
}

function tidyFindings({results, correctedQuery, suggestedQuery}: WebFindings, query: string): WebFindings {
  const tidy = (text: string, length = 500): string => clip(singleSpaced(text), length)
  const ifDifferent = (other = ''): string | undefined =>
    ['', tidy(query)].includes(tidy(other)) ? undefined : tidy(other)
  return {
    results: results.map(({title, url, snippet}) => ({
      title: tidy(title, 200),
      url: tidy(url, 2000),
      snippet: tidy(snippet),
    })),
    correctedQuery: ifDifferent(correctedQuery),
    suggestedQuery: ifDifferent(suggestedQuery),
  }
}
