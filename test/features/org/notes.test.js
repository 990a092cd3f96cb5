import {execFileSync} from 'node:child_process'
import {describe, expect, test} from 'vitest'
import {emacs, lisp, liveEmacs} from '../../support/emacs.js'
import {sandbox} from '../../support/sandbox.js'

const found = async (box, args) =>
  (await box.data('search_org_notes', args)).entries.map(({outline}) => outline.join('/'))

test("shows the priority and the file's title, and needs no query beside a filter", async () => {
  const box = sandbox({'a.org': '#+title: Plans\n* Home\n** TODO [#A] Paint :diy:\nSoon.\n'})
  const {stdout} = await box.spawn(['search-org-notes', '--todo', 'TODO', '--format', 'text'])
  expect(stdout).toContain('a.org:3-4: (Plans) Home > TODO [#A] Paint :diy:\n  Soon.')
  expect((await box.data('search_org_notes', {query: '', tag: 'diy', links_to: ''})).entries).toMatchObject([
    {file_title: 'Plans', priority: 'A'},
  ])
  expect((await box.error('search_org_notes', {query: '', links_to: ' '})).code).toBe('invalid_input')
})

test('the command in Emacs asks for the query', async () => {
  const program = `(cl-letf (((symbol-function 'read-string) (lambda (prompt) (princ prompt) "x")))
    (gtools-get-all)
    (prin1 (cadr (eval (cadr (interactive-form 'gtools/search-org-notes)) t))))`
  const {stdout} = await emacs(sandbox(), ['-l', 'gtools', '--eval', program])
  expect(stdout).toBe('Words and "quoted phrases"; * for any entry: "x"')
})

describe('setup files', () => {
  test('give keywords and tags, through others and through a cycle, but no title', async () => {
    const box = sandbox({
      'a.org': '#+SETUPFILE: "conf/one.setup"\n* IDEA One\n* BUG Two :lab:\n* TODO Three\n',
      'b.org': '#+begin_example\n#+SETUPFILE: conf/one.setup\n#+end_example\n* IDEA Four\n',
      'conf/one.setup': '#+title: Setup\n#+TODO: IDEA\n#+setupfile: two.setup\n#+FILETAGS: :shared:\n',
      'conf/two.setup': '#+TODO: BUG\n#+TAGS: [ work : lab ]\n#+SETUPFILE: one.setup\n#+SETUPFILE: ../a.org\n',
    })
    const {data, warnings} = await box.call('search_org_notes', {tag: 'shared'})
    expect(warnings).toEqual([])
    expect(data.entries.map(({todo, file_title}) => todo ?? file_title)).toEqual([null, 'IDEA', 'BUG', null])
    expect(await found(box, {tag: 'work'})).toEqual(['Two'])
    expect(await found(box, {query: 'four'})).toEqual(['IDEA Four'])
  })

  test.each([
    ['missing.setup', 'no such file'],
    ['pipe', 'no such file'],
    ['../../outside/a.setup', 'outside the roots'],
    ['out.setup', 'outside the roots'],
    ['.env', 'secret or denied'],
    ['binary.setup', 'unreadable'],
    ['http://127.0.0.1:9/a.setup', 'a URL'],
  ])('%s is not read, as the answer says', async (name, reason) => {
    const box = sandbox({
      'a.org': `#+SETUPFILE: ${name}\n* IDEA One\n`,
      '../../outside/a.setup': '#+TODO: IDEA\n',
      'out.setup': {link: '../../outside/a.setup'},
      '.env': '#+TODO: IDEA\n',
      'binary.setup': '#+TODO: IDEA\n\0\x01',
    })
    execFileSync('mkfifo', [box.path('pipe')])
    expect(await box.call('search_org_notes', {query: 'one'})).toMatchObject({
      data: {entries: [{todo: null}]},
      warnings: [expect.stringMatching(new RegExp(`^Setup files were not read.* \\(${reason}\\)`))],
    })
  })
})

