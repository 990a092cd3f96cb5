import {execFileSync} from 'node:child_process'
import {fileURLToPath} from 'node:url'

export const BIN = fileURLToPath(new URL('../bin/run.js', import.meta.url))

export const gtools = (...args) => [process.execPath, BIN, ...args]

/** Throws when the command fails, so that no error is ever timed. */
export const execute = ([program, ...args], cwd) =>
  execFileSync(program, args, {cwd, stdio: ['ignore', 'pipe', 'pipe'], maxBuffer: 1e9})

export const git = (cwd, ...args) =>
  execute(['git', '-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args], cwd)

/** The median milliseconds of each command. They take turns, so a busy moment slows them all alike. */
export function sideBySide(commands, {cwd, rounds}) {
  const times = commands.map(() => [])
  for (let round = -2; round < rounds; round++) {
    commands.forEach((command, index) => {
      const start = performance.now()
      execute(command, cwd)
      if (round >= 0) times[index].push(performance.now() - start)
    })
  }
  return times.map((all) => all.sort((a, b) => a - b)[rounds >> 1])
}

export function report(label, {value, limit, unit, note}) {
  const figure = `${value.toFixed(unit === 'x' ? 2 : 0)} ${unit}`
  const verdict = limit === undefined ? 'no target' : `${value <= limit ? 'within' : 'MISSES'} ${limit} ${unit}`
  console.log(`  ${label.padEnd(40)} ${figure.padStart(8)}  ${verdict.padEnd(14)} ${note}`)
}
