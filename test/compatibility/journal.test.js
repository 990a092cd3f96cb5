// A change prunes the entries that are over 30 days old, as these will be. So each undo starts from a fresh copy.
import {existsSync} from 'node:fs'
import {join} from 'node:path'
import {describe, expect, test} from 'vitest'
import {lisp, liveEmacs} from '../support/emacs.js'
import {RELEASES} from './support/releases.js'
import {sandbox} from './support/sandbox.js'
import {readTree, stateFolder, writeTree} from './support/stored.js'

const trashOf = (box) => join(box.home, '.local/share/Trash')

const namesIn = ({restores, removes}) => [...Object.keys(restores), ...removes]

const takenBack = (state, {restores, removes}) =>
  Object.fromEntries(Object.entries({...state, ...restores}).filter(([name]) => !removes.includes(name)))

/** Only the names count, as the trash's own files have the time of deletion. */
const filesIn = (tree) =>
  Object.keys(tree)
    .filter((name) => tree[name])
    .sort()

/** An Emacs with these buffers. One that is named as a file of the project visits it. */
async function emacsWith(box, buffers) {
  const emacs = await liveEmacs(box, '(setq create-lockfiles nil)')
  for (const [name, text] of Object.entries(buffers)) {
    const path = box.path(name)
    const buffer = existsSync(path) ? `(find-file-noselect ${lisp(path)})` : `(get-buffer-create ${lisp(name)})`
    await emacs(`(with-current-buffer ${buffer} (erase-buffer) (insert ${lisp(text)}))`)
  }
  return emacs
}

describe.each(RELEASES)('a journal of $version', (release) => {
  const {changes} = release.json('changes.json')
  const inFiles = changes.filter(({buffers}) => namesIn(buffers).length === 0)
  const inBuffers = changes.filter((change) => !inFiles.includes(change))

  function restored() {
    const box = sandbox()
    const recorded = release.json('changes.json', box)
    writeTree(box.project, recorded.files)
    writeTree(trashOf(box), recorded.trash)
    release.installState(box, 'journal')
    return {box, ...recorded}
  }

  async function undo(box, id) {
    expect(await box.run(['undo-change', id])).toMatchObject({error: null, data: {written: true, undoes: id}})
  }

  test('its changes are listed, and their diffs are shown', async () => {
    const {box, listed, changes} = restored()
    for (const env of [{}, {GTOOLS_CONVERSATION: 'journal'}])
      expect(await box.run(['list-changes'], {env})).toMatchObject({data: listed, warnings: []})
    for (const {id, shown} of changes) expect((await box.run(['show-change', id])).data).toMatchObject(shown)
  })

  test.each(inFiles)('$title is undone to the exact bytes', async (change) => {
    const {box, files, trash} = restored()
    await undo(box, change.id)
    expect(readTree(box.project)).toEqual(takenBack(files, change.files))
    expect(filesIn(readTree(trashOf(box)))).toEqual(filesIn(takenBack(trash, change.trash)))
  })

  test.each(inBuffers)('$title is undone in Emacs', async (change) => {
    const {box, files, buffers} = restored()
    const emacs = await emacsWith(box, buffers)
    await undo(box, change.id)
    for (const [name, text] of Object.entries(takenBack(buffers, change.buffers)))
      expect(await emacs.textOf(name)).toBe(text)
    for (const name of change.buffers.removes) expect(await emacs(`(and (get-buffer ${lisp(name)}) t)`)).toBeNull()
    expect(readTree(box.project)).toEqual(files)
  })

  test('an interrupted change is rolled back by the next call', async () => {
    const box = sandbox()
    const {folder, before, halfway} = release.json('interruption.json')
    writeTree(box.path(folder), halfway)
    release.installState(box, 'interrupted-journal', 'journal')
    expect((await box.run(['list-directory'])).warnings).toEqual([expect.stringContaining('edit_files')])
    expect(readTree(box.path(folder))).toEqual(before)
    expect(existsSync(join(stateFolder(box), 'journal/pending'))).toBe(false)
  })
})
