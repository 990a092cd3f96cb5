import {existsSync} from 'node:fs'
import {expect, test} from 'vitest'
import {lisp, liveEmacs} from '../support/emacs.js'
import {day, orgSandbox, stamp, weekday} from '../support/org.js'

const TOOL = 'org_agenda'
const DEFAULTS = "No Emacs has its bridge on, so Org's defaults stood in for the user's settings."

const titles = ({items}) => items.map(({title}) => title)
const anniversary = (days, years) => {
  const [year, month, date] = day(days).split('-').map(Number)
  return `${year - years} ${month} ${date}`
}
const withAgenda = (box, names, forms = '') =>
  liveEmacs(box, `(setq org-agenda-files '(${names.map((name) => lisp(box.path(name))).join(' ')})) ${forms}`)

const WEEK = `#+FILETAGS: :home:
* Chores
** TODO [#A] Water :garden:
SCHEDULED: ${stamp(-9, '+1w')}
** TODO Tax
DEADLINE: ${stamp(10)}
** TODO Far off
DEADLINE: ${stamp(10, '-2d')}
* Trip
${stamp(1)}--${stamp(2)}
* Dentist
${stamp(3, '9:30-10:00')}
%%(org-anniversary ${anniversary(4, 40)}) Ada is %d
`

test('lists the coming seven days, with what is overdue and near under today', async () => {
  const box = orgSandbox({'notes/a.org': WEEK, 'notes/undated.org': '* TODO Some day\n'}).useBinary()
  const heading = (days) => `${weekday(days)} ${day(days)}`
  expect(await box.text(TOOL, {path: 'notes'})).toBe(`7 items from ${heading(0)} to ${heading(6)} in 2 Org files
${heading(0)} (today)
  notes/a.org:3: TODO [#A] Water :home:garden: (scheduled ${day(-9)}, 9 days overdue, repeats +1w)
  notes/a.org:5: TODO Tax :home: (deadline ${day(10)}, in 10 days)
${heading(1)}
  notes/a.org:9: Trip :home: (range, day 1 of 2)
${heading(2)}
  notes/a.org:9: Trip :home: (range, day 2 of 2)
${heading(3)}
  notes/a.org:11: Dentist :home: (timestamp 09:30-10:00)
${heading(4)}
  notes/a.org:13: Ada is 40 :home: (diary)
${heading(5)}
  notes/a.org:3: TODO [#A] Water :home:garden: (scheduled, repeats +1w)
warning: ${DEFAULTS}
`)
  expect((await box.data(TOOL, {path: 'notes/a.org', to: day(0)})).items[0]).toEqual({
    ...{day: day(0), time: null, kind: 'scheduled', path: 'notes/a.org', line: 3, todo: 'TODO', priority: 'A'},
    ...{title: 'Water', tags: ['home', 'garden'], category: 'a', due: day(-9), repeater: '+1w', range: null},
    ...{habit: false, blocked: false},
  })
})

test('a priority within a title is shown once, and the time of a last day is an end', async () => {
  const box = orgSandbox({'a.org': `* Fair [#B] trip\n${stamp(1, '10:00')}--${stamp(2, '15:00')}\n`})
  expect(await box.text(TOOL, {path: '.'})).toContain('a.org:1: Fair [#B] trip (range until 15:00, day 2 of 2)')
})

test.each([TOOL, 'search_org_notes'])("%s refuses the operators of Org's tag search", async (tool) => {
  expect((await orgSandbox({'a.org': WEEK}).error(tool, {path: '.', tag: 'home|work'})).code).toBe('invalid_input')
})

test('a span without today says where the overdue are, and a long one comes in pages', async () => {
  const box = orgSandbox({'a.org': WEEK})
  const later = await box.call(TOOL, {path: '.', from: day(9), to: day(10)})
  expect(titles(later.data).sort()).toEqual(['Far off', 'Tax'])
  expect(later.warnings).toContain(
    `What is overdue or near its deadline is listed only under today, ${weekday(0)} ${day(0)}.`,
  )
  const pages = await box.pages(TOOL, {path: '.', to: day(120)}, {flags: ['--budget', '2000']})
  expect(pages.length).toBeGreaterThan(1)
  expect(pages.flatMap(({data}) => data.items)).toEqual((await box.data(TOOL, {path: '.', to: day(120)})).items)
})

