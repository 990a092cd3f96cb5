// How oclif finds the commands: in the bundle by its manifest, and in the source by looking at the files.
import {Config, Plugin} from '@oclif/core/config'
import {settings} from '@oclif/core/settings'
import pjson from '../../../package.json'
import {INSTALLATION_FOLDER, IS_BUNDLED} from '../../base/installation.ts'
import type {KnownCommand} from '../catalogue/catalogue.ts'

export async function loadOclifConfig(): Promise<Config> {
  // Otherwise NODE_ENV, as a user's project may set it, has oclif look for a TypeScript compiler.
  settings.enableAutoTranspile = false
  // Without this, oclif asks the system for the user's shell, which fails for a user id that has no account.
  process.env.SHELL ??= '/bin/sh'
  return Config.load({
    root: INSTALLATION_FOLDER,
    pjson,
    // oclif would run plugins from a folder in the user's home, which tools can write to.
    userPlugins: false,
    devPlugins: false,
    plugins: IS_BUNDLED ? undefined : await loadSourcePlugins(),
  })
}

export const builtInCommands = (config: Config): KnownCommand[] =>
  config.getPluginsList().flatMap(({commands}) => commands as KnownCommand[])

/** A plugin has one folder of commands. The build joins the two folders of the source into one. */
async function loadSourcePlugins(): Promise<Map<string, Plugin>> {
  const sourcePlugin = (name: string, oclif: object, isRoot: boolean): Plugin =>
    new Plugin({
      root: INSTALLATION_FOLDER,
      pjson: {...pjson, name, oclif},
      isRoot,
      ignoreManifest: true,
      errorOnManifestCreate: true,
    })
  const hooks = {frontend: './src/frontends/cli/frontend.ts'}
  const plugins = [
    sourcePlugin('gtools', {...pjson.oclif, commands: './src/commands', hooks}, true),
    sourcePlugin('gtools-utilities', {commands: './src/frontends/cli/commands'}, false),
  ]
  await Promise.all(plugins.map((plugin) => plugin.load()))
  return new Map(plugins.map((plugin) => [plugin.name, plugin]))
}
