import {ToolError} from '../../base/errors.ts'
import type {Folders} from '../../base/folders.ts'
import {pathGlobSource, requiredTextOf} from '../../base/glob/glob.ts'
import {portableGlobs, remaindersBelow} from '../../base/glob/portable.ts'
import {asPrefix, linkTarget} from '../../base/paths.ts'
import {BEYOND_ASCII} from '../../base/unicode.ts'
import {inline} from '../../base/wording.ts'
import type {Config} from '../config/config.ts'
import {type Purpose, pathGlobs, placeGlob} from './patterns.ts'

/** These live in the home folder, often as links into a folder of dotfiles where they have other names. */
const HOME_SECRETS = [
  ...['.ssh', '.gnupg', '.aws', '.azure', '.password-store', '.authinfo', '.netrc', '.pgpass', '.npmrc', '.pypirc'],
  ...['.git-credentials', '.vault-token', '.docker/config.json', '.kube/config', '.cargo/credentials.toml'],
  ...['.config/gh/hosts.yml', '.config/gcloud', '.config/git/credentials', '.local/share/keyrings'],
]

export const SECRETS = [
  ...HOME_SECRETS,
  ...['.authinfo*', '.env', '.env.*', '*.gpg', '*.kdbx', '*.pem', '*.key', '*.p12', '*.pfx', '*.ppk', '*.jks'],
  ...['id_rsa', 'id_dsa', 'id_ecdsa', 'id_ed25519', 'id_*_sk', 'ssh_host_*_key'],
  ...['logins.json', 'key4.db', 'cookies.sqlite', 'Login Data', '/proc/**/environ', '/etc/shadow'],
]

const NOT_SECRETS = ['.env.example', '.env.sample', '.env.template', '.env.dist']

export const WITHHELD_WARNING = 'Secret files (keys, .env and the like) were withheld.'

/** The first line of a PEM or PGP private key, which gives a key away whatever its file is called. */
const PRIVATE_KEY_HEADER = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----/

export const startsAsPrivateKey = (text: string): boolean =>
  text.trimStart().slice(0, 100).search(PRIVATE_KEY_HEADER) === 0

export const secretError = (shown: string): ToolError =>
  new ToolError(
    'denied',
    `${inline(shown)} is a secret`,
    'Ask the user for what you need from it. Only they can open it to tools, with secrets.allow in the config.',
  )

/** What one config makes secret, as globs without braces and with links resolved. */
interface SecretGlobs {
  added: string[]
  allowed: string[]
  /** No exception opens what these name. */
  closed: string[]
}

/** Most calls ask about a few paths, far too few to repay a millisecond of compiling. A walk asks about more. */
const FEW_PATHS = 50

/** Which paths are secret. A glob names a file or a folder at any depth, unless it starts with `/`. */
export class Secrets {
  readonly patterns: string[]
  readonly exceptions: string[]
  readonly #closed: string[]
  /** A path that holds none of these is no secret. */
  readonly #clues: string[]
  #pathsAsked = 0
  #compiled: {secret: RegExp; excepted: RegExp; closed: RegExp} | undefined

  constructor({added, allowed, closed}: SecretGlobs) {
    this.patterns = [...SECRETS, ...added, ...closed]
    this.exceptions = [...NOT_SECRETS, ...allowed]
    this.#closed = closed
    this.#clues = this.patterns.map((glob) => requiredTextOf(toLowerCase(glob)))
  }

