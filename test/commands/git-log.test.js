import {expect, test} from 'vitest'
import {FILTERS, numberedLines, WITHHELD} from '../support/fixtures.js'
import {repository, sandbox} from '../support/sandbox.js'

const subjects = async (box, args, options) =>
  (await box.data('git_log', args, options)).commits.map(({subject}) => subject)

function history() {
  const box = sandbox()
  box.git('init', '--initial-branch=main')
  box.commit(
    'feat: start',
    {old: numberedLines(20)},
    {date: '2024-03-14T23:59:59Z', author: 'Bot[x] <bot@example.com>'},
  )
  box.commit('fix(parser): early', {old: `${numberedLines(20)}Needle\n`}, {date: '2024-03-15T00:00:00Z'})
  box.git('mv', 'old', 'new')
  box.commit('Rename', {}, {date: '2024-03-15T23:59:59Z'})
  box.commit('Other 42', {other: 'needle\n'}, {date: '2024-04-01T00:00:00Z'})
  return box
}

test('gives hash, date, author and subject', async () => {
  const box = repository()
  const hash = box.git('rev-parse', 'HEAD')
  expect((await box.data('git_log')).commits).toMatchObject([
    {hash, date: expect.stringMatching(/^2024-03-15T12:00:00/), author: 'Test Author'},
  ])
  expect(await box.text('git_log')).toBe(`1 commit\n${hash.slice(0, 10)} 2024-03-15 Test Author: First\n`)
})

test.each([
  [{since: '2024-03-15', until: '2024-03-15'}, ['Rename', 'fix(parser): early']],
  [{until: '2024-03-14T23:59:59Z'}, ['feat: start']],
  [{since: '2024-03-16T01:00:00+02:00'}, ['Other 42', 'Rename']],
  [{since: 'March 15, 2024', until: 'March 2024'}, ['Rename', 'fix(parser): early']],
  [{since: '2024-04', until: '2024'}, ['Other 42']],
  [{since: '2.weeks.ago'}, []],
  [{since: '90 years ago', until: 'yesterday', n: 1}, ['Other 42']],
  [{author: 'bot[x]'}, ['feat: start']],
  [{grep: 'FIX(parser)'}, ['fix(parser): early']],
  [{grep: 'fix('}, ['fix(parser): early']],
  [{grep: '^feat|\\d+'}, ['Other 42', 'feat: start']],
  [{changed_text: 'Needle'}, ['fix(parser): early']],
  [{changed_text: 'Needle', author: 'test', since: '2024'}, ['fix(parser): early']],
  [{file: 'new'}, ['Rename', 'fix(parser): early', 'feat: start']],
  [{file: 'new', author: 'bot'}, ['feat: start']],
  [{file: 'new', until: '2024-03-14'}, ['feat: start']],
  [{file: 'new', changed_text: 'Needle'}, ['fix(parser): early']],
  [{path: 'other'}, ['Other 42']],
  [{ref: 'HEAD~2..'}, ['Other 42', 'Rename']],
])('%j gives %j', async (args, expected) => {
  expect(await subjects(history(), args)).toEqual(expected)
})

test("a bare date is a day in the user's time zone", async () => {
  expect(await subjects(history(), {until: '2024-03-14'}, {env: {TZ: 'America/New_York'}})).toEqual([
    'fix(parser): early',
    'feat: start',
  ])
})

test('a commit with a wrong clock hides none before it', async () => {
  const box = history()
  box.commit('Wrong clock', {}, {date: '2001-01-01T00:00:00Z'})
  expect(await subjects(box, {since: '2024-04-01'})).toEqual(['Other 42'])
})

test.each(['garbage', '2024-02-30', '2024-13-01', '01/02/2024', 'yesterday or so', '2024-03-15T25:00'])(
  'cannot read the date %s',
  async (since) => {
    expect((await repository().error('git_log', {since})).code).toBe('invalid_input')
  },
)

test('tells a misspelt file or ref from an empty history', async () => {
  const box = history().write({fresh: ''})
  expect(await box.error('git_log', {file: 'othr'})).toMatchObject({code: 'not_found', hint: 'Did you mean other?'})
  expect(await box.error('git_log', {ref: 'mian'})).toMatchObject({
    code: 'not_found',
    hint: expect.stringContaining('Did you mean main?'),
  })
  expect((await box.call('git_log', {file: 'fresh'})).warnings[0]).toContain('does not track fresh')
  const unborn = sandbox()
  unborn.git('init')
  expect((await unborn.call('git_log')).summary).toBe('no commits')
})

test('changed_text cannot probe a secret', async () => {
  const box = repository({'.env.example': 'KEY=\n'})
  expect((await box.call('git_log', {changed_text: 'KEY='})).warnings).toEqual([])
  box.commit('Leak', {'.env': 'KEY=abc\n'})
  for (const changed_text of ['KEY=a', 'KEY=z']) {
    expect(await box.call('git_log', {changed_text})).toMatchObject({
      data: {commits: []},
      warnings: [WITHHELD, FILTERS],
    })
  }
})

test('says where a shallow clone ends', async () => {
  const box = history()
  box.git('clone', '--depth=1', `file://${box.project}`, '../shallow')
  expect((await box.call('git_log', {path: '../shallow'})).warnings[0]).toContain('shallow')
})

test.each([
  'monday',
  'tuesday',
  'wednesday',
  'thursday',
  'friday',
  'saturday',
  'sunday',
  'January',
  'June',
  'December 30',
])('%s is the last one, and the summary says which', async (since) => {
  const {summary} = await repository().call('git_log', {since})
  const daysAgo = (Date.now() - Date.parse(/since (\S+)/.exec(summary)[1])) / 86_400_000
  expect(daysAgo).toBeGreaterThanOrEqual(0)
  expect(daysAgo).toBeLessThan(since.endsWith('day') ? 7 : 367)
})

test('takes -n as git does, and says when a file is only staged', async () => {
  const box = history()
  expect((await box.run(['git-log', '-n', '2'])).data.commits).toHaveLength(2)
  box.git('mv', 'new', 'newer')
  expect((await box.call('git_log', {file: 'newer'})).warnings[0]).toContain('former name')
})
