import {expect, test} from 'vitest'
import {addressOf, findLiveLinks} from '../../../src/features/org/links.ts'
import {emacs} from '../../support/emacs.js'
import {sandbox} from '../../support/sandbox.js'

const block = (name) => `#+begin_${name}\n[[file:a.org]]\n#+end_${name.split(' ')[0]}`

/** Each text, with the files and IDs that it links to. */
const CASES = [
  ['[[file:a.org]] [[./b.org][B]] [[../c.org::*C]] [[/d.org]] [[~/e.org]]', 'a.org|./b.org|../c.org|/d.org|~/e.org'],
  ['[[id:1][One]], id:22, and <id:3>.', '1|22|3'],
  ['See file:a.org. Or (file:b(1).org), "file:c.org" and <file:d e.org::*F g>', 'a.org|b(1).org|c.org|d e.org'],
  ['[[file+emacs:a.org]] [[file:///b.org]]', 'a.org|/b.org'],
  [String.raw`[[file:a\[1\].org]] [[file:b\c.org]]`, String.raw`a[1].org|b\c.org`],
  ['[[file:a\n  b.org][two\nlines]]', 'a b.org'],
  ['[[a.org]] [[*file:a.org]] profile:a.org valid:12 https://example.org/file:a.org', ''],
  ['[[https://example.org][see file:a.org]]', ''],
  ['=[[file:a.org]]= ~id:12~ *=file:b.org=* (=x\n[[file:c.org]]=)', ''],
  ['*[[file:a.org]]* a=b [[file:b.org]] c=d [[file:c.org][=c=]]', 'a.org|b.org|c.org'],
  ['=x\n\n[[file:a.org]] y=', 'a.org'],
  ['- =x\n- [[file:a.org]] y=', 'a.org'],
  ['| =x | [[file:a.org]] | y= |=[[file:b.org]]=|', 'a.org'],
  ['# [[file:a.org]]\n: [[file:b.org]]\n#[[file:c.org]]', 'c.org'],
  ['src_sh{cat file:a.org} @@html:file:b.org@@ {{{m([[file:c.org]])}}}', ''],
  ['* Title [[file:a.org]] :tag:\n[fn:1] [[file:b.org]]', 'a.org|b.org'],
  ...['src org', 'example', 'export html', 'comment'].map((name) => [block(name), '']),
  ...['quote', 'verse', 'note'].map((name) => [block(name), 'a.org']),
  ['#+begin_src\n[[file:a.org]]\n* Heading\n#+end_src', 'a.org'],
  ['\\begin{x}\n[[file:a.org]]\n\\end{x}', ''],
]

test.each(CASES)('reads the links in %j', (text, expected) => {
  const addresses = findLiveLinks(text.split('\n')).map(({link}) => addressOf(link))
  expect(addresses.flatMap(({path, id}) => path ?? id ?? []).join('|')).toBe(expected)
})

test('Org itself reads all of these so', async () => {
  const box = sandbox(Object.fromEntries(CASES.map(([text], index) => [`${index}.org`, `${text}\n`])))
  const program = `(dotimes (index ${CASES.length})
    (with-current-buffer (find-file-noselect (format "%d.org" index))
      (princ (string-join (org-element-map (org-element-parse-buffer) 'link
                            (lambda (link) (and (member (org-element-property :type link) '("file" "id"))
                                                (org-element-property :path link))))
                          "|"))
      (princ ";\n")))`
  const {stdout} = await emacs(box, ['-l', 'org-element', '-l', 'org-id', '--eval', program])
  expect(stdout.split('\n')).toEqual(CASES.map(([, expected]) => `${expected};`))
})
