// What a model must be told of the sandbox, once a command has ended. For a job, that is in a later call. Each cause is
// named only if the output shows it and the facts bear it out, so that an ordinary failure gets no excuse.
import {basename, dirname, join, relative, resolve} from 'node:path'
import {tryEntryAt} from '../../../base/entries.ts'
import {isWithin, liesInAny, shownFrom, tryRealPath} from '../../../base/paths.ts'
import {escapeRegExp, inline, listSome} from '../../../base/wording.ts'
import {Secrets} from '../../../services/access/secrets.ts'

/** It is stored with a job, as JSON. All paths are absolute. */
export interface SandboxFacts {
  command: string
  namesGit: boolean
  project: string
  /** Where the command ran. */
  folder: string
  home: string
  roots: string[]
  /** What the user's config adds to the secrets, and takes from them. */
  secretGlobs: {added: string[]; allowed: string[]}
  /** What is mounted beside the project and the system. */
  shown: string[]
  systemFolders: string[]
  /** The git folders and guarded files that could not be written. */
  readOnly: string[]
  /** What read as empty, and those files in it that git tracks. */
  masked: string[]
  maskedTracked: string[]
  /** What the user has, and the sandbox had not. */
  missingPrograms: string[]
  refusedFolders: string[]
  /** Those of the project that are not on PATH. */
  idleVirtualenvs: string[]
  /** The names of the user's variables that the sandbox lacked. */
  withheldVariables: string[]
  gitProblems: {top: string; explanation: string}[]
  /** The project lies in a work tree that is not mounted as a whole. */
  lacksRepository: boolean
}

interface Evidence {
  /** The lines of output that may tell of a failure. There are none if the command has plainly succeeded. */
  lines: string[]
  hasFailed: boolean
}

