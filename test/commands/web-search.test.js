// The services are stood in for by loopback servers that answer in their published formats.
import {expect, test} from 'vitest'
import {sandbox} from '../support/sandbox.js'
import {answering, serve} from '../support/web-server.js'

const KEY = 'BSA-canary'
const RESULT = {title: 'Emacs & you', url: 'https://example.org/a?b=1', snippet: 'An editor'}

const duckResult = (classes = '') => `<div class="result web-result ${classes}"><h2 class="result__title">
  <a class="result__a" href="//duckduckgo.com/l/?uddg=${encodeURIComponent(RESULT.url)}&amp;rut=1">Emacs &amp; you</a></h2>
  <a class="result__snippet">An <b>editor</b></a></div>`

const json = (value, status) => answering(JSON.stringify(value), 'application/json', status)
const html = (text, status) => answering(text, 'text/html', status)

async function service(provider, handler) {
  const server = await serve(handler)
  const box = sandbox().configure({
    web: {search: {provider, url: server.origin, ...(provider === 'brave' && {api_key: KEY})}},
  })
  return {...server, box, search: (args, options) => box.call('web_search', {query: 'emacs & é', ...args}, options)}
}

test.each([
  [
    'searxng',
    json({results: Array(3).fill({...RESULT, content: RESULT.snippet})}),
    '/search?q=emacs+%26+%C3%A9&format=json',
  ],
  [
    'brave',
    json({
      type: 'search',
      web: {results: Array(3).fill({...RESULT, title: 'Emacs &amp; you', description: 'An <strong>editor</strong>'})},
    }),
    '/?q=emacs+%26+%C3%A9&count=2&text_decorations=false',
  ],
  [
    'duckduckgo',
    html(duckResult('result--ad').replace('Emacs', 'Ad') + duckResult().repeat(3)),
    '/?q=emacs+%26+%C3%A9',
  ],
])('%s gives title, URL and snippet', async (provider, handler, path) => {
  const {search, requests} = await service(provider, handler)
  expect((await search({max_results: 2})).data).toEqual({provider, results: [RESULT, RESULT]})
  expect((await search({offset: 2})).data.results).toEqual([RESULT])
  expect((await search({offset: 9})).summary).toMatch(/^nothing at offset 9 of the 3 results/)
  expect([requests[0].url, requests[0].headers['x-subscription-token']]).toEqual([
    path,
    provider === 'brave' ? KEY : undefined,
  ])
})

test.each([
  ['searxng', json({results: [], unresponsive_engines: []})],
  ['brave', json({type: 'search', query: {}})],
  ['duckduckgo', html('<div class="no-results">No results.</div>')],
])('%s can find nothing', async (provider, handler) => {
  expect((await (await service(provider, handler)).search()).summary).toMatch(/^no results/)
})

test.each([
  ['searxng', 'a rate limit', json({}, 429)],
  ['searxng', 'JSON switched off', html('Forbidden', 403)],
  ['searxng', 'engines that are blocked', json({results: [], unresponsive_engines: [['google', 'CAPTCHA']]})],
  ['searxng', 'a page of its limiter', html('<p>Checking your browser</p>')],
  ['brave', 'an error that repeats the key', json({type: 'ErrorResponse', error: {detail: `bad token ${KEY}`}}, 422)],
  ['brave', 'an error with status 200', json({type: 'ErrorResponse'})],
  ['duckduckgo', 'a rate limit', html('', 202)],
  ['duckduckgo', 'a challenge', html('<form id="challenge-form"></form><div class="no-results"></div>')],
  ['duckduckgo', 'an unknown page', html('<p>Hello</p>')],
])('from %s, %s is an error', async (provider, _, handler) => {
  const envelope = await (await service(provider, handler)).search()
  expect(envelope.error.code).toBe('http_error')
  expect(JSON.stringify(envelope)).not.toContain(KEY)
})

test('the key is in no output, and follows no redirect', async () => {
  const elsewhere = await serve(json({type: 'search'}))
  const {box, search, origin} = await service('brave', answering('', {location: elsewhere.origin}, 302))
  const config = {web: {allow_hosts: [elsewhere.host], search: {provider: 'brave', url: origin, api_key: KEY}}}
  box.configure(config)
  const answers = [await search(), await search({}, {flags: ['--permission-mode', 'normal']}), await box.call('doctor')]
  answers.push(await box.call('read_file', {path: '~/.config/gtools/config.json'}))
  answers.push(
    await box.write({'../.config/gtools/config.json': JSON.stringify(config).replace(`"${KEY}"`, KEY)}).call('doctor'),
  )
  expect(JSON.stringify([answers, elsewhere.requests.map(({headers}) => headers)])).not.toMatch(/canary|BSA-/)
  expect(elsewhere.requests).toHaveLength(1)
})

test('without a config it would ask DuckDuckGo', async () => {
  const {details} = await sandbox().error('web_search', {query: 'emacs'}, {flags: ['--permission-mode', 'normal']})
  expect(details.offer).toEqual([{tool: 'web_search', host: 'html.duckduckgo.com'}])
})
