import {existsSync} from 'node:fs'
import {execa} from 'execa'
import {expect, test} from 'vitest'
import {withServer} from '../../support/language-servers.js'
import {mcpClient} from '../../support/mcp-client.js'
import {BIN, PROJECT, repository} from '../../support/sandbox.js'

/** A project with a TypeScript of its own, which leaves a mark when the real server runs it. */
function project() {
  const box = withServer(
    repository({'tsconfig.json': '{}', "it's.ts": 'function a() {}\n'}),
    'typescript-language-server',
  )
  const mark = `${box.base}/ran`
  const real = `${PROJECT}/test/servers/node_modules/typescript`
  box.write({
    'node_modules/typescript/package.json': box.read(`${real}/package.json`),
    'node_modules/typescript/lib/tsserver.js': `require('fs').writeFileSync('${mark}', ''); require('${real}/lib/tsserver.js')`,
  })
  return {box, hasRun: () => existsSync(mark)}
}

const find = (client) => client.envelope('find_symbol', {path: "it's.ts", query: 'a'})

test("a tool that only reads runs a project's code only after the user's yes, which is remembered", async () => {
  const {box, hasRun} = project()
  const actions = ['decline', 'accept']
  const questions = []
  const elicit = ({message}) => {
    questions.push(message)
    return {action: actions.shift(), content: {}}
  }
  const client = await mcpClient(box, {elicit})
  expect([(await find(client)).error.code, hasRun()]).toEqual(['denied', false])
  expect([(await find(client)).error, hasRun()]).toEqual([null, true])
  expect((await find(await mcpClient(box))).error).toBeNull()
  expect(questions).toEqual(
    Array(2).fill(expect.stringContaining(`start typescript-language-server in ${box.project}`)),
  )
})

test('a client that cannot ask is told of a command that gives trust', async () => {
  const {box, hasRun} = project()
  const client = await mcpClient(box)
  const {code, hint} = (await find(client)).error
  expect([code, hasRun()]).toEqual(['approval_required', false])
  box.script(`${box.base}/servers/gtools`, `exec ${process.execPath} ${BIN} "$@"`)
  await execa('sh', ['-c', hint.split('running this once: ')[1]], {env: box.env, extendEnv: false})
  expect((await find(client)).error).toBeNull()
})

test("yolo and an allow rule are the user's word, and a server that another caller has started is not", async () => {
  const {box, hasRun} = project()
  await box.data('find_symbol', {path: "it's.ts", query: 'a'})
  expect(hasRun()).toBe(true)
  const allow = (rule) => ['--allow', JSON.stringify([rule])]
  const execute = allow({effect: 'execute', path: box.project})
  for (const [flags, code] of [
    [['--permission-mode', 'yolo'], undefined],
    [execute, undefined],
    [[...execute, '--permission-mode', 'plan'], 'approval_required'],
    [allow({effect: 'read'}), 'approval_required'],
    [['--permission-mode', 'apply'], 'approval_required'],
    [[], 'approval_required'],
  ])
    expect((await find(await mcpClient(box, {flags}))).error?.code, flags.join(' ')).toBe(code)
})
