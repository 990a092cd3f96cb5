import {describe, expect, test} from 'vitest'
import {withCaptureTemplates} from '../support/capture.js'
import {lisp} from '../support/emacs.js'

const answersOf = (values) => Object.entries(values).map(([prompt, value]) => ({prompt, value}))

/** The template `t`, which is filed at once. */
const withTemplate = (template, {type = 'entry', target = '(file "inbox.org")', options = '', files, setup} = {}) =>
  withCaptureTemplates(
    {'inbox.org': '', ...files},
    `("t" "Test" ${type} ${target} ${template.startsWith('(') ? template : lisp(template)} :immediate-finish t ${options})`,
    setup,
  )

const capture = (box, {answers = {}, ...args}) =>
  box.call('org_capture', {template: 't', text: '', answers: answersOf(answers), ...args})

const TREE = '(file+olp+datetree "inbox.org")'
const MEETING = '* %^{Topic} with %^{Who|me|Ann|Bo} %^g\nSCHEDULED: %^T\n%^{Room|A1}pAsk %\\2.\n%?'

/** Any timestamp of the day on which the test runs, or of the next if midnight passes. */
function expectToday(stamp) {
  const daysAway = (Date.parse(stamp.slice(1, 11)) - Date.now()) / 86_400_000
  expect(Math.abs(daysAway)).toBeLessThan(2)
}

describe('a meeting', () => {
  const args = {
    title: 'Budget',
    text: 'Bring figures.',
    date: '2031-01-04 14:00-15:30',
    tags: 'work, q1',
    answers: {who: 'Cy'},
  }

  test('is listed with its prompts', async () => {
    const {box} = await withTemplate(MEETING, {target: TREE})
    expect((await box.text('list_capture_templates')).split('\n').slice(2, 8)).toEqual([
      '  takes date (with a time), tags',
      '  prompt "Topic": text; takes the title',
      '  prompt "Who": text; default "me"; choices "Ann", "Bo"',
      '  prompt "Tags": tags',
      '  prompt "SCHEDULED": date; takes the argument date',
      '  prompt "Room": property; default "A1"',
    ])
  })

  test('is filed for its day, with each prompt filled or named', async () => {
    const {box} = await withTemplate(MEETING, {target: TREE, options: ':time-prompt t'})
    const {data, warnings} = await capture(box, args)
    expect(box.read('inbox.org').replace(/^\n/gm, '')).toBe(`* 2031
** 2031-01 January
*** 2031-01-04 Saturday
**** Budget with Cy :work:q1:
SCHEDULED: <2031-01-04 Sat 14:00-15:30>
:PROPERTIES:
:Room:     A1
:END:
Ask Cy.
Bring figures.
`)
    expect([data.defaults, warnings]).toEqual([
      [{prompt: 'Room', value: 'A1'}],
      ['Prompts left to their default: Room (A1).'],
    ])
  })

  test('is not filed under today when its day is given only as an answer', async () => {
    const {box} = await withTemplate(MEETING, {target: TREE})
    const {error} = await capture(box, {title: 'Budget', answers: {scheduled: '2031-01-04 14:00'}})
    expect([error.hint, box.read('inbox.org')]).toEqual(['Pass date too: 2031-01-04, or today if that is meant.', ''])
  })

  test('is shown whole by a dry run and by the approval', async () => {
    const {box} = await withTemplate(MEETING, {target: TREE})
    const {preview} = (await capture(box, {...args, dry_run: true})).data
    expect(preview).toContain(`Date:
    Saturday 2031-01-04 14:00-15:30
Answers:
    Topic: Budget
    Who: Cy
    Tags: work q1
    SCHEDULED: Saturday 2031-01-04 14:00-15:30
Left to their default:
    Room (A1)
`)
    const argv = ['org-capture', 't', '--text', 'x', '--answers', '[{"prompt":"Who","value":"Cy"}]']
    expect((await box.run([...argv, '--permission-mode', 'normal'])).error.details.preview).toContain('Who: Cy')
    expect(box.read('inbox.org')).toBe('')
  })

  test('refuses what has no place, and takes empty arguments for none', async () => {
    const {box} = await withTemplate(MEETING)
    const twice = [...answersOf({Who: 'a'}), ...answersOf({who: 'b'})]
    for (const [given, problem] of [
      [{answers: answersOf({Place: 'x'})}, /no prompt Place.*Topic, Who, Tags, SCHEDULED, Room/],
      [{answers: twice}, /answered twice/],
      [{answers: answersOf({SCHEDULED: 'soon'})}, /SCHEDULED: soon is not a date/],
      [{answers: answersOf({Tags: 'a.b'})}, /a.b is not a tag/],
      [{answers: answersOf({SCHEDULED: '2031-01-05'}), date: '2031-01-04'}, /no place for a date/],
      [{date: '2031-02-30'}, /is not a date/],
      [{tags: 'follow-up'}, /follow-up is not a tag/],
    ]) {
      const {code, message, hint} = await box.error('org_capture', {template: 't', text: 'x', ...given})
      expect([code, `${message} ${hint}`]).toEqual(['invalid_input', expect.stringMatching(problem)])
    }
    expect(box.read('inbox.org')).toBe('')
    const {data} = await capture(box, {text: 'Plan', title: '', date: '', tags: ''})
    expect(data.defaults.map(({prompt}) => prompt)).toEqual(['Who', 'Tags', 'SCHEDULED', 'Room'])
    expectToday(/<.*>/.exec(data.text)[0])
  })
})

