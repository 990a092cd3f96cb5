import {chmodSync, existsSync, readdirSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {lisp, liveEmacs} from '../support/emacs.js'
import {day, orgSandbox, stamp} from '../support/org.js'
import {inMode} from '../support/shell-calls.js'

const TOOL = 'org_update_entry'

/** The time of day is the one thing that a test cannot know. */
const withoutNow = (text) => text.replace(new RegExp(`\\[${day(0)} \\w+ \\d\\d:\\d\\d\\]`, 'g'), '[now]')

async function updated(text, args) {
  const box = orgSandbox({'a.org': text})
  await box.data(TOOL, {path: 'a.org', line: text.split('\n').findIndex((line) => line.startsWith('*')) + 1, ...args})
  return withoutNow(box.read('a.org'))
}

describe('state', () => {
  test('a repeating task goes on, is logged, and can be undone', async () => {
    const text = `#+STARTUP: logdrawer\n* NEXT Water\nSCHEDULED: ${stamp(-2, '+1w')}\nUse rain water.  \n* Other   :tag:`
    const box = orgSandbox({'a.org': text}).useBinary()
    const {summary, data} = await box.call(TOOL, {path: 'a.org', heading: 'Water', todo: 'done'})
    expect(summary).toContain(`updated "Water" at a.org:2, which repeats: TODO, scheduled ${stamp(5, '+1w')}`)
    expect(data).toMatchObject({repeated: true, entry: {path: 'a.org', outline: ['Water'], line: 2, todo: 'TODO'}})
    expect(withoutNow(box.read('a.org'))).toBe(`#+STARTUP: logdrawer
* TODO Water
SCHEDULED: ${stamp(5, '+1w')}
:PROPERTIES:
:LAST_REPEAT: [now]
:END:
:LOGBOOK:
- State "DONE"       from "NEXT"       [now]
:END:
Use rain water.  
* Other   :tag:`)
    await box.data('undo_change', {id: data.change_id})
    expect(box.read('a.org')).toBe(text)
    expect(readdirSync(box.home)).toEqual(['project'])
  })

  test('nothing prompts: not a note, nor a repeater that is far behind', async () => {
    const box = orgSandbox({
      'a.org': `#+STARTUP: lognotedone\n* TODO Once\n* TODO Daily\nSCHEDULED: ${stamp(-40, '++1d')}\n`,
    })
    const {warnings} = await box.call(TOOL, {path: 'a.org', heading: 'Once', todo: 'DONE'})
    expect(warnings).toContain("The user's settings ask for a note with this change. It is logged without one.")
    expect(withoutNow(box.read('a.org'))).toContain('* DONE Once\nCLOSED: [now]\n- CLOSING NOTE [now]\n')
    expect((await box.data(TOOL, {path: 'a.org', heading: 'Daily', todo: 'DONE'})).entry.scheduled).toBe(
      stamp(1, '++1d'),
    )
  })

  test("the user's keywords, logging, blocking and archive location hold, and their own hooks are named", async () => {
    const box = orgSandbox({'a.org': '* OPEN Move [0/1]\n** OPEN Pack\nCLOCK: [2026-01-05 Mon 09:00]\n'})
    await liveEmacs(
      box,
      `(setq org-todo-keywords '((sequence "OPEN(o)" "|" "SHUT(s!)")) org-log-done 'time org-log-into-drawer "LOG"
             org-enforce-todo-dependencies t org-archive-location "~/old/all.org::* From %s")
       (add-hook 'org-after-todo-state-change-hook (lambda () (error "Not here")))`,
    )
    expect(await box.error(TOOL, {path: 'a.org', line: 1, todo: 'SHUT'})).toMatchObject({
      code: 'conflict',
      message: expect.stringContaining('blocked by "OPEN Pack"'),
    })
    expect((await box.error(TOOL, {path: 'a.org', line: 1, todo: 'DONE'})).hint).toBe(
      'Pass one of OPEN, SHUT, or none.',
    )
    expect((await box.call(TOOL, {path: 'a.org', heading: 'Pack', todo: 'SHUT'})).warnings).toEqual([
      "The user's own functions in org-after-todo-state-change-hook do not run here.",
      'Its clock is running, and only the user can stop that.',
    ])
    expect(withoutNow(box.read('a.org'))).toContain(
      '* OPEN Move [1/1]\n** SHUT Pack\nCLOSED: [now]\n:LOG:\n- State "SHUT"',
    )
    await box.data(TOOL, {path: 'a.org', heading: 'Move', archive: true})
    expect(box.read('a.org')).toBe('')
    expect(box.read('../old/all.org')).toMatch(/^\* From a\.org\n+\*\* OPEN Move \[1\/1\]\n[\s\S]*^\*\*\* SHUT Pack$/m)
  })

  test('the options of a folder count where Emacs has the file open, and else the answer says so', async () => {
    const box = orgSandbox({'a.org': '* a\n', '.dir-locals.el': '((org-mode . ((org-adapt-indentation . t))))'})
    const user = await liveEmacs(box, '(setq enable-local-variables :all org-adapt-indentation nil)')
    const args = {path: 'a.org', line: 1, scheduled: day(1)}
    expect((await box.call(TOOL, {...args, dry_run: true})).warnings).toEqual([
      expect.stringContaining('.dir-locals.el'),
    ])
    await user(`(find-file-noselect ${lisp(box.path('a.org'))}) nil`)
    expect([(await box.call(TOOL, args)).warnings, box.read('a.org')]).toEqual([[], `* a\n  SCHEDULED: ${stamp(1)}\n`])
  })

  test('keywords come from a setup file, and no Lisp in a file is evaluated', async () => {
    const box = orgSandbox({'s.setup': '#+TODO: WORK | OVER\n'})
    const harm = `(write-region "" nil ${lisp(box.path('evaluated'))})`
    const head = `# -*- eval: ${harm}; org-log-done: time -*-\n#+SETUPFILE: s.setup\n#+MACRO: m (eval (eval-when-compile ${harm}))\n`
    box.write({'a.org': `${head}* WORK Job\nSCHEDULED: <%%${harm}>\n`})
    await box.data(TOOL, {path: 'a.org', heading: 'Job', todo: 'OVER'})
    expect(withoutNow(box.read('a.org'))).toBe(`${head}* OVER Job\nCLOSED: [now] SCHEDULED: <%%${harm}>\n`)
    expect(existsSync(box.path('evaluated'))).toBe(false)
  })
})

test.each([
  ['* a\n', {scheduled: `${day(3)} 9:30-11:00 +1w`}, `* a\nSCHEDULED: ${stamp(3, '09:30-11:00 +1w')}\n`],
  ['* a\n', {deadline: stamp(3, '-2d')}, `* a\nDEADLINE: ${stamp(3, '-2d')}\n`],
  [
    `* a\nDEADLINE: ${stamp(0, '10:00 +1m -5d')}\n`,
    {deadline: day(2)},
    `* a\nDEADLINE: ${stamp(2, '10:00 +1m -5d')}\n`,
  ],
  [
    `* a\nSCHEDULED: ${stamp(0, '+1m')}\n`,
    {scheduled: `${day(0)} .+2d/4d`},
    `* a\nSCHEDULED: ${stamp(0, '.+2d/4d')}\n`,
  ],
  [`* TODO a\nSCHEDULED: ${stamp(0, '+1d')}\nb\n`, {scheduled: 'none', todo: 'DONE'}, '* DONE a\nb\n'],
  [
    `#+STARTUP: logdone\n* TODO a\n`,
    {scheduled: day(1), todo: 'DONE'},
    `#+STARTUP: logdone\n* DONE a\nCLOSED: [now] SCHEDULED: ${stamp(1)}\n`,
  ],
  [
    `#+STARTUP: logreschedule\n* a\nSCHEDULED: <2026-01-05 Mon>\n`,
    {scheduled: day(1)},
    `#+STARTUP: logreschedule\n* a\nSCHEDULED: ${stamp(1)}\n- Rescheduled from "[2026-01-05 Mon]" on [now]\n`,
  ],
  [`* a\nSCHEDULED: ${stamp(0, '10:00 +1w')}\n`, {scheduled: `${day(2)} exactly`}, `* a\nSCHEDULED: ${stamp(2)}\n`],
  ['* a\n', {scheduled: `<${day(2)} lun.>`}, `* a\nSCHEDULED: ${stamp(2)}\n`],
  [
    '* a\n:PROPERTIES:\n:A: 1\n:B: 2\n:END:\n',
    {properties: [{name: 'A', value: 'none'}]},
    '* a\n:PROPERTIES:\n:B: 2\n:END:\n',
  ],
  ['* a\n* TODO b', {line: 2, refile_to: 'a'}, '* a\n** TODO b\n'],
  ['* TODO [#C] a\n', {todo: 'none', priority: '[#a]'}, '* [#A] a\n'],
  ['* TODO [#C] a\n', {priority: 'None'}, '* TODO a\n'],
  ['#+PRIORITIES: 1 12 5\n* a\n', {priority: '10'}, '#+PRIORITIES: 1 12 5\n* [#10] a\n'],
  ['* a :x:y:\n', {tags: '+é -x'}, `* a${':y:é:'.padStart(74)}\n`],
  ['* a :x:y:\n', {tags: ':z:'}, `* a${':z:'.padStart(74)}\n`],
  ['* a :x:y:\n', {tags: 'none'}, '* a\n'],
  ['* a :x:\n', {tags: '+x', priority: 'none', deadline: 'none', todo: 'none'}, '* a :x:\n'],
  [
    '* a\n:PROPERTIES:\n:OLD: 1\n:END:\n',
    {
      properties: [
        {name: 'NOTE', value: '%(a) \\& "b"'},
        {name: 'old', value: ''},
      ],
    },
    '* a\n:PROPERTIES:\n:NOTE:     %(a) \\& "b"\n:END:\n',
  ],
  [
    '* a\n',
    {todo: 'TODO', heading: '', scheduled: '', tags: '', properties: [], refile_to: '', archive: false},
    '* TODO a\n',
  ],
])('%j with %j', async (before, args, after) => {
  expect(await updated(before, args)).toBe(after)
})

test.each([
  [{}, 'invalid_input', 'nothing to change'],
  [{todo: 'DONE', line: 0}, 'invalid_input', 'names no entry'],
  [{todo: 'DONE', line: 9}, 'not_found', 'is in no entry'],
  [{todo: 'DONE', heading: 'Parent'}, 'conflict', 'Line 2 of a.org is in Child'],
  [{scheduled: 'soon'}, 'invalid_input', 'is not a date'],
  [{scheduled: '2027-01-05 weekly'}, 'invalid_input', 'is not a date'],
  [{priority: 'Z'}, 'invalid_input', 'is not a priority'],
  [{tags: 'a-b'}, 'invalid_input', 'is not a tag'],
  [{tags: '-up', todo: 'DONE'}, 'conflict', 'It inherits up'],
  [{properties: [{name: 'todo', value: 'DONE'}]}, 'invalid_input', "is Org's own"],
  [{properties: [{name: 'a', value: 'b\n* c'}]}, 'invalid_input', 'line break'],
  [{properties: [{name: 'a', value: '<%%(kill-emacs)>'}]}, 'invalid_input', 'diary form'],
  [{refile_to: 'Parent', archive: true}, 'invalid_input', 'both'],
  [{refile_to: 'Child', line: 1}, 'invalid_input', 'under itself'],
  [{refile_to: 'b.org::Nowhere'}, 'not_found', 'b.org'],
  [{refile_to: '../../outside/c.org'}, 'outside_roots', 'outside'],
])('%j is refused, and nothing changes', async (args, code, message) => {
  const box = orgSandbox({'a.org': '* Parent :up:\n** TODO Child\n', '../../outside/c.org': ''})
  const before = box.snapshot()
  expect(await box.error(TOOL, {path: 'a.org', line: 2, ...args})).toMatchObject({
    code,
    message: expect.stringContaining(message),
  })
  expect(box.snapshot()).toEqual(before)
})

test('heading is a title, an outline path or an ID, and several matches are ambiguous', async () => {
  const box = orgSandbox({
    'a.org':
      '* Home [0/1]\n** TODO [#A] Call :x:\n* Work\n** TODO Call\n:PROPERTIES:\n:ID: 4f-a\n:END:\n** CI/CD [[https://example.org][notes]]\n',
  })
  const lineOf = async (args) =>
    (await box.data(TOOL, {path: 'a.org', priority: 'B', dry_run: true, ...args})).entry.line
  for (const [heading, line] of [
    ['Home', 1],
    ['Home/Call', 2],
    ['Work > TODO Call', 4],
    ['4f-a', 4],
    ['id:4f-a', 4],
    ['Work/CI/CD notes', 8],
  ])
    expect([heading, await lineOf({heading})]).toEqual([heading, line])
  expect(await lineOf({heading: 'Call', line: 6})).toBe(4)
  expect(await box.error(TOOL, {path: 'a.org', heading: 'Call', todo: 'DONE'})).toMatchObject({
    code: 'ambiguous',
    details: {matches: [{line: 2}, {line: 4}]},
  })
})

describe('refiling and archiving', () => {
  const FILES = {
    'org/in.org': '* Keep\n* TODO Seeds\ncafé\n** Beans\n* Last\n',
    'org/to.org': '* Projects\n** Garden\n*** Old\n** House\n',
  }
  const REFILE = {path: 'org/in.org', heading: 'Seeds', refile_to: 'to.org::Projects/Garden'}

  test('a subtree gets its new level, as one change that is approved whole and can be undone', async () => {
    const box = orgSandbox(FILES)
    const before = box.snapshot()
    const {details} = await box.error(TOOL, REFILE, inMode('normal'))
    expect(details.preview).toContain('+*** TODO Seeds\n')
    expect([details.parts, box.snapshot()]).toEqual([undefined, before])
    const {summary, data} = await box.call(TOOL, REFILE, {
      flags: ['--permission-mode', 'normal', '--approve', details.token],
    })
    expect(summary).toContain('refiled "Seeds" from org/in.org to org/to.org:4, under Projects/Garden')
    expect(box.read('org/in.org')).toBe('* Keep\n* Last\n')
    expect(box.read('org/to.org')).toBe('* Projects\n** Garden\n*** Old\n*** TODO Seeds\ncafé\n**** Beans\n** House\n')
    await box.data('undo_change', {id: data.change_id})
    expect(box.snapshot()).toEqual(before)
  })

  test('if one file cannot take it, neither changes', async () => {
    const box = orgSandbox({...FILES, 'org/to.org': `# -*- coding: koi8-r -*-\n${FILES['org/to.org']}`})
    const before = box.snapshot()
    expect((await box.error(TOOL, REFILE)).message).toContain('cannot hold "é"')
    expect(box.snapshot()).toEqual(before)
    box.write(FILES)
    chmodSync(box.path('org/to.org'), 0o444)
    expect((await box.error(TOOL, REFILE)).message).toContain('read-only')
    expect(box.read('org/in.org')).toBe(FILES['org/in.org'])
  })

  test('no other byte moves, whatever the encoding and the line ends', async () => {
    const latin = (text) => Buffer.from(text, 'latin1')
    const box = orgSandbox({
      'a.org': latin('* Déjà été\r\n* Big\r\none\r\ntwo\r\nthree\r\n* Small\nmixed \n* Café'),
      'b.org': '\ufeff* Top\r\n',
    })
    await box.data(TOOL, {path: 'a.org', heading: 'Big', refile_to: 'Small'})
    expect(box.read('a.org', null)).toEqual(latin('* Déjà été\r\n* Small\nmixed \n** Big\none\ntwo\nthree\n* Café'))
    const toOther = {path: 'a.org', heading: 'Small', refile_to: 'b.org'}
    expect((await box.error(TOOL, {...toOther, heading: '', line: 1})).message).toContain('is a guess')
    box.write({'a.org': latin('# -*- coding: latin-1 -*-\n* Small\nDéjà été\n')})
    await box.data(TOOL, toOther)
    expect(box.read('b.org')).toBe('\ufeff* Top\r\n* Small\r\nDéjà été\r\n')
  })

  test('invalid bytes stay where they are, and are never moved as other characters', async () => {
    const bytes = Buffer.concat([
      Buffer.from('# coding: utf-8\n* TODO é ü ö\n'),
      Buffer.from([0xff]),
      Buffer.from('\n* b\n'),
    ])
    const box = orgSandbox({'a.org': Buffer.concat([Buffer.from('\ufeff'), bytes])})
    await box.data(TOOL, {path: 'a.org', line: 2, todo: 'DONE'})
    expect(box.read('a.org', null).includes(Buffer.from([0x0a, 0xff, 0x0a]))).toBe(true)
    expect((await box.error(TOOL, {path: 'a.org', line: 2, refile_to: 'b'})).message).toContain('would be lost')
  })

  test('an unsaved file is changed in its buffer, and the other on disk', async () => {
    const box = orgSandbox(FILES)
    const user = await liveEmacs(box)
    await user.type('org/in.org', '* TODO Typed\n')
    const {change_id: id} = await box.data(TOOL, {...REFILE, heading: 'Typed', refile_to: 'org/to.org/House'})
    expect([await user.textOf('in.org'), box.read('org/to.org')]).toEqual([
      FILES['org/in.org'],
      `${FILES['org/to.org']}*** TODO Typed\n`,
    ])
    await box.data('undo_change', {id})
    expect([await user.textOf('in.org'), box.read('org/to.org')]).toEqual([
      `${FILES['org/in.org']}* TODO Typed\n`,
      FILES['org/to.org'],
    ])
  })

  test('the answer says when the only copy of the entry is unsaved', async () => {
    const box = orgSandbox(FILES)
    await (await liveEmacs(box)).type('org/to.org', '* Typed\n')
    expect((await box.call(TOOL, REFILE)).warnings).toContain(
      'Until the user saves org/to.org, the entry is in no file on disk.',
    )
  })

  test.each([
    ['Last', 'in.org', '(save-buffer)'],
    ['to.org::House', 'to.org', '(save-buffer)'],
    ['Last', 'in.org', ''],
    ['to.org::House', 'to.org', ''],
  ])('the running clock and the IDs follow an entry to %s, and back (%#)', async (destination, file, save) => {
    const box = orgSandbox(FILES)
    const user = await liveEmacs(
      box,
      `(require 'org-id) (setq org-id-locations (make-hash-table :test 'equal))
       (with-current-buffer (find-file-noselect ${lisp(box.path('org/in.org'))})
         (search-forward "Beans") (setq id (org-id-get-create)) (org-clock-in) ${save})`,
    )
    const places = () =>
      user(`(vector (buffer-name (marker-buffer org-clock-marker)) (file-name-nondirectory (org-id-find-id-file id))
                    (org-with-point-at org-clock-hd-marker (org-get-heading)))`)
    const {change_id: id} = await box.data(TOOL, {...REFILE, refile_to: destination})
    expect(await places()).toEqual([file, file, 'Beans'])
    await box.data('undo_change', {id})
    expect(await places()).toEqual(['in.org', 'in.org', 'Beans'])
    await user('(org-clock-out) nil')
    expect(await user.textOf('in.org')).toMatch(/CLOCK: \[.*\]--\[/)
  })

  test('an archive is made and added to, but never outside the roots or in a secret', async () => {
    const elsewhere = (title, place) => `* ${title}\n:PROPERTIES:\n:ARCHIVE: ${place}::\n:END:\n`
    const box = orgSandbox({
      'a.org': `* One\n* Two\n${elsewhere('Out', '../../outside/x')}${elsewhere('Key', '~/.ssh/x')}${elsewhere('Far', '/ssh:far:x')}`,
    })
    const archive = (heading) => box.call(TOOL, {path: 'a.org', heading, archive: true})
    await archive('One')
    const {data} = await archive('Two')
    const lines = box.read('a.org_archive').split('\n')
    expect(lines.filter((line) => /^[*#A]/.test(line))).toEqual([
      expect.stringContaining('mode: org'),
      `Archived entries from file ${box.path('a.org')}`,
      '* One',
      '* Two',
    ])
    expect(lines[data.entry.line - 1]).toBe('* Two')
    for (const [heading, code] of [
      ['Out', 'outside_roots'],
      ['Key', 'denied'],
      ['Far', 'outside_roots'],
    ])
      expect((await archive(heading)).error.code).toBe(code)
  })

  test("the user's way of archiving is taken", async () => {
    const box = orgSandbox({'a.org': '* Top\n** One\n** Two\n'})
    await liveEmacs(box, "(setq org-archive-default-command 'org-archive-to-archive-sibling)")
    const {entry} = await box.data(TOOL, {path: 'a.org', heading: 'One', archive: true})
    expect(entry).toMatchObject({path: 'a.org', outline: ['Top', 'Archive', 'One'], line: 4})
  })
})

test('an approval outlasts the minute that its preview shows, but not a change of the file', async () => {
  const box = orgSandbox({'a.org': '#+STARTUP: logdone\n* TODO a\n'})
  const args = {path: 'a.org', heading: 'a', todo: 'DONE'}
  const {token} = (await box.error(TOOL, args, inMode('normal'))).details
  const later = {flags: ['--permission-mode', 'normal', '--approve', token], env: {TZ: `${box.env.TZ}:20`}}
  box.write({'a.org': '#+STARTUP: logdone\n* TODO a\n10:00\n'})
  expect((await box.error(TOOL, args, later)).code).toBe('conflict')
  box.write({'a.org': '#+STARTUP: logdone\n* TODO a\n'})
  expect((await box.data(TOOL, args, later)).written).toBe(true)
})
