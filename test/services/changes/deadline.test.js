import {expect, test} from 'vitest'
import {foldersOf} from '../../../src/base/folders.ts'
import {Boundary} from '../../../src/services/access/boundary.ts'
import {checkCargo} from '../../../src/services/changes/cargo.ts'
import {ChangeSet} from '../../../src/services/changes/change-set.ts'
import {pastChanges} from '../../../src/services/changes/history.ts'
import {refuseIfUncopyable} from '../../../src/services/changes/movable.ts'
import {preflight} from '../../../src/services/changes/preflight.ts'
import {previewUpTo} from '../../../src/services/changes/preview.ts'
import {Rewind} from '../../../src/services/changes/rewind.ts'
import {fingerprintOf, readTree} from '../../../src/services/changes/tree.ts'
import {sandbox} from '../../support/sandbox.js'

test.each([
  ['the walk', ({tree, signal}) => readTree(tree.top, signal)],
  ['the fingerprint', ({tree, signal}) => fingerprintOf(tree, signal)],
  ['the preflight', (context) => preflight(context.changes, context)],
  ['the check for a copy', ({tree, signal}) => refuseIfUncopyable(tree, signal)],
  ['the search for secrets', (context) => checkCargo(context.changes, context)],
  ['the preview', (context) => previewUpTo(1000, context.changes, context)],
  ['the reading of the journal', (context) => pastChanges(context).next()],
  ['the plan of an undo', (context) => Rewind.of([{entry: context.changes}], context)],
])('%s ends at the deadline', async (_, work) => {
  const box = sandbox()
  await box.data('write_file', {path: 'd/a', content: ''})
  const folders = foldersOf(box.env)
  const boundary = new Boundary({workingDirectory: box.project, folders}, {roots: []}, {})
  const tree = await readTree(box.path('d'), new AbortController().signal)
  const step = {action: 'move', path: tree.top, destination: box.path('e'), fingerprint: ''}
  const signal = AbortSignal.abort(new Error('Time is up'))
  const context = {boundary, folders, tree, signal, changes: new ChangeSet().relocate(step, tree)}
  await expect(work(context)).rejects.toBe(signal.reason)
})
