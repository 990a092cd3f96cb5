import {readFileSync} from 'node:fs'
import {PhotonImage} from '@silvia-odwyer/photon-node'
import {PNG} from 'pngjs'
import {expect, test} from 'vitest'
import {cacheFolder, sample, withSamples} from '../../support/documents.js'
import {mcpClient} from '../../support/mcp-client.js'
import {sandbox} from '../../support/sandbox.js'

/** The colours of its corners, row by row. */
function cornersOf(path) {
  const image = PhotonImage.new_from_byteslice(readFileSync(path))
  const [width, height, pixels] = [image.get_width(), image.get_height(), image.get_raw_pixels()]
  const colours = [0, width - 1, width * (height - 1), width * height - 1].map((at) =>
    pixels[4 * at] > 128 ? 'r' : 'b',
  )
  return `${width}x${height} ${colours.join('')}`
}

test.each([
  ['dot.png', 'image/png'],
  ['dot.jpg', 'image/jpeg'],
  ['dot.gif', 'image/gif'],
  ['dot.webp', 'image/webp'],
])('attaches %s as it is, whatever it is called', async (name, type) => {
  const box = sandbox({'picture.txt': sample(name)})
  const {data, attachments} = await box.call('read_file', {path: 'picture.txt'})
  expect(data).toMatchObject({media_type: type, width: 40, height: 20, size: sample(name).length})
  expect(attachments).toEqual([{path: box.path('picture.txt'), media_type: type}])
})

test('scales a large one down, into the cache', async () => {
  const image = new PNG({width: 4000, height: 100})
  for (let at = 0; at < 4000 * 100; at++) image.data.writeUInt32BE(at % 4000 < 2000 ? 0xff0000ff : 0x0000ffff, 4 * at)
  const box = sandbox({'a.png': PNG.sync.write(image)})
  const {summary, attachments} = await box.call('read_file', {path: 'a.png'})
  expect(summary).toMatch(/4000x100.*scaled down to 2000x50$/)
  expect(attachments[0].path).toContain(cacheFolder(box))
  expect(cornersOf(attachments[0].path)).toBe('2000x50 rbrb')
})

test.each([
  [2, '40x20 brbr'],
  [3, '40x20 brbr'],
  [6, '20x40 rrbb'],
  [8, '20x40 bbrr'],
])('turns a photo with orientation %i upright', async (orientation, corners) => {
  const bytes = sample('turned.jpg')
  bytes[bytes.indexOf(Buffer.from('011200030000000100', 'hex')) + 9] = orientation
  const {attachments} = await sandbox({'a.jpg': bytes}).call('read_file', {path: 'a.jpg'})
  expect(cornersOf(attachments[0].path)).toBe(corners)
})

test('attaches the first frame of an animation, and says so', async () => {
  const {attachments, warnings} = await withSamples('moving.gif').call('read_file', {path: 'moving.gif'})
  expect([cornersOf(attachments[0].path), warnings]).toEqual(['40x20 rbrb', [expect.stringContaining('first frame')]])
})

test('refuses one that is damaged, or has too many pixels', async () => {
  const huge = sample('dot.png')
  huge.fill(1, 17, 18).fill(1, 21, 22)
  const box = sandbox({'cut.png': sample('dot.png').subarray(0, 60), 'huge.png': huge})
  expect((await box.error('read_file', {path: 'cut.png'})).message).toContain('damaged')
  expect((await box.error('read_file', {path: 'huge.png'})).code).toBe('too_large')
})

test('an MCP client gets the image', async () => {
  const client = await mcpClient(withSamples('dot.webp'))
  const {content} = await client.callTool({name: 'read_file', arguments: {path: 'dot.webp'}})
  expect(content).toContainEqual({type: 'image', mimeType: 'image/webp', data: sample('dot.webp').toString('base64')})
})

test('an answer in plain text says where the image is that it cannot show', async () => {
  const box = sandbox({'dot.png': sample('dot.png')})
  box.useBinary()
  expect(await box.text('read_file', {path: 'dot.png'})).toContain(
    `\nText cannot show the image. To see it, open "${box.path('dot.png')}"`,
  )
})
