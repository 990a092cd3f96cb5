// The examples in the README and the docs, run as they are written.
import {existsSync, readdirSync, readFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {execa} from 'execa'
import {expect, test} from 'vitest'
import {SECRETS} from '../src/services/access/secrets.ts'
import {PRIVATE_MODES} from '../src/services/emacs/admit-buffer.ts'
import {emacs} from './support/emacs.js'
import {exampleProject} from './support/fixtures.js'
import {mcpClient} from './support/mcp-client.js'
import {BIN, PROJECT} from './support/sandbox.js'

const page = (name) => readFileSync(join(PROJECT, name), 'utf8')
const blocks = (name, language) =>
  [...page(name).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code)

function installed() {
  const box = exampleProject()
  box.write({[`${box.base}/bin/gtools`]: {link: BIN}})
  box.env.PATH = `${box.base}/bin:${box.env.PATH}`
  return box
}

const shell = async (box, script) =>
  (await execa('sh', ['-ec', script], {cwd: box.project, env: box.env, extendEnv: false})).stdout

async function expectSession(name, box) {
  for (const step of blocks(name, 'console')[0].split(/^\$ /m).slice(1)) {
    const [command, ...output] = step.trimEnd().split('\n')
    expect(await shell(box, command)).toBe(output.join('\n'))
  }
}

test("the README's session prints what it shows", () => expectSession('README.md', installed()))

test('the example extensions do what they say', async () => {
  const box = installed()
  const examples = [...blocks('docs/extensions.md', 'js'), ...blocks('docs/transcript.md', 'js')]
  for (const [index, code] of examples.entries()) box.write({[`../.config/gtools/extensions/${index}.mjs`]: code})
  await expectSession('docs/extensions.md', box)
  box.env.GTOOLS_CONVERSATION = 'example'
  for (let call = 0; call < 2; call++) expect(await box.text('git_log')).toMatch(/^first commit.*somebody/s)
  expect(await shell(box, blocks('docs/transcript.md', 'sh')[0])).toMatch(
    /▾ git, 2 calls: log.*History: first commit.*\d+ bytes/s,
  )
  const form = `(progn (require 'gtools) ${blocks('docs/extensions.md', 'elisp')[0]} (princ (gtools/count-buffers "*scr")))`
  expect((await emacs(box, ['--eval', form])).stdout).toBe('1')
})

test("the README's five-line wrapper returns the envelope", async () => {
  const wrapper = blocks('README.md', 'elisp').find((code) => code.includes('call-process'))
  expect(wrapper.trimEnd().split('\n')).toHaveLength(5)
  const {stdout} = await emacs(installed(), ['--eval', `(progn ${wrapper} (princ (my-git-diff)))`])
  expect(JSON.parse(stdout)).toMatchObject({
    ok: true,
    tool: 'git_diff',
    data: {patch: expect.stringContaining('+Says hello.')},
  })
})

test('the three spellings of a call agree, and the paging loop lists everything', async () => {
  const [spellings, loop] = blocks('docs/envelope.md', 'sh')
  const answers = (await shell(installed(), spellings)).split('\n')
  expect(answers).toEqual(Array(3).fill(answers[0]))
  expect(await shell(installed(), loop)).toBe('README.md\nnotes\nnotes/plan.org\nsrc\nsrc/greet.ts')
})

test('the approval script makes its edit', async () => {
  const box = installed()
  await shell(box, blocks('docs/permissions.md', 'sh')[0])
  expect(box.read('README.md')).toMatch(/^# Greeter/)
})

test.each(['setup', 'permissions', 'web-and-screen', 'live-emacs', 'language-servers', 'transcript', 'shell'])(
  'the example config in %s is valid',
  async (name) => {
    const config = JSON.parse(blocks(`docs/${name}.md`, 'json')[0])
    expect((await exampleProject().configure(config).data('doctor')).config.values).toEqual(config)
  },
)

test('every link between the pages leads to a page and a heading', () => {
  const proseOf = (name) => page(name).replace(/^(`{3,}).*?^\1$/gms, '')
  const toAnchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-')
  const anchorsOf = (name) => [...proseOf(name).matchAll(/^#+ (.*)/gm)].map(([, heading]) => toAnchor(heading))
  const pages = readdirSync(join(PROJECT, 'docs')).filter((name) => name.endsWith('.md'))
  const links = ['README.md', ...pages.map((name) => `docs/${name}`)].flatMap((from) =>
    [...proseOf(from).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g)].map(([, file, anchor]) => ({
      from,
      to: file ? join(dirname(from), file) : from,
      anchor,
    })),
  )
  const isBroken = ({to, anchor}) => !existsSync(join(PROJECT, to)) || (anchor && !anchorsOf(to).includes(anchor))
  expect(links.length).toBeGreaterThan(100)
  expect(links.filter(isBroken)).toEqual([])
})

test("the chat's page names the extra tools", async () => {
  const {tools} = await exampleProject().data('tools', {tag: 'extra'})
  const [table] = /\| Area \| Extra tools \|.*?\n\n/s.exec(page('docs/chat.md'))
  expect(table.match(/(?<=`)\w+(?=`)/g).sort()).toEqual(tools.map(({name}) => name).sort())
})

test('every secret is documented', () => {
  expect(SECRETS.filter((pattern) => !page('docs/setup.md').includes(`\`${pattern}\``))).toEqual([])
})

test('every private mode is documented', () => {
  expect(PRIVATE_MODES.filter((mode) => !page('docs/live-emacs.md').includes(`\`${mode}\``))).toEqual([])
})

test("the MCP client's example configuration serves its tools", async () => {
  const {args} = JSON.parse(blocks('docs/mcp.md', 'json')[0]).mcpServers.gtools
  const names = await (await mcpClient(exampleProject(), {flags: args.slice(1)})).names()
  expect([names.includes('git_diff'), names.includes('web_fetch')]).toEqual([true, false])
})
