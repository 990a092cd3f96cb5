import {mkdirSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {execute, git, gtools, report, sideBySide} from './measure.js'

const TSC = fileURLToPath(new URL('../node_modules/.bin/tsc', import.meta.url))

/** What a warm call to TypeScript's server costs beyond `read-file`, in empty Node scripts. Ten files use each function. */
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
      ['find-definition', ...at],
      ['find-references', ...at],
      ['diagnostics', 'd11/f11.ts'],
      ['find-symbol', 'work10', '--exact'],
      ['inspect-symbol', 'work10'],
    ]
    try {
      const commands = [
        [process.execPath, '../empty.cjs'],
        gtools('read-file', 'd11/f11.ts'),
        ...calls.map((args) => gtools(...args)),
      ]
      const [empty, read, ...times] = sideBySide(commands, {cwd: project, rounds: 61})
      console.log(`  ${size} files, beyond read-file, in empty scripts`)
      calls.forEach(([name], index) => {
        report(`  ${name}`, {
          value: (times[index] - read) / empty,
          limit: 0.75,
          unit: 'x',
          note: `${times[index].toFixed(0)} ms, read-file ${read.toFixed(0)} ms, empty script ${empty.toFixed(0)} ms`,
        })
      })
      if (size === 5000) measureSyntax(project)
    } finally {
      execute(gtools('daemon-stop'), project)
    }
  }
}

/** What the syntax layer adds to a call, in empty Node scripts. Each file is about 500 lines of this project's code. */
function measureSyntax(project) {
  const textOf = (...files) =>
    files.map((file) => readFileSync(new URL(`../${file}`, import.meta.url), 'utf8')).join('')
  const typescript = textOf('src/features/code/daemon/session.ts', 'src/features/code/daemon/pool.ts')
  const lisp = textOf('lisp/gtools-approval-view.el', 'lisp/gtools-compile.el')
  for (const [name, text] of Object.entries({'a.ts': typescript, 'a.el': lisp, 'a.txt': typescript}))
    writeFileSync(join(project, name), `${text}\nmark\n`)
  const edit = (file) => gtools('edit-file', file, '--old-text', '\nmark', '--new-text', '\nsign', '--dry-run')
  const pairs = [
    ['outline of TypeScript, less read-file', gtools('outline', 'a.ts'), gtools('read-file', 'a.ts')],
    ['outline of Lisp, less read-file', gtools('outline', 'a.el'), gtools('read-file', 'a.el')],
    ['edit of TypeScript, less one of text', edit('a.ts'), edit('a.txt')],
  ]
  const commands = [[process.execPath, '../empty.cjs'], gtools('outline', '.'), ...pairs.flatMap(([, ...both]) => both)]
  const [empty, map, ...times] = sideBySide(commands, {cwd: project, rounds: 31})
  pairs.forEach(([label], index) => {
    const [longer, shorter] = times.slice(index * 2)
    const note = `${longer.toFixed(0)} ms and ${shorter.toFixed(0)} ms, empty script ${empty.toFixed(0)} ms`
    report(label, {
      value: (longer - shorter) / empty,
      limit: label.startsWith('outline') ? 1 : undefined,
      unit: 'x',
      note,
    })
  })
  report('map of 5000 files, cached', {
    value: map,
    limit: 2000,
    unit: 'ms',
    note: `${(map / empty).toFixed(1)} empty scripts`,
  })
}
