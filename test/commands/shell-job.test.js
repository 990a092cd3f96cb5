import {readdirSync, readFileSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {eventually, lisp, liveEmacs} from '../support/emacs.js'
import {BIN, CAN_OVERLAY, CAN_SANDBOX, repository, sandbox} from '../support/sandbox.js'
import {inMode, withJobs, withoutOverlays, withShell} from '../support/shell-calls.js'

let sleepers = 0

/** A command that hangs, and a count of its processes. */
function sleeper() {
  const seconds = `600.${process.pid}${sleepers++}`
  const commandLineOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8')
    } catch {
      return ''
    }
  }
  const count = () => readdirSync('/proc').filter((pid) => commandLineOf(pid) === `sleep\0${seconds}\0`).length
  return {
    command: `echo begun; setsid sleep ${seconds} & sleep ${seconds}`,
    hasProcesses: (expected) => eventually(() => expect(count()).toBe(expected)),
  }
}

test('it is off with the shell, and says what a call lacks', async () => {
  expect((await sandbox().error('shell_job')).hint).toContain('shell.enabled')
  const box = withShell(sandbox())
  expect((await box.call('shell_job')).summary).toBe('no jobs in this conversation')
  expect((await box.error('shell_job', {action: 'wait'})).code).toBe('invalid_input')
  expect((await box.error('shell_job', {id: '../../config'})).code).toBe('not_found')
})

describe.skipIf(!CAN_SANDBOX)('jobs', () => {
  test('the whole output of a command that was cut can be paged, byte for byte', async () => {
    const box = withShell(sandbox())
    const budget = {flags: ['--budget', '2000']}
    const {data, warnings} = await box.shell(
      'for i in $(seq 900); do echo "$i é😀"; done; printf "é%.0s" {1..3000}',
      {},
      budget,
    )
    expect(warnings).toContain(`shell_job with id ${data.job_id} pages the whole output.`)
    const pages = await box.pages('shell_job', {id: data.job_id}, budget)
    const whole = `${Array.from({length: 900}, (_, index) => `${index + 1} é😀\n`).join('')}${'é'.repeat(3000)}`
    expect([pages.map((page) => page.data.output).join(''), data.output_length]).toEqual([whole, whole.length])
    expect((await box.data('shell_job', {id: data.job_id, offset: 3}, budget)).output).toMatch(/^😀\n2 /)
    expect((await box.call('shell_job', {id: data.job_id, offset: 1e6})).summary).toContain('no output past byte')
  })

  test('past the cap, the start and the end are kept, and the gap is named', async () => {
    const box = withShell(sandbox())
    const {data, warnings} = await box.shell('yes 123456789 | head -c 30000000; echo last')
    expect([data.output_length, data.output.endsWith('last\n')]).toEqual([30_000_005, true])
    expect(warnings).toContainEqual(expect.stringContaining('up to 20.0 MB'))
    const {output} = await box.data('shell_job', {id: data.job_id, offset: 20_000_000}, {flags: ['--budget', '400000']})
    expect(output).toMatch(/\n\[\d+ characters are not kept, as the output is over 20.0 MB\]\n.*last\n$/s)
  })

  test('one in the background can be listed, read, waited for in vain and stopped, in any mode', async () => {
    const box = withJobs(sandbox())
    const {command, hasProcesses} = sleeper()
    const id = await box.start(command)
    await hasProcesses(2)
    await box.shell('true')
    expect(await box.text('shell_job', {}, inMode('plan'))).toMatch(
      new RegExp(`^2 jobs.*\n${id} still running, \\d+ s: echo`),
    )
    expect(await box.job(id, 'read')).toMatchObject({
      summary: expect.stringMatching(/^still running, bytes 0-6 of 6, later output starts at offset 6/),
      data: {running: true, output: 'begun\n'},
    })
    expect(await box.job(id, 'wait', {}, {flags: ['--timeout', '5']})).toMatchObject({
      data: {running: true},
      warnings: [expect.stringContaining('wait again')],
    })
    expect((await box.job(id, 'stop', {}, {env: {GTOOLS_CONVERSATION: 'other'}})).error.code).toBe('not_found')
    expect(await box.job(id, 'stop', {}, inMode('plan'))).toMatchObject({
      summary: expect.stringMatching(/^stopped/),
      data: {running: false, exit_status: null, output: 'begun\n'},
    })
    await hasProcesses(0)
  })

  test('a wait gives the exit status, also without overlays and when the daemon has gone', async () => {
    const box = withoutOverlays(withJobs(sandbox()))
    const id = await box.start('sleep 0.5; echo done; exit 3')
    expect((await box.job(id, 'wait')).data).toMatchObject({exit_status: 3, output: 'done\n', overlay: false})
    await box.data('daemon_stop')
    expect((await box.job(id, 'read')).summary).toMatch(/^failed with exit status 3/)
  })

  test.skipIf(!CAN_OVERLAY)('the next command finds the outputs of one that ended unobserved', async () => {
    const box = withJobs(repository({'.gitignore': '*.o\n'}))
    const id = await box.start('echo built > a.o; touch source')
    await eventually(async () => expect((await box.data('shell_job')).jobs[0].running).toBe(false))
    expect(await box.output('cat a.o')).toBe('built\n')
    expect((await box.job(id, 'read')).data.discarded).toEqual([{path: 'source', change: 'created'}])
  })

  test('it ends at its time limit', async () => {
    const box = withJobs(sandbox(), {shell: {job_minutes: 0.02}})
    const {command, hasProcesses} = sleeper()
    expect(await box.job(await box.start(command), 'wait')).toMatchObject({
      summary: expect.stringContaining('its time limit'),
      data: {timed_out: true},
      warnings: expect.arrayContaining([expect.stringContaining('shell.job_minutes')]),
    })
    await hasProcesses(0)
  })

  test.each(['stopped', 'killed'])('it ends with a daemon that is %s', async (how) => {
    const box = withJobs(sandbox())
    const {command, hasProcesses} = sleeper()
    const id = await box.start(command)
    await hasProcesses(2)
    if (how === 'stopped') expect((await box.data('daemon_stop')).jobs).toBe(1)
    else process.kill(JSON.parse(box.read(`${box.base}/state/gtools/shell/jobs/${id}/job.json`)).runner.pid, 'SIGKILL')
    await hasProcesses(0)
    expect((await box.job(id, 'wait')).summary).toMatch(/^failed, ended with the daemon/)
  })

  test('a ninth is refused', async () => {
    const box = withJobs(sandbox())
    for (let count = 0; count < 8; count++) await box.start('sleep 600')
    expect((await box.shell('true', {background: true})).error.message).toContain('8 jobs')
    expect([(await box.data('shell_job')).total, (await box.data('stop_jobs')).stopped.length]).toEqual([8, 8])
  })

  test.each(['(gtools-stop (get-buffer "chat"))', '(kill-buffer "chat")'])(
    "%s ends that chat's jobs, and no other",
    async (stop) => {
      const box = withJobs(sandbox(), {permissions: {deny: [{tool: 'shell_job'}]}})
      const own = sleeper()
      const other = sleeper()
      await box.start(other.command)
      const user = await liveEmacs(box, `(setq gtools-program ${lisp(BIN)}) (require 'gtools)`)
      const call = `(gtools-call-and-wait "run_shell_command" '((command . ${lisp(own.command)}) (background . t)))`
      expect(await user(`(with-current-buffer (get-buffer-create "chat") ${call})`)).toMatch(/^started as job-/)
      await own.hasProcesses(2)
      await user(`${stop} nil`)
      await own.hasProcesses(0)
      await other.hasProcesses(2)
    },
  )
})
