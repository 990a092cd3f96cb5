import {execFileSync} from 'node:child_process'
import {expect, test} from 'vitest'
import {entriesOf} from '../../../src/features/org/entries.ts'
import {settingsOf} from '../../../src/features/org/settings.ts'
import {needsProcess} from '../../support/quick.js'
import {sandbox, whereIs} from '../../support/sandbox.js'

const block = (name) => `#+begin_${name}\n@\n#+end_${name.split(' ')[0]}`

/** `@` stands for the settings. */
const HIDDEN = [
  ...['src org', 'src', 'example', 'export html', 'comment', 'verse'].map(block),
  '  #+BEGIN_Src org\n@\n\t#+End_SRC  ',
  '\\begin{align*}\n@\nx \\end{align*}',
  '#+begin_quote\n#+begin_src\n@\n#+end_src\n#+end_quote',
  '#+begin_src\n#+end_example\n#+end_src not yet\n,* Escaped\n*bold*\n@\n#+end_src',
  '- item\n  #+begin_src\n@\n  #+end_src',
  '#+begin_quote\n#+begin_src\n@\n#+end_src',
]

const IN_FORCE = [
  '@',
  ...['quote', 'center', 'note', 'srcs'].map(block),
  '#+begin: clocktable\n@\n#+end:',
  ':DRAWER:\n@\n:END:',
  '#+begin_src\n@',
  '#+begin_src\n@\n#+end_example',
  '#+begin_src\n@\n* Heading\n#+end_src',
  '#+begin_src\n#+begin_src\n#+end_src\n@\n#+end_src',
  '#+begin_quote\n#+begin_src\n@\n#+end_quote\n#+end_src',
  ':DRAWER:\n#+begin_src\n@\n:END:\n#+end_src',
  '[fn:1] Note\n#+begin_src\n@\n\n\n#+end_src',
  '\\begin{a} \\end{a}\n@\n\\end{a}',
  '# #+begin_src\n@\n#+end_src',
]

const TASKS = '\n* TODO One\n* IDEA Two\n* BUG Three\n* FAD Four\n'
const SETTINGS = '#+TODO: IDEA(i!) | X\n  #+seq_todo: BUG\n#+Typ_Todo:FAD\n#+FILETAGS: :a:b:'
const fileOf = (frame) => frame.replace('@', SETTINGS) + TASKS

const WITHOUT_SETTINGS = {states: ['TODO', null, null, null], tags: []}
const WITH_SETTINGS = {states: [null, 'IDEA', 'BUG', 'FAD'], tags: ['a', 'b']}

const CASES = [
  ...HIDDEN.map((frame) => [frame, WITHOUT_SETTINGS]),
  ...IN_FORCE.map((frame) => [frame, WITH_SETTINGS]),
  [': #+TODO: IDEA\n# #+TODO: IDEA\n#+FILETAGS::a:', WITHOUT_SETTINGS],
]

test.each(CASES)('reads the settings in %j', (frame, expected) => {
  const text = fileOf(frame)
  const tasks = [...entriesOf(text, ['TODO'], settingsOf(text))].slice(-4)
  expect({states: tasks.map(({todo}) => todo), tags: tasks[0].tags}).toEqual(expected)
})

test('Org itself reads all of these so', () => {
  needsProcess()
  const box = sandbox(Object.fromEntries(CASES.map(([frame], index) => [`${index}.org`, fileOf(frame)])))
  const program = `(dotimes (index ${CASES.length})
    (with-current-buffer (find-file-noselect (format "%d.org" index))
      (let ((states (last (org-map-entries #'org-get-todo-state) 4)))
        (princ (json-encode (list :states (vconcat states) :tags (vconcat org-file-tags))))
        (terpri))))`
  const options = {cwd: box.project, env: box.env, encoding: 'utf8', stdio: 'pipe'}
  const output = execFileSync(
    whereIs(process.env.EMACS ?? 'emacs'),
    ['-Q', '--batch', '-l', 'json', '--eval', program],
    options,
  )
  expect(JSON.parse(`[${output.trim().split('\n')}]`)).toEqual(CASES.map(([, expected]) => expected))
})

test('a title in a block is not that of the file', () => {
  const text = '#+title: Real\n#+begin_example\n#+title: Quoted\n#+end_example\n'
  const [top] = entriesOf(text, [], settingsOf(text))
  expect(top.heading).toBe('Real')
})
