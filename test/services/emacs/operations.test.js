import {join} from 'node:path'
import {execa} from 'execa'
import {expect, test} from 'vitest'
import {callBatchEmacs} from '../../../src/services/emacs/batch.ts'
import {OPERATIONS} from '../../../src/services/emacs/operations.ts'
import {emacs, withEmacsOnPath} from '../../support/emacs.js'
import {PROJECT, sandbox} from '../../support/sandbox.js'

test('TypeScript and Lisp have the same operations, with the same routes, and each has its function', async () => {
  const form = `(princ (json-encode (mapcar (pcase-lambda (\`(,name ,routes ,feature ,function))
    (require feature) (cl-assert (fboundp function)) (cons name (vconcat routes))) gtools--operations)))`
  const {stdout, stderr} = await emacs(sandbox(), ['-l', 'gtools-operations', '--eval', form])
  const routes = Object.fromEntries(Object.entries(OPERATIONS).map(([name, {routes}]) => [name, routes]))
  expect(stdout, stderr).toBe(JSON.stringify(routes))
  expect([routes['babel-inspect'], routes['babel-run']]).toEqual([['batch'], ['batch']])
})

test('the compiler refuses a wrong name, route, parameter, result or progress', async () => {
  const box = sandbox()
  const lines = [
    `import {callBatchEmacs} from '${PROJECT}/src/services/emacs/batch.ts'`,
    `import type {Bridge} from '${PROJECT}/src/services/emacs/bridge.ts'`,
    `import type {BabelText} from '${PROJECT}/src/services/emacs/shapes.ts'`,
    'declare const bridge: Bridge, text: BabelText, call: {signal: AbortSignal; env: {}}',
    'const run = {...text, scratchFolder: "", blocks: [], approved: []}',
    'export const size: number | undefined = (await bridge.callEmacs("buffers"))[0]?.size',
    'await callBatchEmacs("babel-run", run, {...call, onProgress: ({status}) => status})',
  ]
  const mistakes = [
    'await bridge.callEmacs("eval")',
    'await bridge.callEmacs("babel-run", run)',
    'await callBatchEmacs("buffers", {}, call)',
    'await bridge.notifyEmacs("buffers", {}, "")',
    'await bridge.callEmacs("read-buffer")',
    'await bridge.callEmacs("buffers", {saved: true})',
    'export const folders: number[] = await bridge.callEmacs("info-folders")',
    'await callBatchEmacs("babel-run", run, {...call, onProgress: ({percent}) => percent})',
  ]
  const compilerOptions = {typeRoots: [join(PROJECT, 'node_modules/@types')]}
  box.write({
    'calls.mts': [...lines, ...mistakes].join('\n'),
    'tsconfig.json': JSON.stringify({extends: join(PROJECT, 'tsconfig.json'), compilerOptions, include: ['calls.mts']}),
  })
  const {stdout} = await execa(join(PROJECT, 'node_modules/.bin/tsc'), {cwd: box.project, reject: false})
  const refused = [...stdout.matchAll(/^(\S+)\((\d+),/gm)].map(([, file, line]) => `${file}:${line}`)
  expect([...new Set(refused)]).toEqual(mistakes.map((_, index) => `calls.mts:${lines.length + index + 1}`))
})

function inBatch(operation, parameters, {env, ...options} = {}) {
  const box = withEmacsOnPath(sandbox())
  const call = {signal: new AbortController().signal, env: {...box.env, ...env}, ...options}
  const folders = {folder: box.project, scratchFolder: box.outside}
  const babel = {...folders, file: null, languages: [], anyLanguage: true, allowLisp: true}
  return callBatchEmacs(operation, {...babel, ...parameters}, call)
}

test.each(['C', 'C.UTF-8', 'en_US.ISO-8859-1'])('any text reaches a batch Emacs and returns, in %s', async (LC_ALL) => {
  const body = 'é 日本語 😀 \0 \\u0000 \x1e \x04 \x7f \u2028 "\t\r.'.repeat(20_000)
  const text = `#+name: data\n${body}\n`
  const [element] = await inBatch('babel-inspect', {text}, {env: {LC_ALL}})
  expect(element.body === text.slice('#+name: data\n'.length)).toBe(true)
})

test('what a block prints in a batch Emacs is not taken for a message', async () => {
  const noise = `(princ "{\\"progress\\":1}\\n") (send-string-to-terminal "\\n{}\\n{\\"progress\\":\\nhalf a line")`
  const text = `#+begin_src emacs-lisp\n${noise} 42\n#+end_src\n`
  const reports = []
  const onProgress = (report) => reports.push(report)
  expect(await inBatch('babel-run', {text, blocks: [1], approved: [1]}, {onProgress})).toBe(true)
  expect(reports).toMatchObject([{status: 'ok', output: '42'}])
})

test('a batch Emacs serves no operation that is for the bridge alone', async () => {
  await expect(inBatch('buffers')).rejects.toMatchObject({code: 'emacs_unavailable'})
})
