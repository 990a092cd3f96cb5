import {existsSync, readFileSync} from 'node:fs'
import type {Config} from './config-schema.ts'
import {configFile} from './folders.ts'

export type {Config}

export async function loadConfig(): Promise<Config> {
  const file = configFile()
  if (!existsSync(file)) return {}
  const {parseConfig} = await import('./config-schema.ts')
  return parseConfig(readFileSync(file), file)
}
