import {existsSync, lstatSync} from 'node:fs'
import {basename, join, relative, resolve} from 'node:path'
import {ToolError} from '../../base/errors.ts'
import type {Folders} from '../../base/folders.ts'
import {pathGlobSource, requiredTextOf} from '../../base/glob/glob.ts'
import {portableGlobs, remaindersBelow} from '../../base/glob/portable.ts'
import {ancestry, asPrefix, entryAt, linkTarget} from '../../base/paths.ts'
import {BEYOND_ASCII} from '../../base/unicode.ts'
import {inline} from '../../base/wording.ts'
import type {Config} from '../config/config.ts'
import {type Purpose, pathGlobs, placeGlob} from './patterns.ts'
import {isPublicFile} from './public-content.ts'

/** These live in the home folder, often as links into a folder of dotfiles where they have other names. */
const HOME_SECRETS = [
  ...['.ssh', '.gnupg', '.aws', '.azure', '.password-store', '.authinfo', '.netrc', '_netrc', '.pgpass', '.npmrc'],
  ...['.pypirc', '.git-credentials', '.vault-token', '.docker/config.json', '.kube/config', '.cargo/credentials.toml'],
  ...['.config/gh/hosts.yml', '.config/gcloud', '.config/git/credentials', '.local/share/keyrings'],
]

/** Files, or folders with all that is in them. */
const NAMES = [
  ...HOME_SECRETS,
  ...['.authinfo*', '.gpg', '.pem', '.key', 'id_rsa', 'id_dsa', 'id_ecdsa', 'id_ed25519', 'id_*_sk', 'ssh_host_*_key'],
  ...['logins.json', 'key4.db', 'cookies.sqlite', 'Login Data', '/proc/**/environ', '/etc/shadow'],
]

/** The same, but for templates, and for Python's virtual environments, which are often called so. */
const ENV_NAMES = ['.env', '.env.*', '.env-*', '.env_*']

/** An extension says nothing about a folder, such as `com.acme.key`. */
const EXTENSIONS = ['*.env', '*.gpg', '*.kdbx', '*.p12', '*.pfx', '*.ppk', '*.jks']

/** Certificates and Keynote's talks have these too, so the content decides. */
const SHARED_EXTENSIONS = ['*.pem', '*.key']

export const SECRETS = [...NAMES, ...ENV_NAMES, ...EXTENSIONS, ...SHARED_EXTENSIONS]

/** These are open even where a glob in `secrets.add` covers them. */
const NOT_SECRETS = ['.env.example', '.env.sample', '.env.template', '.env.dist']

