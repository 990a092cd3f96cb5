import {statSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {type Environment, expandHome} from '../../base/folders.ts'
import {commandLineOf} from '../../base/installation.ts'
import {kill} from '../../base/process/liveness.ts'
import {wholeBytes} from '../../base/process/records.ts'
import {startDetached} from '../../base/process/run.ts'
import {scratchFolder} from '../../base/scratch.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import type {Frame, FramePart} from './frames.ts'

/** How long a call has to end by itself before it is killed. */
const STOP_MS = 5000

interface RelayedCall {
  args: string[]
  folder: string
  env: Environment
  /** Whether Emacs has its bridge on. */
  hasBridge: boolean
}

/** Each call runs as it would if Emacs had started it here. */
export class RelayedCalls {
  readonly #running = new Map<number, {pid: number; ended: Promise<unknown>}>()

  constructor(
    private readonly surroundings: Surroundings,
    private readonly socket: string,
  ) {}

  /** The frame has the call, its input, and perhaps an amendment. The answer has how it ended, and its two outputs. */
  async run({id, parts: [header, input, amendment]}: Frame): Promise<FramePart[]> {
    const {args, folder, env, hasBridge}: RelayedCall = JSON.parse(String(header))
    const cwd = expandHome(folder, this.surroundings.folders.home)
    if (!statSync(cwd, {throwIfNoEntry: false})?.isDirectory()) return [JSON.stringify({lacksFolder: true}), '', '']
    const end = new AbortController()
    try {
      if (amendment) {
        const file = join(scratchFolder({env: this.surroundings.env, signal: end.signal}), 'amendment')
        writeFileSync(file, amendment)
        args.push('--amendment', file)
      }
      const subprocess = startDetached(process.execPath, [...commandLineOf('program'), ...args], {
        cwd,
        env: {...this.surroundings.env, ...env, GTOOLS_EMACS: hasBridge ? this.socket : 'none'},
        stdio: ['pipe', 'pipe', 'pipe'],
      })
      if (subprocess.pid === undefined) throw (await subprocess).cause
      this.#running.set(id, {pid: subprocess.pid, ended: subprocess})
      subprocess.stdin.on('error', () => {}).end(input)
      const [stdout, stderr, {exitCode, signal}] = await Promise.all([
        wholeBytes(subprocess.stdout),
        wholeBytes(subprocess.stderr),
        subprocess,
      ])
      return [JSON.stringify({status: exitCode, signal}), stdout, stderr]
    } finally {
      this.#running.delete(id)
      end.abort()
    }
  }

  /** Asked first, gtools finishes a change that it has begun to write, and ends the programs that it has started. */
  stop(id: number): void {
    const call = this.#running.get(id)
    if (!call) return
    kill(call.pid, 'SIGTERM')
    const timer = setTimeout(() => kill(call.pid), STOP_MS)
    void call.ended.then(() => clearTimeout(timer))
  }

  async stopAll(): Promise<void> {
    for (const id of this.#running.keys()) this.stop(id)
    await Promise.all([...this.#running.values()].map(({ended}) => ended))
  }
}
