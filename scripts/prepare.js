// Builds, also for `npm install -g` of a git URL. npm then prepares a temporary clone with a second install that is
// wrongly global too: it leaves out what the build needs, and links the clone where the package is about to go.
import {execFileSync} from 'node:child_process'
import {existsSync, lstatSync, mkdirSync, realpathSync, rmSync} from 'node:fs'
import {join} from 'node:path'

const {npm_config_global: isGlobal, npm_config_global_prefix: prefix, npm_execpath: npm} = process.env

if (!existsSync('node_modules/rolldown')) {
  const flags = [
    '--global=false',
    '--location=project',
    `--prefix=${process.cwd()}`,
    '--include=dev',
    '--ignore-scripts',
  ]
  execFileSync(process.execPath, [npm, 'ci', ...flags, '--no-audit', '--no-fund'], {stdio: ['ignore', 2, 2]})
}

const link = join(prefix ?? '', 'lib/node_modules/gtools')
const isTemporaryClone = isGlobal === 'true' && process.env._PACOTE_NO_PREPARE_ !== undefined
if (
  isTemporaryClone &&
  lstatSync(link, {throwIfNoEntry: false})?.isSymbolicLink() &&
  realpathSync(link) === process.cwd()
) {
  rmSync(link)
  mkdirSync(link)
}

await import('./build.js')
