// Screenshots. `cameraFor` picks the desktop's programs for a `ScreenshotMode`, and image.ts turns the bytes that they
// give into an `Image` that a model can take.
import type {Deadline} from '../../base/deadline.ts'
import {ToolError} from '../../base/errors.ts'
import type {Environment} from '../../base/folders.ts'
import {findProgram, missingProgram, type Program} from '../../base/process/programs.ts'
import {wholeBytes} from '../../base/process/records.ts'
import {type Exit, runProgram} from '../../base/process/run.ts'
import {hyprlandWindow, noActiveWindow, swayWindow} from './active-window.ts'

export const SCREENSHOT_MODES = ['region', 'active-window', 'screen'] as const

export type ScreenshotMode = (typeof SCREENSHOT_MODES)[number]

/** Checks that this desktop can do it, and returns the function that takes a PNG. */
export function cameraFor(
  mode: ScreenshotMode,
  context: Pick<Deadline, 'signal' | 'waitForUser'> & {env: Environment},
): () => Promise<Buffer> {
  const command = (program: Program, purpose: string): ((...args: string[]) => Promise<Buffer>) => {
    if (!findProgram(program, context.env)) throw missingProgram(program, purpose)
    return (...args) =>
      wholeBytes(runProgram({program, args, cwd: '/', env: context.env, signal: context.signal, succeeded}))
  }
  const {WAYLAND_DISPLAY, DISPLAY, HYPRLAND_INSTANCE_SIGNATURE, SWAYSOCK} = context.env

  // Under Wayland, DISPLAY is Xwayland, which sees no other windows than its own.
  if (WAYLAND_DISPLAY) {
    const grim = command('grim', 'A screenshot on Wayland')
    const of = (geometry: string): Promise<Buffer> => grim('-g', geometry.trim(), '-')
    if (mode === 'screen') return () => grim('-')
    if (mode === 'region') {
      const slurp = command('slurp', 'Choosing a region')
      return async () => of(String(await context.waitForUser(slurp())))
    }
    if (HYPRLAND_INSTANCE_SIGNATURE) {
      const hyprctl = command('hyprctl', 'Finding the active window')
      return async () => of(hyprlandWindow(String(await hyprctl('-j', 'activewindow'))))
    }
    if (!SWAYSOCK) {
      throw new ToolError(
        'missing_dependency',
        'On Wayland, only sway and Hyprland tell which window is active',
        'Use mode region.',
      )
    }
    const swaymsg = command('swaymsg', 'Finding the active window')
    return async () => of(swayWindow(String(await swaymsg('--raw', '--type', 'get_tree'))))
  }

  if (!DISPLAY) {
    throw new ToolError(
      'failed',
      'There is no screen: neither WAYLAND_DISPLAY nor DISPLAY is set',
      'Ask the user for an image instead.',
    )
  }
  const maim = command('maim', 'A screenshot on X11')
  const png = ['--format=png', '--hidecursor']
  if (mode === 'screen') return () => maim(...png)
  if (mode === 'region') return () => context.waitForUser(maim(...png, '--select'))
  const xdotool = command('xdotool', 'Finding the active window')
  return async () => {
    // Not every window manager announces the active window, but one of them always has the keyboard.
    const id = await xdotool('getactivewindow')
      .catch(() => xdotool('getwindowfocus'))
      .catch(() => '')
    if (!(Number(id) > 1)) throw noActiveWindow()
    return maim(...png, `--window=${Number(id)}`)
  }
}

function succeeded({status, stderr}: Exit): boolean {
  if (status !== 0 && /selection (was )?cancel/i.test(stderr)) {
    throw new ToolError('cancelled', 'The user chose no region', 'Do not repeat it unasked.')
  }
  return status === 0
}
