// TEMPEL_DIR names a checkout of tempel. Before Emacs 30, that needs Debian's elpa-compat.
import {existsSync, readdirSync} from 'node:fs'
import {join, resolve} from 'node:path'
import {describe, expect, test} from 'vitest'
import {lisp, liveEmacs} from '../support/emacs.js'
import {sandbox} from '../support/sandbox.js'

const {TEMPEL_DIR} = process.env
const ELPA = '/usr/share/emacs/site-lisp/elpa-src'

const debianPackage = (prefix) =>
  (existsSync(ELPA) ? readdirSync(ELPA) : [])
    .filter((name) => name.startsWith(prefix))
    .map((name) => join(ELPA, name))[0]

/** Each element that tempel documents: a template, how it is listed, and what tempel inserts on an empty line. */
const GRAMMAR = [
  ['"a" nil "b"', 'ab', 'ab'],
  ['"a" n "b" n> "c" >', 'a\nb\nc', 'a\nb\nc'],
  ['"a" & "b"', 'a\nb', 'a\nb'],
  ['& "a" n & "  " & "b" & & "c\\n" &', 'a\n  b\nc\n', 'a\n  b\nc\n'],
  ['p & "a" p & (p "b") &', '#{}a#{}\n#{b}\n', 'a\nb\n'],
  ['"a" % "b" o "c"', 'abc', 'abc'],
  ['"(" p r r> q (p) (r) ")"', '(#{}#{}#{}#{}#{}#{})', '()'],
  ['(p "a") (P "b") (r "c") (r> "d")', '#{a}#{b}#{c}#{d}', 'abcd'],
  ['(p "a" x) n (s x) & x', '#{x:a}\n#{x}\n#{x}', 'a\na\na'],
  ['(s x) & (p nil y) (r "b" z)', '#{x}#{y}#{z:b}', 'b'],
  ['(p "Name: " x noinsert) & "<" (s x) ">"', '<#{x}>', '<Name: >'],
  ['(r "Name: " x noinsert) (s x) &', '#{x}\n', 'Name: \n'],
  ['"a" (l "b" & (l "c" n) &) "d"', 'ab\nc\nd', 'ab\nc\nd'],
  ['"a" \'n "b"', 'a\nb', 'a\nb'],
  ['(p (upcase "a") x) &', '#{x:`(upcase "a")`}\n', 'A\n'],
  ['(upcase "a") & "b"', '`(upcase "a")`\nb', 'A\nb'],
  ['"a" :pre (ignore) :post (ignore) :ann "Short"', 'a', 'a'],
].map(([elements, listed, inserted], index) => ({
  key: `t${index + 10}`,
  elements,
  listed: listed.replaceAll('#', '$'),
  inserted,
}))

const TEMPLATES = `text-mode\n${GRAMMAR.map(({key, elements}) => `(${key} ${elements})`).join('\n')}`

const REMAPPED = 'c-mode (for-c "c") awk-mode (for-awk "awk") prog-mode (for-all "all") new-c-mode (for-new "new")'
const REMAP = `(define-derived-mode new-c-mode prog-mode "C") (define-derived-mode newer-c-mode new-c-mode "C")
  (setq major-mode-remap-alist '((c-mode . new-c-mode)))`
const KEYS_BY_MODE = {
  'new-c-mode': ['for-all', 'for-c', 'for-new'],
  'newer-c-mode': ['for-all', 'for-c', 'for-new'],
  'sh-mode': ['for-all'],
}

const listed = async (box, mode) => (await box.data('list_snippets', {mode})).snippets
const keysFor = async (box, mode) => (await listed(box, mode)).map(({key}) => key).sort()

describe("with tempel's options alone", () => {
  async function withOptions(templates, setup = '') {
    const box = sandbox({templates})
    await liveEmacs(
      box,
      `(provide 'tempel) (setq tempel-path "${box.path('templates')}" tempel-template-sources nil) ${setup}`,
    )
    return box
  }

  test('each element is listed as it should be', async () => {
    const snippets = await listed(await withOptions(TEMPLATES), 'text')
    expect(snippets.map(({text}) => text)).toEqual(GRAMMAR.map(({listed}) => listed))
    expect(snippets.at(-1).description).toBe('Short')
  })

  test('a remapped mode and the one in its place have the templates of both', async () => {
    const box = await withOptions(REMAPPED, REMAP)
    for (const [mode, keys] of Object.entries({...KEYS_BY_MODE, 'c-mode': KEYS_BY_MODE['new-c-mode']}))
      expect(await keysFor(box, mode)).toEqual(keys)
  })
})

describe.skipIf(!TEMPEL_DIR)('with the real tempel', () => {
  async function withTempel(templates, setup = '') {
    const box = sandbox({templates})
    const folders = [resolve(TEMPEL_DIR), debianPackage('compat-')].filter(Boolean).map(lisp).join(' ')
    const user = await liveEmacs(
      box,
      `(setq load-path (append load-path '(${folders})) tempel-path "${box.path('templates')}") (require 'tempel) ${setup}`,
    )
    return {box, user}
  }

  /** A listed text with its fields at their defaults. The one form of the grammar gives A. */
  function withDefaults(text) {
    const values = {x: text.includes(':') || text.includes('{y}') ? '' : 'Name: '}
    return text.replaceAll('`(upcase "a")`', 'A').replace(/\$\{(?:([xyz])(?::|(?=\})))?(.*?)\}/g, (_, name, value) => {
      if (name && value) values[name] = value
      return value || (values[name] ?? '')
    })
  }

  test('what is listed is what it inserts', async () => {
    const {box, user} = await withTempel(TEMPLATES)
    const snippets = await listed(box, 'text')
    for (const {key, inserted} of GRAMMAR) {
      const real = await user(`(with-temp-buffer (text-mode) (setq-local indent-line-function #'ignore)
        (cl-letf (((symbol-function 'read-string) #'identity)) (tempel-insert '${key}))
        (buffer-substring-no-properties (point-min) (point-max)))`)
      expect([key, real, withDefaults(snippets.find((each) => each.key === key).text)]).toEqual([
        key,
        inserted,
        inserted,
      ])
    }
  })

  test('a mode has the templates that it offers there', async () => {
    const {box, user} = await withTempel(REMAPPED, REMAP)
    for (const mode of Object.keys(KEYS_BY_MODE)) {
      const offered = await user(
        `(with-temp-buffer (${mode}) (vconcat (mapcar (lambda (each) (symbol-name (car each))) (tempel--templates))))`,
      )
      expect(await keysFor(box, mode)).toEqual(offered.sort())
    }
  })
})

test.skipIf(!debianPackage('yasnippet-0'))("yasnippet's templates follow a remapped mode too", async () => {
  const box = sandbox({'s/c-mode/for-c': '# key: for-c\n# --\nc', 's/new-c-mode/for-new': '# key: for-new\n# --\nnew'})
  const setup = `(add-to-list 'load-path "${debianPackage('yasnippet-0')}") (setq yas-snippet-dirs '("${box.path('s')}"))`
  await liveEmacs(box, `${setup} ${REMAP}`)
  expect([await keysFor(box, 'c'), await keysFor(box, 'new-c')]).toEqual(Array(2).fill(['for-c', 'for-new']))
})
