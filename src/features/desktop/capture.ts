// Screenshots. `cameraFor` picks the `Camera` for the call's `Desktop` and a `ScreenshotMode`: maim, grim, spectacle or
// the portal. ../images turns the bytes that it gives into an `Image` that a model can take.
import {ToolError} from '../../base/errors.ts'
import {findProgram, missingProgram, type Program} from '../../base/process/programs.ts'
import {wholeBytes} from '../../base/process/records.ts'
import {type Exit, runProgram} from '../../base/process/run.ts'
import {clip} from '../../base/wording.ts'
import {hyprlandWindow, noActiveWindow, swayWindow} from './active-window.ts'
import {type Camera, type CameraContext, noRegionChosen, type ScreenshotMode} from './camera.ts'
import {desktopOf} from './desktop.ts'
import {spectacleCamera} from './spectacle.ts'

/** Checks that this desktop can do it, before anybody is asked. */
export async function cameraFor(mode: ScreenshotMode, context: CameraContext): Promise<Camera> {
  const desktop = desktopOf(context.env)
  if (desktop === undefined) {
    throw new ToolError(
      'failed',
      'There is no screen: neither WAYLAND_DISPLAY nor DISPLAY is set',
      'Ask the user for an image instead.',
    )
  }
  if (desktop === 'x11') return maimCamera(mode, context)
  if (desktop === 'wlroots') return grimCamera(mode, context)
  if (desktop === 'kde') {
    if (findProgram('spectacle', context.env)) return spectacleCamera(mode, context)
    if (!findProgram('xdg-desktop-portal', context.env)) throw missingProgram('spectacle', 'A screenshot on KDE')
  }
  return (await import('./portal.ts')).portalCamera(mode, desktop, context)
}

function grimCamera(mode: ScreenshotMode, context: CameraContext): Camera {
  const grim = requireProgram('grim', 'A screenshot on Wayland, unless XDG_CURRENT_DESKTOP is GNOME or KDE,', context)
  const captureArea = (geometry: string): Promise<Buffer> => grim('-g', geometry.trim(), '-')
  if (mode === 'screen') return () => grim('-')
  if (mode === 'region') {
    const slurp = requireProgram('slurp', 'Choosing a region', context)
    return async () => captureArea(String(await context.waitForUser(slurp())))
  }
  if (context.env.HYPRLAND_INSTANCE_SIGNATURE) {
    const hyprctl = requireProgram('hyprctl', 'Finding the active window', context)
    return async () => captureArea(hyprlandWindow(String(await hyprctl('-j', 'activewindow'))))
  }
  if (!context.env.SWAYSOCK) {
    throw new ToolError(
      'missing_dependency',
      'This compositor is neither sway nor Hyprland, so its active window cannot be found',
      'Use mode region.',
    )
  }
  const swaymsg = requireProgram('swaymsg', 'Finding the active window', context)
  return async () => captureArea(swayWindow(String(await swaymsg('--raw', '--type', 'get_tree'))))
}

function maimCamera(mode: ScreenshotMode, context: CameraContext): Camera {
  const maim = requireProgram('maim', 'A screenshot on X11', context)
  const png = ['--format=png', '--hidecursor']
  if (mode === 'screen') return () => maim(...png)
  if (mode === 'region') return () => context.waitForUser(maim(...png, '--select'))
  const xdotool = requireProgram('xdotool', 'Finding the active window', context)
  return async () => {
    // Not every window manager announces the active window, but one of them always has the keyboard.
    const id = await xdotool('getactivewindow')
      .catch(() => xdotool('getwindowfocus'))
      .catch(() => '')
    if (!(Number(id) > 1)) throw noActiveWindow()
    return maim(...png, `--window=${Number(id)}`)
  }
}

/** Throws if the program is missing, and else returns the way to run it for its output. */
function requireProgram(
  program: Program,
  purpose: string,
  {env, signal}: CameraContext,
): (...args: string[]) => Promise<Buffer> {
  if (!findProgram(program, env)) throw missingProgram(program, purpose)
  return (...args) => wholeBytes(runProgram({program, args, cwd: '/', env, signal, succeeded}))
}

function succeeded({status, stderr}: Exit): boolean {
  if (status === 0) return true
  if (/selection (was )?cancel/i.test(stderr)) throw noRegionChosen()
  if (/compositor doesn't support/i.test(stderr)) {
    throw new ToolError(
      'failed',
      `grim and slurp cannot work on this desktop: ${clip(stderr.trim(), 300)}`,
      'On GNOME or KDE, ask the user to start gtools with XDG_CURRENT_DESKTOP set. Elsewhere, ask them for an image.',
    )
  }
  return false
}
