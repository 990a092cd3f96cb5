import {writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {gtools, report, sideBySide} from './measure.js'

/** An edit of 100 MB as a multiple of the same edit of 10 MB. Linear time is 10, and quadratic 100. */
export function edit(folder) {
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
