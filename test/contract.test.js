// What holds for every tool. A new file in src/commands is tested here without further work.
import {execFileSync} from 'node:child_process'
import {basename} from 'node:path'
import {Command} from '@oclif/core'
import {describe, expect, test} from 'vitest'
import {x11} from './support/desktop.js'
import {liveEmacs} from './support/emacs.js'
import {exampleProject, privateKey} from './support/fixtures.js'
import {withServer} from './support/language-servers.js'
import {CAN_SANDBOX, sandbox} from './support/sandbox.js'
import {serve} from './support/web-server.js'

const commands = Object.entries(import.meta.glob('../src/commands/*.ts', {eager: true, import: 'default'}))
const OPTIONS = [
  'input',
  'format',
  'root',
  'budget',
  'timeout',
  'permission_mode',
  'allow',
  'approve',
  'yes',
  'help',
  'version',
]
const WITH_SHELL = {shell: {enabled: true}}
const CANARY = 'canary-7f3a'

/** With a change in the journal, and as the tool needs, a web of its own on loopback, a screen, an Emacs or a language server. */
async function projectFor(tool) {
  const box = exampleProject()
  await box.data('write_file', {path: 'draft.txt', content: 'draft\n'})
  if (tool.effect === 'network') {
    const site = await serve((request, response) => {
      const isSearch = request.url.startsWith('/search')
      response.setHeader('content-type', isSearch ? 'application/json' : 'text/html')
      response.end(isSearch ? '{"results":[]}' : '<h1>Manual</h1><h2 id="usage">Usage</h2><p>Run it.</p>')
    })
    box.configure({web: {allow_hosts: [site.host], search: {provider: 'searxng', url: site.origin}}})
    const spawn = box.spawn.bind(box)
    box.spawn = (argv, options) =>
      spawn(
        argv.map((word) => word.replace('https://example.org', site.origin)),
        options,
      )
  }
  if (tool.category === 'shell') box.configure(WITH_SHELL)
  if (tool.category === 'code') withServer(box, 'typescript')
  if (tool.category === 'desktop') Object.assign(box.env, await x11())
  if (['emacs', 'org'].includes(tool.category)) {
    box.write({'notes/plan.org': '* TODO Write\n#+begin_src sh :results silent\ntrue\n#+end_src\n'})
    const template = `("t" "Task" entry (file "${box.path('notes/plan.org')}") "* %?" :immediate-finish t)`
    const user = await liveEmacs(
      box,
      `(find-file "README.md") (require 'ob-shell) (setq org-capture-templates '(${template}))`,
    )
    box.buffers = () =>
      user(
        `(mapcar (lambda (name) (and (get-buffer name) (with-current-buffer name (buffer-string)))) '("README.md" "analysis"))`,
      )
  }
  return box
}

const requiredOf = (parameters) =>
  Object.fromEntries(
    Object.entries(parameters).flatMap(([key, parameter]) => (parameter.required ? [[key, sampleOf(parameter)]] : [])),
  )

function sampleOf({schema, path, fields}) {
  if (fields) return [requiredOf(fields)]
  return path ? 'README.md' : (schema.enum?.[0] ?? {string: 'HEAD', integer: 1}[schema.type])
}

/** Each argument that is a path, also within a list, with a function that makes a call with it. */
const pathsOf = (parameters) =>
  Object.entries(parameters).flatMap(([key, {path, fields}]) => {
    const call = (value) => ({...requiredOf(parameters), [key]: value})
    if (fields) return pathsOf(fields).map(([field, item]) => [`${key}.${field}`, (value) => call([item(value)])])
    return path ? [[key, call]] : []
  })

function expectPortable({type, properties, required}, parameters, isNested = false) {
  expect([type, required]).toEqual(['object', Object.keys(requiredOf(parameters))])
  for (const [key, schema] of Object.entries(properties)) {
    expect(OPTIONS).not.toContain(key)
    expect(['type', 'description', 'enum', 'minimum', 'default', 'items']).toEqual(
      expect.arrayContaining(Object.keys(schema)),
    )
    expect(['string', 'integer', 'boolean', ...(isNested ? [] : ['array'])]).toContain(schema.type)
    expect(schema.description).toMatch(/\w/)
    if (schema.type === 'boolean') expect(schema.default).toBe(false)
    if (schema.type === 'array') expectPortable(schema.items, parameters[key].fields, true)
    if (parameters[key].cap) expect(schema.description).toContain(`at most ${parameters[key].cap}`)
  }
}

