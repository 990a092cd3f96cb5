// What the model and the user get to see of a run.
import {existsSync} from 'node:fs'
import {PNG} from 'pngjs'
import {expect, test} from 'vitest'
import {babelChat, LANGUAGES, src, verdicts} from '../support/babel.js'
import {x11} from '../support/desktop.js'
import {liveEmacs} from '../support/emacs.js'

const png = (width = 1) => PNG.sync.write(new PNG({width, height: 1}))
const copy = (from, to) => src(`sh :results file link :file ${to}`, `cp ${from} ${to}`)

const WINDOWS = `(mapconcat (lambda (window) (buffer-name (window-buffer window))) (window-list) " ")`

test('the images that a run wrote are attached, if a model takes them and may see them', async () => {
  const box = babelChat(
    [
      copy('dot', 'linked.png'),
      src('sh', 'cp dot "with space.png"; cp dot $(echo print)ed.png; echo print""ed.png; test -e old.png'),
      copy('drawing', 'drawing.svg'),
      copy('wide', 'wide.png'),
      src('sh :results file link :file large.png', '(cat dot; head -c 4000000 /dev/zero; cat dot) > large.png'),
      copy('dot', '../../outside/far.png'),
      copy('dot', 'hidden.png'),
      copy('dot', 'fourth.png'),
      copy('dot', 'fifth.png'),
    ],
    {dot: png(), 'old.png': png(), wide: png(8001), drawing: '<svg ><rect/></svg>'},
  )
  box.configure({permissions: {deny: [{effect: 'read', path: '**/hidden.png'}]}})
  const {data, warnings} = await box.runBlock()
  expect(data.images.map(({path}) => path)).toEqual(['linked.png', 'with space.png', 'printed.png', 'fourth.png'])
  expect(warnings).toEqual([
    expect.stringContaining('drawing.svg, as models take only PNG'),
    expect.stringContaining('wide.png, as a side is over 8000 pixels'),
    expect.stringContaining('large.png, as the file is over 3.75 MB'),
    expect.stringContaining('far.png, hidden.png, as that is outside the roots or secret'),
    expect.stringContaining('fifth.png, as an answer has at most 4 images'),
  ])
})

test('the file is shown at its result, beside the chat and the work, and none of its Lisp runs', async () => {
  const plant = '(write-region "" nil "evaluated")'
  const start = `# -*- eval: ${plant}; unsafe: 1 -*-\n#+MACRO: m (eval (eval-and-compile ${plant}))\n`
  const box = babelChat([start, '\n'.repeat(80), src('sh', 'echo 42'), src('sh', 'echo 43')])
  const user = await liveEmacs(
    box,
    `${LANGUAGES} (setq enable-local-eval t) (switch-to-buffer "chat") (setq-local gtools--conversation "chat")
    (select-window (split-window nil 16)) (switch-to-buffer "work")`,
  )
  expect((await box.runBlock(1)).warnings).toEqual([])
  expect((await user(WINDOWS)).split(' ').toSorted()).toEqual(['a.org', 'chat', 'work'])
  expect(await user('(buffer-name (window-buffer))')).toBe('work')
  expect(await user("(seq-some #'window-dedicated-p (window-list))")).toBeNull()
  expect(existsSync(box.path('evaluated'))).toBe(false)

  const inWindow = (form) => user(`(with-selected-window (get-buffer-window "a.org") ${form})`)
  const atPoint = () => inWindow('(buffer-substring-no-properties (point) (line-end-position 2))')
  expect(await atPoint()).toBe('#+RESULTS:\n: 42')
  await box.runBlock(2)
  expect(await atPoint()).toBe('#+RESULTS:\n: 43')
  await inWindow('(goto-char 1)')
  await box.runBlock(1)
  expect(await inWindow('(point)')).toBe(1)
})

test('images are drawn inline, and anew when their file is written again', async ({skip}) => {
  const box = babelChat([copy('next', 'plot.png')], {next: png(30)})
  const {DISPLAY} = await x11()
  const user = await liveEmacs(box, LANGUAGES)
  skip(!(await user("(featurep 'x)")), 'This Emacs has no graphics')
  await user(`(select-frame (make-frame-on-display "${DISPLAY}")) nil`)
  const drawnWidth = () =>
    user(`(with-current-buffer "a.org" (goto-char 1) (search-forward "[[")
      (car (image-size (get-char-property (point) 'display) :pixels)))`)
  expect([(await box.runBlock()).warnings, await drawnWidth()]).toEqual([[], expect.any(Number)])
  const narrow = await drawnWidth()
  await box.write({next: png(90)}).runBlock()
  expect(await drawnWidth()).toBeGreaterThan(2 * narrow)
})

test.each([
  ['is older', `(setq gtools--operations (assoc-delete-all "babel-show" gtools--operations))`, 'older gtools package'],
  ['would ask', '(add-hook (quote find-file-hook) (lambda () (y-or-n-p "Well?")))', 'would have had to ask'],
  ['has no room', '(setq window-min-height 100)', 'no room'],
  ['hangs', '(add-hook (quote find-file-hook) (lambda () (sleep-for 600)))', 'Emacs is busy'],
])('a run succeeds with an Emacs that %s', async (_, setup, reason) => {
  const box = babelChat([src('sh', 'echo 42')])
  await liveEmacs(box, `${LANGUAGES} ${setup}`)
  const answer = await box.runBlock()
  expect([verdicts(answer), answer.warnings]).toEqual([['ok'], [expect.stringContaining(reason)]])
})
