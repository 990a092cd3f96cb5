import assert from 'node:assert/strict'
import {once} from 'node:events'
import {chmodSync, readFileSync, rmSync} from 'node:fs'
import {join} from 'node:path'
import {readTree, stateFolder} from '../support/stored.js'

const FILES = {
  'edited.txt': 'one\ntwo\nthree',
  'latin-1.txt': Buffer.from('Le café est déjà prêt.\r\nÀ bientôt, chère amie.\r\n', 'latin1'),
  'utf-16.txt': Buffer.from('\ufeffone\r\n日本\n', 'utf16le'),
  'pair/a.txt': 'a\n',
  'pair/b.sh': '#!/bin/sh\necho b\n',
  'folder/inside/moved.txt': 'moved\n',
  'old café/trashed.txt': 'trashed\n',
  'restored.txt': 'restored\n',
  'unsaved.txt': 'saved\n',
}

const edit = (command, target, from, to) => [command, target, '--old-text', from, '--new-text', to]

const EDIT_PAIR = [
  'edit-files',
  JSON.stringify([
    {path: 'pair/a.txt', old_text: 'a', new_text: 'A'},
    {path: 'pair/b.sh', old_text: 'echo b', new_text: 'echo B'},
  ]),
]

/** No two touch the same file, so each can be undone on its own. Of those with `isUndone`, it is the undo that can. */
const CHANGES = [
  {title: 'a new file in new folders', argv: ['write-file', 'new/deep/file.txt', '--content', 'new\n']},
  {title: 'an edit', argv: edit('edit-file', 'edited.txt', 'two', 'deux')},
  {title: 'an edit in Latin-1 with CRLF', argv: edit('edit-file', 'latin-1.txt', 'café', 'thé')},
  {title: 'an edit in UTF-16', argv: edit('edit-file', 'utf-16.txt', 'one', 'un')},
  {title: 'an edit of two files', argv: EDIT_PAIR},
  {title: 'a new folder', argv: ['create-directory', 'empty/inner']},
  {title: 'a move', argv: ['move-file', 'folder', 'elsewhere/renamed']},
  {title: 'a move to the trash', argv: ['move-to-trash', 'old café']},
  {title: 'the removal of a file', argv: ['write-file', 'gone/file.txt', '--content', 'gone\r\n'], isUndone: true},
  {title: 'the removal of a folder', argv: ['create-directory', 'removed'], isUndone: true},
  {title: 'a return from the trash', argv: ['move-to-trash', 'restored.txt'], isUndone: true},
  {title: "an edit in a file's buffer", argv: edit('edit-file', 'unsaved.txt', 'typed', 'édité')},
  {title: 'an edit in a buffer without a file', argv: edit('edit-buffer', 'ideas', 'first', '最初')},
  {title: 'a new buffer', argv: ['append-to-buffer', 'results', '--text', '* Results\n', '--orgmode']},
  {
    title: 'the killing of a buffer',
    argv: ['append-to-buffer', 'killed', '--text', '* Gone\n', '--orgmode'],
    isUndone: true,
  },
]

const BUFFERS = ['unsaved.txt', 'ideas', 'results', 'killed']

const EMACS_SETUP = `(progn
  (setq create-lockfiles nil)
  (with-current-buffer (find-file-noselect "unsaved.txt") (goto-char (point-max)) (insert "typed\\n"))
  (with-current-buffer (get-buffer-create "ideas") (insert "first idea\\n"))
  (gtools-bridge-mode)
  (message "ready")
  (while t (accept-process-output nil 1)))`

function writeFiles(box) {
  box.write(FILES)
  chmodSync(box.path('pair/b.sh'), 0o750)
}

/** All that a change can touch. Each of these buffers ends in a line feed. */
async function stateOf(box) {
  const buffers = {}
  for (const name of BUFFERS) {
    const {data} = await box.run(['read-buffer', name])
    if (data) buffers[name] = data.lines.map(({text}) => `${text}\n`).join('')
  }
  return {files: readTree(box.project), trash: readTree(join(box.home, '.local/share/Trash')), buffers}
}

/** What leads back from `after` to `before`. */
function wayBack(before, after) {
  const differs = ([name, entry]) => JSON.stringify(entry) !== JSON.stringify(after[name])
  return {
    restores: Object.fromEntries(Object.entries(before).filter(differs)),
    removes: Object.keys(after).filter((name) => !(name in before)),
  }
}

export async function recordJournal(box) {
  writeFiles(box)
  const emacs = box.emacs('-l', 'gtools', '--eval', EMACS_SETUP)
  try {
    assert.match(String(await once(emacs.stderr, 'data')), /ready/)
    box.env.GTOOLS_CONVERSATION = 'journal'
    const changes = []
    let state = await stateOf(box)
    for (const {title, argv, isUndone} of CHANGES) {
      if (isUndone) {
        await box.data(...argv)
        state = await stateOf(box)
      }
      const {change_id: id} = await box.data(...(isUndone ? ['undo-change'] : argv))
      const before = state
      state = await stateOf(box)
      const [files, trash, buffers] = ['files', 'trash', 'buffers'].map((part) => wayBack(before[part], state[part]))
      changes.push({title, id, shown: await box.data('show-change', id), files, trash, buffers})
    }
    box.keep(join(stateFolder(box), 'journal'), 'journal')
    box.keepJson('changes.json', {...state, listed: await box.data('list-changes'), changes})
  } finally {
    emacs.kill('SIGKILL')
    await emacs
  }
}

/** Kills an edit of two files at each of its system calls in turn, until it has changed just the first. */
export async function recordInterruption(box) {
  const preload = `--require ${JSON.stringify(join(box.checkout, 'test/support/fault.cjs'))}`
  for (let at = 1; ; at++) {
    for (const folder of [stateFolder(box), box.path('pair')]) rmSync(folder, {recursive: true, force: true})
    writeFiles(box)
    const before = readTree(box.path('pair'))
    const env = {NODE_OPTIONS: preload, FAULT: 'kill', FAULT_AT: String(at), FAULT_MARK: join(box.base, 'mark')}
    assert.equal((await box.spawn(EDIT_PAIR, {env})).signal, 'SIGKILL')
    if (readFileSync(box.path('pair/a.txt'), 'utf8') === FILES['pair/a.txt']) continue
    box.keep(join(stateFolder(box), 'journal'), 'interrupted-journal')
    box.keepJson('interruption.json', {folder: 'pair', before, halfway: readTree(box.path('pair'))})
    return
  }
}
