import {mkdirSync, readFileSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {BIN, report, sideBySide} from './measure.js'

const FILES = 10_000

/** Each call notes what it used, as it ends. */
const PROBE = `process.on('exit', () => require('fs').appendFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage()) + '\\n'))`

/** It reads and decodes each file, which no search can do without. */
const PLAIN_READ = `const fs = require('fs')
for (const name of fs.readdirSync('notes', {recursive: true})) if (name.endsWith('.org')) fs.readFileSync('notes/' + name, 'utf8')`

const pathOf = (number) => `d${number % 20}/${number}.org`

/** 4.5 kB, as org-roam would have it: an ID, a title, and ten entries that each link to two other notes. */
function noteOf(number) {
  const entry = (index) =>
    `* TODO Entry ${index} :tag:\n${'A line of an ordinary note, as café notes go.\n'.repeat(8)}` +
    `See [[id:note-${(number * 7 + index) % FILES}][a note]] and [[file:../${pathOf((number * 3 + index) % FILES)}]].\n`
  const entries = Array.from({length: 10}, (_, index) => entry(index)).join('')
  const head = `:PROPERTIES:\n:ID: note-${number}\n:END:\n#+title: Note ${number}\n`
  return head + entries + (number % 1000 === 7 ? 'needle\n' : '')
}

/** Whole searches of 10,000 Org files, with a script beside them that only reads those. */
export function notes(folder) {
  for (let number = 0; number < FILES; number++) {
    mkdirSync(join(folder, 'notes', `d${number % 20}`), {recursive: true})
    writeFileSync(join(folder, 'notes', pathOf(number)), noteOf(number))
  }
  writeFileSync(join(folder, 'probe.cjs'), PROBE)
  writeFileSync(join(folder, 'read.cjs'), PLAIN_READ)
  const cases = Object.entries({
    '10 entries match': ['needle'],
    'all 100,000 match': ['ordinary café'],
    'links to a file': ['--links-to', `notes/${pathOf(7)}`],
    'links to an ID': ['--links-to', 'id:note-7'],
  })
  const searches = cases.map(([, args], index) => [
    ...['env', `USAGE_FILE=${index}.usage`, process.execPath, '--require', './probe.cjs'],
    ...[BIN, 'search-org-notes', ...args, '--path', 'notes'],
  ])
  const [plain, ...times] = sideBySide([[process.execPath, 'read.cjs'], ...searches], {cwd: folder, rounds: 5})
  cases.forEach(([label], index) => {
    const lines = readFileSync(join(folder, `${index}.usage`), 'utf8')
      .trim()
      .split('\n')
    const usages = lines.map((line) => JSON.parse(line))
    const cpuTimes = usages.map((usage) => (usage.userCPUTime + usage.systemCPUTime) / 1000).sort((a, b) => a - b)
    const note = `${(times[index] / plain).toFixed(1)} x reading them, ${cpuTimes[usages.length >> 1].toFixed(0)} ms of CPU`
    const megabytes = (Math.max(...usages.map(({maxRSS}) => maxRSS)) * 1024) / 1e6
    report(label, {value: times[index], limit: 3000, unit: 'ms', note})
    report(`${label}, memory`, {value: megabytes, limit: 150, unit: 'MB', note: ''})
  })
}
