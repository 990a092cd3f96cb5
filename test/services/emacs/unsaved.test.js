import {spawnSync} from 'node:child_process'
import {linkSync} from 'node:fs'
import {hostname} from 'node:os'
import {expect, test} from 'vitest'
import {emacs} from '../../support/emacs.js'
import {repository, sandbox} from '../../support/sandbox.js'

const EDIT = {path: 'd/a', old_text: 'x', new_text: 'y'}
const UNSAVED = 'd/a has unsaved changes in Emacs, which this answer does not show.'

test("a real Emacs's lock stops a write, until the buffer is saved", async () => {
  const box = sandbox({'d/a': 'x\n'})
  const edit = `(call-process gtools-program nil standard-output nil "edit-file" "--input" ${JSON.stringify(JSON.stringify(EDIT))})`
  const form = `(let ((gtools-program (expand-file-name "../bin/run.js" (file-name-directory (locate-library "gtools")))))
    (with-current-buffer (find-file-noselect "d/a") (insert "typed "))
    (princ (with-output-to-string ${edit} (with-current-buffer "a" (save-buffer)) ${edit})))`
  const [unsaved, saved] = (await emacs(box, ['--eval', form])).stdout.split('\n').map((line) => JSON.parse(line))
  expect([unsaved.error.code, saved.ok, box.read('d/a')]).toEqual(['unsaved_buffer', true, 'typed y\n'])
})

test.each([
  ['edit_file', EDIT],
  ['edit_file', {...EDIT, path: 'link', dry_run: true}],
  ['write_file', {path: 'd/a', content: '', overwrite: true}],
  ['write_file', {path: 'd/never-saved', content: ''}],
  ['move_file', {path: 'd', destination: 'e'}],
  ['move_to_trash', {path: 'd/a'}],
])('the list from Emacs stops %s (%#)', async (tool, args) => {
  const box = sandbox({'d/a': 'x', link: {link: 'd/a'}})
  const env = {GTOOLS_UNSAVED_FILES: `${box.path('link')}\n${box.path('d/never-saved')}`}
  expect((await box.error(tool, args, {env, flags: ['--yes']})).code).toBe('unsaved_buffer')
})

test('reads warn, once', async () => {
  const box = repository({'d/a': 'x\n'})
  const options = {env: {GTOOLS_UNSAVED_FILES: box.path('d/a')}}
  const reads = [
    ['read_file', {path: 'd/a'}],
    ['search_in_files', {pattern: 'typed'}],
    ['git_diff'],
    ['git_blame', {file: 'd/a'}],
  ]
  for (const [tool, args] of reads) expect((await box.call(tool, args, options)).warnings).toEqual([UNSAVED])
  box.write({'d/.#a': {link: 'me@other.host.1:2'}})
  for (const [tool, args] of [reads[0], ['search_in_files', {pattern: 'x'}]])
    expect((await box.call(tool, args)).warnings).toEqual([UNSAVED])
})

test('the lock of an Emacs that has died stops nothing', async () => {
  const box = sandbox({'d/a': 'x', 'd/.#a': {link: `me@${hostname()}.${spawnSync('true').pid}:1700000000`}})
  expect((await box.data('edit_file', EDIT)).written).toBe(true)
})

test('a hard link is the same file, and the buffer is named before a missing match', async () => {
  const box = sandbox({'d/a': 'z'})
  linkSync(box.path('d/a'), box.path('twin'))
  expect((await box.error('edit_file', EDIT, {env: {GTOOLS_UNSAVED_FILES: box.path('twin')}})).code).toBe(
    'unsaved_buffer',
  )
})