test.each([
  [{from: 'next week'}, 'invalid_input', 'is not a date'],
  [{from: '2027-02-30'}, 'invalid_input', 'is not a date'],
  [{from: '2027-01-04 Tue'}, 'invalid_input', 'is a Monday, not a Tuesday'],
  [{from: '2027-01-04', to: '2027-01-03'}, 'invalid_input', 'is before the first day'],
  [{from: '2027-01-04', to: '2028-01-05'}, 'too_large', 'at most 366 days'],
  [{path: ''}, 'emacs_unavailable', 'org-agenda-files is not known'],
])('%j is refused', async (args, code, message) => {
  const error = await orgSandbox().error(TOOL, {path: '.', ...args})
  expect(error).toMatchObject({code, message: expect.stringContaining(message)})
})

test('without Emacs or a path, it reads the Org files directly in the folder, and says so', async () => {
  const entry = (title) => `* TODO ${title}\nSCHEDULED: ${stamp(0)}\n`
  const box = orgSandbox({
    'tasks.org': entry('Near'),
    '.hidden.org': entry('Hidden'),
    'manual/example.org': entry('Far'),
  })
  const {summary, data, warnings} = await box.call(TOOL, {})
  expect([titles(data), summary]).toEqual([['Near'], expect.stringMatching(/ in 1 Org file$/)])
  expect(warnings).toContainEqual(expect.stringContaining('directly in this folder were read: tasks.org.'))
})

test('tag takes inherited tags and groups, and todo takes states', async () => {
  const entry = (heading) => `* ${heading}\nSCHEDULED: ${stamp(0)}\n`
  const text = ['TODO Plan :boss:', 'NEXT Ship :P@one:urgent:', 'DONE Rest :sofa:'].map(entry).join('')
  const box = orgSandbox({'a.org': `#+TAGS: [ Work : boss {P@.+} ]\n#+FILETAGS: :mine:\n${text}`})
  const listed = async (args) => titles(await box.data(TOOL, {path: '.', ...args}))
  expect(await listed({tag: 'work'})).toEqual(['Plan', 'Ship'])
  expect(await listed({tag: ':mine:URGENT:'})).toEqual(['Ship'])
  expect(await listed({todo: 'next|DONE'})).toEqual(['Ship', 'Rest'])
  expect((await box.call(TOOL, {path: '.', tag: 'none'})).warnings).toContain('These filters were on: tag "none".')
})

test("the user's agenda files, settings, diary and unsaved text count", async () => {
  const box = orgSandbox({
    '../org/work.org': `* OPEN Review\nSCHEDULED: ${stamp(0)}\n* SHUT Done\nSCHEDULED: ${stamp(0)}\n`,
    '../org/habits.org': `* OPEN Run\nSCHEDULED: ${stamp(0, '.+30d/40d')}\n:PROPERTIES:\n:STYLE: habit\n:END:\n`,
    '../diary': `%%(diary-cyclic 30 ${anniversary(2, 0)}) Rent\n%%(insert "no") Never\n`,
  })
  const user = await withAgenda(
    box,
    ['../org', '../new.org'],
    `(setq org-todo-keywords '((sequence "OPEN(o)" "|" "SHUT")) org-agenda-skip-scheduled-if-done t
           org-modules '(org-habit) org-agenda-include-diary t diary-file "~/diary" calendar-date-style 'iso
           calendar-holidays nil org-agenda-span 'day org-agenda-prefix-format "%(error \\"looks\\")"
           org-agenda-before-sorting-filter-function (lambda (line) line))`,
  )
  await user.type('../org/work.org', `* OPEN Typed\nDEADLINE: ${stamp(1, '-0d')}\n`)
  await user.type('../new.org', `* Never saved\n${stamp(3)}\n`)
  const {data, warnings, truncated} = await box.call(TOOL, {})
  expect(data.items.map(({title, todo, kind, habit, path, line}) => [title, todo, kind, habit, path, line])).toEqual([
    ['Review', 'OPEN', 'scheduled', false, box.path('../org/work.org'), 1],
    ['Run', 'OPEN', 'scheduled', true, box.path('../org/habits.org'), 1],
    ['Typed', 'OPEN', 'deadline', false, box.path('../org/work.org'), 5],
    ['Rent', null, 'diary', false, box.path('../diary'), 1],
    ['Never saved', null, 'timestamp', false, box.path('../new.org'), 1],
  ])
  expect(truncated).toBe(true)
  expect(warnings).toEqual(
    expect.arrayContaining([
      "The user's own functions in org-agenda-before-sorting-filter-function do not run here.",
      expect.stringMatching(/diary:2 is left out: its date is Lisp/),
      expect.stringMatching(/work\.org has unsaved changes/),
    ]),
  )
})

