import {existsSync, readFileSync} from 'node:fs'
import {gzipSync} from 'node:zlib'
import {describe, expect, test} from 'vitest'
import {withCaptureTemplates} from '../support/capture.js'
import {lisp} from '../support/emacs.js'

const INBOX = '* Tasks [0/1]\n** TODO Old\n* Archive\nKept\n'
const TASKS = '(file+headline "inbox.org" "Tasks")'
const FINISH = '(org-capture-finalize)'
const NOTE = {template: 't', text: 'Note'}

const withTemplate = ({target = TASKS, options = '', files, setup} = {}) =>
  withCaptureTemplates({'inbox.org': INBOX, ...files}, `("t" "Task" entry ${target} "* TODO %?" ${options})`, setup)

const atOnce = (setting = {}) => withTemplate({...setting, options: `:immediate-finish t ${setting.options ?? ''}`})

const undo = (box, {data}) => box.data('undo_change', {id: data.change_id})

const inInbox = (forms) => `(with-current-buffer "inbox.org" (save-excursion ${forms}))`

const refileTo = (file, heading) => `(cl-letf (((symbol-function 'org-refile-get-location)
  (lambda (&rest _) (with-current-buffer (find-file-noselect ${lisp(file)})
    (list ${lisp(heading)} buffer-file-name nil (org-find-exact-headline-in-buffer ${lisp(heading)} nil t))))))
  (org-capture-refile))`

describe('a capture', () => {
  test("does not echo the model's text, which its data has whole", async () => {
    const {box} = await atOnce()
    const body = 'A line of the note, which the model has just written.\n'.repeat(3)
    const note = {template: 't', text: `Heading\n${body}`}
    expect(await box.text('org_capture', note)).toMatch(/\n\** TODO Heading\n\[3 lines of your text, unchanged\]\n$/)
    expect((await box.data('org_capture', note)).text.match(/A line of the note/g)).toHaveLength(3)
  })

  test('is a change of its conversation, which can be shown, undone and redone', async () => {
    const {box, user} = await atOnce()
    box.env.GTOOLS_CONVERSATION = 'chat'
    const filed = await box.useBinary().call('org_capture', NOTE)
    const id = filed.data.change_id
    const withNote = '* Tasks [0/2]\n** TODO Old\n** TODO Note\n* Archive\nKept\n'
    expect([filed.summary, filed.warnings, box.read('inbox.org')]).toEqual([
      `filed in inbox.org:3, Tasks > Note; written as change ${id}`,
      [],
      withNote,
    ])
    expect(await box.text('list_changes')).toMatch(new RegExp(`${id}.*filed a note in inbox.org:3`))
    expect((await box.run(['show-change'])).data.diff).toContain('+** TODO Note')
    expect(JSON.stringify(await box.run(['transcript']))).toContain(`"change_id":"${id}"`)

    const undone = await box.call('undo_change', {whole_conversation: true})
    expect([box.read('inbox.org'), await user.textOf('inbox.org')]).toEqual([INBOX, INBOX])
    await undo(box, undone)
    expect(box.read('inbox.org')).toBe(withNote)
    expect(
      await user(`(or gtools--edit-logs (memq 'gtools--log-edit (default-value 'before-change-functions)))`),
    ).toBeNull()
  })

  test.each([
    ['CRLF', Buffer.from(INBOX.replaceAll('\n', '\r\n'))],
    ['mixed line ends', Buffer.from(`${INBOX}one\r\ntwo`)],
    ['Latin-1', Buffer.from(`${INBOX}Café crème\n`, 'latin1')],
    ['UTF-16', Buffer.from(`\ufeff${INBOX}`, 'utf16le')],
    ['a BOM', Buffer.from(`\ufeff#+title: é\n${INBOX}`)],
  ])('in a file with %s is undone to the byte', async (_, bytes) => {
    const {box} = await atOnce({files: {'inbox.org': bytes}})
    const filed = await box.call('org_capture', {...NOTE, text: 'Thé'})
    expect(await box.text('read_file', {path: 'inbox.org'})).toContain('** TODO Thé')
    await undo(box, filed)
    expect(readFileSync(box.path('inbox.org'))).toEqual(bytes)
  })

  test.each([
    ['a new day in a date tree', {target: '(file+olp+datetree "inbox.org")'}],
    ['a new heading and empty lines', {target: '(file+headline "inbox.org" "New")', options: ':empty-lines 2'}],
    ['its buffer killed', {options: ':kill-buffer t'}],
    ['its clock', {options: ':clock-in t :clock-keep t'}],
    ["a hook's edit", {setup: `(add-hook 'before-save-hook (lambda () (goto-char 1) (insert "# saved\\n")))`}],
  ])('is undone with %s', async (_, setting) => {
    const {box} = await atOnce(setting)
    const filed = await box.call('org_capture', NOTE)
    expect([filed.data.outline.at(-1), box.read('inbox.org')]).toEqual(['Note', expect.stringContaining('TODO Note')])
    await undo(box, filed)
    expect(box.read('inbox.org')).toBe(INBOX)
  })

  test('with :no-save is undone in the buffer of a compressed file', async () => {
    const files = {'old.org.gz': gzipSync(INBOX)}
    const {box, user} = await atOnce({target: '(file "old.org.gz")', options: ':no-save t', files})
    await undo(box, await box.call('org_capture', NOTE))
    expect(await user.textOf('old.org.gz')).toBe(INBOX)
  })

  test('takes along the file that it has made', async () => {
    const {box} = await atOnce({target: '(file "new.org")'})
    await undo(box, await box.call('org_capture', NOTE))
    expect(existsSync(box.path('new.org'))).toBe(false)
  })

  test("saves the user's unsaved text, says so, and leaves it to them", async () => {
    const {box, user} = await atOnce()
    await user.type('inbox.org', 'Typed\n')
    const filed = await box.call('org_capture', NOTE)
    expect(filed.warnings).toEqual([expect.stringContaining("saved inbox.org with the user's unsaved changes")])
    await undo(box, filed)
    expect(box.read('inbox.org')).toBe(`${INBOX}Typed\n`)
  })

  test.each([false, true])('with :no-save is undone, where saved since is %s', async (isSaved) => {
    const {box, user} = await atOnce({options: ':no-save t'})
    const filed = await box.call('org_capture', NOTE)
    expect([filed.summary, box.read('inbox.org')]).toEqual([expect.stringMatching(/left unsaved in Emacs/), INBOX])
    if (isSaved) await user(inInbox('(save-buffer)'))
    await undo(box, filed)
    expect([await user.textOf('inbox.org'), box.read('inbox.org')]).toEqual([INBOX, INBOX])
  })
})

