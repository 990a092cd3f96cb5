import {cpSync, readdirSync, readFileSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {BIN, execute, gtools, report, sideBySide} from './measure.js'

const LISP = fileURLToPath(new URL('../lisp', import.meta.url))

const IN_EMACS =
  '(progn (gtools-transcript) (while gtools--transcript-state (accept-process-output nil 0.005)) (cl-assert (> (line-number-at-pos (point-max)) 5000)))'

/** Three real calls, two of which fold, repeated until there are 10,000. */
export function transcript(folder) {
  writeFileSync(join(folder, 'empty.cjs'), '')
  const calls = [['read-file', 'empty.cjs'], ['list-directory'], ['write-file', 'a', '--content', 'a']]
  for (const args of calls) execute(['env', 'GTOOLS_CONVERSATION=bench', ...gtools(...args)], folder)
  const logs = join(process.env.HOME, '.local/state/gtools/transcripts')
  const log = join(logs, readdirSync(logs)[0])
  const records = readFileSync(log, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
  const recordAt = (_, index) =>
    JSON.stringify({...records[index % 3], id: `${index}`, time: new Date(index * 1000).toISOString()})
  writeFileSync(log, Array.from({length: 10_000}, recordAt).join('\n'))

  // Compiled, as an installed package is.
  const compiled = join(folder, 'lisp')
  cpSync(LISP, compiled, {recursive: true})
  execute(['emacs', '-Q', '--batch', '-L', compiled, '--eval', `(byte-recompile-directory "${compiled}" 0)`], folder)
  const emacs = (form) => [
    'emacs',
    '-Q',
    '--batch',
    '-L',
    compiled,
    '-l',
    'gtools',
    '--eval',
    `(let ((gtools-program "${BIN}")) ${form})`,
  ]
  const commands = [
    [process.execPath, 'empty.cjs'],
    gtools('transcript', '--expand', '--format', 'text', '--budget', '100000000'),
    emacs(IN_EMACS),
    emacs('nil'),
  ]
  const [empty, asText, inEmacs, emacsStart] = sideBySide(commands, {cwd: folder, rounds: 7})
  for (const [label, value] of [
    ['as text, all unfolded', asText],
    ['in Emacs, less its start', inEmacs - emacsStart],
  ])
    report(label, {value, limit: 1000, unit: 'ms', note: `${(value / empty).toFixed(1)} x an empty script`})
}
