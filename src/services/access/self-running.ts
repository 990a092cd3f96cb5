// Writing one of these files is running code later, with all of the user's rights.
import {readdirSync} from 'node:fs'
import {delimiter, dirname, isAbsolute, join} from 'node:path'
import {escapeGlob} from '../../base/glob/glob.ts'
import {isWithin, tryRealPath} from '../../base/paths.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import {pathRegExp} from './patterns.ts'
import type {Subject} from './rules.ts'

/** Under these names they count wherever they are: in a folder of dotfiles too. */
const ANYWHERE = [
  ...['.profile', '.bashrc', '.bashrc.d', '.bash_profile', '.bash_login', '.bash_logout', '.bash_aliases', '.kshrc'],
  ...['.zshrc', '.zshenv', '.zprofile', '.zlogin', '.zlogout', '.oh-my-zsh', '.cshrc', '.tcshrc', '.login', '.envrc'],
  ...['.xinitrc', '.xprofile', '.xsession', '.xsessionrc', '.pam_environment', '.tmux.conf', '.vimrc', '.vim'],
  ...['.emacs', '.emacs.el', '.emacs.elc', '.emacs.d', '.doom.d', '.spacemacs', '.spacemacs.d', '.gnus', '.gnus.el'],
  ...['.dir-locals.el', '.dir-locals-2.el', '.gitconfig', '.githooks', '.husky', '.pre-commit-config.yaml'],
  ...['.vscode/tasks.json', '.Rprofile', '.gdbinit', 'sitecustomize.py', 'usercustomize.py', 'site-packages/*.pth'],
]

const IN_HOME = [
  'bin',
  '.local/bin',
  '.local/share/applications',
  '.local/share/systemd',
  '.local/share/bash-completion',
  'Library/LaunchAgents',
]

const IN_CONFIG = [
  'emacs',
  'doom',
  'git',
  'fish',
  'zsh',
  'direnv',
  'nvim',
  'tmux',
  'autostart',
  'systemd',
  'environment.d',
  'hypr',
  'sway',
  'i3',
]

export function selfRunningTest({env, folders}: Pick<Surroundings, 'env' | 'folders'>): (path: string) => boolean {
  const {home} = folders
  const pathsIn = (variable: string): string[] =>
    (env[variable] ?? '').split(delimiter).filter((path) => isAbsolute(path))
  const onPath = pathsIn('PATH')
  const places = [
    ...[...ANYWHERE, ...IN_HOME].map((name) => join(home, name)),
    ...IN_CONFIG.flatMap((name) => [join(folders.userConfig, name), join(home, '.config', name)]),
    folders.extensions,
    ...pathsIn('GIT_CONFIG_GLOBAL'),
    ...pathsIn('GTOOLS_EMACS_INIT'),
  ]
  // Dotfiles and scripts are often links into a folder where they have ordinary names.
  const linked = [...places, ...onPath.filter((folder) => isWithin(home, folder))].flatMap(linksIn)
  const resolved = [...places, ...linked, '/etc'].flatMap((path) => [path, tryRealPath(path)])
  const named = pathRegExp([...ANYWHERE, ...new Set(resolved.map(escapeGlob))].map((glob) => glob.toLowerCase()))
  const programFolders = new Set(onPath.map(tryRealPath))
  const lispFolders = new Set(pathsIn('GTOOLS_EMACS_LOAD_PATH').map(tryRealPath))

  return (path) =>
    named.test(path.toLowerCase()) ||
    programFolders.has(path) ||
    programFolders.has(dirname(path)) ||
    (/\.(elc?(\.gz)?|so)$/.test(path) && lispFolders.has(dirname(path)))
}

/** Nearly every virtualenv and `node_modules` has such files, which do no harm by going along with it. */
export const leavesWithPackages = ({value, isDiscarded}: Subject): boolean =>
  isDiscarded === true && /\/site-packages\/[^/]*\.pth$|\/node_modules\/.*\/\./.test(value)

function linksIn(folder: string): string[] {
  try {
    return readdirSync(folder, {withFileTypes: true}).flatMap((entry) =>
      entry.isSymbolicLink() ? join(folder, entry.name) : [],
    )
  } catch {
    return []
  }
}
