// Nothing that a call starts outlives a gtools that is killed.
import {readdirSync} from 'node:fs'
import {join} from 'node:path'
import {expect, onTestFinished, test} from 'vitest'
import {isRunning, kill, startTimeOf} from '../../../src/base/process/liveness.ts'
import {runtimeFolder, scratchFolder} from '../../../src/base/scratch.ts'
import {eventually, withEmacsOnPath} from '../../support/emacs.js'
import {sandbox} from '../../support/sandbox.js'

/** Waits for the processes that write their ids to these files. It returns a function that names those still running. */
async function awaitProcesses(box, files) {
  await eventually(() => expect(files.filter((file) => !box.read(file).endsWith('\n'))).toEqual([]))
  const processes = files.map((file) => ({file, pid: Number(box.read(file))}))
  const startTimes = processes.map(({pid}) => startTimeOf(pid))
  const running = () => processes.filter(({pid}, index) => isRunning(pid, startTimes[index]))
  onTestFinished(() => {
    for (const {pid} of running()) kill(pid)
  })
  return () => running().map(({file}) => file)
}

const temporaryFiles = (box) => [
  ...readdirSync(runtimeFolder(box.env)),
  ...readdirSync(box.base).filter((name) => !/^(home|outside|state|emacs-bin|gtools-\d+)$/.test(name)),
]

const withBlock = (body) => withEmacsOnPath(sandbox({'a.org': `#+begin_src sh\n${body}\n#+end_src\n`}))

test('a Babel block ends with its children, and its scratch folder goes', async () => {
  const box = withBlock(`setsid sleep 600 & echo $! > detached
    env -i setsid sleep 600 & echo $! > unmarked
    (setsid sleep 600 & echo $! > orphan)
    echo $$ > shell; trap '' HUP TERM; sleep 600`)
  const call = box.spawn(['execute_org_babel_buffer', '--path', 'a.org'])
  const running = await awaitProcesses(box, ['detached', 'unmarked', 'orphan', 'shell'])
  expect(temporaryFiles(box)).toEqual([expect.stringMatching(/^scratch-/)])
  call.kill('SIGKILL')
  await eventually(() => expect([running(), temporaryFiles(box)]).toEqual([[], []]))
})

test('what a finished block leaves running on purpose goes on', async () => {
  const box = withBlock('nohup sleep 600 >/dev/null 2>&1 & echo $! > server')
  await box.data('execute_org_babel_buffer', {path: 'a.org'})
  const running = await awaitProcesses(box, ['server'])
  expect([running(), temporaryFiles(box)]).toEqual([['server'], []])
})

test.each([
  ['git', ['git_status']],
  ['rg', ['search_in_files', '--input', '{"pattern":"x"}']],
  ['emacs', ['search_emacs_help', '--input', '{"query":"car"}']],
  ['maim', ['take_screenshot', '--mode', 'region']],
])('a %s that stalls ends with its children', async (program, argv) => {
  const box = sandbox()
  // The watchdog of a quick program starts a little later, and is then the sibling with that name.
  box.script(
    `../bin/${program}`,
    `cd ${box.project}; [ "$1" = config ] && exit
    until grep -qs 'gtools-watchdo[g]' $(sed 's|[0-9][0-9]*|/proc/&/cmdline|g' /proc/$PPID/task/$PPID/children); do
      sleep 0.05
    done
    sleep 600 & echo $! > child; echo $$ > program; wait`,
  )
  const call = box.spawn(argv, {env: {PATH: `${box.path('../bin')}:${box.env.PATH}`, DISPLAY: ':stand-in'}})
  const running = await awaitProcesses(box, ['child', 'program'])
  call.kill('SIGKILL')
  await eventually(() => expect(running()).toEqual([]))
})

test('a new scratch folder clears away those whose gtools is dead, and no other', () => {
  const box = sandbox()
  const parent = runtimeFolder(box.env)
  const kept = [`scratch-${process.ppid}-living`, 'emacs-99999999']
  for (const name of [...kept, 'scratch-99999999-dead']) box.write({[join(parent, name, 'file')]: ''})
  const call = new AbortController()
  scratchFolder({env: box.env, signal: call.signal})
  call.abort()
  expect(readdirSync(parent).sort()).toEqual(kept.sort())
})
