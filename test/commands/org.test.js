import {chmodSync, existsSync, readdirSync} from 'node:fs'
import {join} from 'node:path'
import {describe, expect, test} from 'vitest'
import {withCaptureTemplates} from '../support/capture.js'
import {eventually, lisp, liveEmacs} from '../support/emacs.js'
import {WITHHELD} from '../support/fixtures.js'
import {PROJECT, sandbox, UNPRIVILEGED} from '../support/sandbox.js'

describe('search_org_notes', () => {
  const NOTES = `#+FILETAGS: :home:
Café preamble
* Garden :green:
** NEXT [#A] Plant tomatoes :spring:
Buy seeds at the
café first.

** DONE Café table
* Other
seeds only
`
  const found = async (box, args) =>
    (await box.data('search_org_notes', args)).entries.map(({outline}) => outline.join('/'))

  test('gives the entries that have all words, those with them in the heading first', async () => {
    const box = sandbox({'n/a.org': NOTES, 'b.txt': NOTES, '.env.org': NOTES})
    expect((await box.data('search_org_notes', {query: 'CAFÉ seeds'})).entries).toEqual([
      {
        path: 'n/a.org',
        file_title: null,
        outline: ['Garden', 'Plant tomatoes'],
        todo: 'NEXT',
        priority: 'A',
        tags: ['home', 'green', 'spring'],
        line: 4,
        end_line: 6,
        excerpt: 'Buy seeds at the café first.',
      },
    ])
    expect(await found(box, {query: 'café'})).toEqual(['Garden/Café table', '', 'Garden/Plant tomatoes'])
    expect(await found(box, {query: '"the café"'})).toEqual(['Garden/Plant tomatoes'])
    expect(await found(box, {query: 'cafe table'})).toEqual(['Garden/Café table'])
    expect((await box.call('search_org_notes', {query: 'seeds absent'})).warnings).toContain('No file has: absent.')
    expect(await found(box, {query: '"café the"'})).toEqual([])
    expect(await found(box, {query: '*', tag: 'green', todo: 'done|TODO'})).toEqual(['Garden/Café table'])
    const pages = await box.pages('search_org_notes', {query: '*', max_results: 2})
    expect(pages.map(({data}) => data.entries.length)).toEqual([2, 2, 1])
  })

  test.each([
    ['CRLF and a BOM', `\ufeff${NOTES.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${NOTES}`, 'utf16le')],
    ['Latin-1', Buffer.from(NOTES, 'latin1')],
    ['decomposed accents', NOTES.normalize('NFD')],
  ])('reads a file with %s as a clean one', async (_, content) => {
    const search = (text) => sandbox({'a.org': text}).data('search_org_notes', {query: 'café seeds'})
    expect(await search(content)).toEqual(await search(NOTES))
  })

  test("takes a file's own keywords, sees unsaved text, and names a file that it cannot read", async () => {
    const box = sandbox({'a.org': '#+TODO: IDEA(i) | SHIPPED\n* IDEA One\n* TODO Two\n', 'broken.org': '\0\0\0\x01'})
    const user = await liveEmacs(box)
    await user.type('a.org', '* IDEA Typed\n')
    await user.type('new.org', '* IDEA New\n')
    expect(await found(box, {query: '*', todo: 'IDEA|TODO'})).toEqual(['One', 'Typed', 'New'])
    expect((await box.call('search_org_notes', {query: 'x'})).warnings).toContainEqual(
      expect.stringContaining('broken.org was passed over'),
    )
  })

  test('says how many files it did not search', async () => {
    const box = sandbox({'nul.org': '* Needle\n\0\n'})
    expect(await box.call('search_org_notes', {query: 'needle'})).toMatchObject({
      summary:
        'no entries for needle in 0 Org files, hidden, ignored and linked files aside; 1 binary file was not searched',
      warnings: [expect.stringMatching(/^nul.org was passed over/)],
    })
    expect((await box.error('search_org_notes', {query: 'needle', path: 'nul.org'})).code).toBe('binary_file')

    box.write({'a.org': '* Hay\n', 'b.org': '\0\x01', 'locked.org': '* Needle\n'})
    chmodSync(box.path('locked.org'), 0)
    const search = (query) => box.call('search_org_notes', {query}, {through: UNPRIVILEGED})
    expect(await search('hay')).toMatchObject({
      summary: '1 entry for hay in 1 Org file; 2 binary files were not searched; 1 unreadable file was not searched',
      data: {files_searched: 1, files_skipped: {binary: 2, unreadable: 1}},
    })
    expect((await search('needle')).warnings).toContain('No file that was searched has: needle.')
  })
})

