// What a writable command changes takes the write path.
import {chmodSync, existsSync, readdirSync, renameSync, rmSync, statSync} from 'node:fs'
import fc from 'fast-check'
import {describe, expect, test} from 'vitest'
import {eventually, lisp, liveEmacs} from '../../support/emacs.js'
import {privateKey} from '../../support/fixtures.js'
import {mcpClient} from '../../support/mcp-client.js'
import {BIN, CAN_OVERLAY, repository} from '../../support/sandbox.js'
import {inMode, withJobs, withShell} from '../../support/shell-calls.js'

const FILES = {'.gitignore': 'dist/\n', 'a.txt': 'one\n', 'b.txt': 'b\n', 'dir/c': 'c\n', 'dir/deep/d': 'd\n'}
const project = (config, files) => withShell(repository({...FILES, ...files}), config)
const write = (box, command, options) => box.shell(command, {writable: true}, options)

/** The system takes the set-id bits from a file that is written to, unless the writer has this capability. */
const AS_ANY_USER = process.getuid() === 0 ? ['setpriv', '--bounding-set=-fsetid'] : []

/** A project that a group shares, with a sticky folder and a program that runs as its owner. */
function sharedProject() {
  const box = project({}, {'drop/e': 'e\n', tool: 'one\n'})
  for (const [name, mode] of Object.entries({'.': 0o2775, dir: 0o2775, drop: 0o1777, tool: 0o4755}))
    chmodSync(box.path(name), mode)
  return box
}

/** No two runs of it write the same. */
const RANDOM = 'cat /proc/sys/kernel/random/uuid | tee a.txt'

