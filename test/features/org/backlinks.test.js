import {describe, expect, test} from 'vitest'
import {liveEmacs} from '../../support/emacs.js'
import {sandbox} from '../../support/sandbox.js'

const GARDEN = `:PROPERTIES:
:ID: garden-id
:END:
#+title: The garden
* Beds
** TODO [#B] Tomatoes [1/2] :red:
SCHEDULED: <2027-01-04 Mon>
:PROPERTIES:
:ID: tomato-id
:CUSTOM_ID: toms
:END:
Water <<daily>>.
* Shed
** Tools
* Porch
** Tools
* Contents
[[*Tomatoes]], [[#toms]] and [[nowhere]]
`

const TO_TOMATOES = [
  '[[id:tomato-id][Tomatoes]]',
  'id:TOMATO-ID',
  '[[file:../garden.org::*Tomatoes]]',
  '[[../garden.org::tomatoes]]',
  '<file:~/project/garden.org::#toms>',
  'file:../garden.org::12',
  '[[file:../garden.org::daily]]',
  '[[id:garden-id::*Tomatoes]]',
  '[[file:../alias.org::#toms]]',
  '[[garden:#toms]]',
  ':PROPERTIES:\n:SEE: [[id:tomato-id]]\n:END:',
]
const TO_THE_REST = [
  '[[id:garden-id]]',
  '[[file:../garden.org]]',
  '[[../garden.org::*Beds]]',
  '[[../garden.org::*Gone]]',
]
const TO_OTHERS = [
  '[[file:garden.org]]',
  '[[id:tomato-id-2]]',
  '[[*Tomatoes]]',
  '=[[id:tomato-id]]=',
  '#+begin_src org\n[[id:tomato-id]]\n#+end_src',
]

const entries = (title, links) => links.map((link, index) => `* ${title} ${index}\n${link}\n`).join('')
const titles = (title, links) => links.map((_, index) => `${title} ${index}`)

const garden = () =>
  sandbox({
    'garden.org': GARDEN,
    'alias.org': {link: 'garden.org'},
    'sub/links.org': [
      '#+LINK: garden file:../garden.org::%s\n',
      entries('Tomato', TO_TOMATOES),
      entries('Rest', TO_THE_REST),
      entries('Other', TO_OTHERS),
    ].join(''),
  })

const linking = async (box, links_to, args) =>
  (await box.data('search_org_notes', {links_to, ...args})).entries.map(({outline}) => outline.at(-1))

test.each([
  'garden.org::*Tomatoes',
  'garden.org::#toms',
  'garden.org::Beds/Tomatoes',
  'garden.org::7',
  '[[file:garden.org::*Tomatoes][them]]',
  'id:tomato-id',
  'id:garden-id::*Tomatoes',
  'tomato-id',
  'tomatoes',
  'Beds > Tomatoes [1/2]',
  '#toms',
])('finds the links by each name of a heading that is given as %s', async (name) => {
  expect(await linking(garden(), name)).toEqual([...titles('Tomato', TO_TOMATOES), 'Contents'])
})

test.each(['garden.org', '~/project/alias.org', 'id:garden-id', 'The Garden'])(
  'finds the links to any part of a file that is given as %s',
  async (name) => {
    const expected = [...titles('Tomato', TO_TOMATOES), ...titles('Rest', TO_THE_REST), 'Contents']
    expect(await linking(garden(), name)).toEqual(expected)
  },
)

test('shows where the links are, and combines with words and pages', async () => {
  const box = garden().write({
    'b.org': `* Long\n${'Hay. '.repeat(90)}\nRipe: id:tomato-id id:tomato-id\nid:tomato-id\n`,
  })
  box.useBinary()
  expect(await box.call('search_org_notes', {query: 'hay', links_to: 'Tomatoes'})).toMatchObject({
    summary: '1 entry for hay linking to Tomatoes [1/2] (garden.org::6) in 3 Org files',
    data: {
      target: {path: 'garden.org', line: 6},
      entries: [{line: 1, link_count: 3, link_lines: [3, 4], excerpt: expect.stringMatching(/^Ripe: id:/)}],
    },
  })
  const pages = await box.pages('search_org_notes', {links_to: 'Tomatoes', max_results: 6})
  expect(pages.flatMap(({data}) => data.entries.map(({outline}) => outline.at(-1)))).toEqual(
    await linking(box, 'Tomatoes'),
  )
})

