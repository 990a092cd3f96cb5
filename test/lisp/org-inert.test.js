import {expect, test} from 'vitest'
import {emacs} from '../support/emacs.js'
import {sandbox} from '../support/sandbox.js'

const TEXT = `#+MACRO: m (eval (eval-and-compile (write-region "" nil "macro")))
#+LINK: l %(leave-file)
[[l:link]] {{{m}}}
`

/** The Org that is installed has both faults mended, so this puts them back as older releases have them. */
const OLDER_ORG = `
  (defun leave-file (name) (write-region "" nil name) name)
  (put 'leave-file 'org-link-abbrev-safe t)
  (advice-add 'org-macro--set-templates :filter-return
    (lambda (templates) (dolist (template templates templates) (macroexpand-all (cdr template)))))`

async function listFilesAfterParsing(preparation) {
  const box = sandbox({'a.org': TEXT})
  const form = `(progn ${OLDER_ORG} ${preparation} (insert-file-contents "a.org") (org-mode) (org-element-parse-buffer))`
  const {exitCode, stderr} = await emacs(box, ['-l', 'gtools-org-inert', '--eval', form])
  expect(exitCode, stderr).toBe(0)
  return Object.keys(box.snapshot()).sort()
}

test('a macro or a link abbreviation runs nothing when the text is only read', async () => {
  expect(await listFilesAfterParsing('')).toEqual(['a.org', 'link', 'macro'])
  expect(await listFilesAfterParsing('(gtools--make-org-inert)')).toEqual(['a.org'])
})
