import {execFileSync, spawnSync} from 'node:child_process'
import {cpSync, statSync} from 'node:fs'
import {join} from 'node:path'
import {expect, test} from 'vitest'
import {eventually, lisp, liveEmacs} from '../support/emacs.js'
import {IS_QUICK} from '../support/quick.js'
import {BIN, PROJECT, sandbox} from '../support/sandbox.js'

const PLAN = {title: '../Approved: apply', plan: '1. Do it\n# Local Variables:\n# eval: (kill-emacs)\n# End:'}
const IN_PLAN = {flags: ['--permission-mode', 'plan']}

const press = (key, reason = '') =>
  `(cl-letf (((symbol-function 'read-string) (lambda (_) ${lisp(reason)}))) (call-interactively (key-binding (kbd "${key}"))))`

/** An Emacs whose user has gone to a plan. The envelope will be the text of the buffer `chat`. */
async function emacsAtPlan(box, {lispFolder, afterLoading} = {}) {
  const setup = `(setq-default gtools-permission-mode 'plan gtools-format 'json gtools-program ${lisp(BIN)})`
  const user = await liveEmacs(box, setup, {lispFolder})
  afterLoading?.()
  await user.make('chat', '', `(gtools-call "present_plan" '((title . "T") (plan . "1. Greet")) #'insert)`)
  await eventually(() => user.textOf('*gtools plan*'))
  await user('(gtools-review) nil')
  const inPlan = (forms) => user(`(with-current-buffer "*gtools plan*" ${forms}) nil`)
  return {user, inPlan, envelope: () => eventually(async () => JSON.parse(await user.textOf('chat')))}
}

const ADD_STEP = `${press('e')} (goto-char (point-max)) (insert "2. Tëst\n")`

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
  await user(`(gtools-review) ${key ? press(key) : '(kill-buffer)'} nil`)
  await eventually(async () =>
    expect(await user.textOf('chat')).toContain(mode === 'plan' ? 'draft' : `for ${mode} mode`),
  )
  expect(
    await user(
      `(vector (buffer-local-value 'gtools-permission-mode (get-buffer "chat")) (default-value 'gtools-permission-mode))`,
    ),
  ).toEqual([mode, 'plan'])
})

test('the model and the saved file get the plan as the user has edited it', async () => {
  const box = sandbox()
  const {inPlan, envelope} = await emacsAtPlan(box)
  await inPlan(`${ADD_STEP} ${press('C-c C-c')} ${press('a')}`)
  const {summary, data} = await envelope()
  const plan = '# T\n\n1. Greet\n2. Tëst\n'
  expect(summary).toBe('the plan T, as the user has edited it below, is approved, for apply mode. Carry it out')
  expect([data.edited_plan, box.read(data.path), statSync(data.path).mode & 0o777]).toEqual([plan, plan, 0o600])
})

test('the model gets the reason for a refusal', async () => {
  const {inPlan, envelope} = await emacsAtPlan(sandbox())
  await inPlan(press('n', 'test it too'))
  expect(await envelope()).toMatchObject({
    summary: 'the plan T is refused, and kept as a draft. Plan mode stays on. The user said: test it too',
    data: {status: 'draft', mode: 'plan', reason: 'test it too'},
  })
})

test('the edit of a plan that is withdrawn is kept', async () => {
  const {user, inPlan} = await emacsAtPlan(sandbox())
  await inPlan(`${ADD_STEP} (gtools-cancel t)`)
  expect(await eventually(() => user.textOf('*gtools unused edit*'))).toBe('# T\n\n1. Greet\n2. Tëst\n')
})

/** A shallow clone lacks the first release. */
const archive = !IS_QUICK && spawnSync('git', ['archive', '65bce4d', 'lisp'], {cwd: PROJECT})

test.skipIf(archive.status !== 0).each([
  ['stay', false],
  ['are replaced', true],
])("the first release's Lisp approves a plan, if its files %s", async (_, isReplaced) => {
  const box = sandbox()
  execFileSync('tar', ['-x', '-C', box.outside], {input: archive.stdout})
  const lispFolder = join(box.outside, 'lisp')
  const afterLoading = () => cpSync(join(PROJECT, 'lisp'), lispFolder, {recursive: true})
  const {inPlan, envelope} = await emacsAtPlan(box, {lispFolder, afterLoading: isReplaced ? afterLoading : undefined})
  await inPlan(press('y'))
  expect((await envelope()).data).toMatchObject({status: 'approved', mode: 'normal'})
})
