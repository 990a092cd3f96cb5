import {chmodSync, existsSync, linkSync, readdirSync} from 'node:fs'
import {join} from 'node:path'
import {expect, test} from 'vitest'
import {otherVolume} from '../../support/fixtures.js'
import {PROJECT, sandbox, UNPRIVILEGED} from '../../support/sandbox.js'

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f']
const EDITS = {edits: NAMES.map((path) => ({path, old_text: 'old', new_text: 'new'}))}

const project = () => sandbox(Object.fromEntries(NAMES.map((name) => [name, `old ${name}\n`])))
const contents = (box) => readdirSync(box.project).map((name) => box.read(name))
const pendingOf = (box) => join(box.env.XDG_STATE_HOME, 'gtools/journal/pending')

/** The options of a call in which another program runs a command right after a certain system call. */
const meddling = (call, path, command, turns = [1]) => ({
  env: {
    NODE_OPTIONS: `--require ${join(PROJECT, 'test/support/meddle.cjs')}`,
    MEDDLE_CALL: call,
    MEDDLE_PATH: path,
    MEDDLE_TURNS: turns.join(),
    MEDDLE_COMMAND: command,
  },
})

test('a file that is touched before its turn is a conflict, and the others are taken back', async () => {
  const box = project()
  expect(await box.error('edit_files', EDITS, meddling('renameSync', '/c$', 'echo mine >> f'))).toMatchObject({
    code: 'conflict',
    message: expect.stringMatching(/^Nothing was changed: .*\/f was changed by another program/),
    details: {rollback: 'complete', standing: [], left_behind: []},
  })
  expect(contents(box)).toEqual(contents(project().write({f: 'old f\nmine\n'})))
  expect((await box.data('list_changes')).total).toBe(0)
})

test('a file that is touched after its turn is named, and its part is a change that can be undone', async () => {
  const box = project()
  const error = await box.error('edit_files', EDITS, meddling('renameSync', '/c$', 'echo mine | tee -a a f'))
  expect(error).toMatchObject({
    code: 'conflict',
    message: expect.stringMatching(/^The change stopped halfway: .*\/f was changed .* except for \S*\/a \(another/),
    details: {rollback: 'partial', standing: [{path: box.path('a'), change: 'modified'}], left_behind: []},
  })
  expect(contents(box)).toEqual(contents(project().write({a: 'new a\nmine\n', f: 'old f\nmine\n'})))
  expect(box.read(error.details.standing[0].former_content)).toBe('old a\n')
  expect((await box.data('list_changes')).changes).toMatchObject([{id: error.details.change_id, files: [{path: 'a'}]}])
  await box.data('undo_change')
  expect(box.read('a')).toBe('old a\nmine\n')
})

test('a file that the system will not let be restored is named with that cause', async () => {
  const box = sandbox({'x/a': 'old', 'y/b': 'old'})
  const edits = ['x/a', 'y/b'].map((path) => ({path, old_text: 'old', new_text: 'new'}))
  const options = {...meddling('renameSync', '/x/a$', 'chmod a-w x x/a; echo >> y/b'), through: UNPRIVILEGED}
  const {details} = await box.error('edit_files', {edits}, options)
  expect(details.standing).toMatchObject([{path: box.path('x/a'), reason: expect.stringContaining('EACCES')}])
  for (const path of ['x', 'x/a']) chmodSync(box.path(path), 0o755)
  await box.data('undo_change')
  expect(box.read('x/a')).toBe('old')
})

test('a folder that another program made first is not taken for its own', async () => {
  const box = sandbox()
  const {message} = await box.error('create_directory', {path: 'd'}, meddling('renameSync', 'entry.json$', 'mkdir d'))
  expect([message, existsSync(box.path('d'))]).toEqual([expect.stringMatching(/^Nothing was changed/), true])
})

test.each(['one name', 'a hard link'])('an append during the last reading of a file with %s is kept', async (kind) => {
  const box = sandbox({a: 'old\n'})
  if (kind === 'a hard link') linkSync(box.path('a'), join(box.outside, 'twin'))
  // The first reading is that of the plan.
  const options = meddling('readFileSync', '/project/a$', 'echo mine >> a', [2])
  expect((await box.error('edit_file', EDITS.edits[0], options)).code).toBe('conflict')
  expect(contents(box)).toEqual(['old\nmine\n'])
})

test('so is one between the last look and the rename', async () => {
  const box = sandbox({a: 'old\n'})
  // It is opened for the plan, for the last reading, and then to be watched.
  const options = meddling('openSync', '/project/a$', 'echo mine >> a', [3])
  expect(await box.error('edit_file', EDITS.edits[0], options)).toMatchObject({
    code: 'conflict',
    details: {rollback: 'complete'},
  })
  expect(contents(box)).toEqual(['old\nmine\n'])
})

test('an append during the rollback is kept too', async () => {
  const box = project()
  // Each draft of `a` is opened to be written and to be synced: first that of the edit, then that of the rollback.
  const command = 'if grep -q mine f; then echo mine >> a; else echo mine >> f; fi'
  const {details} = await box.error('edit_files', EDITS, meddling('openSync', '-0\\.tmp$', command, [1, 3]))
  expect([details.rollback, box.read('a')]).toEqual(['partial', 'new a\nmine\n'])
})

test('what is written to a folder while it is copied to another file system is kept', async ({skip}) => {
  const box = sandbox({'d/log': 'old\n'})
  const volume = otherVolume(box, skip)
  box.script('../bin/cp', 'PATH=/usr/bin:/bin; cp "$@" && echo mine >> "$3/log"')
  const options = {flags: ['--root', '.', '--root', volume], env: {PATH: box.path('../bin')}}
  expect((await box.error('move_file', {path: 'd', destination: `${volume}/d`}, options)).code).toBe('conflict')
  expect([box.read('d/log'), readdirSync(volume)]).toEqual(['old\nmine\n', []])
})

test('a signal stops a copy to another file system, and leaves nothing of it', async ({skip}) => {
  const box = sandbox({'d/a': ''})
  const volume = otherVolume(box, skip)
  box.script('../bin/cp', 'PATH=/usr/bin:/bin; cp "$@"; kill $PPID; sleep 600')
  const options = {flags: ['--root', '.', '--root', volume], env: {PATH: `${box.path('../bin')}:${box.env.PATH}`}}
  expect(await box.useBinary().call('move_file', {path: 'd', destination: `${volume}/x/d`}, options)).toMatchObject({
    error: {code: 'cancelled'},
    warnings: [expect.stringMatching(/^Nothing was changed/)],
  })
  expect([readdirSync(box.project), readdirSync(volume), existsSync(pendingOf(box))]).toEqual([['d'], [], false])
})

test('a signal while drafts are written stops the change, and leaves none', async () => {
  const box = project()
  const {code} = await box.error('edit_files', EDITS, meddling('openSync', '-2\\.tmp$', 'kill $PPID; sleep 0.1'))
  expect([code, box.snapshot(), existsSync(pendingOf(box))]).toEqual(['cancelled', project().snapshot(), false])
})
