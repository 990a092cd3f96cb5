import {mkdirSync, symlinkSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {execute, git, gtools, report, sideBySide} from './measure.js'

const TSC = fileURLToPath(new URL('../node_modules/.bin/tsc', import.meta.url))

/** Warm calls to TypeScript's server, as a multiple of an empty Node script. Ten files use each function. */
export function code(folder) {
  mkdirSync(join(folder, 'bin'))
  symlinkSync(TSC, join(folder, 'bin/tsc'))
  process.env.PATH = `${join(folder, 'bin')}:${process.env.PATH}`
  writeFileSync(join(folder, 'empty.cjs'), '')
  for (const size of [20, 5000]) {
    const project = join(folder, `${size}`)
    const pathOf = (number) => `d${number % 50}/f${number}`
    for (let number = 0; number < size; number++) {
      const used = number - (number % 10)
      const head = used === number ? '' : `import {work${used}} from '../${pathOf(used)}'\n`
      mkdirSync(join(project, `d${number % 50}`), {recursive: true})
      writeFileSync(
        join(project, `${pathOf(number)}.ts`),
        `${head}export function work${number}(): number {\n  return work${used}() + 1\n}\n${'// A comment.\n'.repeat(100)}`,
      )
    }
    writeFileSync(join(project, 'tsconfig.json'), '{}')
    git(project, 'init')
    const at = ['d11/f11.ts', '--line', '3', '--symbol', 'work10']
    const calls = [
      ['outline', 'd10/f10.ts'],
      ['find-definition', ...at],
      ['find-references', ...at],
      ['diagnostics', 'd11/f11.ts'],
      ['find-symbol', 'work10', '--exact'],
      ['inspect-symbol', 'work10'],
    ]
    try {
      const commands = [[process.execPath, '../empty.cjs'], ...calls.map((args) => gtools(...args))]
      const [empty, ...times] = sideBySide(commands, {cwd: project, rounds: 31})
      calls.forEach(([name], index) => {
        report(`${name}, ${size} files`, {
          value: times[index] / empty,
          limit: 2.5,
          unit: 'x',
          note: `${times[index].toFixed(0)} ms, empty script ${empty.toFixed(0)} ms`,
        })
      })
    } finally {
      execute(gtools('daemon-stop'), project)
    }
  }
}