  /** An exception clears only the names that it matches: `.ssh/.env.example` is still inside `.ssh`. */
  has(absolutePath: string): boolean {
    const path = absolutePath.toLowerCase()
    if (this.#pathsAsked++ < FEW_PATHS && !this.#clues.some((clue) => path.includes(clue))) return false
    const {secret, excepted, closed} = this.#compile()
    if (!secret.test(path)) return false
    return secret.test(path.replace(excepted, '/_')) || closed.test(path)
  }

  /** Whether the user has opened this path by name, whatever it holds. */
  excepts(absolutePath: string): boolean {
    return absolutePath.toLowerCase().search(this.#compile().excepted) !== -1
  }

  #compile(): {secret: RegExp; excepted: RegExp; closed: RegExp} {
    this.#compiled ??= {
      secret: toRegExp(this.patterns, 's'),
      excepted: toRegExp(this.exceptions, 'gs'),
      closed: toRegExp(this.#closed, 's'),
    }
    return this.#compiled
  }
}

let latest: {key: string; secrets: Secrets} | undefined

/** Links are resolved anew for each call. A resident server compiles the globs again only when they have changed. */
export function secretsFor(
  {home, configFile, state}: Folders,
  {add = [], allow = []}: Config['secrets'] = {},
  closedPaths: string[] = [],
): Secrets {
  const globsOf = (patterns: string[], purpose: Purpose): string[] =>
    patterns.flatMap((pattern) => pathGlobs(pattern, purpose, home)).filter((glob) => glob !== '')
  const allowed = globsOf(allow, 'open')
  const linked = HOME_SECRETS.filter((name) => !allowed.includes(name))
    .map((name) => asPrefix(home) + name)
    .filter((path) => linkTarget(path) !== undefined)
  const added = [...globsOf(add, 'close'), ...[...linked, configFile, state].map(placeGlob)]
  const globs = {added, allowed, closed: globsOf(closedPaths, 'close')}
  const key = JSON.stringify(globs)
  if (latest?.key !== key) latest = {key, secrets: new Secrets(globs)}
  return latest.secrets
}

/** The `patterns` or `exceptions` of `Secrets`, for git or ripgrep, which is to walk the folder and ignore case. */
export function globsBelow(folder: string, patterns: string[]): string[] {
  const globs = patterns
    .flatMap((glob) => partsBelow(folder, glob))
    .flatMap(inEachCase)
    .flatMap(portableGlobs)
  return [...new Set(globs)].flatMap((glob) => [glob, `${glob}/**`])
}

/** A glob of several names may start above the folder, as `.kube/config` does for a walk of `.kube`. */
function partsBelow(folder: string, glob: string): string[] {
  if (!glob.includes('/')) return [`**/${glob}`]
  return remaindersBelow(folder, glob.startsWith('/') ? glob : `/**/${glob}`)
}

/** Those programs ignore the case of ASCII letters only, and git not that of a capital in a set. */
function inEachCase(glob: string): string[] {
  const lower = toLowerCase(glob)
  return BEYOND_ASCII.test(glob) ? [glob, lower, lower.replace(/[^\0-\x7f]+/g, (run) => run.toUpperCase())] : [lower]
}

const toLowerCase = (glob: string): string => glob.toLowerCase().replaceAll('[:upper:]', '[:lower:]')

/**
 * For paths in lower case, as an expression that ignores case takes milliseconds to compile. Copies are secret too:
 * `.env~`, `#.env#`, `.netrc.bak`, and `!home!me!.env~` in an Emacs backup folder.
 */
function toRegExp(globs: string[], flags: string): RegExp {
  const anyOf = (start: RegExp): string =>
    globs
      .filter((glob) => start.test(glob))
      .map((glob) => pathGlobSource(toLowerCase(glob).replace(/^\*(?=\.)/, '')))
      .join('|')
      // An exception must clear all that it can match, and picomatch's stars take as little as they can.
      .replaceAll('*?', '*') || '(?!)'
  // `*.gpg` needs no start of a name, which spares a scan of every name for each such glob.
  const name = `^(?:${anyOf(/^\//)})|${anyOf(/^\*\./)}|[/!]#?(?:${anyOf(/^(?!\/|\*\.)/)})`
  return new RegExp(`(?:${name})(?:[~#]|\\.~\\d+~|\\.bak|\\.old|\\.orig)?(?=[/!]|$)`, flags)
}