const NO_NETWORK = new RegExp(
  [
    ...['Network is unreachable', 'Temporary failure in name resolution', 'Could(n.t| not) resolve (host|proxy)'],
    ...['(getaddrinfo|connect|code) (EAI_AGAIN|ENOTFOUND|ENETUNREACH)', 'Name or service not known', 'dns error'],
    ...['Temporary failure resolving', 'unable to resolve host', 'dial (tcp|udp): lookup', 'UnknownHostException'],
    ...['--offline was specified', 'using offline mode', 'CondaHTTPError', 'Failed to download .* archive'],
  ].join('|'),
  'i',
)
const REFUSED = /ECONNREFUSED|Connection refused|Failed to connect to/i
const LOOPBACK = /localhost|127\.0\.0\.1|::1\b/
const NOT_FOUND =
  /No such file|ENOENT|not found|(cannot|can't|could not|unable to) (find|open|access|load)|does not exist/i
const READ_ONLY = /Read-only file system|EROFS|Device or resource busy|EBUSY/i
const UNSET = /\b(not (set|defined|found)|unset|unbound|undefined|missing|required|must be set|KeyError)\b/i
const PYTHON_LACKS = /\b(python[\d.]*|pip3?|pytest): (command )?not found|No module named/
const GIT_FAILURE = /not a git repository|fatal: (bad|unable to read)|\bgit\b.*(fail|error|exit)|VCS|setuptools.scm/i

/** A shell sets these itself, or they belong to gtools. */
const UNMISSED_VARIABLE = /^(_|PWD|OLDPWD|SHLVL|SHELL|HOSTNAME|GTOOLS_.*|[^A-Z].*|.*\W.*)$/

const MAX_LINE_LENGTH = 2000

const ADD_FOLDER = 'add its folder to shell.folders in the config'

/** `output` is the end of what the command has printed. A null status says that it was stopped. */
export function explainResult(
  facts: SandboxFacts,
  {status, output}: {status: number | null; output: string},
): string[] {
  const hasFailed = status !== 0
  // In `make | tail` and `make; echo done`, the status is that of the last part.
  const mayHaveFailed = hasFailed || /[|;\n]/.test(facts.command.trim())
  const lines = mayHaveFailed ? output.split('\n').map((line) => line.slice(0, MAX_LINE_LENGTH)) : []
  const explainers = [
    explainGit,
    explainNetwork,
    explainPrograms,
    explainVirtualenvs,
    explainFiles,
    explainMasks,
    explainWrites,
    explainVariables,
  ]
  return explainers.flatMap((explain) => explain(facts, {lines, hasFailed}))
}

function explainGit(facts: SandboxFacts, {lines}: Evidence): string[] {
  const {namesGit, gitProblems, folder, lacksRepository, maskedTracked} = facts
  const hasGitFailed = lines.some((line) => GIT_FAILURE.test(line))
  if (!namesGit && !hasGitFailed) return []
  if (lacksRepository && hasGitFailed)
    return ['git does not work in this shell, as the top of this work tree is the home folder or is outside the roots.']
  const relevant = gitProblems.filter(({top}) => hasGitFailed || isWithin(top, folder)).slice(0, 3)
  if (relevant.length > 0)
    return relevant.map(
      ({top, explanation}) =>
        `git does not work in this shell${top === facts.project ? '' : ` in ${show(top, facts)}`}: ${explanation} The git tools work.`,
    )
  return maskedTracked.length === 0
    ? []
    : [
        `git takes ${showAll(maskedTracked, facts)} for emptied here, as a secret reads as empty. git_status has the truth.`,
      ]
}

function explainNetwork(_facts: SandboxFacts, {lines}: Evidence): string[] {
  if (lines.some((line) => NO_NETWORK.test(line)))
    return [
      'The sandbox has no network. Ask the user to install or download what is missing, or read a page with web_fetch.',
    ]
  if (lines.some((line) => REFUSED.test(line) && LOOPBACK.test(line)))
    return ['The sandbox has a localhost of its own. A server can be reached there only if the same command starts it.']
  return []
}

function explainPrograms(facts: SandboxFacts, {lines}: Evidence): string[] {
  const complaints = lines.filter((line) => NOT_FOUND.test(line) || /bad interpreter|Permission denied/.test(line))
  if (complaints.length === 0) return []
  const isNamed = (path: string): boolean => {
    // A script of a virtualenv fails under its own name when the interpreter beside it is missing.
    const clue = basename(path) === 'python' ? relative(facts.folder, dirname(path)) : undefined
    return complaints.some((line) => mentions(line, basename(path)) || (clue && line.includes(`${clue}/`)))
  }
  const isOfManager = (folder: string): boolean =>
    complaints.some((line) => line.includes(basename(dirname(folder)).replace(/^\./, '')))
  const missing = [...facts.missingPrograms.filter(isNamed), ...facts.refusedFolders.filter(isOfManager)]
  if (missing.length === 0) return []
  return [
    `The sandbox lacks ${showAll(missing, facts)}, or what that links to or runs with. The user can ${ADD_FOLDER}, unless it is a secret.`,
  ]
}

function explainVirtualenvs(facts: SandboxFacts, {lines}: Evidence): string[] {
  const {idleVirtualenvs, command} = facts
  const isUsed = idleVirtualenvs.some((path) => command.includes(`${basename(path)}/bin`))
  if (idleVirtualenvs.length === 0 || isUsed || !lines.some((line) => PYTHON_LACKS.test(line))) return []
  const interpreters = idleVirtualenvs.map((path) => join(path, 'bin/python'))
  return [`The project's virtualenv is not on PATH. To use it, run ${showAll(interpreters, facts)}.`]
}

function explainFiles(facts: SandboxFacts, {lines}: Evidence): string[] {
  const found: Record<Absence, string[]> = {secret: [], certain: [], possible: []}
  for (const {word, path} of pathsIn(lines, NOT_FOUND, facts)) {
    const absence = judgeAbsence(word, path, facts)
    if (absence) found[absence].push(path)
  }
  const say = (paths: string[], sentence: (names: string) => string): string[] =>
    paths.length > 0 ? [sentence(showAll(paths, facts))] : []
  return [
    ...say(
      found.secret,
      (names) => `Secrets are not in the sandbox: ${names}. Ask the user for what you need from there.`,
    ),
    ...say(
      found.certain,
      (names) =>
        `This exists, but not in the sandbox: ${names}. Read it with read_file, or ask the user to ${ADD_FOLDER}.`,
    ),
    ...say(
      found.possible,
      (names) =>
        `This is not in the sandbox, where /tmp and the home folder start empty for each command: ${names}. If it exists outside, the user can ${ADD_FOLDER}.`,
    ),
  ]
}

type Absence = 'secret' | 'certain' | 'possible'

/** Whether a path is missing because of the sandbox. No answer tells whether a secret, or what is outside the roots, exists. */
function judgeAbsence(word: string, path: string, facts: SandboxFacts): Absence | undefined {
  const {command, roots, home, missingPrograms, secretGlobs} = facts
  const real = liesInAny(roots, path) ? tryRealPath(path) : path
  if (isShown(real, facts) || missingPrograms.includes(path) || /^\/(dev|proc|var\/cache)\b/.test(real))
    return undefined
  const isOwnTemporary = isWithin('/tmp', real) && !liesInAny(roots, real) && !command.includes(word)
  if (isOwnTemporary || real === home) return undefined
  if (new Secrets({...secretGlobs, closed: []}).has(real)) return 'secret'
  if (liesInAny(roots, real)) return tryEntryAt(real) && 'certain'
  return tryEntryAt(`/${real.split('/')[1]}`) && 'possible'
}

function explainMasks(facts: SandboxFacts, {lines, hasFailed}: Evidence): string[] {
  if (!hasFailed) return []
  // The system's secrets have names such as `private`, and tracked ones have been named already.
  const named = facts.masked
    .filter((path) => !facts.maskedTracked.includes(path))
    .filter((path) => {
      const clue = isWithin(facts.project, path) ? basename(path) : path
      return mentions(facts.command, clue) || lines.some((line) => mentions(line, clue))
    })
  if (named.length === 0) return []
  return [
    `Secrets read as empty here: ${showAll(named, facts)}. Only the user can open one, with secrets.allow in the config.`,
  ]
}

function explainWrites(facts: SandboxFacts, {lines}: Evidence): string[] {
  const reasons = pathsIn(lines, READ_ONLY, facts).flatMap(({path}) => {
    const real = tryRealPath(path)
    if (liesInAny(facts.masked, real)) return `${show(real, facts)} counts as a secret, and cannot be changed here.`
    const guarded = facts.readOnly.find((above) => isWithin(above, real))
    if (guarded !== undefined && /\/\.git(\/|$)/.test(guarded))
      return facts.namesGit
        ? 'The git folder is read-only here. Use git_commit, git_branch, git_merge or git_restore.'
        : 'A git folder cannot be changed here.'
    if (guarded !== undefined) return `${show(guarded, facts)} is guarded, and read-only here. Use the edit tools.`
    if (isWithin(facts.project, real)) return []
    return `${show(path, facts)} is read-only in the sandbox, like all that is installed. Write in the project or in /tmp, or ask the user to make the change.`
  })
  return [...new Set(reasons)].slice(0, 2)
}

function explainVariables({command, withheldVariables}: SandboxFacts, {lines}: Evidence): string[] {
  const complaints = lines.filter((line) => UNSET.test(line))
  const missed = withheldVariables
    .filter((name) => !UNMISSED_VARIABLE.test(name) && !new RegExp(`\\b${name}=`).test(command))
    .filter((name) => new RegExp(`\\$\\{?${name}\\b`).test(command) || complaints.some((line) => mentions(line, name)))
  if (missed.length === 0) return []
  return [
    `${listSome(missed)} is set for the user, but not in the sandbox, as a variable may hold a secret. Set it in the command, with a value that is no secret.`,
  ]
}

/** Whatever could be a path in the lines that match: in quotes, or a word with a slash, or one before a colon. */
function pathsIn(lines: string[], complaint: RegExp, {folder, home}: SandboxFacts): {word: string; path: string}[] {
  const words = lines
    .filter((line) => complaint.test(line))
    // The program that complains comes first.
    .map((line) => line.replace(/^\S*\/(ba|da)?sh: (line )?\d+: /, '').replace(/^\S+: (?=.*: )/, ''))
    .flatMap((line) => [
      ...line.matchAll(/(?<!\w)['"‘`]([^'"’`]+)['"’`]|([^\s'"‘`:,()]*\/[^\s'"’`:,()]*)|^([\w.-]+)(?=: [A-Z])/g),
    ])
    .map(([, quoted, slashed, plain]) => quoted ?? slashed ?? plain ?? '')
    .filter((word) => !word.includes('\0') && !word.startsWith('//'))
  return [...new Set(words)].slice(-50).map((word) => ({word, path: resolve(folder, word.replace(/^~(?=\/)/, home))}))
}

function isShown(real: string, {project, shown, systemFolders, home}: SandboxFacts): boolean {
  if (liesInAny([project, ...shown], real)) return true
  return (liesInAny(systemFolders, real) || /^\/(s?bin|lib\w*)\//.test(real)) && !isWithin(home, real)
}

/** As a whole name: `.env` is not in `process.env` or `.env.example`. */
const mentions = (text: string, name: string): boolean =>
  text.includes(name) && new RegExp(`(?<![\\w.-])${escapeRegExp(name)}(?![\\w-]|\\.\\w)`).test(text)

const show = (path: string, {folder}: SandboxFacts): string => inline(shownFrom(folder, path))

const showAll = (paths: string[], facts: SandboxFacts): string =>
  listSome([...new Set(paths)].map((path) => show(path, facts)))
