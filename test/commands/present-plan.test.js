import {statSync} from 'node:fs'
import {expect, test} from 'vitest'
import {eventually, liveEmacs} from '../support/emacs.js'
import {sandbox} from '../support/sandbox.js'

const PLAN = {title: '../Approved: apply', plan: '1. Do it\n# Local Variables:\n# eval: (kill-emacs)\n# End:'}
const IN_PLAN = {flags: ['--permission-mode', 'plan']}

test('it exists only in plan mode, and with nobody to ask is a saved draft', async () => {
  const box = sandbox()
  for (const flags of [[], ['--permission-mode', 'yolo']])
    expect((await box.error('present_plan', PLAN, {flags})).code).toBe('denied')
  const {data, warnings} = await box.call('present_plan', PLAN, {flags: [...IN_PLAN.flags, '--yes']})
  expect([data, warnings]).toMatchObject([{status: 'draft', mode: 'plan'}, [expect.stringContaining('Nobody')]])
  expect(data.path).toMatch(new RegExp(`^${box.base}/state/gtools/plans/[\\d-]+approved-apply\\.md$`))
  expect([box.read(data.path), statSync(data.path).mode & 0o777]).toEqual([`# ${PLAN.title}\n\n${PLAN.plan}\n`, 0o600])
})

test('at a terminal the user picks a number', async () => {
  expect(
    await sandbox().onTerminal('present-plan T --plan Steps --permission-mode plan --format text', {input: '3\n'}),
  ).toMatch(/Steps.*approved, for apply mode/s)
})

test.each([
  ['y', 'normal'],
  ['a', 'apply'],
  ['n', 'plan'],
  [null, 'plan'],
])('in Emacs, the key %s leaves its own chat in %s mode', async (key, mode) => {
  const box = sandbox()
  const user = await liveEmacs(box, "(setq-default gtools-permission-mode 'plan)")
  await user.make(
    'chat',
    '',
    `(gtools-call "present_plan" '((title . "T") (plan . ${JSON.stringify(PLAN.plan)})) #'insert)`,
  )
  await eventually(async () => expect(await user.textOf('*gtools plan*')).toContain(PLAN.plan))
  await user(`(gtools-review) ${key ? `(call-interactively (key-binding "${key}"))` : '(kill-buffer)'} nil`)
  await eventually(async () =>
    expect(await user.textOf('chat')).toContain(mode === 'plan' ? 'draft' : `for ${mode} mode`),
  )
  expect(
    await user(
      `(vector (buffer-local-value 'gtools-permission-mode (get-buffer "chat")) (default-value 'gtools-permission-mode))`,
    ),
  ).toEqual([mode, 'plan'])
})
