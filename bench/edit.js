import {mkdirSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {gtools, report, sideBySide} from './measure.js'

export function edit(folder) {
  measureGrowth(folder)
  measureManyFiles(folder)
}

/** An edit of 100 MB as a multiple of the same edit of 10 MB. Linear time is 10, and quadratic 100. */
function measureGrowth(folder) {
  const cases = {'one match': 'needle', 'a match in each CRLF line': 'served'}
  for (const [label, word] of Object.entries(cases)) {
    const commands = [100, 10].flatMap((megabytes) => {
      const line = `${'2024-03-15 12:00:00 INFO the request was served'.padEnd(98, '.')}\r\n`
      writeFileSync(join(folder, `${megabytes}.log`), `${line.repeat(megabytes * 10_000)}needle\r\n`)
      const replace = (from, to) =>
        gtools('edit-file', `${megabytes}.log`, '--old-text', from, '--new-text', to, '--replace-all')
      return [replace(word, word.toUpperCase()), replace(word.toUpperCase(), word)]
    })
    const [large, , small] = sideBySide(commands, {cwd: folder, rounds: 3})
    report(label, {
      value: large / small,
      limit: 15,
      unit: 'x',
      note: `${large.toFixed(0)} ms, 10 MB ${small.toFixed(0)} ms`,
    })
  }
}

/** One `edit_files` over 500 TypeScript files in 50 folders. The syntax of each is checked, and each is synced to disk. */
function measureManyFiles(folder) {
  const paths = Array.from({length: 500}, (_, number) => `d${number % 50}/f${number}.ts`)
  for (const [number, path] of paths.entries()) {
    mkdirSync(join(folder, dirname(path)), {recursive: true})
    writeFileSync(join(folder, path), `export const work${number} = () => left + 1\n${'// A comment.\n'.repeat(30)}`)
  }
  writeFileSync(join(folder, 'empty.cjs'), '')
  const replace = (old_text, new_text) =>
    gtools('edit-files', JSON.stringify(paths.map((path) => ({path, old_text, new_text}))))
  const commands = [replace('left', 'right'), replace('right', 'left'), [process.execPath, 'empty.cjs']]
  const [time, , empty] = sideBySide(commands, {cwd: folder, rounds: 7})
  report('edit-files of 500 files', {
    value: time,
    limit: 2000,
    unit: 'ms',
    note: `${(time / empty).toFixed(1)} empty scripts`,
  })
}