describe('dates', () => {
  const DAY = '2031-01-04'

  test.each([
    ['%t %T', {date: DAY}, '<2031-01-04 Sat> <2031-01-04 Sat>'],
    ['%T', {date: '<2031-01-04 Sat 9:00-10:00 +1w -2d>'}, '<2031-01-04 Sat 09:00-10:00 +1w -2d>'],
    ['%<%d.%m. %T>', {date: `${DAY} 01:30`}, '04.01. 01:30:00'],
    ['%^u %^{End}U', {date: DAY, answers: {End: '2031-01-05 08:00'}}, '[2031-01-04 Sat] [2031-01-05 Sun 08:00]'],
    ['%^t--%^t', {answers: {Date: DAY, 'Date 2': '2031-01-06'}}, '<2031-01-04 Sat>--<2031-01-06 Mon>'],
    ['%^{When}t', {date: DAY, answers: {When: `${DAY} 10:00`}}, '<2031-01-04 Sat 10:00>'],
    ['%^{DEADLINE}p', {date: DAY}, 'DEADLINE: <2031-01-04 Sat>'],
    ['%(substring "%t" 1 8) \\%t', {date: DAY}, '2031-01 %t'],
  ])('%s gets %j', async (line, args, filed) => {
    const {box} = await withTemplate(`* Note\n${line}`, {setup: '(setq org-extend-today-until 4)'})
    await capture(box, args)
    expect(box.read('inbox.org').trimEnd()).toBe(`* Note\n${filed}`)
  })

  test('%U records when the note was made, whichever day it is for', async () => {
    const {box} = await withTemplate('* %?\n%U', {target: TREE, options: ':tree-type week'})
    const {data} = await capture(box, {text: 'Note', date: DAY})
    expect(data.outline).toEqual(['2031', '2031-W01', '2031-01-04 Saturday', 'Note'])
    expectToday(data.text.split('\n')[1])
  })

  test.each([
    ['* %?\n%U', '(file "inbox.org")', DAY, 'a date'],
    ['* %?', TREE, `${DAY} 10:00`, 'a time of day'],
    ['* %<%H:%M> %?', TREE, `${DAY} 10:00-11:00`, 'the end of a time range'],
    ['* %?', TREE, `${DAY} +1w`, 'a repeater or a warning'],
  ])('%j in %s refuses %s', async (template, target, date, part) => {
    const {box} = await withTemplate(template, {target})
    const {message, hint} = (await capture(box, {text: 'Note', date})).error
    expect([message, hint]).toEqual([`The template has no place for ${part}`, expect.stringContaining(`<${date}>`)])
  })

  test('a day that Org would have asked for is named as a default', async () => {
    const {box} = await withTemplate('* %?', {target: TREE, options: ':time-prompt t'})
    expect((await capture(box, {text: 'Note'})).data.defaults).toEqual([{prompt: 'date', value: 'today'}])
  })
})

