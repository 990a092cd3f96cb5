// What the user and the caller have chosen. A `Config` is the user's file, checked by config-schema.ts. `Options`
// (in options.ts) come with each call. Both can hold a `Rule`, whose words are in permissions.ts.
import {existsSync, readFileSync} from 'node:fs'
import {messageOf, ToolError, toToolError} from '../../base/errors.ts'
import type {Folders} from '../../base/folders.ts'
import {linkTarget} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Config} from './config-schema.ts'

export type {Config}

let latest: {bytes: Buffer; config: Config} | undefined

/** The file is read for each call. A resident server checks it again only when it has changed. */
export async function loadConfig(folders: Folders): Promise<Config> {
  const bytes = readConfigFile(folders)
  if (!bytes) return {}
  if (latest?.bytes.equals(bytes)) return latest.config
  const {parseConfig} = await import('./config-schema.ts')
  latest = {bytes, config: parseConfig(bytes, folders.configFile)}
  return latest.config
}

/** All that keeps the config from loading, of which `loadConfig` throws the first. */
export async function listConfigMistakes(folders: Folders): Promise<ToolError[]> {
  const {findMistakes} = await import('./config-schema.ts')
  try {
    const bytes = readConfigFile(folders)
    return bytes ? findMistakes(bytes, folders.configFile) : []
  } catch (error) {
    return [toToolError(error)]
  }
}

/** Only the usual file may be missing. The defaults must not stand in for deny rules that could not be read. */
function readConfigFile({configFile: file, usualConfigFile}: Folders): Buffer | undefined {
  if (file === usualConfigFile && !existsSync(file) && linkTarget(file) === undefined) return undefined
  try {
    return readFileSync(file)
  } catch (error) {
    const message = `The config cannot be read: ${messageOf(error)}`
    throw new ToolError('invalid_input', message, `Ask the user to mend ${file}.`, {file})
  }
}

/** For whoever may expect another config than the one that gtools has found. */
export const describeConfigInForce = ({configFile}: Folders): string =>
  existsSync(configFile)
    ? `The config in force is ${inline(configFile)}.`
    : `There is no config at ${inline(configFile)}, so the defaults hold; --config names another file.`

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
