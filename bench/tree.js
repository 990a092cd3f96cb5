import {spawnSync} from 'node:child_process'
import {mkdirSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {gtools, report, sideBySide} from './measure.js'

/** Walks of 100,000 files, less the same call on an empty folder, as a multiple of the plain program. */
export function tree(folder) {
  for (let number = 0; number < 1000; number++) {
    const subfolder = join(folder, `part${number % 20}`, `folder${number}`)
    mkdirSync(subfolder, {recursive: true})
    for (let file = 0; file < 100; file++) {
      const text = 'const value = 1 // an ordinary line\n'.repeat(20) + (file === 7 ? 'needle\n' : '')
      writeFileSync(join(subfolder, `file${file}.${file % 10 === 0 ? 'org' : 'ts'}`), text)
    }
  }
  mkdirSync(join(folder, 'empty'))

  const fd = spawnSync('fdfind', ['--version']).error ? 'fd' : 'fdfind'
  const cases = [
    ['search, 1,000 files match', 'search-in-files', 'needle', ['rg']],
    ['search, all files match', 'search-in-files', 'ordinary', ['rg']],
    ['find, 1,000 names match', 'find-file-by-name', 'file7.ts', [fd]],
    ['find, 10,000 names match', 'find-file-by-name', '*.org', [fd, '--glob']],
    ['find, 90,000 names match', 'find-file-by-name', '*.ts', [fd, '--glob']],
  ]
  for (const [label, command, pattern, program] of cases) {
    const [ours, startUp, plain] = sideBySide(
      [gtools(command, pattern, '--path', '.'), gtools(command, pattern, '--path', 'empty'), [...program, pattern]],
      {cwd: folder, rounds: 11},
    )
    const note = `${ours.toFixed(0)} ms, start-up ${startUp.toFixed(0)} ms, ${program[0]} ${plain.toFixed(0)} ms`
    report(label, {value: (ours - startUp) / plain, limit: 1.5, unit: 'x', note})
  }
}
