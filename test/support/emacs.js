import {connect} from 'node:net'
import {join} from 'node:path'
import {text} from 'node:stream/consumers'
import {execa} from 'execa'
import {expect, onTestFinished, vi} from 'vitest'
import {needsProcess} from './quick.js'
import {PROJECT, whereIs} from './sandbox.js'

const EMACS = whereIs(process.env.EMACS ?? 'emacs')

const loadPath = ['lisp', 'test/lisp'].flatMap((folder) => ['-L', join(PROJECT, folder)])

/** In a fresh home folder, each Emacs would start to compile all that it loads. */
const NO_COMPILING =
  '(setq native-comp-deferred-compilation nil native-comp-jit-compilation nil comp-enable-subr-trampolines nil)'

const start = (box, args, env) => {
  needsProcess()
  return execa(EMACS, ['-Q', ...args], {
    cwd: box.project,
    env: {...box.env, ...env},
    extendEnv: false,
    reject: false,
    stdin: 'ignore',
  })
}

/** Runs batch Emacs in the sandbox's project, with the package on its load path. `EMACS` chooses the executable. */
export const emacs = (box, args, env = {}) => start(box, ['--batch', ...loadPath, ...args], env)

/** Makes that Emacs the one that gtools finds on its PATH. */
export function withEmacsOnPath(box) {
  box.write({[`${box.base}/emacs-bin/emacs`]: {link: EMACS}})
  box.env.PATH = `${box.base}/emacs-bin:${box.env.PATH}`
  return box
}

/** A string as Lisp reads it. */
export const lisp = (string) => `"${string.replace(/["\\]/g, '\\$&').replaceAll('\0', '\\^@')}"`

export const eventually = (check) => vi.waitFor(check, {timeout: 60_000, interval: 30})

/** An interactive Emacs in a terminal of 80 by 24, which a test types into and reads as a person would. */
export async function terminalEmacs(box, args, env = {}) {
  needsProcess()
  const options = {cwd: box.project, env: {...box.env, ...env}, extendEnv: false}
  const tmux = (...words) => execa('tmux', ['-u', '-f', '/dev/null', '-S', join(box.base, 'tmux'), ...words], options)
  await tmux('new-session', '-d', '-x80', '-y24', EMACS, '-Q', '-nw', '--eval', NO_COMPILING, ...loadPath, ...args)
  const pid = Number((await tmux('display-message', '-p', '#{pane_pid}')).stdout)
  onTestFinished(() => process.kill(pid, 'SIGKILL'))
  return {
    press: (keys) => tmux('send-keys', ...keys.split(' ')),
    type: (typed) => tmux('send-keys', '-l', typed),
    /** Waits until the screen matches, and returns it. */
    shows: (pattern) =>
      eventually(async () => {
        const {stdout} = await tmux('capture-pane', '-p')
        expect(stdout).toMatch(pattern)
        return stdout
      }),
  }
}

let count = 0

/**
 * A running Emacs with its bridge on, for one test. It returns a function that evaluates forms in it.
 * `lispFolder` holds another release of the package.
 */
export async function liveEmacs(box, setup = '', {lispFolder} = {}) {
  const control = join(box.base, `control-${count++}`)
  const listen = `(gtools-test-listen ${lisp(control)})`
  const daemon = start(box, [
    `--fg-daemon=${control}-server`,
    '--eval',
    NO_COMPILING,
    // With an empty XDG_RUNTIME_DIR, Emacs would make this folder in the project.
    '--eval',
    `(setq server-socket-dir ${lisp(box.base)})`,
    ...(lispFolder ? ['-L', lispFolder] : []),
    ...loadPath,
    '-l',
    'remote-control',
    '--eval',
    listen,
  ])
  onTestFinished(async () => {
    daemon.kill('SIGKILL')
    await daemon
  })
  const evaluate = async (forms) => {
    const socket = connect(control)
    socket.write(`(progn ${forms})\0`)
    const {value, error} = JSON.parse(await text(socket))
    if (error) throw new Error(error)
    return value
  }
  await eventually(() => evaluate('t'))
  await evaluate(`(gtools-bridge-mode) ${setup} nil`)
  return Object.assign(evaluate, {
    pid: daemon.pid,
    textOf: (buffer) => evaluate(`(with-current-buffer ${lisp(buffer)} (save-restriction (widen) (buffer-string)))`),
    /** Types at the end of a file, and leaves it unsaved. */
    type: (file, typed) =>
      evaluate(
        `(with-current-buffer (find-file-noselect ${lisp(box.path(file))}) (goto-char (point-max)) (insert ${lisp(typed)}))`,
      ),
    make: (buffer, content, forms = '') =>
      evaluate(`(with-current-buffer (get-buffer-create ${lisp(buffer)}) (insert ${lisp(content)}) ${forms} nil)`),
  })
}
