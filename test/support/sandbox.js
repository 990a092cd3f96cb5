import {execFileSync, spawnSync} from 'node:child_process'
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join, resolve} from 'node:path'
import {fileURLToPath} from 'node:url'
import {execa} from 'execa'
import {expect, inject, onTestFinished} from 'vitest'
import {IS_QUICK, needsProcess} from './quick.js'

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url))
export const BIN = join(PROJECT, 'bin/run.js')

const ENVELOPE_KEYS = ['version', 'ok', 'tool', 'summary', 'data', 'truncated', 'next', 'warnings', 'error']
const EXIT_STATUS = {invalid_input: 2, unknown_tool: 2, outside_roots: 3, denied: 3, approval_required: 4}

/** Root reads whatever it likes. Without these capabilities, modes bind it as they bind any user. */
export const UNPRIVILEGED = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : []

/** Some containers forbid the namespaces that bubblewrap needs. */
export const CAN_SANDBOX =
  !IS_QUICK && spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true']).status === 0

/** They need bubblewrap 0.11 and Linux 5.11. */
export const CAN_OVERLAY =
  CAN_SANDBOX &&
  spawnSync('bwrap', [
    '--unshare-all',
    '--ro-bind',
    '/',
    '/',
    '--overlay-src',
    '/usr/share',
    '--tmp-overlay',
    '/tmp',
    'true',
  ]).status === 0

/** The first of these programs that is installed. */
export function whereIs(...names) {
  const paths = names.flatMap((name) => process.env.PATH.split(':').map((folder) => resolve(folder, name)))
  const found = paths.find((path) => existsSync(path))
  if (!found) throw new Error(`${names.join(' or ')} is not installed`)
  return found
}

/** Node and its libraries read these from the process itself. */
const PROCESS_VARIABLES = /^(NODE_.*|.*_proxy)$/i

/** Tools of these kinds always talk to another program, whether or not they say that they need one. */
const CATEGORIES_WITH_PROGRAMS = ['code', 'emacs', 'org']

function removeTree(folder) {
  try {
    rmSync(folder, {recursive: true, force: true})
  } catch {
    execFileSync('chmod', ['-R', 'u+rwX', folder])
    rmSync(folder, {recursive: true, force: true})
  }
}

/** A scratch home folder with a project in it, and a folder outside both. It lasts for one test. */
export function sandbox(files = {}) {
  const box = new Sandbox()
  onTestFinished(() => removeTree(box.base))
  return box.write(files)
}

/** The same, where the project is a git repository with the files as its first commit. */
export function repository(files = {'README.md': 'hello\n'}) {
  const box = sandbox()
  box.git('init', '--initial-branch=main')
  box.commit('First', files)
  return box
}

class Sandbox {
  #usesBinary = false
  base = realpathSync(mkdtempSync(join(tmpdir(), 'gtools-test-')))
  home = join(this.base, 'home')
  project = join(this.home, 'project')
  outside = join(this.base, 'outside')
  /** A link to the one that all tests share. */
  codeCache = join(this.base, 'state/gtools/code-cache')
  env = {
    PATH: IS_QUICK ? '' : process.env.PATH,
    HOME: this.home,
    XDG_STATE_HOME: join(this.base, 'state'),
    // Without this, a test would find the user's own Emacs.
    XDG_RUNTIME_DIR: '',
    TMPDIR: this.base,
    TZ: 'UTC',
    LANG: 'C.UTF-8',
  }

  constructor() {
    for (const folder of [this.project, this.outside]) mkdirSync(folder, {recursive: true})
    mkdirSync(dirname(this.codeCache), {recursive: true, mode: 0o700})
    symlinkSync(inject('codeCache'), this.codeCache)
  }

  path = (name) => resolve(this.project, name)

  /** Null makes a folder, and `{link}` a symbolic link. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const path = this.path(name)
      mkdirSync(content === null ? path : dirname(path), {recursive: true})
      if (typeof content?.link === 'string') symlinkSync(content.link, path)
      else if (content !== null) writeFileSync(path, content)
    }
    return this
  }

  read = (name, encoding = 'utf8') => readFileSync(this.path(name), encoding)

  /** Every entry of the project but `.git`, with its mode and its bytes or its link's target. */
  snapshot(folder = '.') {
    const entries = readdirSync(this.path(folder))
      .filter((name) => name !== '.git')
      .map((name) => {
        const path = this.path(join(folder, name))
        const stats = lstatSync(path)
        const content = stats.isDirectory()
          ? this.snapshot(path)
          : stats.isFile()
            ? readFileSync(path, 'latin1')
            : readlinkSync(path)
        return [name, {mode: stats.mode, content}]
      })
    return Object.fromEntries(entries)
  }

  script(name, body) {
    this.write({[name]: `#!/bin/sh\n${body}\n`})
    chmodSync(this.path(name), 0o755)
    return this.path(name)
  }

  configure(config) {
    return this.write({[join(this.home, '.config/gtools/config.json')]: JSON.stringify(config)})
  }

  /** Installs an extension whose function has this body. */
  extend(body, name = 'own.mjs') {
    return this.write({
      [join(this.home, '.config/gtools/extensions', name)]: `export default async (gtools) => {\n${body}\n}\n`,
    })
  }

  /** Leaves only these programs on the PATH of gtools. Each is a name, or a list of the names it may have. */
  keepOnly(...programs) {
    const folder = join(this.base, `bin-${programs.flat().join('-')}`)
    rmSync(folder, {recursive: true, force: true})
    mkdirSync(folder)
    for (const names of programs) {
      const path = whereIs(...[names].flat())
      symlinkSync(path, join(folder, path.split('/').at(-1)))
    }
    this.env.PATH = folder
    return this
  }