test('roots, secrets and deny rules hold for agenda files and setup files', async () => {
  const task = (title) => `* WORK ${title}\nSCHEDULED: ${stamp(0)}\n`
  const box = orgSandbox({
    'a.org': `#+SETUPFILE: conf/one.setup\n#+SETUPFILE: ../../outside/s.setup\n#+SETUPFILE: http://127.0.0.1:9/x\n${task('Open')}`,
    'conf/one.setup': '#+SETUPFILE: two.setup\n',
    'conf/two.setup': '#+TODO: WORK | OVER\n#+SETUPFILE: one.setup\n',
    '../../outside/s.setup': '#+FILETAGS: :canary:\n',
    '../../outside/b.org': task('canary'),
    '../.ssh/c.org': task('canary'),
    'closed.org': task('canary'),
    'link.org': {link: '../../outside/b.org'},
  }).configure({permissions: {deny: [{path: '**/closed.org'}]}})
  await withAgenda(box, [
    'a.org',
    '../../outside/b.org',
    '../.ssh/c.org',
    'closed.org',
    'link.org',
    'gone.org',
    '/ssh:far:/d.org',
  ])
  const answer = await box.call(TOOL, {})
  expect(answer.data.items).toMatchObject([{todo: 'WORK', title: 'Open', tags: []}])
  expect(answer).toMatchObject({truncated: true, summary: expect.stringMatching(/^at least 1 item/)})
  expect(JSON.stringify(answer)).not.toMatch(/canary|closed\.org|c\.org/)
  expect(answer.warnings).toEqual([
    '1 agenda file is on another host, and left out.',
    '2 agenda files are outside the roots, and left out.',
    '2 agenda files are secret or denied, and left out.',
    'org-agenda-files names what does not exist: gone.org.',
    expect.stringMatching(/^Setup files were not read.*s\.setup \(outside the roots\), http.* \(a URL\)/),
  ])
})

test('no Lisp in a file is evaluated, and each date that is left out is named', async () => {
  const box = orgSandbox()
  const harm = `(write-region "" nil ${lisp(box.path('evaluated'))})`
  const forms = [
    harm,
    `(diary-date t t (progn ${harm} t))`,
    `(diary-remind '${harm} 1)`,
    `(diary-offset '(diary-remind '${harm} 1) 1)`,
    '(diary-date 1)',
  ]
  box.write({
    'a.org': `# -*- eval: ${harm}; org-agenda-skip-function: ${harm}; org-deadline-warning-days: 30 -*-
#+MACRO: m (eval (eval-when-compile ${harm}))
#+LINK: run %(shell-command-to-string)
* TODO Kept [[run:touch ${box.path('evaluated')}]] {{{m}}}
DEADLINE: ${stamp(25)}
${forms.map((form) => `%%${form} Bad\n`).join('')}%%(diary-remind '(org-date ${anniversary(1, 0)}) 1) Soon
* Stamp <%%${harm}>
* Planned
SCHEDULED: <%%${harm}>
`,
    '.dir-locals.el': `((nil (eval . ${harm})))`,
  })
  const {data, warnings} = await box.call(TOOL, {path: 'a.org', to: day(0)})
  expect(titles(data)).toEqual([expect.stringMatching(/^Kept/), 'Reminder: Only 1 day until Soon'])
  expect(
    warnings
      .flatMap((warning) => /^a\.org:(\d+) is left out/.exec(warning)?.[1] ?? [])
      .map(Number)
      .sort((a, b) => a - b),
  ).toEqual([6, 7, 8, 9, 10, 12, 14])
  expect(existsSync(box.path('evaluated'))).toBe(false)
})