describe('org_capture', () => {
  const NORMAL = ['--permission-mode', 'normal']
  const HOSTILE = '%(kill-emacs) %t %? %^{Ask} %[~/.emacs] \\1 \\&\n* Sibling\n%%(kill-emacs)'
  const FILED = '%(kill-emacs) %t %? %^{Ask} %[~/.emacs] \\1 \\&\n * Sibling\n %%(kill-emacs)'

  async function withTemplates() {
    const box = sandbox({'inbox.org': '* Tasks\n* Archive\n', '.env.org': {link: 'inbox.org'}})
    const inbox = `"${box.path('inbox.org')}"`
    const user = await liveEmacs(
      box,
      `(kill-new "clipboard") (setq org-capture-templates '(("g" "A group")
      ("t" "Task" entry (file+headline ${inbox} "Tasks") "* TODO %?\\n%i")
      ("q" "Quick" entry (file+headline ${inbox} "Tasks") "* %^{Title} %^g\\n%(upcase \\"own\\") %^{Who|me|you} %\\\\1 %c\\n%?" :immediate-finish t)
      ("h" "Heading" entry (file ${inbox}) "* %?" :immediate-finish t)
      ("i" "Item" checkitem (file+headline ${inbox} "Tasks") nil :immediate-finish t)
      ("r" "Row" table-line (file+headline ${inbox} "Tasks") "| a | %? |" :immediate-finish t)
      ("s" "Source" plain (file ${inbox}) "#+begin_src sh\\n%i\\n#+end_src" :immediate-finish t)
      ("d" "Dated" entry (file ${inbox}) "* TODO %i :in:\\n:PROPERTIES:\\n:WHO: %?\\n:END:" :immediate-finish t)
      ("l" "Link" entry (file ${inbox}) "* %:description\\n%i" :immediate-finish t)
      ("p" "Prompting" entry (file ${inbox}) "* %(read-string \\"Name\\")" :immediate-finish t)
      ("k" "Linked secret" entry (file "${box.path('.env.org')}") "* %?")
      ("o" "Outside" entry (file "${box.outside}/x.org") "* %?")))`,
    )
    const inCapture = async (forms) => {
      await eventually(() => user.textOf('CAPTURE-inbox.org'))
      return user(`(with-current-buffer "CAPTURE-inbox.org" ${forms} nil)`)
    }
    return {box, user, inCapture}
  }

  /** Starts a capture whose time stands still, until `passDeadline` lets all of it go by. */
  function captureWithClock(box, args, flags) {
    const mark = join(box.base, 'leapt')
    const env = {NODE_OPTIONS: `--require ${join(PROJECT, 'test/support/clock.cjs')}`, CLOCK_MARK: mark}
    const subprocess = box.spawn(['org_capture', '--input', '-', ...flags], {input: JSON.stringify(args), env})
    return {
      envelope: async () => JSON.parse((await subprocess).stdout),
      async passDeadline() {
        subprocess.kill('SIGUSR2')
        await eventually(() => expect(existsSync(mark)).toBe(true))
      },
    }
  }

  test('lists the templates within reach, and refuses the others', async () => {
    const {box} = await withTemplates()
    const {data, warnings} = await box.call('list_capture_templates')
    expect([data.templates.map(({key}) => key).join(''), warnings]).toEqual(['tqhirsdlp', [WITHHELD]])
    expect(data.templates[0]).toMatchObject({
      description: 'Task',
      path: 'inbox.org',
      place: 'Tasks',
      immediate_finish: false,
    })
    expect((await box.error('org_capture', {template: 'o', text: 'x'})).code).toBe('outside_roots')
    expect((await box.error('org_capture', {template: 'k', text: 'x'})).code).toBe('denied')
    expect((await box.error('org_capture', {template: 'z', text: 'x'})).code).toBe('not_found')
    expect(
      (await box.error('org_capture', {template: 't', text: 'x'}, {flags: ['--permission-mode', 'plan']})).code,
    ).toBe('denied')
  })

  test('the user edits the note for longer than the deadline, and the result is what was filed', async () => {
    const {box, inCapture} = await withTemplates()
    const call = captureWithClock(box, {template: 't', title: 'Call %T', text: HOSTILE}, NORMAL)
    await inCapture('(insert " today")')
    await call.passDeadline()
    await inCapture('(org-capture-finalize)')
    const text = `** TODO Call %T today\n${FILED}\n`
    expect((await call.envelope()).data).toEqual({
      status: 'filed',
      path: 'inbox.org',
      line: 2,
      outline: ['Tasks', 'Call %T today'],
      text,
      change_id: expect.any(String),
      defaults: [],
    })
    expect(box.read('inbox.org')).toBe(`* Tasks\n${text}* Archive\n`)
  })

  test('the clock runs on while a template that finishes at once keeps Emacs at work', async () => {
    const {box, user} = await withTemplates()
    const started = box.path('started')
    await user(
      `(add-hook 'org-capture-mode-hook (lambda () (write-region "" nil ${lisp(started)}) (sleep-for 600))) nil`,
    )
    const call = captureWithClock(box, {template: 'h', text: 'Slow'}, [])
    await eventually(() => expect(existsSync(started)).toBe(true))
    await call.passDeadline()
    expect((await call.envelope()).error.code).toBe('timeout')
  })

  test('the user cancels, or refiles', async () => {
    const {box, inCapture} = await withTemplates()
    const cancelled = box.data('org_capture', {template: 't', text: 'No'})
    await inCapture('(org-capture-kill)')
    expect([await cancelled, box.read('inbox.org')]).toEqual([{status: 'cancelled'}, '* Tasks\n* Archive\n'])

    const refiled = box.data('org_capture', {template: 't', text: 'Yes'})
    await inCapture(`(cl-letf (((symbol-function 'org-refile-get-location)
      (lambda (&rest _) (list "Archive" (buffer-file-name) nil (org-find-exact-headline-in-buffer "Archive" nil t))))) (org-capture-refile))`)
    expect((await refiled).outline).toEqual(['Archive', 'Yes'])
  })

  const WINDOWS = `(mapcar (lambda (window) (buffer-name (window-buffer window))) (window-list))`

  test.each(['(org-capture-finalize)', '(org-capture-kill)'])(
    'a capture leaves the keyboard where it is, and %s leaves the windows as they have become',
    async (ending) => {
      const {box, user, inCapture} = await withTemplates()
      await user('(switch-to-buffer "first") (set-window-buffer (split-window-right) (get-buffer-create "beside"))')
      const call = box.data('org_capture', {template: 't', text: 'Note'})
      await inCapture('')
      expect(await user(WINDOWS)).toEqual(['first', 'beside', 'CAPTURE-inbox.org'])
      await user('(execute-kbd-macro "typed") (switch-to-buffer "later") (gtools-review)')
      expect([await user.textOf('first'), (await user(WINDOWS))[0]]).toEqual(['typed', 'CAPTURE-inbox.org'])
      await inCapture(ending)
      await call
      expect(await user(WINDOWS)).toEqual(['later', 'beside'])
      expect(await user('(or gtools--question-buffers (memq gtools--reminder mode-line-misc-info))')).toBeNull()
    },
  )

  test('a capture opens while the user is in a side window', async () => {
    const {box, user, inCapture} = await withTemplates()
    await user(`(select-window (display-buffer-in-side-window (get-buffer-create "chat") '((side . right)))) nil`)
    const call = box.data('org_capture', {template: 't', text: 'Note'})
    await inCapture('(org-capture-finalize)')
    expect([(await call).status, await user(WINDOWS)]).toEqual(['filed', ['chat', '*scratch*']])
  })

  /** Opens a capture, lets the user do something, and cancels the call. */
  async function cancelAfter({box, user, inCapture}, forms) {
    const call = box.spawn(['org_capture', 't', '--text', 'Note'])
    await inCapture(forms)
    call.kill()
    await call
    await eventually(async () => expect(await user('gtools--open-questions')).toBe(0))
    expect(await user('gtools--question-buffers')).toBeNull()
  }

  test('a cancelled capture is withdrawn without a trace', async () => {
    const setting = await withTemplates()
    const {box, user} = setting
    await cancelAfter(setting, '')
    expect([await user(WINDOWS), await user('kill-ring'), await user('(gtools--unsaved-files)')]).toEqual([
      ['*scratch*'],
      ['clipboard'],
      null,
    ])
    expect([await user.textOf('inbox.org'), box.read('inbox.org')]).toEqual(Array(2).fill('* Tasks\n* Archive\n'))
  })

  test.each(['', '(with-current-buffer "inbox.org" (save-buffer))'])(
    'a withdrawn capture leaves no date tree (%#)',
    async (forms) => {
      const text = '#+title: Diary\n'
      const setting = await withCaptureTemplates(
        {'inbox.org': text},
        '("t" "T" entry (file+olp+datetree "inbox.org") "* %?")',
      )
      const {box, user} = setting
      await cancelAfter(setting, forms)
      const unsaved = await user('(gtools--unsaved-files)')
      expect([await user.textOf('inbox.org'), box.read('inbox.org'), unsaved]).toEqual([text, text, null])
    },
  )

  test('nothing is left of a withdrawn capture that followed blank lines', async () => {
    const setting = await withTemplates()
    setting.box.write({'inbox.org': '* Tasks\n** Old\n\n\n'})
    await cancelAfter(setting, '')
    expect(setting.box.read('inbox.org').trimEnd()).toBe('* Tasks\n** Old')
  })

  test('a withdrawal neither saves nor disturbs what the user types in the target', async () => {
    const setting = await withTemplates()
    const {box, user} = setting
    await cancelAfter(
      setting,
      '(select-window (split-window-right)) (switch-to-buffer "inbox.org") (goto-char (point-max)) (insert "typed")',
    )
    await user('(execute-kbd-macro " on")')
    expect([await user.textOf('inbox.org'), box.read('inbox.org')]).toEqual([
      '* Tasks\n* Archive\ntyped on',
      '* Tasks\n* Archive\n',
    ])
  })

  test('a cancelled capture that the user has typed in is theirs to finish', async () => {
    const setting = await withTemplates()
    await cancelAfter(setting, '(insert " mine")')
    await setting.inCapture('(org-capture-finalize)')
    expect(setting.box.read('inbox.org')).toContain('** TODO Note mine\n')
  })

  test('a killed capture and a template that prompts leave nothing, and a synced file is read anew', async () => {
    const {box, inCapture} = await withTemplates()
    const killed = box.data('org_capture', {template: 't', text: 'No'})
    await inCapture('(let (kill-buffer-query-functions) (kill-buffer))')
    expect(await killed).toEqual({status: 'cancelled'})
    expect((await box.error('org_capture', {template: 'p', text: 'No'})).message).toContain('wants to prompt')
    await box.data('org_capture', {template: 'h', text: 'One'})
    box.write({'inbox.org': `${box.read('inbox.org')}* Synced\n`})
    await box.data('org_capture', {template: 'h', text: 'Two'})
    expect(box.read('inbox.org')).toBe('* Tasks\n* Archive\n* One\n* Synced\n* Two\n')
  })

  test('a template that finishes at once asks once, and never prompts', async () => {
    const {box} = await withTemplates()
    const args = {template: 'q', title: 'Two\nlines', text: HOSTILE}
    expect((await box.data('org_capture', {...args, dry_run: true}, {flags: NORMAL})).status).toBe('dry_run')
    const {token} = (await box.error('org_capture', args, {flags: NORMAL})).details
    expect(box.read('inbox.org')).toBe('* Tasks\n* Archive\n')
    await box.data('org_capture', args, {flags: [...NORMAL, '--approve', token]})
    expect(box.read('inbox.org')).toBe(`* Tasks\n** Two lines \nOWN me Two lines \n${FILED}\n* Archive\n`)
  })

  test.each([
    ['h', 'First\n* second', '* First\n * second\n'],
    ['d', 'First\nsecond\nthird', '* TODO First :in:\n:PROPERTIES:\n:WHO: \n:END:\nsecond\nthird\n'],
    ['l', 'First\nsecond', '* First\nsecond\n'],
    ['i', 'one\n- two', '- [ ] one\n  - two\n'],
    ['r', 'x|y\nz', '| a | x\\vert{}y z |\n'],
    ['s', '#+end_src\n* x', '#+begin_src sh\n,#+end_src\n,* x\n#+end_src\n'],
  ])('text stays within what the template %s makes', async (template, text, filed) => {
    const {box} = await withTemplates()
    await box.data('org_capture', {template, text})
    expect(box.read('inbox.org')).toContain(filed)
  })
})

