import {chmodSync, existsSync, linkSync, readdirSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {describe, expect, test} from 'vitest'
import {numberedLines, otherVolume} from '../../support/fixtures.js'
import {PROJECT, sandbox} from '../../support/sandbox.js'
import {file, folder, link, wanting} from '../../support/wanted.js'

const EDITS = {
  edits: ['a', 'linked', 'd/b'].map((path) => ({path, old_text: 'line', new_text: 'longer line', replace_all: true})),
}

function project() {
  const box = sandbox({a: numberedLines(9), linked: numberedLines(99), 'd/b': numberedLines(8)})
  linkSync(box.path('linked'), box.path('twin'))
  return box
}

/** Runs a call with a fault at the given point. Undefined when the call has fewer points than that. */
async function withFault(box, fault, point, argv) {
  const mark = join(box.base, 'fault-happened')
  rmSync(mark, {force: true})
  const env = {
    NODE_OPTIONS: `--require ${join(PROJECT, 'test/support/fault.cjs')}`,
    FAULT: fault,
    FAULT_AT: String(point),
    FAULT_MARK: mark,
  }
  const result = await box.spawn(argv, {env})
  return existsSync(mark) ? result : undefined
}

describe.each(['kill', 'once', 'full'])('with a fault (%s) at each point in turn', (fault) => {
  async function expectAllOrNothing(tool, argsOf, volumeOf = (box) => box.outside) {
    const prepare = () => {
      const box = project()
      const volume = volumeOf(box)
      box.env.GTOOLS_ROOT = `${box.home}:${volume}`
      const inTrash = (folder) =>
        existsSync(box.path(`../.local/share/Trash/${folder}`))
          ? readdirSync(box.path(`../.local/share/Trash/${folder}`))
          : []
      return {
        box,
        argv: [tool, '--input', JSON.stringify(argsOf(volume))],
        state: () => [box.snapshot(), box.snapshot(volume), inTrash('files'), inTrash('info')],
      }
    }
    const clean = prepare()
    const before = clean.state()
    await clean.box.run(clean.argv)
    const after = clean.state()

    let point = 1
    for (; ; point++) {
      const {box, argv, state} = prepare()
      const result = await withFault(box, fault, point, argv)
      if (!result) break
      // Any next call restores, and the journal has the change exactly if it stands.
      const {total} = await box.data('list_changes')
      expect(state(), `point ${point}`).toEqual(total === 1 ? after : before)
      if (fault === 'kill') expect(result.signal).toBe('SIGKILL')
      else expect(JSON.parse(result.stdout).ok, `point ${point}`).toBe(total === 1)
      expect((await box.runInProcess(total === 1 ? ['undo-change'] : argv)).error, `point ${point}`).toBeNull()
    }
    expect(point).toBeGreaterThan(8)
  }

  test('edit_files is whole or not at all', () => expectAllOrNothing('edit_files', () => EDITS))
  test('so is a new file with its folders', () =>
    expectAllOrNothing('write_file', () => ({path: 'x/y/new', content: 'text'})))
  test('so is trashing', () => expectAllOrNothing('move_to_trash', () => ({path: 'd'})))
  test('so is a move to another file system', ({skip}) =>
    expectAllOrNothing(
      'move_file',
      (volume) => ({path: 'd', destination: `${volume}/d`}),
      (box) => otherVolume(box, skip),
    ))
})

describe.each(['kill', 'full'])('an undo whose steps build on each other, with a fault (%s)', (fault) => {
  test('is whole or not at all', async () => {
    const box = sandbox({a: 'A\n', b: 'B\n', 'd/c': 'C\n'})
    box.env.GTOOLS_CONVERSATION = 'chat'
    const state = () => [box.snapshot(), box.snapshot('../.local/share/Trash/files')]
    const original = box.snapshot()
    await box.data('edit_file', {path: 'd/c', old_text: 'C', new_text: 'c'})
    await box.data('move_to_trash', {path: 'd'})
    for (const [path, destination] of ['ad', 'ba', 'db']) await box.data('move_file', {path, destination})
    await box.data('edit_file', {path: 'a', old_text: 'B', new_text: 'b'})
    const before = state()

    let point = 1
    for (; await withFault(box, fault, point, ['undo-change', '--whole-conversation']); point++) {
      const [latest] = (await box.data('list_changes')).changes
      const stands = latest.undoes !== null && latest.summary.includes('6 changes')
      if (stands) {
        expect(box.snapshot(), `point ${point}`).toEqual(original)
        await box.data('undo_change', {id: latest.id})
      }
      expect(state(), `point ${point}`).toEqual(before)
    }
    expect(box.snapshot()).toEqual(original)
    expect(point).toBeGreaterThan(20)
  })
})

describe.each(['kill', 'full'])('modes, links and changes of kind, with a fault (%s)', (fault) => {
  test('are whole or not at all, in both directions', async () => {
    const box = wanting({a: 'A\n', locked: 'L\n', 'd/c': 'C\n', l: {link: 'd'}, m: {link: 'a'}, 'dist/o': 'O\n'})
    chmodSync(box.path('locked'), 0o444)
    const entries = {
      a: file('a\n', 0o755),
      locked: file('l\n'),
      d: link('l'),
      l: folder(0o500),
      'l/x': file('X\n', 0o600),
      m: link('locked'),
      'dist/o': file('o\n'),
    }
    const states = [box.snapshot()]
    let {change_id: id} = await box.want(entries, {summarised: ['dist']})
    states.push(box.snapshot())

    // First the undo is interrupted, and then the redo, which has the steps of the change itself.
    for (const [after, before] of [states, states.toReversed()]) {
      const latestId = async () => (await box.data('list_changes')).changes[0].id
      let point = 1
      for (; await withFault(box, fault, point, ['undo-change', id]); point++) {
        const latest = await latestId()
        expect(box.snapshot(), `point ${point}`).toEqual(latest === id ? before : after)
        if (latest !== id) id = await box.undo({id: latest})
      }
      expect(box.snapshot()).toEqual(after)
      expect(point).toBeGreaterThan(20)
      id = await latestId()
    }
  })
})

/** A project in which edit_files was killed halfway through the hard-linked file. */
async function torn() {
  for (let point = 1; ; point++) {
    const box = project()
    expect(await withFault(box, 'kill', point, ['edit-files', '--input', JSON.stringify(EDITS)])).toBeDefined()
    if (box.read('linked').startsWith('longer')) return box
  }
}

test('a rollback that is itself killed is finished by the call after it', async () => {
  const box = await torn()
  for (let point = 1; await withFault(box, 'kill', point, ['list-directory']); point++);
  expect(box.snapshot()).toEqual(project().snapshot())
})

test('a rollback leaves alone what the user has written since, and says where the old content is', async () => {
  const box = (await torn()).write({a: 'mine'})
  const {warnings} = await box.call('read_file', {path: 'a'})
  expect([box.read('a'), box.read('twin')]).toEqual(['mine', numberedLines(99)])
  expect(warnings[1]).toBe('An interrupted call of edit_files was rolled back.')
  const kept = Object.values(box.snapshot(/kept in (.*)\.$/.exec(warnings[0])[1]))
  expect(kept.map(({content}) => content)).toContain(numberedLines(9))
})

test('a limit on file size that the system enforces changes nothing', async () => {
  const box = project()
  const edits = [EDITS.edits[0], {path: 'd/b', old_text: 'line 1', new_text: 'x'.repeat(100_000)}]
  const error = await box.error('edit_files', {edits}, {through: ['sh', '-c', 'ulimit -f 64; exec "$@"', 'sh']})
  expect(error).toMatchObject({code: 'failed', message: expect.stringMatching(/^Nothing was changed: EFBIG/)})
  expect(box.snapshot()).toEqual(project().snapshot())
})

test('50 simultaneous edits of one file all land, though a dead process held the lock', async () => {
  const box = sandbox({a: numberedLines(50)})
  const edit = (line) => [
    'edit-file',
    'a',
    '--old-text',
    `line ${line}\n`,
    '--new-text',
    `row ${line}\n`,
    '--timeout',
    '150',
  ]
  await withFault(box, 'kill', 6, edit(1))
  expect(readdirSync(join(box.env.XDG_STATE_HOME, 'gtools/lock/held'))).toHaveLength(1)
  const answers = await Promise.all(Array.from({length: 50}, (_, index) => box.run(edit(index + 1))))
  expect(box.read('a')).toBe(numberedLines(50, 'row'))
  expect(new Set(answers.map(({data}) => data.change_id)).size).toBe(50)
})
