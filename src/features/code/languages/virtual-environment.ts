// A project's Python environment, read from the disk. Its interpreter may be any script, and runs the code in each .pth
// file, so it is never started: the servers get a stand-in from the state folder.

import {existsSync, readFileSync, statSync} from 'node:fs'
import {dirname, isAbsolute, join, resolve} from 'node:path'
import {tryToList} from '../../../base/entries.ts'
import {makePrivateFolder} from '../../../base/make-folder.ts'
import {ancestry, entryAt, isWithin, tryRealPath} from '../../../base/paths.ts'
import {replaceFile} from '../../../base/replace-file.ts'
import {quoteForShell, shortHash} from '../../../base/wording.ts'
import {overlaySettings, settingAt} from './settings.ts'
import type {Launch, LaunchSite} from './spec.ts'

interface VirtualEnvironment {
  folder: string
  /** Major, minor and micro. */
  version: number[]
  standardLibrary: string[]
  /** The rest of `sys.path`. */
  packages: string[]
  /** These change when a package is installed or removed. */
  changeTimes: (number | undefined)[]
}

/** pyright asks its interpreter two things: the version, and where it imports from. */
export const pyrightLaunch = (site: LaunchSite): Launch =>
  launchWithEnvironment(site, 'python.pythonPath', ({folder, version, standardLibrary, packages}) => {
    const print = (answer: unknown): string => `printf '%s\\n' ${quoteForShell(JSON.stringify(answer))}`
    const paths = {path: [...standardLibrary, ...packages], prefix: folder}
    const script = `case "$*" in\n*version_info*) ${print([...version, 'final', 0])} ;;\n*) ${print(paths)} ;;\nesac`
    return {python: {pythonPath: writeStandIn(script, site)}}
  })

/**
 * jedi only reads what lies in its extra paths, so it must not be set to import any module. Those paths come last, and
 * `-S` keeps the packages of pylsp's own interpreter from hiding them.
 */
export const pylspLaunch = (site: LaunchSite): Launch =>
  launchWithEnvironment(site, 'pylsp.plugins.jedi.environment', ({packages}) => {
    const interpreter = /^#!\s*(\S*python[\d.]*|\S*env python[\d.]*)\s/.exec(readText(site.executable))?.[1]
    const command = interpreter?.split(' ').map(quoteForShell).join(' ')
    const environment = command && writeStandIn(`exec ${command} -S "$@"`, site)
    return {pylsp: {plugins: {jedi: {environment, extra_paths: packages, auto_import_modules: []}}}}
  })

function launchWithEnvironment(
  site: LaunchSite,
  interpreterSetting: string,
  settingsFor: (environment: VirtualEnvironment) => Record<string, unknown>,
): Launch {
  const {settings} = site.spec
  if (settingAt(settings, interpreterSetting) !== null) return {args: []}
  const environment = findEnvironment(site)
  return {
    args: [],
    settings: environment && overlaySettings(settingsFor(environment), settings),
    isOutdated: (env) => JSON.stringify(findEnvironment({...site, env})) !== JSON.stringify(environment),
  }
}

/** An active environment outside the project comes last, as an editor may have it from another project. */
function findEnvironment({root, scope, env, folders}: LaunchSite): VirtualEnvironment | undefined {
  const active = env.VIRTUAL_ENV && isAbsolute(env.VIRTUAL_ENV) ? [tryRealPath(env.VIRTUAL_ENV)] : []
  const own = [...ancestry(root)]
    .filter((folder) => isWithin(scope, folder))
    .flatMap((folder) => [join(folder, '.venv'), join(folder, 'venv')])
  for (const folder of [...active.filter((each) => isWithin(root, each)), ...own, ...active]) {
    const environment = readEnvironment(tryRealPath(folder), folders.home)
    if (environment) return environment
  }
  return undefined
}

function readEnvironment(folder: string, home: string): VirtualEnvironment | undefined {
  const config = readText(join(folder, 'pyvenv.cfg'))
  const value = (key: string): string => new RegExp(`^${key} *= *(.*?)\\s*$`, 'm').exec(config)?.[1] ?? ''
  const [, major, minor, micro = '0'] = /^(\d+)\.(\d+)(?:\.(\d+))?/.exec(value('version(?:_info)?')) ?? []
  // Such as python3.13, python3.13t or pypy3.10.
  const name = namesIn(join(folder, 'lib')).find((each) => each.replace(/^\D+|\D+$/g, '') === `${major}.${minor}`)
  if (name === undefined) return undefined
  const base = dirname(resolve(folder, value('home')))
  const sitesIn = (prefix: string): string[] => ['lib', 'lib64'].map((lib) => join(prefix, lib, name, 'site-packages'))
  const sites = sitesIn(folder)
  if (value('include-system-site-packages').toLowerCase() === 'true') {
    const debian = [`local/lib/${name}/dist-packages`, 'lib/python3/dist-packages'].map((each) => join(base, each))
    sites.push(...sitesIn(join(home, '.local')), ...sitesIn(base), ...debian)
  }
  const existing = (paths: string[]): string[] => [...new Set(paths.filter(existsSync).map(tryRealPath))]
  return {
    folder,
    version: [major, minor, micro].map(Number),
    standardLibrary: existing([join(base, 'lib', name), join(base, 'lib', name, 'lib-dynload')]),
    packages: existing(existing(sites).flatMap((site) => [site, ...foldersAddedTo(site)])),
    changeTimes: existing(sites).map((site) => entryAt(site)?.mtimeMs),
  }
}

/** What the .pth files add, as that of an editable install does. Their lines of code are passed over. */
const foldersAddedTo = (site: string): string[] =>
  namesIn(site)
    .filter((name) => name.endsWith('.pth'))
    .flatMap((name) => readText(join(site, name)).split('\n'))
    .filter((line) => !/^(#|import\s|\s*$)/.test(line))
    .map((line) => resolve(site, line.trimEnd()))

function writeStandIn(script: string, {spec, root, folders}: LaunchSite): string {
  const folder = join(folders.state, 'python', shortHash(`${spec.name} ${root}`))
  const path = join(folder, 'stand-in')
  makePrivateFolder(folder)
  // The server of another daemon may be running it.
  replaceFile(path, `#!/bin/sh\n${script}\n`, 0o700)
  return path
}

/** Empty unless it is a plain file that can be read. A pipe or a device would hold up the daemon. */
function readText(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, 'utf8') : ''
  } catch {
    return ''
  }
}

const namesIn = (folder: string): string[] =>
  tryToList(folder)
    .map(({name}) => name)
    .sort()