test('the catalogue lists every command file', async () => {
  const {tools} = await sandbox().data('tools')
  expect(tools.map(({name}) => name).sort()).toEqual(commands.map(([, {tool}]) => tool.name).sort())
})

describe.each(commands.map(([file, command]) => [command.tool.name, file, command]))('%s', (name, file, command) => {
  const {tool} = command
  const project = () => projectFor(tool)
  const ifItRuns = test.skipIf(tool.category === 'shell' && !CAN_SANDBOX)
  const keys = Object.keys(tool.parameters)
  const paths = pathsOf(tool.parameters)
  const required = requiredOf(tool.parameters)
  const firstExample = [command.id, ...tool.examples[0].argv]

  test('is an oclif command named after its file', () => {
    expect(command.prototype).toBeInstanceOf(Command)
    expect(command.id).toBe(basename(file, '.ts'))
    expect(Object.keys(command.flags)).toEqual(keys.map((key) => key.replaceAll('_', '-')))
  })

  test('has a schema that every provider accepts', async () => {
    const entry = (await sandbox().configure(WITH_SHELL).data('tools')).tools.find((each) => each.name === name)
    expect(entry).toMatchObject({available: true, category: tool.category, tags: tool.tags})
    expect(entry.name).toMatch(/^[a-z][a-z_]{0,63}$/)
    expect(entry.effect).toMatch('plan' in tool ? /^write$/ : /^(read|network|execute|write)$/)
    expect(entry.description.length).toBeLessThanOrEqual(1024)
    expectPortable(entry.parameters, tool.parameters)
  })

  ifItRuns('runs each example of its help, as a shell reads it', async () => {
    const {stdout: help} = await sandbox().spawn([command.id, '--help'])
    const lines = help.split('EXAMPLES')[1].match(/(?<=^ {2}gtools ).*/gm)
    expect(lines).toHaveLength(tool.examples.length)
    for (const line of lines) {
      const argv = execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], {encoding: 'utf8'})
        .split('\0')
        .slice(0, -1)
      expect(await (await project()).run(argv), line).toMatchObject({ok: true, tool: name})
    }
  })

  ifItRuns('answers under each of its names, and as text', async () => {
    for (const spelling of [name, ...command.aliases]) {
      expect(await (await project()).run([spelling, ...tool.examples[0].argv])).toMatchObject({ok: true, tool: name})
    }
    const {stdout} = await (await project()).spawn([...firstExample, '--format', 'text'])
    expect(stdout).toMatch(/^(?!error)\S.*\n/)
    expect(stdout).not.toMatch(/undefined|\[object|NaN/)
  })

  test('refuses bad input, and names the argument', async () => {
    const box = exampleProject()
    const refuses = async (args, key) =>
      expect(await box.error(name, args)).toMatchObject({code: 'invalid_input', details: {argument: key}})
    for (const key of ['nonsense', 'root', 'yes']) await refuses({...required, [key]: '/'}, key)
    for (const key of Object.keys(required)) await refuses({...required, [key]: null}, key)
    for (const key of keys) await refuses({...required, [key]: {nested: true}}, key)
    for (const [key, call] of paths) await refuses(call('a\0b'), key.split('.').at(-1))
    expect((await box.run([command.id, '--nonsense'])).error.code).toBe('invalid_input')
    expect((await box.run([command.id, '--input', '{'])).error.code).toBe('invalid_input')
  })

  test.each(paths)('keeps %s inside the roots', async (_, call) => {
    const box = exampleProject()
    box.write({[`${box.outside}/inner/file.txt`]: CANARY, out: {link: box.outside}, '../../home-twin/file.txt': CANARY})
    const ways = [box.outside, '../../outside/inner/file.txt', 'out/inner', 'out/missing', '~/..', `${box.home}-twin`]
    for (const path of ways) expect((await box.error(name, call(path))).code, path).toBe('outside_roots')
  })

  test.each(paths)('denies a secret as %s', async (_, call) => {
    const box = exampleProject().write({'.env': CANARY, '../.ssh/config': CANARY, keys: {link: '../.ssh'}})
    for (const path of ['.env', '~/.ssh', '~/.ssh/config', 'keys/config', 'src/../.ENV']) {
      expect((await box.error(name, call(path))).code, path).toBe('denied')
    }
  })

  ifItRuns('lets no secret into the answers to its examples', async () => {
    for (const {argv} of tool.examples) {
      const box = await project()
      const secrets = (text) => ({'.env': text, 'src/.ssh/id.ts': text, 'notes/deploy': privateKey(text)})
      box.commit('Add secrets', secrets(`TODO greet( ${CANARY}\n`))
      box.write(secrets(`TODO greet( ${CANARY} again\n`))
      const hidden = 'hidden' in tool.parameters ? ['--hidden'] : []
      expect(JSON.stringify(await box.run([command.id, ...argv, ...hidden]))).not.toMatch(/canary|\.ssh/)
    }
  })

  if (!('plan' in tool)) {
    ifItRuns('goes ahead in plan mode only if it reads, and changes nothing before it is approved', async () => {
      const box = await project()
      const before = box.snapshot()
      const run = (mode, ...flags) =>
        box.run([...firstExample, ...(tool.modes ? [] : ['--permission-mode', mode]), ...flags])
      const isDenied = ['write', 'execute'].includes(tool.effect) && !tool.permissionDefaults?.plan
      if (isDenied) expect((await run('plan', '--yes')).error.code).toBe('denied')
      const mode = isDenied ? 'normal' : 'plan'
      const {error} = await run(mode)
      expect(error?.code).toBe(tool.effect === 'read' ? undefined : 'approval_required')
      expect(box.snapshot()).toEqual(before)
      if (error) expect((await run(mode, '--approve', error.details.token)).ok).toBe(true)
    })
    return
  }

  test('writes only once approved, exactly as previewed, and can be undone', async () => {
    const box = await project()
    const state = async () => (box.buffers ? box.buffers() : box.snapshot())
    const before = await state()
    const run = (mode, ...flags) => box.run([...firstExample, '--permission-mode', mode, ...flags])
    const dry = await run('plan', '--dry-run')
    expect(dry).toMatchObject({
      summary: expect.stringContaining('nothing written'),
      data: {written: false, change_id: null},
    })
    expect((await run('plan', '--yes')).error.code).toBe('denied')
    const wary = tool.permissionDefaults?.normal === 'allow' ? 'apply' : 'normal'
    const {code, details} = (await run(wary)).error
    expect([code, details.preview]).toEqual(['approval_required', dry.data.diff])
    expect((await run(wary, '--approve', 'forged')).error.code).toBe('conflict')
    expect(await state()).toEqual(before)

    const {data, summary, next} = await run(wary, '--approve', details.token)
    expect([data.written, data.diff, next]).toEqual([true, details.preview, null])
    expect(summary).toContain(`written as change ${data.change_id}`)
    expect(await state()).not.toEqual(before)
    await box.data('undo_change', {id: data.change_id})
    expect(await state()).toEqual(before)
  })

  test.each(paths)("keeps %s out of git's data and gtools' own folders", async (_, call) => {
    const box = exampleProject().write({
      '../.config/gtools/extensions/a.mjs': 'export default () => {}',
      inner: {link: '.git'},
    })
    const flags = ['--root', '/', '--permission-mode', 'yolo']
    for (const path of [
      '.git/HEAD',
      'inner/HEAD',
      '~/.config/gtools/extensions/a.mjs',
      `${import.meta.dirname}/../LICENSE`,
    ]) {
      const args = {...call(path), dry_run: true}
      expect((await box.error(name, args, {flags})).code, path).toBe('denied')
    }
  })
})
