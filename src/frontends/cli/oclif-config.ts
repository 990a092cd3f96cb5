// How oclif finds the commands. Stock `Config.load` finds all of them in the bundle, by its manifest. But it then sorts
// them, and a process's first comparison by locale takes longer than most calls do. So a call that names a built-in
// command gets a config with that command alone.
import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {Config, Plugin} from '@oclif/core/config'
import type {Logger} from '@oclif/core/interfaces'
import {setLogger} from '@oclif/core/logger'
import {settings} from '@oclif/core/settings'
import pjson from '../../../package.json'
import {INSTALLATION_FOLDER, IS_BUNDLED} from '../../base/installation.ts'
import {kebabCase} from '../../base/wording.ts'
import type {KnownCommand} from '../catalogue/catalogue.ts'

/** The build joins the two folders of the source into one. */
const LAYOUT = IS_BUNDLED
  ? {folders: [pjson.oclif.commands], extension: '.cjs', hooks: pjson.oclif.hooks}
  : {
      folders: ['./src/commands', './src/frontends/cli/commands'],
      extension: '.ts',
      hooks: {frontend: './src/frontends/cli/frontend.ts'},
    }

/** With DEBUG=*, as a user may set it for other programs, oclif would print each command line and its texts. */
const SILENT_LOGGER: Logger = {
  namespace: 'gtools',
  child: () => SILENT_LOGGER,
  debug() {},
  error() {},
  info() {},
  trace() {},
  warn() {},
}

setLogger({root: INSTALLATION_FOLDER, logger: SILENT_LOGGER})

// Otherwise NODE_ENV, as a user's project may set it, has oclif look for a TypeScript compiler.
settings.enableAutoTranspile = false

/** With just this command if it is a built-in one, and otherwise with all. */
export function loadConfigFor(name = ''): Promise<Config> {
  const id = kebabCase(name)
  const files = /^[a-z-]+$/.test(id) ? LAYOUT.folders.map((folder) => `${folder}/${id}${LAYOUT.extension}`) : []
  const target = files.find((file) => existsSync(join(INSTALLATION_FOLDER, file)))
  if (target === undefined) return loadFullConfig()
  return loadWithPlugins([createPlugin({strategy: 'single', target}, {isRoot: true})])
}

let fullConfig: Promise<Config> | undefined

function loadFullConfig(): Promise<Config> {
  fullConfig ??= loadWithPlugins(
    LAYOUT.folders.map((folder, index) => createPlugin(folder, {isRoot: index === 0, usesManifest: IS_BUNDLED})),
  )
  return fullConfig
}

export async function listBuiltInCommands(): Promise<KnownCommand[]> {
  return (await loadFullConfig()).getPluginsList().flatMap(({commands}) => commands as KnownCommand[])
}

/** oclif takes one folder of commands from each plugin. */
const createPlugin = (
  commands: Config['pjson']['oclif']['commands'],
  {isRoot, usesManifest = false}: {isRoot: boolean; usesManifest?: boolean},
): Plugin =>
  new Plugin({
    root: INSTALLATION_FOLDER,
    pjson: isRoot
      ? {...pjson, oclif: {...pjson.oclif, commands, hooks: LAYOUT.hooks}}
      : {...pjson, name: 'gtools-utilities', oclif: {commands}},
    isRoot,
    ignoreManifest: !usesManifest,
    errorOnManifestCreate: true,
  })

/** Given its plugins, oclif looks for no others. It would run those in a folder of the user's, which tools can write to. */
async function loadWithPlugins(plugins: Plugin[]): Promise<Config> {
  // Without this, oclif asks the system for the user's shell, which fails for a user id that has no account.
  process.env.SHELL ??= '/bin/sh'
  // gtools has no themes, which oclif would look for twice in each call.
  process.env.GTOOLS_DISABLE_THEME = 'true'
  await Promise.all(plugins.map((plugin) => plugin.load()))
  return Config.load({root: INSTALLATION_FOLDER, plugins: new Map(plugins.map((plugin) => [plugin.name, plugin]))})
}
