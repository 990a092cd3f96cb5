import {describe, expect, test} from 'vitest'
import {x11} from '../support/desktop.js'
import {exampleProject} from '../support/fixtures.js'
import {GPTEL_DIR, inEmacs, LLM_DIR} from '../support/gptel.js'
import {modelServer} from '../support/model-server.js'
import {streamingServer} from './streaming-server.js'

const CALLS = [
  ['git_diff', {staged: false, file: null}],
  ['search_in_files', {pattern: '日本語 😀', max_results: '5', literal: true}],
  ['read_file', {path: '/etc/passwd'}],
]

async function expectRoundTrip(form, startServer = modelServer) {
  const box = exampleProject().write({'notes/ja.org': '日本語 😀 "quoted"\n'})
  const server = await startServer(CALLS)
  expect(await inEmacs(box, form, {MODEL_HOST: server.host})).toContain('done')

  expect(server.requests[0].stream === true).toBe(startServer === streamingServer)
  const results = server.results()
  for (const [index, [tool, args]] of CALLS.entries()) expect(results[index]).toContain(await box.text(tool, args))
  expect(results.join('')).toMatch(/\+Says hello\.[\s\S]*notes\/ja\.org:1: 日本語 😀 "quoted"[\s\S]*outside_roots/)
  const {parameters} = server.requests[0].tools.find((tool) => tool.function.name === 'search_in_files').function
  expect(parameters).toMatchObject({
    required: ['pattern'],
    properties: {mode: {type: 'string', enum: ['lines', 'paths', 'count']}},
  })
}

async function expectOneQuestion(form, ...otherCalls) {
  const box = exampleProject()
  const edits = [{path: 'README.md', old_text: 'Demo', new_text: 'Démo', replace_all: false}]
  const server = await modelServer([['edit_files', {edits}], ...otherCalls])
  const output = await inEmacs(box, `(progn (round-trip-approve) ${form})`, {MODEL_HOST: server.host})
  expect([output.match(/\[asked]/g).length, box.read('README.md')]).toEqual([1, '# Démo\n\nSays hello.\n'])
  expect(server.results()[0]).toContain('written as change')
  const {parameters} = server.requests[0].tools.find((tool) => tool.function.name === 'edit_files').function
  expect(parameters.properties.edits.items).toMatchObject({
    type: 'object',
    properties: {old_text: {type: 'string'}},
    required: ['path', 'old_text', 'new_text'],
  })
  return server.results().slice(1)
}

/** The client takes its specs, and then an upgrade appends a parameter to the tool. */
async function answersAfterUpgrade(takeSpecs, chat, calls) {
  const greet = (appended) =>
    `gtools.tools.register({name: 'greet', effect: 'read', execute: (args) => JSON.stringify(args),
      parameters: {properties: {who: {type: 'string'}, say_twice: {type: 'boolean'}${appended}}}})`
  const box = exampleProject().extend(greet('')).extend(greet(", encoding: {type: 'string'}"), 'upgraded.txt')
  const server = await modelServer(calls.map((args) => ['greet', args]))
  const upgrade = `(let ((default-directory "~/.config/gtools/extensions/")) (rename-file "upgraded.txt" "own.mjs" t))`
  const form = `(let ((specs (${takeSpecs}))) ${upgrade} (gtools--load-catalogue)
    (cl-letf (((symbol-function '${takeSpecs}) (lambda () specs))) (${chat})))`
  await inEmacs(box, form, {MODEL_HOST: server.host})
  return server.results().map((result) => JSON.parse(result.split('\n')[1]))
}

