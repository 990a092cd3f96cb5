import {writeSync} from 'node:fs'
import {systemCode} from '../errors.ts'

/**
 * All of it, however slow the reader is, and without Node's streams, which take milliseconds to load. Returns the error
 * that stopped it, if the reader has gone or the disk is full.
 */
export async function write(descriptor: number, bytes: Buffer): Promise<Error | undefined> {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written)
    } catch (error) {
      if (systemCode(error) !== 'EAGAIN') return error as Error
      await new Promise((resolve) => setTimeout(resolve, 1))
    }
  }
  return undefined
}
