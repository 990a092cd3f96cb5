import {givenTwice} from '../../base/arguments/validate.ts'
import {ToolError} from '../../base/errors.ts'
import {parseJsonObject} from '../../base/json.ts'
import {byteSize, snakeCase} from '../../base/wording.ts'

export const MAX_INPUT_BYTES = 128_000_000

/** Joins the positionals, the flags and `--input`. No argument may come by two of these ways. */
export async function gatherInput(
  typed: [string, unknown][],
  json: string | undefined,
): Promise<Record<string, unknown>> {
  const input = json === undefined ? {} : parseJsonObject(json === '-' ? await readStandardInput() : json, '--input')
  for (const [flag, value] of typed) {
    if (Object.hasOwn(input, flag)) throw givenTwice(snakeCase(flag))
    input[flag] = value
  }
  return input
}

/** To its end and untrimmed, however slowly it comes. oclif's own reader gives up after 10 ms. */
async function readStandardInput(): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > MAX_INPUT_BYTES) {
      throw new ToolError('too_large', `--input is larger than ${byteSize(MAX_INPUT_BYTES)}`, 'Split the call.')
    }
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