describe.skipIf(!CAN_OVERLAY)('a writable command', () => {
  test.each([
    'sed -i s/one/two/ a.txt',
    'rm b.txt',
    'rm -r dir',
    'mv a.txt dir/z.txt',
    'mv dir other',
    'chmod +x a.txt',
    'chmod 700 dir',
    'ln -s a.txt link',
    'mkdir -p new/empty',
    'rm -r dir && mkdir dir && echo new > dir/c',
    'rm -r dir a.txt && echo file > dir && mkdir a.txt && touch a.txt/inner',
    "printf '\\0\\1\\2' > data.bin",
  ])('%s does what it does outside, needs no question in apply mode, and is undone', async (command) => {
    const box = project()
    const twin = project()
    const before = box.snapshot()
    await twin.spawn([], {through: ['sh', '-c', command]})
    const {data, summary} = await write(box, command, inMode('apply'))
    expect([box.snapshot(), summary]).toEqual([twin.snapshot(), expect.stringContaining(`change ${data.change_id}`)])
    expect(twin.snapshot()).not.toEqual(before)
    await box.data('undo_change')
    expect(box.snapshot()).toEqual(before)
  })

  test.each([
    'chmod +t dir',
    'chmod -t drop',
    'chmod g-s dir',
    'chmod u-s tool',
    'chmod g+w tool',
    'chmod o-rx dir',
    'sed -i s/c/x/ dir/c',
    'sed -i s/one/two/ tool',
    'sed s/one/two/ tool > new && chmod --reference tool new && mv new tool',
    'mv tool dir/tool',
    'mv dir other',
    'mv drop dir/drop',
    'mkdir -p new/inner dir/new',
    'mkdir -m 1777 new',
    'mkdir new && chmod g-s new',
    'rm -r dir/deep && mkdir dir/deep',
    'rm -r dir drop tool',
    'chmod +t .',
  ])('%s treats sticky and set-id bits as it does outside, without a warning, and is undone', async (command) => {
    const [box, twin] = [sharedProject(), sharedProject()]
    const stateOf = (each) => [statSync(each.project).mode, each.snapshot()]
    const before = stateOf(box)
    await twin.spawn([], {through: [...AS_ANY_USER, 'sh', '-c', command]})
    const {warnings, error} = await write(box, command)
    expect([error, stateOf(box), warnings]).toEqual([null, stateOf(twin), []])
    await box.data('undo_change')
    expect(stateOf(box)).toEqual(before)
  })

  test('a new set-id bit is left out, and the answer says so', async () => {
    const box = project()
    const {warnings} = await write(box, 'chmod 4755 a.txt; chmod g+s,+t dir; cp -p a.txt copy')
    const modes = ['a.txt', 'dir', 'copy'].map((name) => statSync(box.path(name)).mode & 0o7777)
    expect([modes, warnings]).toEqual([[0o755, 0o1755, 0o755], [expect.stringMatching(/^No tool sets a set-user-id/)]])
    expect((await write(box, 'chmod u+s a.txt')).warnings).toContainEqual(expect.stringMatching(/^No tool sets/))
  })

  test('the next command finds the modes of the project, and of the outputs that were kept', async () => {
    const box = sharedProject()
    await box.shell('mkdir -m 3777 dist dir/dist; touch dist/out dir/dist/out')
    await box.shell('chmod o-w dist')
    expect(await box.output('stat -c %a . dir dist dir/dist')).toBe('2775\n2775\n3775\n3777\n')
  })

  test('any series of commands does what it does outside, and is undone', {timeout: 240_000}, async () => {
    const name = fc.constantFrom('a.txt', 'b.txt', 'dir', 'dir/c', 'dir/deep', 'dir/deep/d', 'new', 'new/x')
    const step = fc
      .tuple(
        fc.constantFrom('rm -rf 1', 'mv -T 1 2', 'mkdir -p 1', 'echo 2 >> 1', 'cp -RT 1 2', 'chmod g+w 1'),
        name,
        name,
      )
      .map(([form, one, two]) => form.replace(/\b[12]\b/g, (digit) => (digit === '1' ? one : two)))
      // Into itself, cp and a mv that has to copy stop halfway.
      .filter((line) => !/T (\S+) \1\//.test(line))
    const property = fc.asyncProperty(fc.array(step, {minLength: 2, maxLength: 7}), async (steps) => {
      const box = project()
      const twin = project()
      const before = box.snapshot()
      await twin.spawn([], {through: ['sh', '-c', steps.join('; ')]})
      const {data, error} = await write(box, steps.join('; '))
      expect([error, box.snapshot()]).toEqual([null, twin.snapshot()])
      if (data.written) await box.data('undo_change')
      expect(box.snapshot()).toEqual(before)
    })
    await fc.assert(property, {seed: 15, numRuns: Number(process.env.PROPERTY_RUNS ?? 12)})
  })

  test('asks with the diff, and the approval applies what was captured without a second run', async () => {
    const box = project()
    const {code, details} = (await write(box, RANDOM, inMode('normal'))).error
    await write(box, RANDOM, inMode('normal'))
    const [, written] = /^\+(\w.*\n)/m.exec(details.preview)
    expect([code, box.read('a.txt'), details.offer]).toEqual([
      'approval_required',
      'one\n',
      [{effect: 'write', path: `${box.project}/**`}],
    ])
    const approve = (token) => write(box, RANDOM, inMode('normal', '--approve', token))
    expect((await approve('forged')).error.code).toBe('conflict')
    const {data} = await approve(details.token)
    expect([box.read('a.txt'), data]).toMatchObject([written, {output: written, exit_status: 0, diff: details.preview}])
    expect([(await approve(details.token)).error.code, (await box.data('shell_job')).total]).toEqual(['conflict', 2])
  })

  test('over MCP the user is asked once, about the one run', async () => {
    const box = project()
    const asked = []
    const elicit = ({message}) => {
      asked.push(message)
      return {action: 'accept', content: {}}
    }
    const client = await mcpClient(box, {flags: ['--permission-mode', 'normal'], elicit})
    await client.callTool({name: 'run_shell_command', arguments: {command: RANDOM, writable: true}})
    expect(asked).toEqual([expect.stringContaining(`-one\n+${box.read('a.txt')}`)])
  })

  test('the user can leave out a file', async () => {
    const box = project()
    const command = 'echo x | tee a.txt b.txt'
    const {details} = (await write(box, command, inMode('normal'))).error
    box.write({'../amended': details.preview.split('--- a/b.txt')[0]})
    await write(box, command, inMode('normal', '--approve', details.token, '--amendment', box.path('../amended')))
    expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['x\n', 'b\n'])
  })

  test.each([
    ['echo x >> a.txt', (box) => box.write({'a.txt': 'mine\n'})],
    ['echo x >> a.txt', (box) => rmSync(box.path('a.txt'))],
    ['echo x > new', (box) => box.write({new: 'mine\n'})],
    ['rm -r dir', (box) => box.write({'dir/deep/d': 'mine\n'})],
  ])('%s is a conflict if the user gets there first (%#)', async (command, meddle) => {
    const box = project()
    const {token} = (await write(box, `touch other; ${command}`, inMode('normal'))).error.details
    meddle(box)
    const before = box.snapshot()
    const {error} = await write(box, `touch other; ${command}`, inMode('normal', '--approve', token))
    expect([error, box.snapshot()]).toMatchObject([
      {code: 'conflict', message: expect.stringMatching(/nothing was changed: .* since the command started/)},
      before,
    ])
  })

  test('rules and the guard hold as for any edit, and a refusal says where the output is', async () => {
    const box = project({permissions: {deny: [{effect: 'write', path: 'b.txt'}]}}).write({'.env': 'canary'})
    const before = box.snapshot()
    const {error} = await write(box, 'echo said | tee a.txt b.txt', inMode('yolo'))
    expect([error.code, error.hint]).toEqual(['denied', expect.stringContaining(error.details.job_id)])
    expect((await box.data('shell_job', {id: error.details.job_id})).output).toBe('said\n')
    expect((await write(box, 'echo x > .envrc', inMode('apply'))).error.details.reason).toContain('run by other')
    expect((await write(box, 'echo x > dir/.env', inMode('yolo'))).error.code).toBe('denied')
    const {data} = await write(box, 'echo x >> .env; rm .env; echo x >> .git/config; git add a.txt; touch ../x')
    expect([data.written, box.snapshot()]).toEqual([undefined, before])
    expect([box.read('.git/config').endsWith('x\n'), existsSync(box.path('../x'))]).toEqual([false, false])
    expect((await box.shell('true', {path: '~', writable: true})).error.message).toContain('home folder')
  })

  test('plan mode and an ask rule come before the run, and a rule that allows the command spares the question', async () => {
    const box = project({permissions: {ask: [{command: 'sed *'}], allow: [{command: 'touch *'}]}})
    const command = 'sed -i s/one/two/ a.txt'
    expect((await write(box, command, inMode('plan'))).error.code).toBe('denied')
    const first = (await write(box, command, inMode('normal'))).error.details
    expect([first.title, (await box.data('shell_job')).total]).toEqual([`run ${command}`, 0])
    const second = (await write(box, command, inMode('normal', '--approve', first.token))).error.details
    await write(box, command, inMode('normal', '--approve', second.token))
    expect(box.read('a.txt')).toBe('two\n')
    expect((await write(box, 'touch new', inMode('normal'))).data.written).toBe(true)
    expect((await write(box, 'touch .envrc', inMode('normal'))).error.code).toBe('approval_required')
  })

  test('the changes of a command that fails are made, and those of one that is cut off are not', async () => {
    const box = project()
    const failed = await write(box, 'echo fixed > a.txt; exit 1')
    expect([box.read('a.txt'), failed.summary]).toEqual(['fixed\n', expect.stringMatching(/^failed.*exit status 1/)])
    const {data} = await write(box, 'echo half > b.txt; sleep 600', {flags: ['--timeout', '6']})
    expect([box.read('b.txt'), data.timed_out]).toEqual(['b\n', true])
    expect((await box.error('shell_job', {id: data.job_id, action: 'apply'})).code).toBe('not_found')
    expect((await write(box, 'touch a.txt', inMode('normal'))).warnings).toEqual(['It changed no file.'])
  })

  test('it writes its outputs to the real project, though earlier commands have built them', async () => {
    const box = project()
    const build = '[ -e dist/out ] || { mkdir dist; echo built > dist/out; }'
    await box.shell(build)
    expect((await write(box, 'cat dist/out')).warnings).toContainEqual(expect.stringContaining('earlier commands'))
    await write(box, build)
    expect(box.read('dist/out')).toBe('built\n')
  })

  test('a big ignored tree is one line, and past the limit nothing is changed', async () => {
    const box = project()
    const {details} = (await write(box, 'mkdir dist; touch dist/{1..300}; echo x > a.txt', inMode('normal'))).error
    expect([details.parts.length, details.preview]).toEqual([2, expect.stringMatching(/300 files in dist/)])
    await write(box, 'mkdir -p sub/dist; touch sub/dist/{1..30}')
    expect((await box.call('show_change')).summary).toMatch(/^3[01] files changed/)
    const before = box.snapshot()
    for (const command of ['mkdir dist; cd dist; seq 10001 | xargs touch', 'truncate -s 201MB big']) {
      const {error} = await write(box, `echo x > a.txt; ${command}`)
      expect([error, box.snapshot()]).toMatchObject([{code: 'too_large', message: /the limit is/}, before])
      expect(readdirSync(`${box.base}/state/gtools/shell/jobs/${error.details.job_id}`)).not.toContain('upper')
    }
  })

  test('output and diff share the budget', async () => {
    const text = await project().text(
      'run_shell_command',
      {command: 'seq 9999 | tee a.txt', writable: true},
      {flags: ['--budget', '1500']},
    )
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1500)
    expect(text).toMatch(/written as change.*\n1\n.*\n9999\n\n--- a\/a.txt.*\+1\n.*diff is cut.*shell_job/s)
  })

  test('in the background it waits for apply, which asks, and sees what the user saved while it ran', async () => {
    const box = withJobs(repository(FILES))
    const id = await box.start(RANDOM, {writable: true}, inMode('normal'))
    const waited = await box.job(id, 'wait')
    expect([waited.warnings, box.read('a.txt')]).toEqual([[expect.stringContaining('action apply')], 'one\n'])
    expect((await box.job(id, 'apply', {}, inMode('plan'))).error.code).toBe('denied')
    const {token} = (await box.job(id, 'apply', {}, inMode('normal'))).error.details
    await box.job(id, 'apply', {}, inMode('normal', '--approve', token))
    expect([box.read('a.txt'), (await box.job(id, 'apply')).error.code]).toEqual([waited.data.output, 'conflict'])

    const slow = await box.start(
      'echo x >> b.txt; echo ready; until [ -s dir/c -a $(wc -c < dir/c) -gt 2 ]; do sleep 0.1; done',
      {writable: true},
    )
    await eventually(async () => expect((await box.job(slow, 'read')).data.output).toBe('ready\n'))
    box.write({'b.txt': 'mine\n', 'dir/c': 'go on\n'})
    await box.job(slow, 'wait')
    expect([(await box.job(slow, 'apply')).error.code, box.read('b.txt')]).toEqual(['conflict', 'mine\n'])
  })

  test('a file that the user renames while the command runs does not come back', async () => {
    const box = withJobs(repository(FILES))
    const id = await box.start('echo x >> b.txt; echo ready; until [ $(wc -c < dir/c) -gt 2 ]; do sleep 0.1; done', {
      writable: true,
    })
    await eventually(async () => expect((await box.job(id, 'read')).data.output).toBe('ready\n'))
    renameSync(box.path('b.txt'), box.path('mine.txt'))
    box.write({'dir/c': 'go on\n'})
    await box.job(id, 'wait')
    expect(await box.text('shell_job')).toContain('exit status 0, not applied')
    expect([(await box.job(id, 'apply')).error.code, existsSync(box.path('b.txt'))]).toEqual(['conflict', false])
  })

  test.each([
    'mv nested other',
    'rm -rf nested; true',
    'mv nested other 2>/dev/null; true',
    'mv config other 2>/dev/null; true',
    'mv keys other',
    'rm -r config',
  ])('%s does not tear apart a folder with a repository or a secret', async (command) => {
    const box = project().write({
      'nested/a': 'a',
      'keys/deploy': privateKey('canary'),
      'config/.env': 'canary',
      'config/a': 'a',
    })
    box.git('init', 'nested')
    const before = box.snapshot()
    const {warnings} = await write(box, command)
    expect([box.snapshot(), warnings]).toEqual([
      before,
      expect.arrayContaining([expect.stringMatching(/^Nothing was changed.*move_file/)]),
    ])
    expect(warnings.join()).not.toContain('git_commit')
  })

  test('the answer tells of a move out of the project, and of the empty copy of a secret', async () => {
    const box = project().write({'keys/deploy': privateKey('canary')})
    expect((await write(box, 'mv a.txt /tmp/')).warnings).toContainEqual(
      expect.stringMatching(/\/tmp\/.*counts as removed/),
    )
    expect((await write(box, 'cp -r keys copy')).warnings).toContainEqual(
      expect.stringContaining('copy is empty: copy/deploy'),
    )
    box.write({'keys/readme': ''})
    expect((await write(box, 'rm -rf keys 2>/dev/null; true')).warnings).toContainEqual(
      expect.stringContaining('stays: keys/deploy'),
    )
    expect((await write(box, 'chmod 0 b.txt')).error.message).toContain('could not read b.txt')
  })

  test('neither caches nor a folder that the user has built again keep a source from being restored', async () => {
    const box = project({}, {'.gitignore': 'dist/\n__pycache__/\n'})
    const command = `echo x > a.txt; mkdir dist dir/__pycache__ .pytest_cache; echo '*' > .pytest_cache/.gitignore
      echo 1 | tee dist/{1..20} dir/__pycache__/c.pyc .pytest_cache/ids`
    const {data} = await write(box, command)
    expect([data.files.map(({path}) => path).sort(), data.added]).toEqual([
      ['.pytest_cache', 'a.txt', 'dir/__pycache__', 'dist'],
      1,
    ])
    box.write({'dist/1': 'built again\n', 'dir/__pycache__/c.pyc': 'again'})
    expect((await box.call('undo_change')).warnings).toEqual([
      expect.stringContaining('left out: dir/__pycache__, dist'),
    ])
    expect([box.read('a.txt'), box.read('dist/1'), box.read('dist/2')]).toEqual(['one\n', 'built again\n', '1\n'])

    await write(box, 'echo x > a.txt; rm -r dist; mkdir -p new/__pycache__; touch new/a.py new/__pycache__/a.pyc')
    box.write({'new/__pycache__/a.pyc': 'again'})
    await box.data('undo_change')
    await write(box, 'echo x > a.txt; rm -r dist')
    box.write({'dist/1': 'after a clean\n'})
    await box.data('undo_change')
    expect([box.read('a.txt'), box.read('dist/1'), existsSync(box.path('new/a.py'))]).toEqual([
      'one\n',
      'after a clean\n',
      false,
    ])
  })

  test('what is moved into a cache arrives there', async () => {
    const box = project({}, {'.gitignore': '.cache/\n'}).write({'.cache/old': 'old'})
    const before = box.snapshot()
    await write(box, 'mv a.txt dir .cache/; mv .cache/old .cache/new')
    expect(['a.txt', 'dir/c', 'new'].map((name) => box.read(`.cache/${name}`))).toEqual(['one\n', 'c\n', 'old'])
    await box.data('undo_change')
    expect(box.snapshot()).toEqual(before)
  })

  test('apply is held to the rules for run_shell_command', async () => {
    const box = withJobs(repository(FILES), {permissions: {deny: [{tool: 'run_shell_command', path: 'closed'}]}})
    const id = await box.start('touch closed', {writable: true})
    await box.job(id, 'wait')
    expect([(await box.job(id, 'apply')).error.code, existsSync(box.path('closed'))]).toEqual(['denied', false])
  })

  test('node_modules goes unasked with the hooks of its packages, and the answer shows the step', async () => {
    const box = project().write({'node_modules/a/.husky/pre-commit': ''})
    const text = await box.text('run_shell_command', {command: 'rm -r node_modules', writable: true}, inMode('apply'))
    expect(text).toMatch(/written as change.*\nmove node_modules .* to the trash\n/)
  })

  test('an unsaved buffer gets the change, and keeps what was typed', async () => {
    const box = project({}, {'a.txt': 'one\n\n\n\n'})
    const user = await liveEmacs(box)
    await user.type('a.txt', 'typed\n')
    await write(box, 'sed -i s/one/two/ a.txt')
    expect([await user.textOf('a.txt'), box.read('a.txt')]).toEqual(['two\n\n\n\ntyped\n', 'one\n\n\n\n'])
  })

  test('Emacs brings its question up to date without a second run', async () => {
    const box = project()
    const call = `(gtools-call "run_shell_command" '((command . ${lisp(RANDOM)}) (writable . t)) (lambda (text) (setq answer text)))`
    const user = await liveEmacs(
      box,
      `(setq gtools-program ${lisp(BIN)} answer nil) (require 'gtools-test-support) (switch-to-buffer "chat") ${call}`,
    )
    const question = () =>
      eventually(() => user('(gtools--asked-request) (with-current-buffer "*gtools approval*" (buffer-string))'))
    const shown = await question()
    await user('(cl-incf gtools--change-count) (gtools--advance-queue) nil')
    expect(await question()).toBe(shown)
    await user(
      "(gtools--run-request (gtools--asked-request) (alist-get 'token (gtools--request-question (gtools--asked-request)))) nil",
    )
    await eventually(async () => expect(await user('answer')).toContain('written as change'))
    expect(shown).toContain(`+${box.read('a.txt')}`)
    expect((await box.data('shell_job', {}, {env: {GTOOLS_CONVERSATION: ''}})).total).toBe(1)
  })
})
