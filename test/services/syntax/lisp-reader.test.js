// The Lisp reader, held against Emacs's own.
import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {gunzipSync} from 'node:zlib'
import {expect, test} from 'vitest'
import {readLispFile} from '../../../src/services/syntax/lisp/file.ts'
import {findLispDefinitions} from '../../../src/services/syntax/lisp/lisp.ts'
import {everyForm} from '../../../src/services/syntax/lisp/reader.ts'
import {findUses} from '../../../src/services/syntax/lisp/uses.ts'
import {emacs} from '../../support/emacs.js'
import {sandbox} from '../../support/sandbox.js'

/** For each form of each file: the byte at which it ends, and its symbols. Those in a record or a label are skipped. */
const READ_ALL = String.raw`
(defun symbols-in (form)
  (cond ((symbolp form) (and form (eq form (intern-soft (symbol-name form))) (list (symbol-name form))))
        ((vectorp form) (mapcan #'symbols-in form))
        ((consp form) (let (all)
                        (while (consp form) (push (symbols-in (pop form)) all))
                        (apply #'nconc (nreverse (cons (symbols-in form) all)))))))
(dolist (file (directory-files "." nil "\\.lisp\\'"))
  (with-temp-buffer
    (let ((coding-system-for-read 'utf-8-unix) (coding-system-for-write 'utf-8-unix) lines)
      (insert-file-contents file)
      (while (progn (skip-chars-forward " \t\n\r\f") (while (looking-at ";") (forward-line) (skip-chars-forward " \t\n\r\f")) (not (eobp)))
        (let* ((start (point)) (form (read (current-buffer))))
          (push (format "%d %s" (1- (position-bytes (point)))
                        (if (string-match-p "#[0-9s^[(#]" (buffer-substring start (point))) "" (mapconcat #'identity (symbols-in form) " ")))
                lines)))
      (write-region (mapconcat #'identity (nreverse lines) "\n") nil (concat file ".read") nil 0))))`

function readAsEmacsDoes(text) {
  const {forms, faults} = readLispFile(text)
  expect(faults).toEqual([])
  let reached = {offset: 0, byte: 0}
  const lines = forms.map((form) => {
    reached = {offset: form.end, byte: reached.byte + Buffer.byteLength(text.slice(reached.offset, form.end))}
    const symbols = [...everyForm([form])].filter(({type, name}) => type === 'symbol' && name !== 'nil')
    const isSkipped = /#[\ds^[(#]/i.test(text.slice(form.start, form.end))
    return `${reached.byte} ${isSkipped ? '' : symbols.map(({name}) => name).join(' ')}`
  })
  return lines.join('\n')
}

async function expectSameReading(texts) {
  const box = sandbox({...Object.fromEntries(texts.map((text, index) => [`${index}.lisp`, text])), 'read.el': READ_ALL})
  const {exitCode, stderr} = await emacs(box, ['-l', 'read.el'])
  expect(exitCode, stderr).toBe(0)
  for (const [index, text] of texts.entries())
    expect(readAsEmacsDoes(text), text.slice(0, 80)).toBe(box.read(`${index}.lisp.read`))
}

test('characters, escapes and prefixes are read as Emacs reads them', () =>
  expectSameReading([
    String.raw`(a ?\( ?\) ?\" ?\; ?( ?) ?" ?; ?\\ ?\C-\M-( ?\^? ?\s ?\s-a ?\N{LEFT PARENTHESIS} ?\x28 ?\50 ?😀 b)`,
    String.raw`(a\;b c\(d \1 1+ 1 1. 1.5 .5 1e3 1.0e+INF -1 - +a a.b a?b . #'e) "(\") ;" #x28 #b1 #24r1k #:g #_h`,
    '`(a ,b ,@c \'d [e (f)]) ; (\n#!(\n(g"s"h\'i)',
  ]))

test("so is all of Emacs's own Lisp library", async () => {
  const {stdout: folder} = await emacs(sandbox(), ['--eval', '(princ (file-name-directory (locate-library "subr")))'])
  const texts = readdirSync(folder, {recursive: true})
    .filter((name) => /\.el(\.gz)?$/.test(name))
    .map((name) => (name.endsWith('.gz') ? gunzipSync : String)(readFileSync(join(folder, name))).toString())
    // A few files have characters beyond Unicode, each of which takes several bytes.
    .map((text) => text.replace(/\ufffd+/g, '\ufffd'))
  expect(texts.length).toBeGreaterThan(1400)
  await expectSameReading(texts)

  // Each function that starts at the margin is found, with its name where it is said to be.
  for (const text of texts) {
    const atMargin = readLispFile(text).forms.filter(({items: [head]}) => head?.name === 'defun')
    const names = new Set(findLispDefinitions(text).map(({nameStart}) => nameStart))
    const uses = new Set(findUses(text).map(({start}) => start))
    expect(atMargin.filter(({items: [, name]}) => !names.has(name.start) || !uses.has(name.start))).toEqual([])
  }
})
