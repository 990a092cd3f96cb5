// A coding job from its failing test to its commit, through the real gptel, which streams.
import {describe, expect, test} from 'vitest'
import {GPTEL_DIR, inEmacs} from '../support/gptel.js'
import {CAN_OVERLAY, repository} from '../support/sandbox.js'
import {scriptedModel} from '../support/scripted-model.js'
import {withJobs} from '../support/shell-calls.js'

const FILES = {
  '.gitignore': '__pycache__/\n',
  'greet.py': 'def greet():\n    return "helo"\n',
  'test_greet.py': 'import greet\nassert greet.greet() == "hello"\nprint("passed")\n',
}
const run = (command, more) => ['run_shell_command', {command, ...more}]

function chat(box, model, forms) {
  const form = `(progn (setq round-trip-streams t) (round-trip-backend 'openai) (gtools) (gtools-set-permission-mode 'apply)
    (round-trip-send "Go") ${forms})`
  return inEmacs(box, form, {MODEL_HOST: model.host})
}

describe.skipIf(!GPTEL_DIR || !CAN_OVERLAY)('a model', () => {
  test('mends a failing test and commits, and the user takes all of it back', async () => {
    const box = withJobs(repository(FILES))
    box.git('config', 'user.name', 'Test Author')
    box.git('config', 'user.email', 'author@example.com')
    const before = [box.snapshot(), box.git('rev-parse', 'HEAD')]
    const model = await scriptedModel([
      [run('python3 test_greet.py')],
      [['replace_in_files', {pattern: 'helo', replacement: 'hello'}], run('python3 test_greet.py')],
      [run('chmod +x greet.py', {writable: true}), ['git_commit', {message: 'Greet well', files: ['greet.py']}]],
      [run('git status --short; git show --format=%s --summary')],
    ])
    const undo = `(cl-letf (((symbol-function 'y-or-n-p) #'always)) (gtools-undo-chat))
      (gtools-test-wait (lambda () (not (file-executable-p "greet.py")))) (round-trip-settle)`
    await chat(box, model, undo)
    expect(model.results()).toEqual([
      expect.stringMatching(/^failed with exit status 1.*AssertionError/s),
      expect.stringContaining('written as change'),
      expect.stringMatching(/^exit status 0.*\npassed\n/),
      expect.stringContaining('from 644 to 755'),
      expect.stringContaining('Greet well'),
      expect.stringMatching(/^exit status 0.*\nGreet well\n\n mode change 100644 => 100755 greet.py\n$/),
    ])
    expect([box.snapshot(), box.git('rev-parse', 'HEAD'), box.git('status', '--short')]).toEqual([...before, ''])
  })

  test('loses its job when the user aborts', async () => {
    const box = withJobs(repository(FILES))
    const model = await scriptedModel([[run('sleep 600', {background: true})]])
    const hasStopped = '(string-search "stopped" (gtools-call-and-wait "shell_job" nil))'
    await chat(
      box,
      model,
      `(should-not ${hasStopped}) (gptel-abort (current-buffer)) (gtools-test-wait (lambda () ${hasStopped}))`,
    )
    expect(model.results()).toEqual([expect.stringMatching(/^started as job-/)])
  })
})