describe('while the user has a capture open', () => {
  test('their edits of the note are undone with it, and their other edits stay', async () => {
    const {box, inCapture} = await withTemplate({target: '(file "inbox.org")'})
    const call = box.call('org_capture', NOTE)
    await inCapture(`(insert " mine") ${inInbox('(goto-char 1) (insert "Top\\n")')} (insert "\\nMore")
      ${inInbox('(search-backward "Kept" nil t) (goto-char (point-max)) (insert "* Next\\n")')} (insert " still") ${FINISH}`)
    const filed = await call
    expect([box.read('inbox.org'), filed.warnings]).toEqual([`Top\n${INBOX}* TODO Note mine\nMore still\n* Next\n`, []])
    await undo(box, filed)
    expect(box.read('inbox.org')).toBe(`Top\n${INBOX}* Next\n`)
  })

  test('what they edit elsewhere through an unnarrowed capture buffer stays', async () => {
    const {box, inCapture} = await withTemplate({options: ':unnarrowed t'})
    const call = box.call('org_capture', NOTE)
    await inCapture(`(insert " mine") (save-excursion (goto-char (point-max)) (insert "End\\n")) ${FINISH}`)
    await undo(box, await call)
    expect(box.read('inbox.org')).toBe(`${INBOX}End\n`)
  })

  test('an edit of the note from outside the capture is kept, and the answer says so', async () => {
    const {box, inCapture} = await withTemplate()
    const call = box.call('org_capture', NOTE)
    await inCapture(`${inInbox('(goto-char 1) (search-forward "Note") (insert " mine")')} ${FINISH}`)
    const filed = await call
    expect(filed.warnings).toContainEqual(expect.stringContaining('also edited outside the capture'))
    await undo(box, filed)
    expect(box.read('inbox.org')).toContain('Note mine')
  })

  test('a second one is a change of its own', async () => {
    const {box, inCapture} = await withTemplate({target: '(file+headline "inbox.org" "Archive")'})
    const first = box.call('org_capture', {...NOTE, text: 'One'})
    await inCapture('')
    const second = box.call('org_capture', {...NOTE, text: 'Two'})
    await inCapture(FINISH, 'CAPTURE-2-inbox.org')
    await second
    await inCapture(FINISH)
    await undo(box, await first)
    expect(box.read('inbox.org')).toBe(`${INBOX}** TODO Two\n`)
    await undo(box, await second)
    expect(box.read('inbox.org')).toBe(INBOX)
  })

  test.each(['inbox.org', 'other.org'])('they refile it within or to %s', async (file) => {
    const {box, user, inCapture} = await withTemplate({
      target: '(file+olp+datetree "inbox.org")',
      files: {'other.org': '* Archive\n'},
    })
    const call = box.call('org_capture', NOTE)
    await inCapture(refileTo(box.path(file), 'Archive'))
    const filed = await call
    expect([filed.data.path, filed.data.outline]).toEqual([file, ['Archive', 'Note']])
    expect(filed.summary).toContain('left unsaved in Emacs')
    await user('(save-some-buffers t)')
    await undo(box, filed)
    expect([box.read('inbox.org'), box.read('other.org')]).toEqual([INBOX, '* Archive\n'])
  })

  test('they cancel it, and the heading that Org leaves is a change', async () => {
    const {box, user, inCapture} = await withTemplate({target: '(file+headline "inbox.org" "New")'})
    await user('(find-file-noselect "inbox.org") nil')
    const call = box.call('org_capture', NOTE)
    await inCapture('(org-capture-kill)')
    const cancelled = await call
    expect([cancelled.data.status, box.read('inbox.org')]).toEqual(['cancelled', `${INBOX}* New\n`])
    await undo(box, cancelled)
    expect(box.read('inbox.org')).toBe(INBOX)
  })
})

