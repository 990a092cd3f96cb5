import {fileURLToPath} from 'node:url'
import {describe, expect, test} from 'vitest'
import {emacs} from '../support/emacs.js'
import {RELEASES} from './support/releases.js'
import {sandbox} from './support/sandbox.js'

const PUBLIC_SYMBOLS = fileURLToPath(new URL('support/public-symbols.el', import.meta.url))

const PROGRAM = `(let (later)
  (gtools-deftool shout (:category "own" :tags (own) :confirm nil :include t)
    ((word "What to say") &optional (softly "Leave it as it is" :type boolean))
    "Shout a word."
    (if softly word (upcase word)))
  (gtools-get-all)
  (gtools-call "read_file" '((path . "notes.txt")) (lambda (answer) (setq later answer)))
  (while (not later) (accept-process-output nil 0.05))
  (princ (json-encode
          (list :waited (gtools/read-file "notes.txt" 2 1)
                :named (gtools-call-and-wait "read_file" '((path . "notes.txt") (start_line . -1)))
                :later later
                :spec (vconcat (mapcar (lambda (key) (plist-get gtools/read-file key)) '(:name :function :async)))
                :own (funcall (plist-get (car (gtools-get-tag 'own)) :function) "hello")))))`

async function printed(box, ...args) {
  const {stdout, stderr, exitCode} = await emacs(box, args)
  expect(exitCode, stderr).toBe(0)
  return JSON.parse(stdout)
}

describe.each(RELEASES)('the Lisp of $version', (release) => {
  test('each public symbol is all that it was, and takes the same arguments', async () => {
    const box = sandbox().configure({shell: {enabled: true}})
    const symbols = await printed(box, '-l', PUBLIC_SYMBOLS)
    // A tool whose programs this machine lacks has no function.
    const missing = (await box.run(['tools'])).data.tools
      .filter(({available}) => !available)
      .map(({name}) => `gtools/${name.replaceAll('_', '-')}`)

    for (const [name, released] of Object.entries(release.json('lisp.json'))) {
      if (missing.includes(name)) continue
      const {function: callable, arguments: names, ...rest} = released
      const today = symbols[name]
      expect(today, name).toMatchObject(rest)
      if (names) expect(today.arguments.slice(0, names.length), name).toEqual(names)
      if (!callable) continue
      expect(today.function?.kind, name).toBe(callable.kind)
      expect(today.function.fewest, name).toBeLessThanOrEqual(callable.fewest)
      expect(today.function.most ?? Infinity, name).toBeGreaterThanOrEqual(callable.most ?? Infinity)
    }
  })
})

test('a program for the first release calls tools in each way, and defines its own', async () => {
  const box = sandbox({'notes.txt': 'one\ntwo\nthree\n'})
  expect(await printed(box, '-l', 'gtools', '-l', 'json', '--eval', PROGRAM)).toMatchObject({
    waited: expect.stringMatching(/^2: two$/m),
    named: expect.stringMatching(/^3: three$/m),
    later: expect.stringMatching(/^1: one$/m),
    spec: ['read_file', 'gtools/read-file', true],
    own: 'HELLO',
  })
})
