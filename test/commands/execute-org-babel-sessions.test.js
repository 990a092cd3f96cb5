import {existsSync, readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {PNG} from 'pngjs'
import {expect, test} from 'vitest'
import {BABEL, babelChat, batchProcesses, LANGUAGES, src, verdicts} from '../support/babel.js'
import {eventually, lisp, liveEmacs} from '../support/emacs.js'
import {STALL, stopStalled} from '../support/git-writes.js'
import {mcpClient} from '../support/mcp-client.js'
import {BIN} from '../support/sandbox.js'

const NORMAL = {flags: ['--permission-mode', 'normal']}

const python = (body, name) => src('python :python python3 :session :results output', body, name)
const bash = (body, name) => src('bash :session s :results output', body, name)
const outputs = ({data}) => data.blocks.map(({output}) => output.trim())
const fileAppears = (box, name) => eventually(() => expect(existsSync(box.path(name))).toBe(true))

const leavesNothing = (box) =>
  eventually(() => {
    expect(batchProcesses(box)).toEqual([])
    expect(readdirSync(box.base).filter((name) => /^(gtools-session-|Rtmp)/.test(name))).toEqual([])
  })

/** The answer for a block whose deadline comes as soon as it has run `STALL`, or has made the file that that makes. */
const meetDeadline = (box, block) => stopStalled(box, [BABEL, '--path', 'a.org', '--block', `${block}`], 'deadline')

function daemonOf(box) {
  const folder = join(box.base, 'state/gtools/babel-sessions')
  return JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8')).keeper.pid
}

test('a plot is kept in a variable, and a later call changes its theme', async () => {
  const plot = (file, code) => src(`R :session :results output graphics file :file ${file}`, code)
  const first = 'cat("x", file = "runs", append = TRUE)\nlibrary(ggplot2)'
  const box = babelChat([
    plot('iris.png', `${first}\nm <- ggplot(iris, aes(Sepal.Length, Petal.Length)) + geom_point()\nm`),
  ])
  expect((await box.runBlock(1, NORMAL)).error.details.preview).toContain('The R session "R" starts anew')
  expect(verdicts(await box.runBlock(1))).toEqual(['ok'])

  box.write({'a.org': box.read('a.org') + plot('dark.png', 'm <- m + theme_dark()\nm')})
  const {preview, token} = (await box.runBlock(2, NORMAL)).error.details
  expect(preview).toContain('The R session "R" goes on from earlier calls')
  const text = await box.text(BABEL, {path: 'a.org', block: 2}, {flags: [...NORMAL.flags, '--approve', token]})
  expect(text).toMatch(/block 2 \(R\): ok, wrote dark.png.*went on from earlier calls.*Images: dark.png/s)
  expect(box.read('dark.png', 'latin1')).toMatch(/^\x89PNG/)
  expect(box.read('dark.png', 'latin1')).not.toBe(box.read('iris.png', 'latin1'))
  expect([box.read('runs'), box.read('a.org').match(/\[\[.*/g)]).toEqual([
    'x',
    ['[[file:iris.png]]', '[[file:dark.png]]'],
  ])

  expect((await box.call('daemon_stop')).summary).toContain('1 Babel session')
  await leavesNothing(box)
})

test.each([
  ['R', 'x <- 21', 'cat(x * 2)'],
  ['python :python python3', 'x = 21', 'print(x * 2)'],
  ['sh', 'x=21', 'test $x && echo $((x * 2))'],
])('a session of %s lasts for its chat, and no other has it', async (language, ...blocks) => {
  const box = babelChat(blocks.map((code) => src(`${language} :session :results output`, code)))
  expect((await box.runBlock(1)).data.sessions).toMatchObject([{continued: false, kept: true, lost: null}])
  expect((await box.runBlock(2, {env: {GTOOLS_CONVERSATION: 'other'}})).data.blocks[0].status).toBe('failed')
  const answer = await box.runBlock(2)
  expect([outputs(answer), answer.data.sessions[0].continued, answer.warnings]).toEqual([['42'], true, []])
})

test('an MCP client has a conversation of its own, and gets each plot', async () => {
  const plot = (code) => src('R :session :results graphics file :file a.png', code)
  const box = babelChat([plot('m <- ggplot2::qplot(iris$Sepal.Length); m'), plot('m + ggplot2::theme_dark()')])
  delete box.env.GTOOLS_CONVERSATION
  const draw = async (client, block) =>
    (await client.callTool({name: BABEL, arguments: {path: 'a.org', block}})).content.slice(1)
  const connect = () => mcpClient(box, {flags: ['--permission-mode', 'yolo']})
  const client = await connect()
  const [first, second] = [await draw(client, '1'), await draw(client, '2')]
  expect(second).toEqual([{type: 'image', mimeType: 'image/png', data: box.read('a.png', 'base64')}])
  expect(first).toEqual([{type: 'image', mimeType: 'image/png', data: expect.not.stringContaining(second[0].data)}])
  expect(await draw(await connect(), '2')).toEqual([])
})

test('without a conversation a session lasts for the call, and the answer says so', async () => {
  const box = babelChat([python('x = 21'), python('print(x * 2)')])
  delete box.env.GTOOLS_CONVERSATION
  const answer = await box.runBlock()
  expect([outputs(answer), answer.warnings]).toEqual([['', '42'], [expect.stringContaining('end with this call')]])
  await leavesNothing(box)
  expect((await box.runBlock(2)).data.blocks[0].stderr).toContain('NameError')
})

test('values, variables and calls work in a session, and no result is taken for Lisp', async () => {
  const box = babelChat([
    '#+name: rows\n| a | b |\n|---+---|\n| 1 | é |\n\n',
    src('R :session :var t=rows :colnames yes', 'closeAllConnections()\nt$a <- t$a + 1\nt', 'more'),
    src('python :python python3 :session :var t=more', 'text = """x\ny"""\n[t[0][0], len(text)]', 'pair'),
    src('python :python python3 :session', '\'(write-region "" nil "evaluated")\''),
    src('bash :session :var p=pair', 'declare -p p'),
    '#+call: more()\n',
  ])
  const answer = await box.runBlock()
  expect(verdicts(answer)).toEqual(Array(5).fill('ok'))
  expect(box.read('a.org')).toContain('#+RESULTS: more\n| a | b |\n|---+---|\n| 2 | é |\n')
  expect(outputs(answer)[3]).toContain('[0]="2" [1]="3"')
  expect(existsSync(box.path('evaluated'))).toBe(false)
})

test.each([
  ['its chat was stopped', (box) => box.data('stop_jobs')],
  ['the daemon ended or was upgraded', (box) => box.data('daemon_stop')],
  ['the daemon ended or was upgraded', (box) => process.kill(daemonOf(box), 'SIGKILL')],
  ['its interpreter exited or crashed', (box) => process.kill(Number(box.read('pid')), 'SIGKILL')],
  [
    'it was idle for too long',
    (box) =>
      box
        .configure({babel: {idle_minutes: 0.001}})
        .runBlock(2)
        .then(() => box.configure({})),
  ],
])('a session is lost as %s, leaves nothing, and names what to run again (%#)', async (reason, lose) => {
  const start =
    'import os, subprocess\nsubprocess.Popen(["setsid", "sleep", "600"])\nopen("pid", "w").write(str(os.getpid()))'
  const box = babelChat([python(start, 'start'), python('x = 21'), python('print(x * 2)')])
  for (const block of [1, 2]) await box.runBlock(block)
  await lose(box)
  await leavesNothing(box)

  box.write({'a.org': src('sh', 'true') + box.read('a.org')})
  const {data, warnings} = await box.runBlock(4)
  expect(data.blocks[0].stderr).toContain('NameError')
  expect(warnings).toEqual([expect.stringMatching(`was lost, as ${reason}.*run again: block 2 start, block 3\\.`)])
  await box.runBlock(3)
  const mended = await box.runBlock(4)
  expect([outputs(mended), mended.warnings]).toEqual([['42'], []])
})

test('the notice of a loss gives the order in which blocks ran, and names those that failed', async () => {
  const box = babelChat([bash('d=3; false'), bash('m=$((d * 2))'), bash('d=1'), bash('echo $m')])
  for (const block of [1, 2, 3, 2]) await box.runBlock(block)
  await box.data('stop_jobs')
  expect((await box.runBlock(2)).warnings).toEqual([
    expect.stringMatching(
      /again: block 1 \(which failed, and may have run in part\), block 2, block 3\. Some ran more.* was 1, 2, 3, 2\.$/,
    ),
  ])
})

test('a cached block runs for a new session when it alone is asked for, as the answer says', async () => {
  const box = babelChat([src('bash :session s :cache yes', 'x=42; echo set'), bash('echo $x')])
  await box.runBlock()
  box.env.GTOOLS_CONVERSATION = 'other'
  expect(verdicts(await box.runBlock())[0]).toMatch(/^skipped: .*its session has not run it. Pass it as block/)
  expect([outputs(await box.runBlock(1)), outputs(await box.runBlock(2))]).toEqual([['set'], ['42']])
})

test('a run does not go on in an empty session once its own is stopped', async () => {
  const box = babelChat([bash('touch started; sleep 600'), bash('touch after'), src('sh', 'true')])
  const running = box.runBlock()
  await fileAppears(box, 'started')
  await box.data('stop_jobs')
  expect(verdicts(await running).slice(1)).toEqual(['skipped: Its session has ended during this run', 'ok'])
  expect([existsSync(box.path('after')), box.read('a.org').match(/FAILED/g)]).toEqual([false, ['FAILED']])
  await leavesNothing(box)
})

test('R names the call that has failed or warned, as it does by itself', async () => {
  const blocks = ['f <- function(x) log(x)\nf("a")', 'warning("mind"); f(-1); stop("plain")', 'f(']
  const {data} = await babelChat(blocks.map((code) => src('R :session :results output', code))).runBlock()
  expect(data.blocks.map(({stderr}) => stderr)).toEqual([
    'Error in log(x): non-numeric argument to mathematical function\n',
    'Warning: mind\nWarning in log(x): NaNs produced\nError: plain\n',
    expect.stringMatching(/^Error: .*unexpected end of input/),
  ])
})

test.each([
  ['R', 'setwd("sub")', 'file.copy("../dot", "a.png")'],
  ['python :python python3', 'import os; os.chdir("sub")', 'import shutil; shutil.copy("../dot", "a.png")'],
  ['bash', 'cd sub', 'cp ../dot a.png'],
])('the answer says where a session of %s is, and finds its images there', async (language, ...blocks) => {
  const dot = PNG.sync.write(new PNG({width: 1, height: 1}))
  const box = babelChat(
    blocks.map((code) => src(`${language} :session :results output`, code)),
    {sub: null, dot},
  )
  expect(await box.text(BABEL, {path: 'a.org'})).toContain('Its working directory is sub.\nImages: sub/a.png\n')
})

test('a plot with nothing on it is a failure', async () => {
  const box = babelChat([src('R :session :results output graphics file :file a.png', 'plot.new()')])
  const answer = await box.runBlock()
  expect([verdicts(answer), answer.data.images]).toEqual([['failed: Its file a.png is blank'], []])
})

test('a cached block runs again for a session that has lost it', async () => {
  const box = babelChat([src('bash :session s :cache yes', 'x=42; echo set'), bash('echo $x')])
  await box.runBlock()
  expect(verdicts(await box.runBlock(1))).toEqual(['skipped: Its cached result is current'])
  await box.data('stop_jobs')
  const answer = await box.runBlock()
  expect([outputs(answer), answer.data.sessions[0].run_again]).toEqual([['set', '42'], []])
})

test('a block does not run twice if the daemon dies under it', async () => {
  const box = babelChat([bash('x=1'), bash('echo once >> runs; sleep 600')])
  const running = box.runBlock()
  await fileAppears(box, 'runs')
  process.kill(daemonOf(box), 'SIGKILL')
  const answer = await running
  expect(verdicts(answer)).toEqual(['ok', expect.stringMatching(/^failed: The daemon ended/)])
  expect([box.read('runs'), answer.data.sessions[0]]).toMatchObject(['once\n', {kept: false, run_again: [{number: 1}]}])
  await leavesNothing(box)
})

test.each([
  ['R', 'x <- 42', 'cat("so far\\n"); invisible(file.create("../stalled")); repeat {}', 'cat(x)'],
  ['python :python python3', 'x = 42', 'print("so far"); open("../stalled", "w")\nwhile True: pass', 'print(x)'],
  ['R', 'x <- 42', `system2("echo", "so far"); system('${STALL}'); x <- 1`, 'cat(x)'],
  ['python :python python3', 'x = 42', `import os; print("so far"); os.system('${STALL}'); x = 1`, 'print(x)'],
  ['bash', 'x=42', `slow() { ${STALL}; x=1; }; echo so far; slow; x=2`, 'echo $x'],
  ['bash', 'x=42', `f() { ${STALL}; }; g() { f || x=1; x=2; }; echo so far; if g; then :; fi\nx=3`, 'echo $x'],
  ['zsh', 'x=42', `slow() { ${STALL}; x=1; }; echo so far; slow; x=2`, 'echo $x'],
  ['zsh', 'x=42', `f() { ${STALL}; }; g() { f || x=1; x=2; }; echo so far; if g; then :; fi\nx=3`, 'echo $x'],
])('the deadline interrupts a block of %s, and its session goes on (%#)', async (language, ...blocks) => {
  const box = babelChat(blocks.map((code) => src(`${language} :session :results output`, code)))
  await box.runBlock(1)
  const answer = await meetDeadline(box, 2)
  expect(verdicts(answer)).toEqual([
    expect.stringMatching(/^failed: It was interrupted at the deadline, and its session is kept/),
  ])
  expect([outputs(answer), outputs(await box.runBlock(3))]).toEqual([['so far'], ['42']])
})

test.each([
  [
    'python :python python3',
    'import time\ntry: open("../stalled", "w"); time.sleep(600)\nexcept KeyboardInterrupt: pass',
    'went on to its end',
  ],
  ['dash', `f() { ${STALL}; }; f || touch after`, 'which has ended its session'],
])('the answer says what else an interrupt has led to in %s', async (language, code, sequel) => {
  const box = babelChat(['x=1', code].map((body) => src(`${language} :session :results output`, body)))
  await box.runBlock(1)
  expect(verdicts(await meetDeadline(box, 2))).toEqual([expect.stringContaining(sequel)])
  expect(existsSync(box.path('after'))).toBe(false)
})

test('a block that ignores the interrupt takes its session with it', async () => {
  const deaf = 'import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nprint("so far")\ntime.sleep(600)'
  const box = babelChat([python('x = 1'), python(deaf)])
  await box.runBlock(1)
  const answer = await box.runBlock(2, {flags: ['--timeout', '15']})
  expect(verdicts(answer)).toEqual([expect.stringContaining('so its session was ended')])
  expect([outputs(answer), answer.warnings]).toEqual([
    ['so far'],
    [expect.stringMatching(/has ended.*again: block 1\.$/)],
  ])
  await leavesNothing(box)
})

test('a call that is killed interrupts its block, and another that waits has its turn', async () => {
  const box = babelChat([bash('x=42; touch started; sleep 600; x=1'), bash('echo $x')])
  const first = box.spawn([BABEL, '--path', 'a.org', '--block', '1'])
  await fileAppears(box, 'started')
  const waiting = box.runBlock(2)
  const late = await box.runBlock(2, {flags: ['--timeout', '15']})
  expect(verdicts(late)).toEqual([expect.stringMatching(/^failed: It (did not start.*another call|was ended at)/)])
  first.kill('SIGKILL')
  expect(outputs(await waiting)).toEqual(['42'])
})

test('a session stays in the folder of a :dir until a block names another', async () => {
  const where = (header) => src(`bash :session :results output ${header}`, 'basename "$PWD"')
  const box = babelChat([':dir sub', '', ':dir absent', ':dir .'].map(where), {sub: null})
  const answer = await box.runBlock()
  expect([outputs(answer), verdicts(answer)[2]]).toEqual([
    ['sub', 'sub', '', 'project'],
    expect.stringContaining('could not move'),
  ])
})

test.each(['sh', 'bash'])('a failing command in a session of %s is a failure', async (shell) => {
  const box = babelChat(
    [
      'x=kept; if false; then :; fi; false || echo handled',
      'echo out; echo err >&2; (exit 3)',
      '(exit 4); echo after',
      'set -e; f() { (exit 5); echo never; }; f; echo never',
      'if then',
      'cat; echo $x',
      'g() { false; nosuchcommand; echo end; }; g',
      'echo bye; exit 6',
      'echo "[$x]"',
    ].map((code) => src(`${shell} :session s :results output`, code)),
  )
  const {data, warnings} = await box.runBlock()
  expect(data.blocks).toMatchObject([
    {status: 'ok', output: 'handled\n', exit_status: 0},
    {status: 'failed', output: 'out\n', stderr: 'err\n', exit_status: 3},
    {status: 'failed', output: 'after\n', exit_status: 4, reason: expect.stringContaining('the block went on')},
    {status: 'failed', output: '', exit_status: 5},
    {status: 'failed', stderr: expect.stringContaining('syntax error')},
    {status: 'ok', output: 'kept\n'},
    {status: 'failed', output: 'end\n', exit_status: 127},
    {status: 'failed', output: 'bye\n', exit_status: 6, reason: 'Exit status 6, which has ended its session'},
    {status: 'skipped'},
  ])
  expect(warnings).toEqual([expect.stringMatching(/exited or crashed.*again: block 1, block 2 \(which failed/)])
  expect(box.read('a.org')).toContain('the block went on\n: after\n: This failed: ( exit 4 )\n')
})

test('a failing command in a session of zsh is a failure, also within a function', async () => {
  const blocks = [
    '(exit 4); echo after',
    'set -e; f() { (exit 5); echo never; }; f; echo never',
    'g() { false; :; }; g',
  ]
  const {data} = await babelChat(blocks.map((code) => src('zsh :session :results output', code))).runBlock()
  expect(data.blocks).toMatchObject([
    {status: 'failed', output: 'after\n', exit_status: 4},
    {status: 'failed', output: '', exit_status: 5},
    {status: 'failed', exit_status: 1},
  ])
})

test('a failure after an interrupt is not put down to the wrong command', async () => {
  const box = babelChat(['x=1', ': > ../stalled; while :; do :; done', 'false; true'].map((code) => bash(code)))
  await box.runBlock(1)
  await meetDeadline(box, 2)
  const [block] = (await box.runBlock(3)).data.blocks
  expect([block.status, block.stderr]).toEqual(['failed', expect.stringMatching(/^(This failed: false\n)?$/)])
})

test('a shell that cannot tell of every failure says so, and so does an interpreter that does not start', async () => {
  const box = babelChat([src('dash :session', 'false; true'), src('python :python absent-python :session', '1')])
  const answer = await box.runBlock()
  expect(verdicts(answer)).toEqual([
    'ok: This shell tells only the status of the last command',
    'failed: Its session could not be started with absent-python',
  ])
  expect([answer.data.blocks[1].stderr, answer.warnings]).toEqual([expect.stringContaining('not found'), []])
})

test('two files share a session, each in its own folder, and a change of interpreter is told', async () => {
  const where = 'import os; print(os.path.basename(os.getcwd()), x)'
  const box = babelChat([python('import os; x = 1; os.chdir("data")'), python(where)], {
    data: null,
    "it's/b.org": src('python :python "python3 -B" :session :results output', where),
  })
  expect(outputs(await box.runBlock())).toEqual(['', 'data 1'])
  const other = await box.call(BABEL, {path: "it's/b.org"})
  expect([outputs(other), other.warnings]).toEqual([["it's 1"], [expect.stringMatching(/goes on with \S*python3,/)]])
  expect(outputs(await box.runBlock(2))).toEqual(['project 1'])
  await box.data('stop_jobs')
  expect((await box.runBlock(2)).warnings).toEqual([
    expect.stringContaining("block 1, block 2, block 1 in it's/b.org."),
  ])
})

test('the session that was used longest ago makes room', async () => {
  const box = babelChat(['a', 'b', 'c'].map((name) => src(`sh :session ${name}`, 'true')))
  box.configure({babel: {max_sessions: 2}})
  const {data} = await box.runBlock()
  expect(data.sessions.map(({kept, lost}) => lost ?? kept)).toEqual(['a newer session took its place', true, true])
})

test.each(['(gtools-stop)', '(kill-buffer)'])('%s in a chat ends its sessions, and no others', async (stop) => {
  const box = babelChat([bash('echo $$ > pid')])
  await box.runBlock()
  const others = batchProcesses(box)
  const user = await liveEmacs(box, `${LANGUAGES} (setq gtools-program ${lisp(BIN)} gtools-permission-mode 'yolo)`)
  const inChat = (form) => user(`(with-current-buffer (get-buffer-create "chat") ${form})`)
  expect(await inChat(`(gtools-call-and-wait "${BABEL}" '((path . "a.org")))`)).toContain('is kept for later calls')
  expect(batchProcesses(box).length).toBe(2 * others.length)
  await inChat(`${stop} nil`)
  await eventually(() => expect(batchProcesses(box)).toEqual(others))
})
