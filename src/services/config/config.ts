// What the user and the caller have chosen. A `Config` is the user's file, checked by config-schema.ts. `Options`
// (in options.ts) come with each call. Both can hold a `Rule`, whose words are in permissions.ts.
import {existsSync, readFileSync} from 'node:fs'
import type {Folders} from '../../base/folders.ts'
import type {Config} from './config-schema.ts'

export type {Config}

export async function loadConfig({configFile: file}: Folders): Promise<Config> {
  if (!existsSync(file)) return {}
  const {parseConfig} = await import('./config-schema.ts')
  return parseConfig(readFileSync(file), file)
}

/** The config as it may be shown. */
export function withoutKeys(config: Config): Config {
  const search = config.web?.search
  if (!search) return config
  const url = search.url && new URL(search.url)
  return {
    ...config,
    web: {
      ...config.web,
      search: {...search, api_key: search.api_key && '(hidden)', url: url && url.origin + url.pathname},
    },
  }
}
