import {spawn} from 'node:child_process'
import {existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {fileURLToPath} from 'node:url'
import {gtools, report, sideBySide} from './measure.js'

const LISP = fileURLToPath(new URL('../lisp', import.meta.url))

/** A timer that is due every 5 ms notes the longest time for which it could not run. */
const SETUP = `(progn
  (setq native-comp-deferred-compilation nil native-comp-jit-compilation nil)
  (mapc #'require '(gtools gtools-apropos org gnus eshell))
  (gtools-bridge-mode)
  (with-current-buffer (get-buffer-create "big") (dotimes (_ 20000) (insert "ascii, é, 日本語, عربى, 😀, and more\\n")))
  (let ((last nil) (longest 0))
    (run-at-time 0 0.005 (lambda ()
      (when (and last (file-exists-p "watch") (> (- (float-time) last) longest))
        (write-region (format "%s" (setq longest (- (float-time) last))) nil "pause" nil 'silent))
      (setq last (float-time)))))
  (write-region "" nil "ready" nil 'silent))`

/** Whole calls in milliseconds, with an empty Node script beside them. */
export async function emacs(folder) {
  writeFileSync(join(folder, 'empty.cjs'), '')
  mkdirSync(join(folder, 'notes'))
  const entry = (number) =>
    `* TODO Entry ${number} :tag:\n${'A line of an ordinary note, as café notes go.\n'.repeat(8)}`
  for (let file = 0; file < 1000; file++)
    writeFileSync(join(folder, 'notes', `${file}.org`), Array.from({length: 10}, (_, number) => entry(number)).join(''))

  const daemon = spawn('emacs', ['-Q', `--fg-daemon=${folder}/server`, '-L', LISP, '--eval', `(eval '${SETUP} t)`], {
    cwd: folder,
    stdio: 'ignore',
  })
  try {
    while (!existsSync(join(folder, 'ready'))) await sleep(50)
    const calls = [
      ['read a buffer of 1 MB', 500, gtools('read-buffer', 'big', '--budget', '2000000')],
      ['search 1,000 Org files, all match', 1000, gtools('search-org-notes', 'ordinary café', '--path', 'notes')],
    ]
    const commands = [[process.execPath, 'empty.cjs'], ...calls.map(([, , command]) => command)]
    const [empty, ...times] = sideBySide(commands, {cwd: folder, rounds: 11})
    calls.forEach(([label, limit], index) => {
      report(label, {
        value: times[index],
        limit,
        unit: 'ms',
        note: `${(times[index] / empty).toFixed(1)} x an empty script`,
      })
    })

    writeFileSync(join(folder, 'watch'), '')
    const [whole] = sideBySide([gtools('search-emacs-help', 'string pad')], {cwd: folder, rounds: 3})
    const pause = Number(readFileSync(join(folder, 'pause'), 'utf8')) * 1000
    report('longest pause of Emacs in apropos', {
      value: pause,
      limit: 100,
      unit: 'ms',
      note: `${(pause / whole).toFixed(2)} x the call, of ${whole.toFixed(0)} ms`,
    })
  } finally {
    daemon.kill()
  }
}
