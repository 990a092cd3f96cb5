import {createHash} from 'node:crypto'
import {readdirSync, renameSync, rmSync, statSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {expect, test} from 'vitest'
import {sandbox} from '../../support/sandbox.js'

const journalOf = (box) => join(box.env.XDG_STATE_HOME, 'gtools/journal')
const digest = (text) => createHash('sha256').update(text).digest('hex')
const idOf = (daysAgo) => Math.round(Date.now() - daysAgo * 86_400_000).toString(36)

/** Written out by hand: what a release has stored must open in every later one. */
function store(box, id, {bytes = 9, version = 1} = {}) {
  const steps = [{action: 'write', path: box.path('a'), before: digest('old'), after: digest('new')}]
  const entry = {
    version,
    id,
    time: '2024-03-15T12:00:00.000Z',
    tool: 'edit_file',
    summary: 'edited a',
    conversation: null,
    undoes: null,
    steps,
  }
  const folder = join(journalOf(box), `${id}-${bytes}`)
  box.write({[join(folder, 'entry.json')]: JSON.stringify(entry), [join(folder, digest('old'))]: 'old'})
  return id
}

test('a change in format 1 can be undone', async () => {
  const box = sandbox({a: 'new'})
  await box.data('undo_change', {id: store(box, idOf(1))})
  expect(box.read('a')).toBe('old')
})

test('what it stores is versioned, and for the owner only', async () => {
  const box = sandbox({a: 'old'})
  await box.data('edit_file', {path: 'a', old_text: 'old', new_text: 'new'})
  const folder = join(journalOf(box), readdirSync(journalOf(box))[0])
  expect(JSON.parse(box.read(join(folder, 'entry.json')))).toMatchObject({
    version: 1,
    steps: [{before: digest('old'), after: digest('new')}],
  })
  expect([folder, join(folder, digest('old'))].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600])
})

test('an entry from a later release is passed over, with a warning', async () => {
  const box = sandbox({a: 'new'})
  store(box, idOf(1), {version: 2})
  expect(await box.call('list_changes')).toMatchObject({
    data: {total: 0},
    warnings: [expect.stringContaining('later release')],
  })
})

test.each([
  ['age', [[29], [31]]],
  [
    'size',
    [
      [1, 300_000_000],
      [2, 300_000_000],
    ],
  ],
])('is pruned by %s, oldest first', async (_, stored) => {
  const box = sandbox()
  const [kept] = stored.map(([days, bytes]) => store(box, idOf(days), {bytes}))
  const {change_id} = await box.data('create_directory', {path: 'd'})
  expect((await box.data('list_changes')).changes.map(({id}) => id)).toEqual([change_id, kept])
})

test('list_changes pages', async () => {
  const box = sandbox()
  const ids = Array.from({length: 60}, (_, index) => store(box, idOf(index / 10)))
  expect((await box.pages('list_changes', {})).flatMap(({data}) => data.changes.map(({id}) => id))).toEqual(ids)
})

const DAMAGE = [
  ['empty', () => ''],
  ['null', () => 'null'],
  ['an empty object', () => '{}'],
  ['cut short', (json) => json.slice(0, 50)],
  ['without steps', (json) => json.replace('"steps"', '"stops"')],
  ['with a step of no kind', (json) => json.replace('"write"', '"wrong"')],
  ['with a relative path', (json) => json.replace('"path":"/', '"path":"')],
  ['with a digest that is a path', (json) => json.replace(digest('old'), '../x')],
  ['with no time', (json) => json.replace('2024-03', 'never')],
]

test.each(DAMAGE)('a pending entry that is %s is set aside, and changes go on', async (_, damage) => {
  const box = sandbox({a: 'new'})
  const pending = join(journalOf(box), 'pending')
  renameSync(join(journalOf(box), `${store(box, idOf(1))}-9`), pending)
  box.write({[`${pending}/entry.json`]: damage(box.read(`${pending}/entry.json`))})
  const {ok, warnings} = await box.call('create_directory', {path: 'd'})
  expect([ok, warnings]).toEqual([true, [expect.stringContaining('is damaged')]])
  expect(box.read(join(/ as (\S+)\.$/.exec(warnings[0])[1], digest('old')))).toBe('old')
  expect(await box.call('list_changes')).toMatchObject({data: {total: 1}, warnings: []})
})

test.each(['pending', 'pending/entry.json/x'])('so is a file at %s', async (name) => {
  const box = sandbox()
  box.write({[join(journalOf(box), name)]: ''})
  expect((await box.call('list_changes')).warnings).toEqual([expect.stringContaining('set aside')])
  expect(await box.call('create_directory', {path: 'd'})).toMatchObject({ok: true, warnings: []})
})

test.each([...DAMAGE, ['missing'], ['of a later release', (json) => json.replace('"version":1', '"version":2')]])(
  'when the newest entry is %s, an older change is undone only by its id',
  async (_, damage) => {
    const box = sandbox({a: 'new'})
    const older = store(box, idOf(2))
    const newest = store(box, idOf(1))
    const folder = join(journalOf(box), `${newest}-9`)
    const file = join(folder, 'entry.json')
    if (damage) box.write({[file]: damage(box.read(file))})
    else rmSync(file)
    const naming = expect.stringContaining(folder)
    for (const args of [{}, {id: newest}])
      expect(await box.error('undo_change', args)).toMatchObject({code: 'failed', message: naming})
    expect((await box.error('show_change', {id: newest})).message).toEqual(naming)
    expect(box.read('a')).toBe('new')
    expect(await box.call('list_changes')).toMatchObject({data: {changes: [{id: older}]}, warnings: [naming]})
    await box.data('undo_change', {id: older})
    expect(box.read('a')).toBe('old')
  },
)

test.each([
  ['missing', (file) => rmSync(file)],
  ['damaged', (file) => writeFileSync(file, 'odd')],
])('former content that is %s is named, and never written', async (_, damage) => {
  const box = sandbox({a: 'new'})
  const folder = join(journalOf(box), `${store(box, idOf(1))}-9`)
  damage(join(folder, digest('old')))
  expect((await box.error('undo_change')).message).toContain(join(folder, digest('old')))
  renameSync(folder, join(journalOf(box), 'pending'))
  expect((await box.call('list_changes')).warnings[0]).toMatch(/^Not restored: .*has lost the former content/)
  expect(box.read('a')).toBe('new')
})

test('a diff that is missing does not pass for an empty one', async () => {
  const box = sandbox({a: 'new'})
  expect((await box.error('show_change', {id: store(box, idOf(1))})).message).toContain('has lost the diff')
})
