import {onTestFinished} from 'vitest'
import {whereIs} from './sandbox.js'

export const inMode = (name, ...flags) => ({flags: ['--permission-mode', name, ...flags]})

/** Turns the shell on, in a conversation, and adds `box.shell` and `box.output` to run a command. */
export function withShell(box, {shell, ...config} = {}) {
  box.configure({shell: {enabled: true, ...shell}, ...config})
  box.env.GTOOLS_CONVERSATION = 'chat'
  box.shell = (command, more, options) => box.call('run_shell_command', {command, ...more}, options)
  box.output = async (command, more, options) =>
    (await box.data('run_shell_command', {command, ...more}, options)).output
  return box
}

/** The same with a daemon, and `box.start` to run a command in the background. */
export function withJobs(box, config) {
  withShell(box, config).useBinary()
  onTestFinished(() => box.spawn(['daemon-stop']))
  box.start = async (command, more, options) =>
    (await box.data('run_shell_command', {command, background: true, ...more}, options)).job_id
  box.job = (id, action, more, options) => box.call('shell_job', {id, action, ...more}, options)
  return box
}

/** Puts the real bubblewrap behind a script that turns down overlays, in the words of version 0.8. */
export function withoutOverlays(box) {
  const script = `for word; do
  [ "$word" != --overlay-src ] || { echo "bwrap: Unknown option --overlay-src" >&2; exit 1; }
done
exec ${whereIs('bwrap')} "$@"`
  box.script(`${box.base}/old-bin/bwrap`, script)
  box.env.PATH = `${box.base}/old-bin:${box.env.PATH}`
  return box
}
