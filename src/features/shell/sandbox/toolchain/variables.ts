// The environment of a command. Any variable may hold a token, so only those pass that are known to hold none.
import {delimiter} from 'node:path'
import type {Environment} from '../../../../base/folders.ts'
import {corepackFolder} from './managers.ts'

/** Each of these names an installation, which is shown even if PATH does not lead to it. */
export const PREFIX_VARIABLES = ['VIRTUAL_ENV', 'CONDA_PREFIX', 'JAVA_HOME', 'GOROOT']

const PASSED = new RegExp(
  `^(?:${[
    ...['LANG', 'LANGUAGE', 'LC_(?:ALL|CTYPE|COLLATE|MESSAGES|NUMERIC|TIME|MONETARY)', 'TZ', 'USER', 'LOGNAME'],
    ...['XDG_(?:CONFIG|DATA)_HOME', 'EMACSLOADPATH', 'LD_LIBRARY_PATH', 'PKG_CONFIG_PATH', 'LOCALE_ARCHIVE'],
    ...PREFIX_VARIABLES,
    ...['PYTHONPATH', 'PYTHONUSERBASE', 'WORKON_HOME', 'PIPX_(?:HOME|BIN_DIR)', '(?:PY|RB|NOD)ENV_(?:ROOT|VERSION)'],
    ...['PYENV_VIRTUAL_ENV', 'UV_(?:PYTHON|PYTHON_INSTALL_DIR|PYTHON_PREFERENCE|TOOL_DIR|PROJECT_ENVIRONMENT)'],
    ...['CONDA_(?:DEFAULT_ENV|EXE|PYTHON_EXE|SHLVL)', 'MAMBA_(?:ROOT_PREFIX|EXE)'],
    ...['NVM_(?:DIR|BIN|INC)', 'NODE_PATH', '(?:VOLTA|PNPM)_HOME', 'GEM_(?:HOME|PATH)'],
    ...['CARGO_HOME', 'RUSTUP_(?:HOME|TOOLCHAIN)', 'GO(?:PATH|MODCACHE|FLAGS|TOOLCHAIN)', 'CGO_ENABLED', 'CC', 'CXX'],
    ...['ASDF_(?:DIR|DATA_DIR|CONFIG_FILE)', 'MISE_(?:DATA_DIR|CONFIG_DIR|GLOBAL_CONFIG_FILE)'],
    '(?:ASDF|MISE)_\\w+_VERSION',
  ].join('|')})$`,
)

const FIXED = {
  TMPDIR: '/tmp',
  TERM: 'dumb',
  // Otherwise a mere `git status` rewrites the index.
  GIT_OPTIONAL_LOCKS: '0',
  // There is no network, so these would retry for up to a minute before they said so.
  CARGO_NET_OFFLINE: 'true',
  PIP_RETRIES: '0',
  UV_HTTP_RETRIES: '0',
  npm_config_fetch_retries: '0',
  npm_config_update_notifier: 'false',
  // mise cannot see which configs the user has trusted, and here none can do more than the command itself.
  MISE_TRUSTED_CONFIG_PATHS: '/',
}

export function chooseVariables(
  env: Environment,
  {home, cache}: {home: string; cache?: string},
): Record<string, string> {
  const searchPath = (env.PATH ?? '').split(delimiter).filter(Boolean)
  const passed = Object.entries(env).flatMap(([name, value]) => (PASSED.test(name) && value ? [[name, value]] : []))
  return {
    ...Object.fromEntries(passed),
    ...FIXED,
    PATH: [...new Set([...searchPath, '/usr/bin', '/bin'])].join(delimiter),
    HOME: home,
    // It would follow the cache, which is another here.
    COREPACK_HOME: corepackFolder(env, home),
    ...(cache && {XDG_CACHE_HOME: cache}),
  }
}
