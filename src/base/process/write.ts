import {writeSync} from 'node:fs'
import {systemCode} from '../errors.ts'

/** All of it, however slow the reader is, and without Node's streams, which take milliseconds to load. */
export async function write(descriptor: number, bytes: Buffer): Promise<void> {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written)
    } catch (error) {
      // Anything but a full pipe means that the reader has gone.
      if (systemCode(error) !== 'EAGAIN') return
      await new Promise((resolve) => setTimeout(resolve, 1))
    }
  }
}
