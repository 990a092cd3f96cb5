// The user's git config may hold tokens and their name. The sandbox gets only what makes git judge files as it does outside.
import {join} from 'node:path'
import {expandHome} from '../../../../base/folders.ts'
import {wholeText} from '../../../../base/process/records.ts'
import {runProgram} from '../../../../base/process/run.ts'
import {gitEnvironment} from '../../../git/environment.ts'
import type {ShellContext} from '../../context.ts'
import type {Exposure} from '../places/exposure.ts'
import {addCopy, addSettingsFile} from '../toolchain/settings.ts'

const HARMLESS_KEYS = String.raw`^(core\.(excludesfile|attributesfile|autocrlf|eol|quotepath)|safe\.directory|init\.defaultbranch)$`

/** Many test suites commit in a scratch repository, and git refuses to do that for nobody. */
const STAND_IN_AUTHOR = '[user]\n\tname = gtools sandbox\n\temail = sandbox@localhost\n'

type SettingsContext = Pick<ShellContext, 'env' | 'folders' | 'signal'>

export async function addGitSettings(
  exposure: Exposure,
  {withUsersOwn}: {withUsersOwn: boolean},
  context: SettingsContext,
): Promise<void> {
  const own = withUsersOwn ? await takeHarmlessSettings(exposure, context) : ''
  addCopy(join(context.folders.home, '.gitconfig'), STAND_IN_AUTHOR + own, exposure)
}

/** Returns them as the text of a config, and shows the files that they name. */
async function takeHarmlessSettings(exposure: Exposure, {env, folders, signal}: SettingsContext): Promise<string> {
  const args = ['config', '--global', '--includes', '--null', '--get-regexp', HARMLESS_KEYS]
  const output = runProgram({program: 'git', args, cwd: '/', env: gitEnvironment(env), signal, succeeded: () => true})
  const files = ['ignore', 'attributes'].map((name) => join(folders.userConfig, 'git', name))
  let config = ''
  for (const [, section, key = '', value = ''] of (await wholeText(output)).matchAll(/(\w+)\.(\w+)\n([^\0]*)\0/g)) {
    config += `[${section}]\n\t${key} = ${JSON.stringify(value)}\n`
    if (key.endsWith('file')) files.push(expandHome(value, folders.home))
  }
  for (const file of files) addSettingsFile(file, exposure)
  return config
}