describe('answers', () => {
  test.each([
    ['* TODO [#%^{Priority|B|A|C}] %?', {text: 'Call\nsoon'}, '* TODO [#B] Call\nsoon\n'],
    ['* %?\nWith %^{Who}', {title: 'Call', answers: {Who: 'Ann'}}, '* Call\nWith Ann\n'],
    ['* %^{Who} on %^{Topic}', {title: 'Tax', text: 'x', answers: {Who: 'Ann'}}, '* Ann on Tax\nx\n'],
    ['* %^{Title} (%^{State|open})', {text: 'x', answers: {Title: 'Tax'}}, '* Tax (open)\nx\n'],
    ['* %^{Title}', {title: 'Tax', text: 'x', answers: {Title: 'Tax'}}, '* Tax\nx\n'],
    ['* Fixed\n%?', {title: 'Tax', text: 'x'}, '* Fixed\nTax\nx\n'],
    ['* %^{A} %^{A} %\\2', {answers: {A: 'a', 'A 2': 'b'}}, '* a b b\n'],
    ['* N\n%^C %^L', {answers: {Clipboard: 'c', Link: 'https://e.org/[1]'}}, '* N\nc [[https://e.org/\\[1\\]]]\n'],
    ['* N\n\\%^{Plain} \\\\%^{Real}', {answers: {Real: 'r'}}, '* N\n%^{Plain} \\r\n'],
    ['* N%^{TODO}p%^{Unset}p', {answers: {TODO: 'DONE'}}, '* DONE N\n'],
    ['* N\n%^{Body}\n| %^{Cell} |', {answers: {Body: 'a\n* b', Cell: 'c|\nd'}}, '* N\na\n * b\n| c\\vert{} d |\n'],
    ['* %:description', {text: 'N', tags: ':a:%t:'}, '* N :a:%t:\n'],
    ['* %? :in:', {text: 'N', tags: 'été in'}, '* N :in:été:\n'],
    ['* %? :in:%^G:', {text: 'N', tags: 'a', answers: {Tags: 'b'}}, '* N :in:b:a:\n'],
    ['* %^g%?', {text: 'N', tags: 'a'}, '* N :a:\n'],
    ['* N\nSee %^{Topics}g', {answers: {Topics: 'a b'}}, '* N\nSee :a:b:\n'],
  ])('%j takes %j', async (template, args, filed) => {
    const {box} = await withTemplate(template)
    expect((await capture(box, args)).error ?? box.read('inbox.org')).toBe(filed)
  })

  test('stay text, in a heading, a property and the Lisp of the template', async () => {
    const value = '") (setq ran t) (" %(setq ran t) %t %? %^{Ask} %\\1 %[inbox.org] _gtoolsqtextq'
    const {box, user} = await withTemplate('* %^{A}\n%^{P}p%(concat "<" "%^{B}" ">") %\\1\n%?')
    await capture(box, {text: '<%%(setq ran t)>', answers: {A: value, P: `${value}\n:END:`, B: value}})
    expect(box.read('inbox.org')).toBe(
      `* ${value}\n:PROPERTIES:\n:P:        ${value} :END:\n:END:\n<${value}> ${value}\n< %%(setq ran t)>\n`,
    )
    expect(await user(`(boundp 'ran)`)).toBeNull()
  })

  test("one that the template's Lisp swallows is named", async () => {
    const {box} = await withTemplate('* N %(ignore "%^{Lost}")')
    expect((await capture(box, {answers: {Lost: 'x'}})).warnings).toEqual([expect.stringMatching(/^Not in the.*Lost/)])
  })

  test('a row takes its cells, and neither tags nor text', async () => {
    const files = {'inbox.org': '| What | Cost |\n'}
    const {box} = await withTemplate('| %^{What} | %^{Cost} |', {type: 'table-line', files})
    expect((await capture(box, {tags: 'a'})).error.message).toContain('no place for tags')
    expect((await capture(box, {text: 'x'})).error.message).toContain('no cell for text')
    await capture(box, {title: 'Tea', answers: {Cost: '3'}})
    expect(box.read('inbox.org')).toBe('| What | Cost |\n| Tea  |    3 |\n')
  })
})

describe('a template that is not a string', () => {
  test('is read from its file, with what that includes', async () => {
    const {box} = await withTemplate('(file "book.txt")')
    expect((await capture(box, {})).error.code).toBe('not_found')
    box.write({'book.txt': `* %^{Title}\n%[${box.path('part.txt')}]\n`, 'part.txt': 'By %^{Author}'})
    const [{prompts}] = (await box.data('list_capture_templates')).templates
    expect(prompts.map(({name}) => name)).toEqual(['Title', 'Author'])
    await capture(box, {title: 'Emma', answers: {Author: 'Austen'}})
    expect(box.read('inbox.org')).toBe('* Emma\nBy Austen\n')
  })

  test('has its prompts listed, but not its text, if its file is out of reach', async () => {
    const {box} = await withTemplate('(file ,(concat outside "/book.txt"))')
    box.write({[`${box.outside}/book.txt`]: '* %^{Title} private'})
    const listed = await box.text('list_capture_templates')
    expect([listed.includes('prompt "Title"'), listed.includes('private')]).toEqual([true, false])
  })

  test('is made by its function once, and only for a capture', async () => {
    const template = '(function (lambda () (format "* %d %%^{A} %%^{B|b}" (setq made (1+ made)))))'
    const {box} = await withTemplate(template, {setup: '(setq made 0)'})
    expect(await box.text('list_capture_templates')).toContain('its prompts are not known beforehand')
    expect((await capture(box, {dry_run: true})).warnings).toEqual([expect.stringContaining('nothing was checked')])
    expect((await capture(box, {answers: {A: 'a'}})).data).toMatchObject({text: '* 1 a b\n', defaults: [{prompt: 'B'}]})
    expect((await capture(box, {answers: {C: 'c'}})).error.hint).toContain('A, B')
  })
})
