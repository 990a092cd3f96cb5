import {appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {BIN, execute, git, report} from './measure.js'

const GNU_TIME = '/usr/bin/time'

const repeat = (file, text, times) => {
  for (let time = 0; time < times; time++) appendFileSync(file, text)
}

/** The peak resident memory of gtools on huge inputs. GNU time adds the peak of its largest child. */
export function memory(folder) {
  const at = (...names) => join(folder, ...names)
  const megabyte = `${'2024-03-15 12:00:00 INFO the request was served'.padEnd(99, '.')}\n`.repeat(10_000)
  for (const name of ['lines', 'repository', 'wide']) mkdirSync(at(name))
  repeat(at('huge.log'), megabyte, 1000)
  repeat(at('lines', 'bundle.js'), `${'x'.repeat(19_999_000)}needle${'x'.repeat(994)}\n`, 5)
  for (let number = 0; number < 100_000; number++) writeFileSync(at('wide', `file${number}.txt`), '')
  git(at('repository'), 'init')
  for (let number = 0; number < 20; number++) repeat(at('repository', `${number}.log`), megabyte, 10)
  git(at('repository'), 'add', '.')
  writeFileSync(
    at('probe.cjs'),
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(at('own'))}, String(process.resourceUsage().maxRSS)))`,
  )

  const cases = {
    'head of a 1 GB log': ['read-file', 'huge.log'],
    'tail of a 1 GB log': ['read-file', 'huge.log', '--start-line', '-100'],
    'search, one match in each 20 MB line': ['search-in-files', 'needle', '--path', 'lines'],
    'search, 20 million in each': ['search-in-files', 'x', '--path', 'lines'],
    'start of a 200 MB diff': ['git-diff', '--path', 'repository'],
    'end of a 200 MB diff': ['git-diff', '--path', 'repository', '--offset', '201000000'],
    'end of a folder of 100,000 entries': ['list-directory', 'wide', '--offset', '99900'],
  }
  const timed = process.platform === 'linux' && existsSync(GNU_TIME)
  const megabytesIn = (file) => (Number(readFileSync(at(file), 'utf8')) * 1024) / 1e6
  for (const [label, args] of Object.entries(cases)) {
    const command = [process.execPath, '--require', at('probe.cjs'), BIN, ...args]
    const start = performance.now()
    execute(timed ? [GNU_TIME, '--format=%M', `--output=${at('all')}`, ...command] : command, folder)
    const seconds = `${((performance.now() - start) / 1000).toFixed(1)} s`
    const note = timed ? `${seconds}, largest process ${megabytesIn('all').toFixed(0)} MB` : seconds
    report(label, {value: megabytesIn('own'), limit: 150, unit: 'MB', note})
  }
}