test('takes an alias of org-roam', async () => {
  const box = sandbox({
    'a.org': ':PROPERTIES:\n:ID: x\n:ROAM_ALIASES: Plot "Back yard"\n:END:\n',
    'b.org': '[[id:x]]\n',
  })
  expect((await box.data('search_org_notes', {links_to: 'back yard'})).entries).toMatchObject([{path: 'b.org'}])
})

test('a link by title leads to the first heading that has it', async () => {
  const box = garden().write({'b.org': '* B\n[[./garden.org::*Tools]]\n'})
  expect(await box.error('search_org_notes', {links_to: 'Tools'})).toMatchObject({
    code: 'ambiguous',
    hint: 'Pass one as links_to: garden.org::14 (Shed/Tools), garden.org::16 (Porch/Tools).',
  })
  expect(await linking(box, 'Shed/Tools')).toEqual(['B'])
  expect(await linking(box, 'garden.org::16')).toEqual([])
})

test('a web address is no link to a heading that spells it', async () => {
  expect(await linking(sandbox({'a.org': '* https://example.org\n[[https://example.org]]\n'}), 'a.org')).toEqual([])
})

test('takes a file of any kind, the end of a path, and a title that looks like a file', async () => {
  const box = sandbox({
    'a[1].png': '\0',
    'deep/x.org': '* example.org\n* Café/bar\n'.normalize('NFD'),
    'b.org':
      '* Image\n[[./a\\[1\\].png]]\n* Site\n[[./deep/x.org::*example.org]]\n* Bar\n[[./deep/x.org::*Café/bar]]\n',
  })
  expect(await linking(box, 'a[1].png')).toEqual(['Image'])
  expect(await linking(box, 'x.org')).toEqual(['Site', 'Bar'])
  expect(await linking(box, 'example.org')).toEqual(['Site'])
  expect(await linking(box, 'café/bar')).toEqual(['Bar'])
  box.write({'other/x.org': ''})
  expect((await box.error('search_org_notes', {links_to: 'x.org'})).code).toBe('ambiguous')
})

test("sees unsaved links and IDs, and the user's abbreviations", async () => {
  const box = sandbox({'a.org': '* A\n', 'b.org': '* Short\n[[note:a]]\n'})
  const user = await liveEmacs(box, `(setq org-link-abbrev-alist '(("note" . "file:%s.org") ("f" . ignore)))`)
  await user.type('a.org', ':PROPERTIES:\n:ID: fresh\n:END:\n')
  await user.type('new.org', '* New\n[[id:fresh]]\n')
  expect(await linking(box, 'a.org')).toEqual(['Short', 'New'])
})

describe('a target that is not there', () => {
  test.each([
    ['gardn.org', 'not_found', /Did you mean garden.org/],
    ['garden.org::*Tomatos', 'not_found', /Pass the file alone/],
    ['garden.org::*Porsh', 'not_found', /Did you mean Porch/],
    ['garden.org::999', 'not_found', /Pass the file alone/],
    ['id:none', 'not_found', /user_notes/],
    ['No such title', 'not_found', /user_notes/],
    ['file:', 'invalid_input', /Write the path/],
    ['id:', 'invalid_input', /Write the ID/],
    ['../../outside/a.org', 'outside_roots', /root/],
    ['.env.org', 'denied', /secrets.allow/],
  ])('%s is %s', async (links_to, code, hint) => {
    expect(await garden().error('search_org_notes', {links_to})).toMatchObject({
      code,
      hint: expect.stringMatching(hint),
    })
  })

  test.each([
    ['sub/garden.org', 'Other 0', 'sub/garden.org does not exist, so these links are broken.'],
    ['id:tomato-id-2', 'Other 1', expect.stringMatching(/^No file that was searched has the ID tomato-id-2, so only/)],
  ])('%s still has the links that name it', async (links_to, title, warning) => {
    expect(await garden().call('search_org_notes', {links_to})).toMatchObject({
      data: {entries: [{outline: [title]}]},
      warnings: [warning],
    })
  })
})

test("a file's links to itself are counted in the summary, and in a long list start a page of their own", async () => {
  const box = sandbox({'garden.org': `${GARDEN}* Index\n[[#toms]]\n`, 'diary.org': '* Monday\n[[file:garden.org]]\n'})
  const first = await box.call('search_org_notes', {links_to: 'garden.org', max_results: 2})
  expect(first.summary).toMatch(/^first 1 of 3 entries .*; the last 2 are in that file itself$/)
  expect(first.data.entries).toMatchObject([{path: 'diary.org'}])
  expect((await box.data('search_org_notes', first.next)).entries).toMatchObject([
    {path: 'garden.org'},
    {path: 'garden.org'},
  ])
})
