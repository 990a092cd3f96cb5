import {expect, test} from 'vitest'
import {conversation} from '../support/conversation.js'
import {eventually, lisp, liveEmacs} from '../support/emacs.js'
import {numberedLines} from '../support/fixtures.js'

const DIFF = '*gtools diff: chat*'
const TRANSCRIPT = '*gtools transcript: chat*'

/** An Emacs that has the conversation of the sandbox in its buffer "chat", in plan mode. */
async function userOf(box) {
  const user = await liveEmacs(
    box,
    `(require 'gtools-chat-diff) (fset 'y-or-n-p #'always)
     (with-current-buffer (get-buffer-create "chat")
       (setq default-directory ${lisp(`${box.project}/`)} gtools--conversation "chat")
       (setq-local gtools-permission-mode 'plan))`,
  )
  const settled = () =>
    eventually(async () =>
      expect(
        await user(
          `(seq-some (lambda (process) (string-match-p "^gtools\\\\($\\\\|<\\\\| stderr\\\\)" (process-name process))) (process-list))`,
        ),
      ).toBeNull(),
    )
  return Object.assign(user, {
    async run(command, buffer = 'chat') {
      await user(`(pop-to-buffer ${lisp(buffer)}) (call-interactively '${command}) nil`)
      await settled()
    },
    /** Returns where the key has led. */
    async press(key, text, buffer = DIFF) {
      const place = await user(`(pop-to-buffer ${lisp(buffer)}) (goto-char 1) (search-forward ${lisp(text)})
        (call-interactively (key-binding (kbd ${lisp(key)}))) (format "%s:%d" (buffer-name) (line-number-at-pos))`)
      await settled()
      return place
    },
    shows: (buffer, pattern) => eventually(async () => expect(await user.textOf(buffer)).toMatch(pattern)),
  })
}

test('the diff lists its files, visits a line, and reverts a hunk, a file and a move without a question', async () => {
  const box = conversation({a: numberedLines(30), b: 'b\n', c: 'c\n'})
  box.configure({permissions: {ask: [{effect: 'write'}]}})
  const allowed = (tool, args) => box.data(tool, args, {flags: ['--yes']})
  const user = await userOf(box)
  const before = box.snapshot()
  await allowed('edit_file', {path: 'a', old_text: 'line 2\n', new_text: 'two\nmore\n'})
  await allowed('edit_file', {path: 'a', old_text: 'line 25', new_text: 'later'})
  await allowed('move_file', {path: 'b', destination: 'moved'})
  await allowed('move_to_trash', {path: 'c'})
  await allowed('write_file', {path: 'new', content: 'made\n'})
  await user.run('gtools-chat-diff')
  await user.shows(
    DIFF,
    /^chat: 4 files changed \(\+4 -2\)\n {2}modified a \+3 -2\n {2}trashed {2}c\n {2}moved {4}b → moved\n {2}created {2}new \+1\n--- a\/a\n/,
  )
  expect(await user(`(with-current-buffer ${lisp(DIFF)} (and (derived-mode-p 'diff-mode) buffer-read-only))`)).toBe(
    true,
  )
  // The frame of a daemon is so small that the list is folded.
  expect(await user.press('RET', 'b → moved')).toBe(`${DIFF}:4`)
  expect(await user.press('RET', '+later')).toBe('a:26')
  expect(await user.press('RET', 'modified a')).toBe('a:2')
  expect(await user.press('RET', 'b → moved')).toBe('moved:1')
  await expect(user.press('RET', 'trashed')).rejects.toThrow('k brings it back')

  await user.press('k', '+later')
  expect(await user.textOf('a')).toBe(numberedLines(30).replace('line 2\n', 'two\nmore\n'))
  await user.shows(DIFF, /modified a \+2 -1/)
  await user.press('u', 'chat')
  expect(box.read('a')).toContain('later')
  await user.press('K', '+later')
  for (const line of ['b → moved', 'move c to the trash', '+made']) await user.press('k', line)
  expect(await user.textOf(DIFF)).toBe('chat: nothing is changed\n')
  expect(box.snapshot()).toEqual(before)
})

test('a revert from a diff that typing has outdated only refreshes it, and the next keeps what was typed', async () => {
  const box = conversation({a: 'one\n'})
  await box.edit('a', 'one', 'uno')
  const user = await userOf(box)
  await user.run('gtools-chat-diff')
  await user.type('a', 'typed\n')
  await user.press('k', '+uno')
  await user.shows('*Messages*', /The diff has changed/)
  await user.shows(DIFF, /in its unsaved buffer.*\+uno\n typed\n$/s)
  await user.press('k', '+uno')
  expect([await user.textOf('a'), box.read('a')]).toEqual(['one\ntyped\n', 'uno\n'])
})

test('the transcript undoes from a change on, and the chat all, which the open buffers then show', async () => {
  const box = conversation({a: '1\n', b: '1\n', c: '1\n'})
  for (const name of 'abc') await box.edit(name, '1', '2')
  const user = await userOf(box)
  await user.run('gtools-chat-diff')
  await user.run('gtools-transcript')
  await user.press('U', 'in b', TRANSCRIPT)
  await user.shows(TRANSCRIPT, /\n✓ edit_file.*\n(✓ \[undone\] edit_file.*\n){2}✓ undo_change/)
  await user.shows(DIFF, /^chat: 1 file changed/)
  await expect(user.press('u', 'in b', TRANSCRIPT)).rejects.toThrow('This change is undone')

  box.write({a: 'mine\n'})
  await user.run('gtools-undo-chat')
  await user.shows('*Messages*', /a has changed since at line 1/)
  box.write({a: '2\n'})
  await user('(kill-buffer "chat")')
  await user.run('gtools-undo-chat', DIFF)
  await user.shows(TRANSCRIPT, /(✓ \[undone\] edit_file.*\n){3}/)
  expect([...'abc'].map((name) => box.read(name))).toEqual(['1\n', '1\n', '1\n'])
})

test('a saved chat is reviewed and undone after a restart, before it is resumed', async () => {
  const box = conversation({a: '1\n'})
  const id = 'emacs-1-2'
  box.env.GTOOLS_CONVERSATION = id
  await box.edit('a', '1', '2')
  box.write({
    '../notes/chat.org': `:PROPERTIES:\n:GTOOLS_CHAT: ${id}\n:END:\n`,
    [`${box.base}/state/gtools/chats/${id}.json`]: JSON.stringify({
      version: 1,
      mode: 'normal',
      root: `${box.project}/`,
    }),
  })
  delete box.env.GTOOLS_CONVERSATION
  const user = await userOf(box)
  await expect(user.run('gtools-chat-diff', '*scratch*')).rejects.toThrow('No chat has called a tool here')
  await user(`(find-file ${lisp(box.path('../notes/chat.org'))}) nil`)
  await user.run('gtools-chat-diff', 'chat.org')
  await user.shows('*gtools diff: chat.org*', /modified a \+1 -1/)
  await user.run('gtools-undo-chat', 'chat.org')
  await user.run('gtools-transcript', 'chat.org')
  await user.shows('*gtools transcript: chat.org*', /✓ \[undone\] edit_file/)
  expect(box.read('a')).toBe('1\n')
})