describe('list_snippets', () => {
  const ELPA = '/usr/share/emacs/site-lisp/elpa-src'
  const yasnippet = existsSync(ELPA) && readdirSync(ELPA).find((name) => name.startsWith('yasnippet-0'))
  const listed = async (box, mode) => (await box.data('list_snippets', {mode})).snippets

  test.skipIf(!yasnippet)("gives yasnippet's, with those of parent modes, unevaluated", async () => {
    const snippet = (key, body) => `# name: A ${key}\n# key: ${key}\n# --\n${body}`
    const box = sandbox({
      's/org-mode/r': snippet('r', '#+begin_src R\n$0'),
      's/text-mode/d': snippet('d', '`(kill-emacs)`'),
      's/c-mode/m': snippet('m', 'main'),
    })
    await liveEmacs(
      box,
      `(add-to-list 'load-path "${ELPA}/${yasnippet}") (setq yas-snippet-dirs '("${box.path('s')}"))`,
    )
    expect(await listed(box, 'org')).toEqual([
      {package: 'yasnippet', mode: 'org-mode', key: 'r', description: 'A r', text: '#+begin_src R\n$0'},
      expect.objectContaining({mode: 'text-mode', text: '`(kill-emacs)`'}),
    ])
    expect(await listed(box)).toHaveLength(3)
  })

  test("gives tempel's, from its files and its other sources", async () => {
    const box = sandbox({
      templates:
        'org-mode md-mode :when (kill-emacs)\n(src "#+begin_src " (p "R") n> r (kill-emacs) :doc "A block")\nc-mode\n(m "main")',
    })
    // Only two of tempel's options are read, so they stand in for it.
    await liveEmacs(
      box,
      `(provide 'tempel) (setq tempel-path "${box.path('temp*')}" mine '((own "x" q)) tempel-template-sources '(tempel-path-templates mine))`,
    )
    expect((await listed(box, 'org-mode')).map(({key, text, description}) => [key, text, description])).toEqual([
      ['own', `x\${}`, null],
      ['src', `#+begin_src \${R}\n\${}\`(kill-emacs)\``, 'A block'],
    ])
  })

  test('says so when there is neither', async () => {
    const box = sandbox()
    await liveEmacs(box, `(setq load-path (seq-remove (lambda (folder) (string-search "site-lisp" folder)) load-path))`)
    expect((await box.call('list_snippets')).warnings).toEqual(['Neither tempel nor yasnippet is installed.'])
  })
})