test('a file that Org fails on, or a binary one, is named and the rest is listed', async () => {
  const box = orgSandbox({
    'a.org': `* TODO Good\nSCHEDULED: ${stamp(0)}\n%%(org-date 2027 1 4 Unclosed\n`,
    'b.org': `${stamp(0)}\0\0\0`,
  })
  const {data, warnings, truncated} = await box.call(TOOL, {path: '.'})
  expect([titles(data), truncated]).toEqual([['Good'], true])
  expect(warnings.slice(1)).toEqual([
    expect.stringMatching(/^a\.org:3 is left out: Org fails there .* other diary entries may be missing/),
    expect.stringMatching(/^b\.org was passed over: .*binary/),
  ])
  expect((await box.error(TOOL, {path: 'b.org'})).code).toBe('binary_file')
})

test.each([
  ['CRLF and a BOM', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
])('a file with %s gives the same agenda', async (_, save) => {
  const text = WEEK.replace('Dentist', 'Zahnärztin, für Müller, größer')
  const box = orgSandbox({'clean/a.org': text, 'saved/a.org': save(text)})
  const itemsIn = async (cwd) => (await box.data(TOOL, {path: '.'}, {cwd})).items
  expect(await itemsIn('saved')).toEqual(await itemsIn('clean'))
})

/** Entries of every kind, the same for each seed. */
function randomFile(seed) {
  let state = seed
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647
    return state % limit
  }
  const pick = (...choices) => choices[below(choices.length)]
  const date = () =>
    stamp(
      below(40) - 20,
      [pick('', '', '8:00', '14:00-15:30'), pick('', '', '+3d', '++1w', '.+1m'), pick('', '', '-3d')]
        .filter(Boolean)
        .join(' '),
    )
  const body = () =>
    pick(
      `SCHEDULED: ${date()}`,
      `DEADLINE: ${date()}`,
      `DEADLINE: ${date()} SCHEDULED: ${date()}`,
      date(),
      `${stamp(-below(5))}--${stamp(below(5))}`,
      `<%%(diary-float t ${below(7)} ${1 + below(4)})>`,
      `%%(org-anniversary ${anniversary(below(7), 20)}) Born`,
      `#+begin_src sh\n${date()}\n#+end_src`,
    )
  const heading = (index) =>
    `${pick('*', '**')} ${pick('TODO ', 'TODO ', 'DONE ', '')}${pick('', '', '[#A] ', '[#C] ')}${pick('', '', '', '', '', 'COMMENT ')}Entry ${index} ${pick('', '', '', '', '', ':ARCHIVE:')}`
  return Array.from({length: 80}, (_, index) => `${heading(index)}\n${body()}\n`).join('')
}

test.each([
  '',
  `(setq org-agenda-skip-scheduled-if-deadline-is-shown t org-agenda-skip-deadline-if-done t org-deadline-warning-days 4
         org-agenda-show-future-repeats 'next org-scheduled-past-days 6 org-agenda-skip-archived-trees nil
         org-agenda-sorting-strategy '((agenda priority-down alpha-up))
         org-agenda-skip-function-global '(org-agenda-skip-entry-if 'regexp "Entry 1"))`,
])("it lists what the user's own agenda does, in its order (%#)", async (settings) => {
  const box = orgSandbox({'a.org': randomFile(17), 'b.org': randomFile(2027)})
  const user = await withAgenda(box, ['a.org', 'b.org'], settings)
  const {items} = await box.data(TOOL, {from: day(-2), to: day(7)}, {flags: ['--budget', '500000']})
  const shown = await user(`(org-agenda-list nil ${lisp(day(-2))} 10) (set-buffer org-agenda-buffer-name) (goto-char 1)
    (vconcat (cl-loop until (eobp) for marker = (or (org-get-at-bol 'org-hd-marker) (org-get-at-bol 'org-marker))
      when marker collect (concat (format-time-string "%F " (org-time-from-absolute (org-get-at-bol 'day)))
                                  (org-with-point-at marker (format "%s:%d" (buffer-name) (line-number-at-pos))))
      do (forward-line)))`)
  expect(shown.length).toBeGreaterThan(50)
  expect(items.map((item) => `${item.day} ${item.path}:${item.line}`)).toEqual(shown)
})