/** The end of a name such as `.env.local.example` or `example.env`. */
const TEMPLATE = /[/!#._-](?:example|sample|template|dist)(?:\.env)?[~#]?$/

/** What editors and `patch` add to the name of a copy. */
const BACKUP_SUFFIX = String.raw`(?:[~#]|\.~\d+~|\.bak|\.old|\.orig)?`

/** What people add: `.1`, `-2024-05-01`, `_backup`, ` (2)`. After a name of the user's, that may be another file. */
const COPY_SUFFIX = String.raw`(?:[._ -](?:\d[\dtz:]*|\(\d+\)|(?:bak|backup|old|orig|save|copy|swp)\d*))*${BACKUP_SUFFIX}`

export const WITHHELD_WARNING = 'Secret files (keys, .env and the like) were withheld.'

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

type Expressions = Record<
  'any' | 'named' | 'env' | 'extension' | 'sharedExtension' | 'excepted' | 'allowed' | 'closed',
  RegExp
>

/** Which paths are secret. A glob names a file or a folder at any depth, unless it starts with `/`. */
export class Secrets {
  readonly patterns: string[]
  readonly #globs: SecretGlobs
  /** A path that holds none of these is no secret. */
  readonly #clues: string[]
  #pathsAsked = 0
  #compiled: Expressions | undefined

  constructor(globs: SecretGlobs) {
    this.patterns = [...SECRETS, ...globs.added, ...globs.closed]
    this.#globs = globs
    this.#clues = this.patterns.map((glob) => requiredTextOf(toLowerCase(glob)))
  }

  /**
   * Whether what is at a path is secret. Where the name leaves that open, the file or folder at `contentPath` decides,
   * which is elsewhere for something that is yet to be moved to the path.
   */
  has(absolutePath: string, contentPath = absolutePath): boolean {
    const path = this.#suspectPartOf(absolutePath)
    if (path === undefined) return false
    if (this.#isListed(absolutePath, path)) return true
    const envNames = this.#countEnvNames(path)
    if (envNames > 0 && envNames > this.#countVirtualenvs(absolutePath, contentPath)) return true
    if (this.#hasExtension(path)) return !isFolder(contentPath)
    return this.#compile().sharedExtension.test(path) && !isFolder(contentPath) && !isPublicFile(contentPath)
  }

  /** The same, but a `cert.pem` that is yet to be written, or is only in history, is left to be judged by its text. */
  hasAlready(absolutePath: string): boolean {
    return this.has(absolutePath) && this.hasVersion(absolutePath, () => isMissing(absolutePath))
  }

  /**
   * The same for a text that is not the one on disk: a blob, a buffer, or what is about to be written. `isPublic` is asked
   * where the name leaves it open. What is on disk today says nothing about such a text, so no folder is a virtualenv.
   */
  hasVersion(absolutePath: string, isPublic: () => boolean): boolean {
    const path = this.#suspectPartOf(absolutePath)
    if (path === undefined) return false
    if (this.#isListed(absolutePath, path) || this.#countEnvNames(path) > 0 || this.#hasExtension(path)) return true
    return this.#compile().sharedExtension.test(path) && !isPublic()
  }

  /** Whether any version of a file with this path could be secret by its name. */
  mayHave(absolutePath: string): boolean {
    return this.hasVersion(absolutePath, () => false)
  }

  /** Whether it is called `*.pem` or `*.key`, and the user has not opened it: it is then secret unless plainly public. */
  needsPublicContent(absolutePath: string): boolean {
    const path = this.#suspectPartOf(absolutePath)
    return path !== undefined && this.#compile().sharedExtension.test(path)
  }

  /** Whether the user has opened this path by name, whatever it holds. */
  excepts(absolutePath: string): boolean {
    return this.#compile().allowed.test(absolutePath.toLowerCase())
  }

  /**
   * The path in lower case, or undefined if nothing in it is suspect. An exception clears only the names that it
   * matches: `.ssh/.env.example` is still inside `.ssh`.
   */
  #suspectPartOf(absolutePath: string): string | undefined {
    const path = absolutePath.toLowerCase()
    if (this.#pathsAsked++ < FEW_PATHS && !this.#clues.some((clue) => path.includes(clue))) return undefined
    const {any, excepted} = this.#compile()
    return any.test(path) ? path.replace(excepted, '/_') : undefined
  }

  #isListed(absolutePath: string, suspectPart: string): boolean {
    const {named, closed} = this.#compile()
    return named.test(suspectPart) || closed.test(absolutePath.toLowerCase())
  }

  #hasExtension(path: string): boolean {
    return (
      this.#compile().extension.test(path) && !(path.includes('.env', path.lastIndexOf('/')) && TEMPLATE.test(path))
    )
  }

  #countEnvNames(path: string): number {
    const {env} = this.#compile()
    return path.split(/(?=[/!])/).filter((name) => env.test(name) && !TEMPLATE.test(name)).length
  }

  /** Among the folders of a path that are called `.env` or the like. One that is there already is judged as it is. */
  #countVirtualenvs(absolutePath: string, contentPath: string): number {
    return [...ancestry(absolutePath)]
      .filter((folder) => this.#countEnvNames(`/${basename(folder).toLowerCase()}`) > 0)
      .map((folder) => (existsSync(folder) ? folder : resolve(contentPath, relative(absolutePath, folder))))
      .filter((folder) => ['pyvenv.cfg', 'conda-meta'].some((marker) => existsSync(join(folder, marker)))).length
  }

  #compile(): Expressions {
    if (this.#compiled) return this.#compiled
    const {added, allowed, closed} = this.#globs
    const anywhere = (globs: string[], suffix = BACKUP_SUFFIX): string => `${sourceOf(globs)}${suffix}(?=[/!]|$)`
    const atEnd = (globs: string[]): string => `${sourceOf(globs)}${COPY_SUFFIX}$`
    this.#compiled = {
      any: new RegExp(anywhere(this.patterns, COPY_SUFFIX), 's'),
      named: new RegExp(`${anywhere(NAMES, COPY_SUFFIX)}|${anywhere(added)}`, 's'),
      env: new RegExp(anywhere(ENV_NAMES, COPY_SUFFIX), 's'),
      extension: new RegExp(atEnd(EXTENSIONS), 's'),
      sharedExtension: new RegExp(atEnd(SHARED_EXTENSIONS), 's'),
      excepted: new RegExp(anywhere([...NOT_SECRETS, ...allowed]), 'gs'),
      allowed: new RegExp(anywhere(allowed), 's'),
      closed: new RegExp(anywhere(closed), 's'),
    }
    return this.#compiled
  }
}

function isMissing(path: string): boolean {
  try {
    return entryAt(path) === undefined
  } catch {
    return false
  }
}

function isFolder(path: string): boolean {
  try {
    return lstatSync(path).isDirectory()
  } catch {
    return false
  }
}

let latest: {key: string; secrets: Secrets} | undefined

/** Links are resolved anew for each call. A resident server compiles the globs again only when they have changed. */
export function secretsFor(
  {home, configFile, usualConfigFile, state}: Folders,
  {add = [], allow = []}: Config['secrets'] = {},
  closedPaths: string[] = [],
): Secrets {
  const globsOf = (patterns: string[], purpose: Purpose): string[] =>
    patterns.flatMap((pattern) => pathGlobs(pattern, purpose, home)).filter((glob) => glob !== '')
  const allowed = globsOf(allow, 'open')
  const linked = HOME_SECRETS.filter((name) => !allowed.includes(name))
    .map((name) => asPrefix(home) + name)
    .filter((path) => linkTarget(path) !== undefined)
  const added = [
    ...globsOf(add, 'close'),
    ...[...new Set([...linked, configFile, usualConfigFile, state])].map(placeGlob),
  ]
  const globs = {added, allowed, closed: globsOf(closedPaths, 'close')}
  const key = JSON.stringify(globs)
  if (latest?.key !== key) latest = {key, secrets: new Secrets(globs)}
  return latest.secrets
}

/**
 * The `patterns` of `Secrets`, for git or ripgrep, which is to walk the folder and ignore case. To take in copies such as
 * `.netrc.bak`, they match more than is secret, so `Secrets` must be asked about what they find.
 */
export function globsBelow(folder: string, patterns: string[]): string[] {
  const globs = patterns
    .flatMap((glob) => partsBelow(folder, glob))
    .flatMap(inEachCase)
    .flatMap(portableGlobs)
    .map((glob) => (/(?<!\\)\*$/.test(glob) ? glob : `${glob}*`))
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
 * For paths in lower case, as an expression that ignores case takes milliseconds to compile. A name may start as
 * those of Emacs's copies do: `#.env#`, and `!home!me!.env~` in a backup folder.
 */
function sourceOf(globs: string[]): string {
  const anyOf = (start: RegExp): string =>
    globs
      .filter((glob) => start.test(glob))
      .map((glob) => pathGlobSource(toLowerCase(glob).replace(/^\*(?=\.)/, '')))
      .join('|')
      // An exception must clear all that it can match, and picomatch's stars take as little as they can.
      .replaceAll('*?', '*') || '(?!)'
  // `*.gpg` needs no start of a name, which spares a scan of every name for each such glob.
  return `(?:^(?:${anyOf(/^\//)})|${anyOf(/^\*\./)}|[/!]#?(?:${anyOf(/^(?!\/|\*\.)/)}))`
}
