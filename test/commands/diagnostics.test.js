// Where Emacs stands in for a language server. test/features/code has the tests with servers.
import {expect, test} from 'vitest'
import {FLYMAKE, HAS_FLYCHECK, startFlycheck} from '../support/checkers.js'
import {liveEmacs} from '../support/emacs.js'
import {privateKey} from '../support/fixtures.js'
import {withServer} from '../support/language-servers.js'
import {sandbox} from '../support/sandbox.js'

const FILE = {path: 'a.txt'}

const project = (files) => withServer(sandbox(files), 'typescript')

test('an open file without a server gets the errors and warnings of Flymake, for its unsaved text', async () => {
  const box = project({'a.txt': 'NOTE minor\nWARNING odd\n'})
  await liveEmacs(box, `(find-file "a.txt") (goto-char (point-max)) (insert "x ERROR bad\\n") ${FLYMAKE}`)
  expect(
    await box.text('diagnostics', FILE),
  ).toBe(`1 error and 1 warning in 1 checked file (a.txt), from Flymake in Emacs
a.txt:3:3: error: bad
a.txt:2:1: warning: odd
`)
  expect(await box.data('diagnostics', FILE)).toMatchObject({
    diagnostics: [{text: 'x ERROR bad'}, {text: 'WARNING odd'}],
    from_emacs: [{path: 'a.txt', checkers: [{name: 'Flymake', state: 'finished'}]}],
  })
})

test('after an edit, the old findings do not pass for a clean check', async () => {
  const box = project({'a.txt': 'fine\n'})
  await liveEmacs(box, `(find-file "a.txt") ${FLYMAKE}`)
  await box.data('edit_file', {...FILE, old_text: 'fine', new_text: 'ERROR new'})
  expect(await box.call('diagnostics', FILE)).toMatchObject({
    summary: 'no diagnostics in 1 checked file (a.txt), from Flymake (stale) in Emacs',
    truncated: true,
    warnings: [expect.stringContaining('has not run since the text changed')],
  })
})

test('a check that is running is waited for', async () => {
  const box = project({'a.txt': 'ERROR late\n'})
  await liveEmacs(
    box,
    `(setq is-held t) (find-file "a.txt") ${FLYMAKE} (require 'gtools-problems)
    (advice-add 'gtools--flymake-check :after (lambda () (setq is-held nil) (flymake-start)))`,
  )
  expect((await box.call('diagnostics', FILE)).summary).toMatch(/^1 error .* from Flymake in Emacs$/)
})

test('no checker is turned on, and one that cannot run has checked nothing', async () => {
  const box = project({'a.txt': 'ERROR bad\n'})
  const user = await liveEmacs(box, '(find-file "a.txt")')
  expect((await box.error('diagnostics', FILE)).code).toBe('missing_dependency')
  expect(await user('(with-current-buffer "a.txt" (bound-and-true-p flymake-mode))')).toBeNull()
  await user(`(defun broken (&rest _) (error "No program"))
    (with-current-buffer "a.txt" (flymake-mode) (setq-local flymake-diagnostic-functions '(broken)) (flymake-start) nil)`)
  expect(await box.call('diagnostics', FILE)).toMatchObject({
    error: {code: 'missing_dependency'},
    warnings: expect.arrayContaining(['Flymake in a.txt could not run broken.']),
  })
})

test('in a folder, Emacs adds the open files that no server has checked, but no secret', async () => {
  const secrets = {'.env': 'ERROR canary\n', deploy: privateKey('ERROR canary')}
  const files = {'a.ts': 'export const a: string = 1 // ERROR twice\n', 'a.txt': 'ERROR bad\n', ...secrets}
  const box = project({...files, 'tsconfig.json': '{}'})
  await liveEmacs(
    box,
    Object.keys(files)
      .map((file) => `(find-file "${file}") ${FLYMAKE}`)
      .join(' '),
  )
  const envelope = await box.call('diagnostics')
  expect(envelope.summary).toBe(
    '2 errors and 0 warnings in 2 checked files (a.ts, a.txt), from language servers and Flymake in Emacs',
  )
  expect(JSON.stringify(envelope)).not.toMatch(/canary|deploy/)
})

test('a buffer that is killed meanwhile counts as not checked', async () => {
  const box = project({'a.txt': 'ERROR bad\n', 'b.txt': ''})
  await liveEmacs(
    box,
    `(find-file "b.txt") ${FLYMAKE} (find-file "a.txt") ${FLYMAKE} (require 'gtools-problems)
    (advice-add 'gtools--flymake-check :after (lambda () (when (get-buffer "b.txt") (kill-buffer "b.txt"))))`,
  )
  expect(await box.data('diagnostics')).toMatchObject({total: 1, checked: ['a.txt'], unchecked: ['b.txt']})
})

test.skipIf(!HAS_FLYCHECK)('Flycheck serves as well', async () => {
  const box = project({'a.txt': 'fine\nERROR bad\n'})
  await startFlycheck(await liveEmacs(box, '(find-file "a.txt")'), 'a.txt')
  expect(await box.text('diagnostics', FILE)).toBe(
    '1 error and 0 warnings in 1 checked file (a.txt), from Flycheck in Emacs\na.txt:2:1: error: bad\n',
  )
})
