// An analysis that goes on from one message to the next: real gptel in a terminal, streaming, and real R.
import {spawnSync} from 'node:child_process'
import {setTimeout} from 'node:timers/promises'
import {PNG} from 'pngjs'
import {expect, onTestFinished, test} from 'vitest'
import {terminalEmacs} from '../support/emacs.js'
import {clientLoadPath, GPTEL_DIR} from '../support/gptel.js'
import {pngsIn} from '../support/images.js'
import {sandbox} from '../support/sandbox.js'
import {scriptedModel} from '../support/scripted-model.js'

const HAS_GGPLOT = spawnSync('Rscript', ['-e', 'find.package("ggplot2")']).status === 0

const SET_UP = `(progn (setq round-trip-streams t round-trip-model round-trip-seeing-model inhibit-startup-screen t)
  (org-babel-do-load-languages 'org-babel-load-languages '((R . t)))
  (round-trip-backend) (setq gtools-chat-tags t) (global-set-key (kbd "C-c g") 'gtools-prefix-map) (gtools))`

const block = (name, code) =>
  `#+name: ${name}\n#+begin_src R :session :results output graphics file :file iris.png\n${code}\n#+end_src\n`

const PLOT = block(
  'plot',
  `library(ggplot2)
cat("ran\\n", file = "runs", append = TRUE)
m <- ggplot(iris, aes(Sepal.Length, Petal.Length, colour = Species)) + geom_point()
print(m)`,
)
const DARKEN = block('darken', 'm <- m + theme_dark()\nprint(m)')

/** The mean of the red, green and blue of all pixels, from 0 to 255. */
function brightnessOf(bytes) {
  const channels = PNG.sync.read(bytes).data.filter((_, index) => index % 4 < 3)
  return channels.reduce((sum, value) => sum + value, 0) / channels.length
}

test.skipIf(!GPTEL_DIR || !HAS_GGPLOT)('a plot is kept in a variable, and a later turn changes its theme', async () => {
  const box = sandbox()
  onTestFinished(() => box.spawn(['daemon-stop']))
  const model = await scriptedModel([
    [
      ['write_file', {path: 'iris.org', content: PLOT}],
      ['execute_org_babel_buffer', {path: 'iris.org'}],
    ],
    'Setosa stands apart.',
    [
      ['update_text_file', {path: 'iris.org', operation: 'append', pattern: `\n${DARKEN}`}],
      ['execute_org_babel_buffer', {path: 'iris.org', block: 'darken'}],
    ],
    'The panel is dark.',
  ])
  const emacs = await terminalEmacs(box, [...clientLoadPath(), '-l', 'round-trip', '--eval', SET_UP], {
    MODEL_HOST: model.host,
  })
  /** The keys go to the selected window, so a message is sent only if that is still the chat. */
  async function say(message, questions, reply) {
    await emacs.press('M->')
    await emacs.type(message)
    await emacs.press('C-c Enter')
    for (const question of questions) {
      await emacs.shows(question)
      // A key that comes sooner would count as typed ahead.
      await setTimeout(500)
      await emacs.press('C-c g y')
    }
    await emacs.shows(reply)
    return Buffer.from(box.read('iris.png', 'base64'), 'base64')
  }

  await emacs.shows('[normal]')
  const light = await say('Plot the iris data', [/May the model create iris/, /May the model run 1 block/], 'Setosa')
  await emacs.shows(/RESULTS: plot\s+(\[\[)?file:iris\.png.*iris\.org .*\(Org/s)
  const dark = await say('Use a dark theme', [/May the model .* iris\.org\?/, /May the model run 1 block/], 'is dark')
  await emacs.shows(/RESULTS: darken\s+(\[\[)?file:iris\.png.*iris\.org .*\(Org/s)
  await say('Thanks', [], /Thanks.*done/s)

  expect(model.requests.map(pngsIn)).toEqual([[], [light], [], [dark], []])
  expect(brightnessOf(dark)).toBeLessThan(brightnessOf(light) - 30)
  expect(model.requests[2].messages.at(-1)).toEqual({role: 'user', content: 'Use a dark theme'})
  const verified = expect.stringMatching(/^1 ok of 1 block.*Image attached after the results.*: iris\.png\n?$/s)
  expect(model.results()).toEqual([expect.any(String), verified, expect.any(String), verified])
  expect(box.read('runs')).toBe('ran\n')
})