describe('tag groups', () => {
  const TAGS = ['all', 'work', 'lab', 'conf', 'P@one', 'xP@', 'home', 'garden', 'y2027', 'y27', 'solo']
  const FILE = [
    '#+TAGS: [ all : work home ] { work(w) : lab(l) conf {^P@.+} }',
    '#+TAGS: [ home : garden all ]',
    String.raw`#+TAGS: [ dated : {^\(y\|z\)2[[:digit:]]+7$} ] { solo lab }`,
    ...TAGS.map((tag) => `* ${tag} :${tag}:`),
  ].join('\n')
  const EXPECTED = {
    work: ['work', 'lab', 'conf', 'P@one'],
    home: ['all', 'work', 'lab', 'conf', 'P@one', 'home', 'garden'],
    dated: ['y2027'],
    solo: ['solo'],
    lab: ['lab'],
  }

  test.each(Object.entries(EXPECTED))('%s stands for %j', async (tag, expected) => {
    expect(await found(sandbox({'a.org': FILE}), {tag})).toEqual(expected)
  })

  test('Org itself takes them so', async () => {
    const program = `(with-current-buffer (find-file-noselect "a.org")
      (dolist (tag '(${Object.keys(EXPECTED).map(lisp).join(' ')}))
        (princ (string-join (org-map-entries (lambda () (org-get-heading t)) tag) " "))
        (terpri)))`
    const {stdout} = await emacs(sandbox({'a.org': FILE}), ['--eval', program])
    expect(stdout.split('\n').map((line) => line.split(' '))).toEqual(Object.values(EXPECTED))
  })

  test('counts and the edges of words are those of Emacs, where a bare parenthesis is a letter', async () => {
    const box = sandbox({'a.org': '#+TAGS: [ g : {\\<a\\{2\\}\\>} {(b)} ]\n* A :aa:\n* B :aaa:\n* C :b:\n'})
    expect(await found(box, {tag: 'g'})).toEqual(['A'])
  })

  test('a member that is not understood is named', async () => {
    const box = sandbox({'a.org': '#+TAGS: [ g : {\\cg} a ]\n* A :a:\n'})
    expect(await box.call('search_org_notes', {tag: 'g'})).toMatchObject({
      data: {total: 1},
      warnings: ['{\\cg} in a tag group was not understood, and matched no tag.'],
    })
  })
})

describe("the user's settings", () => {
  test('give keywords and tag groups to any search', async () => {
    const box = sandbox({'a.org': '* IDEA One :lab:\n* HOLD Two\n', 'b.org': '#+TODO: BUG\n* IDEA Three\n'})
    await liveEmacs(
      box,
      `(setq org-todo-keywords '((sequence "IDEA(i)" "|" "DONE"))
             org-tag-alist '((:startgrouptag) ("work") (:grouptags) ("lab") (:endgrouptag)))`,
    )
    expect(await found(box, {query: '*'})).toEqual(['One', 'HOLD Two', '', 'IDEA Three'])
    expect(await found(box, {tag: 'work'})).toEqual(['One'])
  })

  test('do not stop a search when they are faulty', async () => {
    const box = sandbox({'a.org': '* One\n'})
    await liveEmacs(box, '(setq org-tag-alist 5)')
    expect(await box.call('search_org_notes', {query: 'one'})).toMatchObject({
      data: {total: 1},
      warnings: [expect.stringMatching(/^Emacs reports: .* are not known\.$/)],
    })
  })
})

describe('user_notes', () => {
  const FILES = {
    'here.org': '* Here\n',
    '../org/inbox.org': '* Inbox\n',
    '../org/deep/idea.org': '* Idea\n[[../inbox.org]]\n',
    '../work/tasks.txt': '* Tasks\n',
    '../../outside/far.org': '* Far\n',
    '../.ssh/keys.org': '* Keys\n',
  }
  const AGENDA = `(setq org-agenda-files '("~/work/tasks.txt" "~/org"))`

  test('searches the agenda files and org-directory once each, from anywhere', async () => {
    const box = sandbox(FILES)
    await liveEmacs(box, AGENDA)
    expect(await found(box, {query: '*', user_notes: true})).toEqual(['Tasks', 'Inbox', 'Idea'])
    expect(await found(box, {query: '*', user_notes: true, path: 'here.org'})).toEqual([
      'Here',
      'Tasks',
      'Inbox',
      'Idea',
    ])
    expect(await found(box, {links_to: 'inbox.org', user_notes: true})).toEqual(['Idea'])
    const fromOutside = await box.run(['search-org-notes', '*', '--user-notes'], {cwd: box.outside})
    expect(fromOutside).toMatchObject({data: {total: 3}, warnings: []})
  })

  test('leaves out what may not be read, and says so', async () => {
    const box = sandbox(FILES)
    box.configure({permissions: {deny: [{effect: 'read', path: '~/work/**'}]}})
    await liveEmacs(
      box,
      `(setq org-directory ${lisp(box.outside)}
             org-agenda-files '("~/org/inbox.org" "~/work/tasks.txt" "~/.ssh/keys.org" ${lisp(box.outside)}))`,
    )
    expect(await box.call('search_org_notes', {query: '*', user_notes: true})).toMatchObject({
      summary: "1 entry for * in 1 Org file; some of the user's notes are out of reach",
      warnings: [
        '2 agenda files are secret or denied, and left out.',
        '1 agenda file is outside the roots, and left out.',
        'org-directory is outside the roots, and left out.',
      ],
    })
  })

  test('is pointed to where there are no notes, and needs an Emacs', async () => {
    const box = sandbox()
    expect((await box.call('search_org_notes', {query: 'x'})).warnings).toEqual([expect.stringContaining('user_notes')])
    expect(await box.error('search_org_notes', {query: 'x', user_notes: true})).toMatchObject({
      code: 'emacs_unavailable',
      hint: expect.stringContaining('as path'),
    })
  })
})