describe('what cannot be undone says so', () => {
  const expectFinal = ({data, warnings}, reason) =>
    expect([data.status, data.change_id, warnings]).toEqual([
      'filed',
      null,
      [expect.stringMatching(new RegExp(`^undo_change cannot take this back: .*${reason}`))],
    ])

  test('a function has chosen a file outside the roots, of which nothing is told', async () => {
    const {box} = await atOnce({target: '(function (lambda () (find-file (concat outside "/x.org")) (goto-char 1)))'})
    box.write({[`${box.outside}/x.org`]: '* Private\n'})
    const filed = await box.call('org_capture', NOTE)
    expectFinal(filed, 'outside the roots')
    expect(JSON.stringify(filed)).not.toMatch(/Private|x\.org/)
  })

  test('the user has refiled it out of the roots', async () => {
    const {box, inCapture} = await withTemplate()
    box.write({[`${box.outside}/x.org`]: '* Private\n'})
    const call = box.call('org_capture', NOTE)
    await inCapture(refileTo(`${box.outside}/x.org`, 'Private'))
    expectFinal(await call, 'outside the roots')
  })

  test('its buffer has no file', async () => {
    const {box} = await atOnce({
      target: '(function (lambda () (set-buffer (get-buffer-create "notes")) (org-mode)))',
      options: ':no-save t',
    })
    expectFinal(await box.call('org_capture', NOTE), 'has no file')
  })

  test('its file is compressed', async () => {
    const {box} = await atOnce({target: '(file "old.org.gz")', files: {'old.org.gz': gzipSync(INBOX)}})
    expectFinal(await box.call('org_capture', NOTE), 'compressed')
  })
})

describe('a capture that fails leaves nothing', () => {
  test.each([
    ['text that the file cannot hold', {}, /cannot hold →/],
    [
      'a hook that fails',
      {setup: `(add-hook 'org-capture-before-finalize-hook (lambda () (error "Broken")))`},
      /Broken/,
    ],
  ])('after %s', async (_, {setup}, message) => {
    const bytes = Buffer.from(`${INBOX}Café\n`, 'latin1')
    const {box, user} = await atOnce({target: '(file+olp+datetree "inbox.org")', files: {'inbox.org': bytes}, setup})
    expect((await box.error('org_capture', {...NOTE, text: setup ? 'Note' : 'a → b'})).message).toMatch(message)
    expect([await user.textOf('inbox.org'), readFileSync(box.path('inbox.org'))]).toEqual([`${INBOX}Café\n`, bytes])
    expect(
      await user('(and (or (gtools--unsaved-files) (get-buffer "CAPTURE-inbox.org") gtools--edit-logs) t)'),
    ).toBeNull()
  })

  test('where Emacs would ask how to save a stray byte', async () => {
    const bytes = Buffer.concat([Buffer.from(`# -*- coding: utf-8 -*-\n${INBOX}é`), Buffer.from([0xff, 10])])
    const {box, user} = await atOnce({files: {'inbox.org': bytes}})
    expect((await box.error('org_capture', NOTE)).message).toMatch(/inbox.org has bytes .* its encoding/)
    expect([await user('(gtools--unsaved-files)'), readFileSync(box.path('inbox.org'))]).toEqual([null, bytes])
  })
})
