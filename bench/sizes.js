import {writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {sizeAsSent} from '../test/support/schemas.js'
import {execute, gtools, report} from './measure.js'

/** The bytes that a model is sent: the schemas with each request, and the answer to an edit of 20 files. */
export function sizes(folder) {
  const {tools} = JSON.parse(execute(gtools('tools'), folder)).data
  const sets = [
    ['schemas of the read preset', 8000, ({tags}) => tags.includes('read')],
    ['schemas of a chat', 24_000, ({tags}) => !tags.includes('extra')],
    ['schemas of all tools', 36_000, () => true],
  ]
  for (const [label, limit, isInSet] of sets) {
    const chosen = tools.filter(isInSet)
    report(label, {value: sizeAsSent(chosen), limit, unit: 'B', note: `${chosen.length} tools`})
  }

  const edits = Array.from({length: 20}, (_, number) => ({
    path: `module${number}.ts`,
    old_text: 'retries = 3',
    new_text: 'retries = 5',
  }))
  const comments = '// A comment of about the length that a line of source code has.\n'.repeat(5)
  for (const {path} of edits) writeFileSync(join(folder, path), `${comments}export const retries = 3\n${comments}`)
  const sizeOfAnswer = (...flags) =>
    execute(gtools('edit-files', JSON.stringify(edits), '--format', 'text', ...flags), folder).length
  const note = `its dry run, with the diff, ${sizeOfAnswer('--dry-run')} B`
  report('answer to an edit of 20 files', {value: sizeOfAnswer(), unit: 'B', note})
}
