import {choice} from '../base/arguments/parameters.ts'
import {inline} from '../base/wording.ts'
import {SCREENSHOT_MODES} from '../features/desktop/camera.ts'
import {cameraFor} from '../features/desktop/capture.ts'
import {CAMERAS, camerasFor} from '../features/desktop/desktop.ts'
import {converterFor} from '../features/documents/converter-of-call.ts'
import {type Image, MAX_SIDE, readPng, saveScreenshot} from '../features/images/image.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {DaemonContext} from '../services/daemon/client.ts'

const SUBJECTS = {
  region: 'a region that the user picks',
  'active-window': 'the active window',
  screen: 'the whole screen',
}

export default defineTool({
  name: 'take_screenshot',
  description:
    'Take a screenshot, when the user wants you to see their screen. You see it only if the answer says that it is ' +
    'attached.',
  category: 'desktop',
  tags: ['desktop', 'extra'],
  effect: 'execute',
  // It changes nothing, so it has a place in a plan. But the screen may show anything.
  permissionDefaults: {plan: 'ask'},
  needsOneOf: CAMERAS,
  needsHere: camerasFor,
  parameters: {
    mode: choice('A region that the user picks (default), the active window, or all', SCREENSHOT_MODES, {
      default: 'region',
    }),
  },
  examples: [{title: 'Capture the whole screen', argv: ['screen']}],

  async prepare({mode}, context) {
    const capture = await cameraFor(mode, context)
    return {
      title: `capture ${SUBJECTS[mode]}`,
      preview: `A screenshot of ${SUBJECTS[mode]}, as it is when you allow this.\n`,
      // Picking the region is the user's approval.
      permissionDefaults: mode === 'region' ? {normal: 'allow', plan: 'allow', apply: 'allow'} : undefined,
      async run() {
        const captured = readPng(await capture())
        const image = await scaleDown(captured, context)
        const {width, height, bytes} = image
        const path = saveScreenshot(image, context.boundary.absolute(context.folders.temporary))
        const scaling = image === captured ? '' : `, scaled down from ${captured.width}x${captured.height}`
        return {
          summary: `saved a screenshot as ${inline(path)} (${width}x${height}${scaling})`,
          data: {path, media_type: 'image/png', width, height, size: bytes.length},
          content: '',
          attachments: [{path, mediaType: 'image/png'}],
        }
      },
    }
  },
})

async function scaleDown(image: Image, context: DaemonContext): Promise<Image> {
  if (Math.max(image.width, image.height) <= MAX_SIDE) return image
  const job = {kind: 'image', origin: image.bytes, name: 'The screenshot', staysPng: true} as const
  const {copy} = await converterFor(context).fitImage(job)
  return copy ? readPng(Buffer.from(copy.bytes)) : image
}