  git(...args) {
    needsProcess()
    const env = {...this.env, PATH: process.env.PATH, ...(typeof args.at(-1) === 'object' && args.pop())}
    const identity = ['-c', 'user.name=Test Author', '-c', 'user.email=author@example.com']
    return execFileSync('git', [...identity, ...args], {cwd: this.project, env, encoding: 'utf8', stdio: 'pipe'}).trim()
  }

  commit(message, files = {}, {date = '2024-03-15T12:00:00Z', author} = {}) {
    this.write(files).git('add', '--all')
    const dates = {GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date}
    this.git('commit', '--allow-empty', '--message', message, ...(author ? ['--author', author] : []), dates)
    return this.git('rev-parse', 'HEAD')
  }

  /** Runs the built binary. `through` is a command that starts it. */
  spawn(argv, {through = [], cwd = '.', env, ...options} = {}) {
    needsProcess()
    const [program, ...args] = [...through, process.execPath, BIN, ...argv]
    const settings = {cwd: this.path(cwd), env: {...this.env, ...env}, extendEnv: false, reject: false}
    return execa(program, args, {...settings, stripFinalNewline: false, ...options})
  }

  /** All that a call prints on a terminal of its own, where `input` is typed. */
  async onTerminal(commandLine, {input = '', env} = {}) {
    needsProcess()
    const args = ['-qec', `'${process.execPath}' '${BIN}' ${commandLine}`, '/dev/null']
    const options = {
      cwd: this.project,
      env: {...this.env, TERM: 'xterm', ...env},
      extendEnv: false,
      reject: false,
      input,
    }
    return (await execa('script', args, options)).stdout
  }

  /** Has every later call start the built binary, for a test of what happens between processes. */
  useBinary() {
    this.#usesBinary = true
    return this
  }

  /** The envelope of a command line, from the built binary. */
  async run(argv, options) {
    return this.#checkEnvelope(await this.spawn(argv, options))
  }

  /** The same from the source, in this process. */
  async runInProcess(argv, options) {
    return this.#checkEnvelope(await this.#executeInProcess(argv, options))
  }

  async #executeInProcess(argv, {cwd = '.', env} = {}) {
    const {runInProcess} = await import('./in-process.js')
    return runInProcess(argv, {cwd: this.path(cwd), env: {...this.env, ...env}})
  }

  /** In this process, unless the call depends on something that only a process of its own has. */
  async #execute(tool, args, {flags = [], cwd, env, ...processOptions} = {}) {
    const {category, isUtility, needsOneOf} = (await import('./in-process.js')).builtInTool(tool) ?? {}
    const variables = {...this.env, ...env}
    const needsBinary =
      this.#usesBinary ||
      // The daemon of the source would displace that of the binary.
      [undefined, 'code'].includes(category) ||
      Object.values(processOptions).some((value) => !Array.isArray(value) || value.length > 0) ||
      variables.TZ !== process.env.TZ ||
      Object.keys(variables).some((name) => PROCESS_VARIABLES.test(name)) ||
      existsSync(join(this.home, '.config/gtools/extensions'))
    const input = JSON.stringify(args)
    if (needsBinary) return this.spawn([tool, '--input', '-', ...flags], {input, cwd, env, ...processOptions})
    if (isUtility || CATEGORIES_WITH_PROGRAMS.includes(category) || needsOneOf) needsProcess()
    // It works without ripgrep, but then warns that it could not look for references.
    if (tool === 'move_file') needsProcess()
    return this.#executeInProcess([tool, '--input', input, ...flags], {cwd, env})
  }

  /** Every call of every test is held to the envelope's rules here. */
  #checkEnvelope({stdout, stderr, exitCode}) {
    expect(stderr).toBe('')
    expect(stdout).toMatch(/^[^\n]*\n$/)
    const envelope = JSON.parse(stdout)
    expect(Object.keys(envelope)).toEqual([...ENVELOPE_KEYS, ...(envelope.attachments?.length ? ['attachments'] : [])])
    expect(envelope.summary).toMatch(/^[^\n]+$/)
    expect(exitCode).toBe(envelope.ok ? 0 : (EXIT_STATUS[envelope.error.code] ?? 1))
    if (envelope.next) expect(envelope.truncated).toBe(true)
    if (envelope.ok) expect(envelope).toMatchObject({version: 1, error: null, data: expect.any(Object)})
    else {
      expect(envelope).toMatchObject({version: 1, data: null, next: null})
      expect(Object.keys(envelope.error)).toEqual(['code', 'message', 'hint', 'details'])
      expect(envelope.error.hint).not.toBe('')
      expect(envelope.error.code, JSON.stringify(envelope.error)).not.toBe('internal')
    }
    return envelope
  }

  /** Calls a tool as a model does. */
  async call(tool, args = {}, options = {}) {
    return this.#checkEnvelope(await this.#execute(tool, args, options))
  }

  /** The data of a call that must succeed. */
  async data(tool, args, options) {
    const {data, error} = await this.call(tool, args, options)
    expect(error).toBeNull()
    return data
  }

  /** The error of a call that must fail. */
  async error(tool, args, options) {
    const {error, summary} = await this.call(tool, args, options)
    expect(error, summary).not.toBeNull()
    return error
  }

  async text(tool, args = {}, {flags = [], ...options} = {}) {
    return (await this.#execute(tool, args, {flags: ['--format', 'text', ...flags], ...options})).stdout
  }

  /** Follows `next` to the end. */
  async pages(tool, args, options) {
    const pages = []
    for (let next = args; next; next = pages.at(-1).next) {
      pages.push(await this.call(tool, next, options))
      expect(pages.at(-1).error).toBeNull()
      expect(pages.at(-1).next).not.toEqual(next)
    }
    return pages
  }
}
