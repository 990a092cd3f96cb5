// Real displays without a monitor, each for one test. They return the variables that lead to them.
import {spawn} from 'node:child_process'
import {once} from 'node:events'
import {chmodSync, mkdtempSync, readdirSync, rmSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'
import {expect, onTestFinished, vi} from 'vitest'

/** Starts a program, and ends it with all its children after the test. */
export function background([program, ...args], env, stdio = 'ignore') {
  const child = spawn(program, args, {env: {PATH: process.env.PATH, LANG: 'C.UTF-8', ...env}, stdio, detached: true})
  const ended = once(child, 'exit')
  onTestFinished(async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGTERM')
    await ended
  })
  return child
}

export const eventually = (check) => vi.waitFor(check, {timeout: 60_000, interval: 200})

export async function x11(size = '640x480') {
  const command = ['Xvfb', '-displayfd', '1', '-nolisten', 'tcp', '-noreset', '-screen', '0', `${size}x24`]
  const [number] = await once(background(command, {}, ['ignore', 'pipe', 'ignore']).stdout, 'data')
  return {DISPLAY: `:${String(number).trim()}`}
}

export async function sway(config) {
  const folder = mkdtempSync(join(tmpdir(), 'gtools-sway-'))
  onTestFinished(() => rmSync(folder, {recursive: true, force: true}))
  writeFileSync(join(folder, 'config'), `xwayland disable\n${config}`)
  // It refuses to run as root.
  const asUser = process.getuid() === 0 ? ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'] : []
  chmodSync(folder, 0o777)
  const headless = {WLR_BACKENDS: 'headless', WLR_RENDERER: 'pixman', WLR_LIBINPUT_NO_DEVICES: '1'}
  background([...asUser, 'sway', '--config', join(folder, 'config')], {
    ...headless,
    HOME: folder,
    XDG_RUNTIME_DIR: folder,
  })

  const socket = (pattern) => readdirSync(folder).find((name) => pattern.test(name))
  await eventually(() => expect(socket(/^sway-ipc/) && socket(/^wayland-\d+$/)).toBeTruthy())
  return {
    XDG_RUNTIME_DIR: folder,
    WAYLAND_DISPLAY: socket(/^wayland-\d+$/),
    SWAYSOCK: join(folder, socket(/^sway-ipc/)),
  }
}
