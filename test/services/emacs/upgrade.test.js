// An upgrade does not restart Emacs, which goes on with the Lisp of the release that it has loaded.
import {execFileSync, spawnSync} from 'node:child_process'
import {cpSync} from 'node:fs'
import {join} from 'node:path'
import {expect, test} from 'vitest'
import {lisp, liveEmacs} from '../../support/emacs.js'
import {BIN, PROJECT, sandbox} from '../../support/sandbox.js'

const FIRST_RELEASE = '65bce4d'

/** A shallow clone lacks that commit. */
const archive = spawnSync('git', ['archive', FIRST_RELEASE, 'lisp'], {cwd: PROJECT})

// Emacs loads the files of an operation only when it is first asked for, and by then they may be today's.
test.skipIf(archive.status !== 0).each([
  ['stay', false],
  ['are replaced', true],
])("the first release's Lisp serves today's program, if its files %s", async (_, isReplaced) => {
  const box = sandbox({open: 'saved\n', shown: 'old\n', 'a.org': '#+begin_src sh\necho 42\n#+end_src\n'})
  execFileSync('tar', ['-x', '-C', box.outside], {input: archive.stdout})
  const folder = join(box.outside, 'lisp')
  const user = await liveEmacs(
    box,
    `(setq create-lockfiles nil gtools-program ${lisp(BIN)} gtools-permission-mode 'apply) (find-file-noselect "shown")
    (require 'ob-shell) (setq org-capture-templates '(("n" "Note" entry (file ${lisp(box.path('inbox.org'))}) "* %?" :immediate-finish t)))`,
    {lispFolder: folder},
  )
  expect(await user(`(featurep 'gtools-framing)`)).toBeNull()
  if (isReplaced) cpSync(join(PROJECT, 'lisp'), folder, {recursive: true})

  await user.type('open', 'typed é \0\n')
  expect(await box.text('read_buffer', {buffer: 'open'})).toContain('typed é')
  expect((await box.data('read_file', {path: 'open'})).from_buffer).toBe(true)
  await box.data('edit_buffer', {buffer: 'open', old_text: 'typed', new_text: 'edited'})
  expect([await user.textOf('open'), box.read('open')]).toEqual(['saved\nedited é \0\n', 'saved\n'])
  await box.data('edit_file', {path: 'shown', old_text: 'old', new_text: 'new'})
  expect(await user.textOf('shown')).toBe('new\n')

  expect((await box.data('search_emacs_help', {query: 'levenshtein'})).hits[0].name).toBe('string-distance')
  expect((await box.data('execute_org_babel_buffer', {path: 'a.org'})).blocks[0].output).toBe('42\n')
  expect((await box.data('org_capture', {template: 'n', text: 'Hello'})).text).toBe('* Hello\n')
  const tagged = await box.call('org_capture', {template: 'n', text: 'Hello', tags: 'a'})
  if (isReplaced) await box.data('undo_change', {id: tagged.data.change_id})
  else expect(tagged.error.code).toBe('emacs_unavailable')
  expect(box.read('inbox.org')).toBe('* Hello\n')
  await box.data('list_snippets')

  const edit = `(gtools-call-and-wait "edit_file" '((path . "shown") (old_text . "new") (new_text . "newer")))`
  await user(`(gtools-bridge-mode -1) ${edit} (gtools-transcript)
    (while gtools--transcript-state (accept-process-output nil 0.05))`)
  expect(await user.textOf('shown')).toBe('newer\n')
  expect(await user('(with-current-buffer (window-buffer) (buffer-string))')).toMatch(/^✓ edit_file: replaced/m)
})
