import {execFileSync} from 'node:child_process'
import {expect, test} from 'vitest'
import {liveEmacs, withEmacsOnPath} from '../support/emacs.js'
import {sandbox} from '../support/sandbox.js'

const NORMAL = {flags: ['--permission-mode', 'normal']}
const help = (box, query, kind, more, options) => box.call('search_emacs_help', {query, kind, ...more}, options)

const PACKAGE = `(defvar demo-greeting)
(defcustom demo-greeting "hello" "What to say to a quokka." :type 'string)
(defvar demo-api-key "canary" "The key.")
(defvaralias 'demo-plain 'demo-api-key)
(defun demo-greet (name &optional loudly)
  "Greet the quokka NAME."
  (interactive "s")
  (list name loudly ")"))
`

async function withPackage(folder = '../../outside') {
  const box = sandbox({[`${folder}/demo.el`]: PACKAGE})
  const user = await liveEmacs(
    box,
    `(add-to-list 'load-path "${box.path(folder)}") (load "demo") (global-set-key [f5] 'demo-greet)
    (autoload 'demo-later "absent" "Feed a quokka, later.")`,
  )
  return {box, user}
}

test.each([
  [
    'levenshtein',
    {name: 'string-distance', library: 'C source', signature: expect.stringMatching(/^\(string-distance STRING1/)},
  ],
  ['string pad', {name: 'string-pad', library: 'subr-x', doc: expect.stringMatching(/^Pad STRING/)}],
  ['when-let', {name: 'when-let', type: 'macro'}],
])('without a running Emacs, apropos for %s', async (query, first) => {
  const {data, summary} = await help(withEmacsOnPath(sandbox()), query)
  expect([data.hits[0], data.emacs]).toMatchObject([first, 'batch'])
  expect(summary).toContain('batch Emacs')
})

test.each(['t', 'nil'])('the variable %s keeps its name, which JSON has a value for', async (name) => {
  expect((await help(withEmacsOnPath(sandbox()), name, 'variable')).data.name).toBe(name)
})

test("the running Emacs knows the user's packages and autoloads, and goes on serving meanwhile", async () => {
  const {box, user} = await withPackage()
  await user(`(setq slices 0) (advice-add 'gtools--guard :before (lambda (&rest _) (setq slices (1+ slices))))`)
  const {data} = await help(box, 'a quokka')
  expect(data.emacs).toBe('live')
  expect(data.hits.map(({name}) => name).sort()).toEqual(['demo-greet', 'demo-greeting', 'demo-later'])
  expect(await user('slices')).toBeGreaterThan(3)
  expect((await help(box, 'demo-greet', 'function')).data).toMatchObject({
    signature: '(demo-greet NAME &optional LOUDLY)',
    type: 'command',
    library: 'demo',
    keys: ['<f5>'],
  })
  const pages = await box.pages('search_emacs_help', {query: 'overlay priority'}, {flags: ['--budget', '500']})
  expect(new Set(pages.flatMap((page) => page.data.hits.map(({name, type}) => name + type))).size).toBe(
    pages[0].data.total,
  )
})

test('an unknown symbol gets near names, and is not interned', async () => {
  const {box, user} = await withPackage()
  for (const query of ['demo-gret', 'greet-demo'])
    expect((await help(box, query, 'function')).error).toMatchObject({
      code: 'not_found',
      hint: expect.stringContaining('Near names: demo-greet'),
    })
  expect((await help(box, 'demo-greeting', 'function')).error.hint).toContain('It is a variable')
  expect((await help(box, '(kill-emacs)', 'source')).error.code).toBe('not_found')
  expect(await user('(intern-soft (concat "demo-" "gret"))')).toBeNull()
})

test('a value needs include_value and approval, and that of a secret is never given', async () => {
  const {box} = await withPackage()
  expect(JSON.stringify(await help(box, 'demo-greeting', 'variable'))).not.toContain('hello')
  const {error} = await help(box, 'demo-greeting', 'variable', {include_value: true}, NORMAL)
  expect([error.code, JSON.stringify(error).includes('hello')]).toEqual(['approval_required', false])
  const approved = {flags: [...NORMAL.flags, '--approve', error.details.token]}
  expect((await help(box, 'demo-greeting', 'variable', {include_value: true}, approved)).data.content).toContain(
    'Value: "hello"',
  )
  for (const query of ['demo-api-key', 'demo-plain', 'process-environment']) {
    const answer = await help(box, query, 'variable', {include_value: true}, {flags: ['--yes']})
    expect([answer.data.has_value, answer.warnings[0]]).toEqual([false, expect.stringContaining('withheld')])
  }
  for (const query of ['demo-api-key', 'demo-plain'])
    expect((await help(box, query, 'source')).error.code).toBe('denied')
})

test('source gives the definition, visits nothing and never prompts', async () => {
  const {box, user} = await withPackage()
  const buffers = await user('(length (seq-filter (function buffer-file-name) (buffer-list)))')
  expect((await help(box, 'demo-greet', 'source')).data).toMatchObject({
    line: 5,
    content: PACKAGE.slice(PACKAGE.indexOf('(defun'), -1),
  })
  expect((await help(box, 'string-trim', 'source')).data.content).toMatch(/^\(def\w+ string-trim /)
  expect((await help(box, 'demo-greeting', 'source')).data.line).toBe(2)
  expect((await help(box, 'car', 'source')).error.message).toBe('car is written in C')
  expect(await user('(length (seq-filter (function buffer-file-name) (buffer-list)))')).toBe(buffers)
  await user('(pop load-path)')
  expect((await help(box, 'demo-greet', 'source')).error.code).toBe('outside_roots')
})

test('manual finds a node by its index entry or its name, also in a split and packed manual', async () => {
  const node = (name, entry) =>
    `@node ${name}\n@chapter ${name}\n@cindex ${entry}\n${`All about ${name}. `.repeat(200)}\n`
  const box = withEmacsOnPath(sandbox())
  box.write({
    'zoo.texi': `@setfilename zoo.info\n@node Top\n@top Zoo\n${node('Feeding', 'quokka, food for a')}${node('Marsupials', 'quokka')}${node('Long', 'long')}${'Filler.\n\n'.repeat(900)}@cindex numbat\nOn numbats.\n\n@node Index\n@unnumbered Index\n@printindex cp\n@bye\n`,
  })
  execFileSync('sh', ['-c', 'makeinfo --split-size=3000 zoo.texi && gzip zoo.info*'], {cwd: box.project})
  box.env.INFOPATH = box.project
  const {data} = await help(box, 'quokka', 'manual')
  expect(data).toMatchObject({
    node: '(zoo) Marsupials',
    other_nodes: ['(zoo) Feeding'],
    content: expect.stringContaining('All about Marsupials.'),
  })
  expect((await help(box, 'quokka food', 'manual')).data.node).toBe('(zoo) Feeding')
  const pages = await box.pages(
    'search_emacs_help',
    {query: '(zoo) Feeding', kind: 'manual'},
    {flags: ['--budget', '2500']},
  )
  expect([
    pages.length > 1,
    pages
      .map((page) => page.data.content)
      .join('')
      .match(/about/g).length,
  ]).toEqual([true, 200])
  expect((await help(box, 'numbat', 'manual')).data.content).toMatch(/^…\n\s*On numbats.*pass \(zoo\) Long/s)
  expect((await help(box, 'wombat', 'manual')).error.code).toBe('not_found')
})
