// The chat as a person has it: in an interactive Emacs, in a small terminal, with gptel streaming.
import {existsSync} from 'node:fs'
import {setTimeout} from 'node:timers/promises'
import {describe, expect, test} from 'vitest'
import {terminalEmacs} from '../support/emacs.js'
import {exampleProject} from '../support/fixtures.js'
import {clientLoadPath, GPTEL_DIR} from '../support/gptel.js'
import {scriptedModel} from '../support/scripted-model.js'

const SET_UP = `(progn (setq round-trip-streams t inhibit-startup-screen t) (round-trip-backend)
  (global-set-key (kbd "C-c g") 'gtools-prefix-map) (find-file "src/greet.ts"))`

const edit = (path, old_text, new_text) => ({path, old_text, new_text})

async function openEmacs(box, model) {
  const emacs = await terminalEmacs(box, [...clientLoadPath(), '-l', 'round-trip', '--eval', SET_UP], {
    MODEL_HOST: model.host,
  })
  await emacs.shows('TODO: other languages')
  return {
    ...emacs,
    async say(message) {
      await emacs.press('C-c g g')
      await emacs.shows('[normal]')
      await emacs.type(message)
      await emacs.press('C-c Enter')
    },
    /** A key that comes sooner would count as typed ahead. */
    async answer(question, keys) {
      await emacs.shows(question)
      await setTimeout(500)
      await emacs.press(keys)
    },
  }
}

describe.skipIf(!GPTEL_DIR)('in a terminal', () => {
  test('the model sees the selection that the user has left', async () => {
    const model = await scriptedModel([[['editor_context', {}]]])
    const emacs = await openEmacs(exampleProject(), model)
    await emacs.press('C-n C-Space C-e')
    await emacs.say('Explain this')
    await emacs.shows(/✓ editor_context.*done/s)
    expect(model.results()).toEqual([expect.stringContaining("export const greet = () => 'hello'")])
  })

  test('the user trims a change, keeps their place for the next, and stops the model', async () => {
    const box = exampleProject()
    const model = await scriptedModel([
      [['edit_files', {edits: [edit('README.md', 'Demo', 'Démo'), edit('src/greet.ts', 'hello', 'salut')]}]],
      [['write_file', {path: 'a', content: 'x\n'}]],
    ])
    const emacs = await openEmacs(box, model)
    await emacs.say('In French')
    await emacs.shows(/modified README\.md.*modified src\/greet\.ts.*\+# Démo/s)
    await emacs.press('C-c g r')
    await emacs.answer('+# Démo', 'k y')
    await emacs.answer('May the model create a?', 'S')
    await emacs.shows('⊘ write_file')
    expect([box.read('README.md'), box.read('src/greet.ts'), existsSync(box.path('a'))]).toEqual([
      '# Demo\n\nSays hello.\n',
      expect.stringContaining('salut'),
      false,
    ])
    expect([model.requests.length, ...model.results()]).toEqual([2, expect.stringMatching(/dropped.*README\.md/s)])
  })

  test('the user reviews the chat, reverts a file, and takes back the rest while the model is at work', async () => {
    const box = exampleProject()
    const before = box.snapshot()
    const model = await scriptedModel([
      [
        ['edit_file', edit('README.md', 'Demo', 'Démo')],
        ['write_file', {path: 'a', content: 'x\n'}],
      ],
      null,
    ])
    const emacs = await openEmacs(box, model)
    await emacs.say('Go')
    await emacs.answer('+# Démo', 'C-c g !')
    await emacs.shows('✓ write_file')
    await emacs.press('C-c g d')
    await emacs.shows(/modified README\.md.*created +a.*\+# Démo/s)
    await emacs.press('K')
    await emacs.shows('1 file changed')
    expect([box.read('README.md'), box.read('a')]).toEqual(['# Demo\n\nSays hello.\n', 'x\n'])
    await emacs.press('C-c g u')
    await emacs.answer('Undo all that', 'y')
    await emacs.shows(/Abort.*gtools: undid/s)
    expect(box.snapshot()).toEqual(before)
  })

  test('the menu fits', async () => {
    const emacs = await openEmacs(exampleProject(), await scriptedModel([]))
    await emacs.press('C-c g ?')
    expect(await emacs.shows(/g Open .*r Go to it .*d Diff .*T Tools here/)).not.toMatch(/\$$/m)
  })
})