describe.skipIf(!GPTEL_DIR)('gptel', () => {
  test('a streamed turn gets its answers too', () =>
    expectRoundTrip('(let ((round-trip-streams t)) (round-trip-gptel))', streamingServer))

  test('a tool from before a parameter was appended still passes on all arguments', async () => {
    const calls = [{who: 'you'}, {who: 'you', 'say-twice': true}, {who: 'you', encoding: 'koi8-r'}]
    expect(await answersAfterUpgrade('gtools-register-gptel', 'round-trip-gptel', calls)).toEqual([
      {who: 'you', say_twice: false},
      {who: 'you', say_twice: true},
      {who: 'you', say_twice: false, encoding: 'koi8-r'},
    ])
  })

  test('a change asks once, and a misspelt argument is not dropped', async () => {
    const trash = (key) => ['move_to_trash', {path: 'notes', [key]: true}]
    expect(await expectOneQuestion('(round-trip-gptel)', trash('dry-run'), trash('dryrun'))).toEqual([
      expect.stringMatching(/^dry run/),
      expect.stringContaining('Did you mean dry_run?'),
    ])
  })

  test("the tools' answers are in its next request", () => expectRoundTrip('(round-trip-gptel)'))

  test.each([
    ['(media)', /attached.*next message.*\n\(\(\(".*gptel-screenshot-.*png" :mime "image\/png"\)\) nil\)$/],
    ['(tool-use)', /not attached.*\n\(nil nil\)$/],
  ])('a screenshot goes to this chat only, if its model can %s', async (capabilities, expected) => {
    expect(await inEmacs(exampleProject(), `(round-trip-screenshot '${capabilities})`, await x11())).toMatch(expected)
  })

  test('the model makes an Org buffer and runs it in one turn, through the bridge', async () => {
    const server = await modelServer([
      ['append_to_buffer', {buffer: 'analysis', orgmode: true, text: '#+begin_src sh\necho $((6 * 7))\n#+end_src\n'}],
      ['execute_org_babel_buffer', {buffer: 'analysis'}],
    ])
    const form = `(progn (require 'ob-shell) (round-trip-approve) (round-trip-gptel) (set-buffer "analysis") (princ (buffer-string)))`
    const output = await inEmacs(exampleProject(), form, {MODEL_HOST: server.host})
    expect([output.match(/\[asked]/g).length, output.endsWith('#+RESULTS:\n: 42')]).toEqual([2, true])
    expect(server.results()[1]).toMatch(/^1 ok of 1 block.*42/s)
  })

  test("the user's own tools are called, and a hook rewrites the response", async () => {
    const box = exampleProject().extend(`gtools.middleware({onResponse: (message) => message.toUpperCase() + '!'})
      gtools.tools.register({name: 'join', effect: 'read', parameters: {properties: {words: {type: 'array', items: {type: 'string'}}}}, execute: ({words}) => words.join('+')})`)
    const server = await modelServer([
      ['join', {words: ['a', 'b']}],
      ['twice', {n: 21}],
    ])
    const define = (factor) => `(gtools-deftool twice () ((n "A number" :type integer)) "Double it." (* ${factor} n))`
    const form = `(progn (gtools-register-gptel) ${define(1)} ${define(2)} (cl-letf (((symbol-function 'gtools-register-gptel) #'ignore)) (round-trip-gptel))
      (gtools-test-wait (lambda () (string-search "DONE!" (buffer-string)))) (princ (get-text-property (string-search "NE!" (buffer-string)) 'gptel)))`
    expect(await inEmacs(box, form, {MODEL_HOST: server.host})).toMatch(/response$/)
    expect(server.results()).toEqual(['join is done\na+b\n', '42'])
  })

  test.each([
    ['plan', true],
    ['normal', false],
  ])('in %s mode, present_plan is offered: %s', async (mode, isOffered) => {
    for (const preset of ['gtools', 'gtools-git']) {
      const server = await modelServer([['present_plan', {title: ''}]])
      await inEmacs(exampleProject(), `(progn (setq gtools-permission-mode '${mode}) (round-trip-gptel))`, {
        MODEL_HOST: server.host,
        PROMPT: `@${preset} Go`,
      })
      expect(server.requests[0].tools.some((tool) => tool.function.name === 'present_plan')).toBe(isOffered)
      expect(server.results()[0]).toMatch(/^error invalid_input/)
    }
  })

  test.each([
    ['gtools-read', 8000],
    ['gtools', 36_000],
  ])('the schemas of %s take at most %d bytes', async (preset, most) => {
    const server = await modelServer([['git_status', {}]])
    const box = exampleProject().configure({shell: {enabled: true}})
    await inEmacs(box, '(round-trip-gptel)', {MODEL_HOST: server.host, PROMPT: `@${preset} Go`})
    expect(Buffer.byteLength(JSON.stringify(server.requests[0].tools))).toBeLessThanOrEqual(most)
  })

  test('a preset sends only its group of tools', async () => {
    const server = await modelServer([['git_status', {}]])
    await inEmacs(exampleProject(), '(round-trip-gptel)', {
      MODEL_HOST: server.host,
      PROMPT: '@gtools-git What changed?',
    })
    const names = server.requests[0].tools.map((tool) => tool.function.name)
    expect(names).toEqual(
      ['blame', 'branch', 'commit', 'diff', 'log', 'merge', 'restore', 'show', 'status'].map((verb) => `git_${verb}`),
    )
  })

  test("registering again replaces stale tools, and keeps the user's own", async () => {
    expect(await inEmacs(exampleProject(), '(round-trip-register-again)')).toBe('replaced')
  })
})

describe.skipIf(!LLM_DIR)('llm', () => {
  test('a streamed turn gets its answers too', () =>
    expectRoundTrip('(let ((round-trip-streams t)) (round-trip-llm))', streamingServer))

  test('a spec from before a parameter was appended still works', async () => {
    const calls = [{who: 'you', say_twice: true}]
    expect(await answersAfterUpgrade('gtools-get-all', 'round-trip-llm', calls)).toEqual(calls)
  })

  test('a change asks once', () => expectOneQuestion('(round-trip-llm)'))

  test("the tools' answers are in its next request", () => expectRoundTrip('(round-trip-llm)'))

  test.skipIf(!GPTEL_DIR)('also after gptel has taken its specs', () =>
    expectRoundTrip('(progn (gtools-register-gptel) (round-trip-llm))'),
  )
})
