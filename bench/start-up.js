import {writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {git, gtools, report, sideBySide} from './measure.js'

/** Small calls, as a multiple of an empty Node script. */
export function startUp(folder) {
  writeFileSync(join(folder, 'empty.cjs'), '')
  writeFileSync(join(folder, 'notes.txt'), 'A line of ordinary length, in an ordinary file.\n'.repeat(100))
  git(folder, 'init')
  git(folder, 'add', 'notes.txt')
  git(folder, 'commit', '--message=Add notes')

  const calls = [
    {args: ['read-file', 'notes.txt'], limit: 2.5},
    {args: ['git-status'], limit: 3.5},
  ]
  const commands = [[process.execPath, 'empty.cjs'], ...calls.map(({args}) => gtools(...args))]
  const [empty, ...times] = sideBySide(commands, {cwd: folder, rounds: 51})
  calls.forEach(({args, limit}, index) => {
    const note = `${times[index].toFixed(0)} ms, empty script ${empty.toFixed(0)} ms`
    report(args[0], {value: times[index] / empty, limit, unit: 'x', note})
  })
}
