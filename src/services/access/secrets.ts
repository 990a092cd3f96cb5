import {ToolError} from '../../base/errors.ts'
import type {Folders} from '../../base/folders.ts'
import {asPrefix, linkTarget} from '../../base/paths.ts'
import {inline} from '../../base/wording.ts'
import type {Config} from '../config/config.ts'
import {patternSource, resolvePattern} from './patterns.ts'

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

/** Which paths are secret. A pattern names a file or a folder at any depth, unless it starts with `/` or `~`. */
export class Secrets {
  readonly patterns: string[]
  readonly exceptions: string[]
  readonly #secret: RegExp
  readonly #excepted: RegExp
  readonly #closed: RegExp | undefined

  /** No exception opens what the `closed` patterns name. */
  constructor(
    {home, configFile, state}: Folders,
    {add = [], allow = []}: Config['secrets'] = {},
    closed: string[] = [],
  ) {
    const resolve = (pattern: string): string => resolvePattern(pattern, home)
    const linked = HOME_SECRETS.filter((name) => !allow.includes(name))
      .map((name) => asPrefix(home) + name)
      .filter((path) => linkTarget(path) !== undefined)
    this.patterns = [...SECRETS, ...[...add, ...closed, ...linked, configFile, state].map(resolve)]
    this.exceptions = [...NOT_SECRETS, ...allow.map(resolve)]
    this.#secret = toRegExp(this.patterns, 's')
    this.#excepted = toRegExp(this.exceptions, 'gs')
    this.#closed = closed.length > 0 ? toRegExp(closed.map(resolve), 's') : undefined
  }

  /** An exception clears only the names that it matches: `.ssh/.env.example` is still inside `.ssh`. */
  has(absolutePath: string): boolean {
    const path = absolutePath.toLowerCase()
    if (!this.#secret.test(path)) return false
    return this.#secret.test(path.replace(this.#excepted, '/_')) || this.#closed?.test(path) === true
  }

  /** Whether the user has opened this path by name, whatever it holds. */
  excepts(absolutePath: string): boolean {
    return absolutePath.toLowerCase().search(this.#excepted) !== -1
  }
}

const REUSE_MS = 1000

let latest: {key: string; time: number; secrets: Secrets} | undefined

/** To resolve the links costs more than a small read, so a resident server reuses the answer within a burst of calls. */
export function secretsFor(folders: Folders, config: Config['secrets'], closed: string[]): Secrets {
  const key = JSON.stringify([folders, config, closed])
  if (latest?.key !== key || Math.abs(Date.now() - latest.time) > REUSE_MS)
    latest = {key, time: Date.now(), secrets: new Secrets(folders, config, closed)}
  return latest.secrets
}

/** Patterns as gitignore-style globs, for a program that walks the given folder. */
export function globsBelow(folder: string, patterns: string[]): string[] {
  return patterns
    .filter((pattern) => !pattern.startsWith('/') || pattern.startsWith(`${folder}/`))
    .map((pattern) => (pattern.startsWith('/') ? pattern.slice(folder.length + 1) : `**/${pattern}`))
    .map((glob) => glob.replace(/[\\[\]{}]/g, '\\$&'))
    .flatMap((glob) => [...new Set([glob.normalize('NFC'), glob.normalize('NFD')])])
    .flatMap((glob) => [glob, `${glob}/**`])
}

/** For paths in lower case. An expression that ignores case takes milliseconds to compile. */
const toSource = (pattern: string): string => patternSource(pattern.toLowerCase())

/** Copies are secret too: `.env~`, `#.env#`, `.netrc.bak`, and `!home!me!.env~` in an Emacs backup folder. */
function toRegExp(patterns: string[], flags: string): RegExp {
  const anyOf = (start: RegExp): string =>
    patterns
      .filter((pattern) => start.test(pattern))
      .map((pattern) => toSource(pattern.replace(/^\*(?=\.)/, '')))
      .join('|') || '(?!)'
  // `*.gpg` needs no start of a name, which spares a scan of every name for each such pattern.
  const name = `^(?:${anyOf(/^\//)})|${anyOf(/^\*\./)}|[/!]#?(?:${anyOf(/^(?!\/|\*\.)/)})`
  return new RegExp(`(?:${name})(?:[~#]|\\.~\\d+~|\\.bak|\\.old|\\.orig)?(?=[/!]|$)`, flags)
}
