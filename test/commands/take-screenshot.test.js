import {execFileSync} from 'node:child_process'
import {readFileSync, statSync} from 'node:fs'
import {setTimeout as sleep} from 'node:timers/promises'
import {PNG} from 'pngjs'
import {describe, expect, test} from 'vitest'
import {background, eventually, sway, x11} from '../support/desktop.js'
import {sandbox} from '../support/sandbox.js'

const [RED, BLUE] = ['ff0000', '0000ff']

/** The size of the saved image, and its colours at the far corner and in the middle. */
function look({path, width, height}) {
  const image = PNG.sync.read(readFileSync(path))
  expect([image.width, image.height]).toEqual([width, height])
  const colourAt = (x, y) => image.data.toString('hex', (y * width + x) * 4, (y * width + x) * 4 + 3)
  return [`${width}x${height}`, colourAt(width - 3, height - 3), colourAt(width >> 1, height >> 1)]
}

const shoot = async (box, mode, options) => look(await box.data('take_screenshot', {mode}, options))
const inNormalMode = {flags: ['--permission-mode', 'normal']}

/** Repeats a gesture until the call, which may not be listening yet, has answered. */
async function whileRepeating(gesture, call) {
  let hasAnswered = false
  const answer = call.finally(() => {
    hasAnswered = true
  })
  for (await sleep(1000); !hasAnswered; await sleep(1000)) gesture()
  return answer
}

describe('on X11', () => {
  async function desktop(size) {
    const box = sandbox()
    Object.assign(box.env, await x11(size))
    const run = (program, ...args) => execFileSync(program, args, {env: box.env, stdio: 'pipe'})
    run('xsetroot', '-solid', `#${BLUE}`)
    return {box, run}
  }

  test('captures the screen into a private file, never over another or through a link', async () => {
    const {box} = await desktop()
    const stamp = (time) => new Date(time).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')
    const taken = Array.from(
      {length: 60},
      (_, second) => `${box.base}/gptel-screenshot-${stamp(Date.now() + second * 1000)}.png`,
    )
    box.write({victim: 'kept', ...Object.fromEntries(taken.map((path) => [path, {link: box.path('victim')}]))})
    const data = await box.data('take_screenshot', {mode: 'screen'})
    expect(data.path).toMatch(new RegExp(`^${box.base}/gptel-screenshot-\\d{8}-\\d{6}\\.png$`))
    expect([look(data), statSync(data.path).mode & 0o777, box.read('victim')]).toEqual([
      ['640x480', BLUE, BLUE],
      0o600,
      'kept',
    ])
  })

  test('scales a large screen down', async () => {
    expect(await shoot((await desktop('3000x1200')).box, 'screen')).toEqual(['2000x800', BLUE, BLUE])
  })

  test('captures the active window alone', async () => {
    const {box, run} = await desktop()
    expect((await box.error('take_screenshot', {mode: 'active-window'})).code).toBe('not_found')
    background(['xterm', '-bg', `#${RED}`, '-bw', '0', '-e', 'sleep', '600'], box.env)
    await eventually(async () => {
      run('xdotool', 'search', '--class', 'xterm', 'windowsize', '200', '100', 'windowfocus')
      expect(await shoot(box, 'active-window')).toEqual(['200x100', RED, RED])
    })
  })

  test('a region needs no approval, and the time that the user takes does not count', async () => {
    const {box, run} = await desktop()
    const call = box.data('take_screenshot', {}, {flags: [...inNormalMode.flags, '--timeout', '3']})
    await sleep(4000)
    const drag =
      'mousemove 10 10 sleep 0.2 mousedown 1 sleep 0.2 mousemove 60 40 sleep 0.2 mousemove 110 60 sleep 0.2 mouseup 1'
    expect(look(await whileRepeating(() => run('xdotool', ...drag.split(' ')), call))).toEqual([
      expect.stringMatching(/^10[01]x5[01]$/),
      BLUE,
      BLUE,
    ])
  })

  test('Escape is cancelled', async () => {
    const {box, run} = await desktop()
    const pressEscape = () => run('xdotool', 'keydown', 'Escape', 'sleep', '0.3', 'keyup', 'Escape')
    expect((await whileRepeating(pressEscape, box.error('take_screenshot'))).code).toBe('cancelled')
  })
})

describe('on sway', () => {
  async function desktop() {
    const box = sandbox()
    const config = `output * resolution 800x600 background #${BLUE} solid_color
      default_floating_border none
      for_window [app_id=foot] floating enable, resize set 300 200, move absolute position 40 50`
    Object.assign(box.env, await sway(config))
    await eventually(async () => expect(await shoot(box, 'screen')).toEqual(['800x600', BLUE, BLUE]))
    return box
  }

  async function withRedWindow(box) {
    background(
      ['foot', `--override=colors.background=${RED}`, '--override=csd.preferred=none', 'sleep', '600'],
      box.env,
    )
    await eventually(async () => expect(await shoot(box, 'active-window')).toEqual(['300x200', RED, RED]))
    return box
  }

  test('captures the screen, and the active window without its monitor, after asking', async () => {
    const box = await desktop()
    expect((await box.error('take_screenshot', {mode: 'active-window'})).code).toBe('not_found')
    await withRedWindow(box)
    for (const mode of ['screen', 'active-window'])
      expect((await box.error('take_screenshot', {mode}, inNormalMode)).code).toBe('approval_required')
  })

  test('Escape in slurp is cancelled', async () => {
    const box = await desktop()
    const pressEscape = () => execFileSync('wtype', ['-s', '400', '-k', 'Escape'], {env: box.env})
    expect((await whileRepeating(pressEscape, box.error('take_screenshot', {}, inNormalMode))).code).toBe('cancelled')
  })

  // Headless sway has no pointer to drag with, and Hyprland does not run here. Scripts give their documented output.
  test.each([
    ['region', 'slurp', "echo '50,60 100x80'", {}],
    [
      'active-window',
      'hyprctl',
      `echo '{"address": "0x1", "at": [50, 60], "size": [100, 80]}'`,
      {HYPRLAND_INSTANCE_SIGNATURE: 'x'},
    ],
  ])('captures the %s that %s names', async (mode, program, script, env) => {
    const box = await withRedWindow(await desktop())
    box.script(`${box.base}/bin/${program}`, script)
    expect(await shoot(box, mode, {env: {...env, PATH: `${box.base}/bin:${box.env.PATH}`}})).toEqual([
      '100x80',
      RED,
      RED,
    ])
  })
})

test('says what is missing before anybody is asked', async () => {
  const box = sandbox()
  expect((await box.error('take_screenshot', {mode: 'screen'}, inNormalMode)).message).toContain('no screen')
  const onWayland = {...inNormalMode, env: {WAYLAND_DISPLAY: 'none', DISPLAY: 'none'}}
  expect((await box.keepOnly('maim').error('take_screenshot', {mode: 'screen'}, onWayland)).hint).toMatch(
    /install grim$/,
  )
})
