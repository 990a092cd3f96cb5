// What holds for every tool is tested in this folder. A new file in src/commands is covered without further work.
import {describe, test} from 'vitest'
import {x11} from '../support/desktop.js'
import {liveEmacs} from '../support/emacs.js'
import {exampleProject} from '../support/fixtures.js'
import {branchWith, withIdentity} from '../support/git-writes.js'
import {TOOL_COMMANDS} from '../support/in-process.js'
import {withServer} from '../support/language-servers.js'
import {CAN_SANDBOX} from '../support/sandbox.js'
import {serve} from '../support/web-server.js'

export const WITH_SHELL = {shell: {enabled: true}}
export const CANARY = 'canary-7f3a'

/** Defines the same tests for each tool. `ifItRuns` is `test`, but skips where the tool cannot run at all. */
export function describeEachTool(defineTests) {
  const rows = Object.entries(TOOL_COMMANDS).map(([file, command]) => [command.tool.name, file, command])
  describe.each(rows)('%s', (name, file, command) => {
    const {tool} = command
    defineTests({name, file, command, tool, ifItRuns: test.skipIf(tool.category === 'shell' && !CAN_SANDBOX)})
  })
}

/** With a change in the journal, and as the tool needs, a web of its own on loopback, a screen, an Emacs or a language server. */
export async function projectFor(tool) {
  const box = exampleProject()
  await box.data('write_file', {path: 'draft.txt', content: 'draft\n'})
  if (tool.effect === 'network') {
    const site = await serve((request, response) => {
      const isSearch = request.url.startsWith('/search')
      response.setHeader('content-type', isSearch ? 'application/json' : 'text/html')
      response.end(isSearch ? '{"results":[]}' : '<h1>Manual</h1><h2 id="usage">Usage</h2><p>Run it.</p>')
    })
    box.configure({web: {allow_hosts: [site.host], search: {provider: 'searxng', url: site.origin}}})
    for (const method of ['spawn', 'runInProcess']) {
      const original = box[method].bind(box)
      box[method] = (argv, options) =>
        original(
          argv.map((word) => word.replace('https://example.org', site.origin)),
          options,
        )
    }
  }
  if (tool.category === 'shell') box.configure(WITH_SHELL)
  if (tool.category === 'code') withServer(box, 'typescript')
  if (tool.category === 'git' && tool.effect === 'write') {
    box.git('stash', '--include-untracked')
    branchWith(withIdentity(box), 'topic', {'topic.txt': 'topic\n'})
    box.git('stash', 'pop')
  }
  if (tool.category === 'desktop') Object.assign(box.env, await x11())
  if (['emacs', 'org'].includes(tool.category)) {
    box.write({'notes/plan.org': '* TODO Write\n#+begin_src sh :results silent\ntrue\n#+end_src\n'})
    const template = `("t" "Task" entry (file "${box.path('notes/plan.org')}") "* %?" :immediate-finish t)`
    const user = await liveEmacs(
      box,
      `(find-file "README.md") (require 'ob-shell) (setq create-lockfiles nil org-capture-templates '(${template}))`,
    )
    box.buffers = () =>
      user(
        `(mapcar (lambda (name) (and (get-buffer name) (with-current-buffer name (buffer-string)))) '("README.md" "analysis"))`,
      )
  }
  // The daemon starts much quicker from the bundle than from the source.
  box.invoke = (argv) => (tool.category === 'code' ? box.run(argv) : box.runInProcess(argv))
  return box
}

export const requiredOf = (parameters) =>
  Object.fromEntries(
    Object.entries(parameters).flatMap(([key, parameter]) => (parameter.required ? [[key, sampleOf(parameter)]] : [])),
  )

function sampleOf({schema, path, fields}) {
  if (fields) return [requiredOf(fields)]
  if (path && schema.type === 'array') return ['README.md']
  return path ? 'README.md' : (schema.enum?.[0] ?? {string: 'HEAD', integer: 1}[schema.type])
}

/** Each argument that is a path, also within a list, with a function that makes a call with it. */
export const pathsOf = (parameters) =>
  Object.entries(parameters).flatMap(([key, {path, fields}]) => {
    const call = (value) => ({...requiredOf(parameters), [key]: value})
    if (fields) return pathsOf(fields).map(([field, item]) => [`${key}.${field}`, (value) => call([item(value)])])
    return path ? [[key, call]] : []
  })
