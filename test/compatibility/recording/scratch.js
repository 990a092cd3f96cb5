import assert from 'node:assert/strict'
import {mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {dirname, join, resolve} from 'node:path'
import {execa} from 'execa'
import {copyReplacing, PLACEHOLDER} from '../support/stored.js'

/** An envelope without the sentences that a later release may reword. */
export function promised({summary, warnings, error, ...rest}) {
  if (!error) return {...rest, error}
  const {title, reason, token, ...details} = error.details ?? {}
  return {...rest, error: {code: error.code, details}}
}

/** A home folder in which the release runs. It is laid out as the sandbox of the tests, which only vitest can make. */
export class Scratch {
  base = realpathSync(mkdtempSync(join(tmpdir(), 'gtools-record-')))
  home = join(this.base, 'home')
  project = join(this.home, 'project')
  env = {HOME: this.home, XDG_STATE_HOME: join(this.base, 'state'), TMPDIR: this.base, TZ: 'UTC', LANG: 'C.UTF-8'}

  constructor(checkout, target) {
    Object.assign(this, {checkout, target, bin: join(checkout, 'bin/run.js')})
    // Emacs takes the first gtools on PATH.
    symlinkSync(this.bin, join(this.base, 'gtools'))
    this.env.PATH = `${this.base}:${join(checkout, 'node_modules/.bin')}:${process.env.PATH}`
    mkdirSync(this.project, {recursive: true})
  }

  remove = () => rmSync(this.base, {recursive: true, force: true})

  path = (name) => resolve(this.project, name)

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), {recursive: true})
      writeFileSync(this.path(name), content)
    }
  }

  start(program, args, {env, ...options} = {}) {
    const settings = {cwd: this.project, env: {...this.env, ...env}, extendEnv: false, reject: false}
    return execa(program, args, {...settings, stripFinalNewline: false, input: '', ...options})
  }

  spawn = (argv, options) => this.start(process.execPath, [this.bin, ...argv], options)

  run = async (argv, options) => JSON.parse((await this.spawn(argv, options)).stdout)

  /** The data of a call that must succeed. */
  async data(...argv) {
    const {data, error} = await this.run(argv)
    assert.equal(error, null)
    return data
  }

  onTerminal = (commandLine, input) =>
    this.start('script', ['-qec', `'${process.execPath}' '${this.bin}' ${commandLine}`, '/dev/null'], {input})

  emacs(...args) {
    const lisp = join(this.checkout, 'lisp')
    return this.start(process.env.EMACS ?? 'emacs', ['-Q', '--batch', '-L', lisp, ...args])
  }

  /** Each call is the outcome that it is meant to have, its command line, and perhaps its environment. */
  async answers(calls) {
    const recorded = []
    for (const [outcome, argv, env] of calls) {
      const envelope = await this.run(argv, {env})
      assert.equal(envelope.error?.code ?? 'ok', outcome, JSON.stringify({argv, envelope}))
      recorded.push({argv, env, answer: promised(envelope)})
    }
    return recorded
  }

  /** Stores a file or a folder that the release has written. */
  keep = (source, name) => copyReplacing(source, join(this.target, name), this.base, PLACEHOLDER)

  keepJson(name, value) {
    const text = JSON.stringify(value, null, 2).replaceAll(this.base, PLACEHOLDER)
    assert.ok(!text.includes('gtools-record-') && !text.includes(this.checkout), `${name} has a path of this machine`)
    mkdirSync(this.target, {recursive: true})
    writeFileSync(join(this.target, name), `${text}\n`)
  }
}
