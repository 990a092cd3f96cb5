import {chmodSync, existsSync} from 'node:fs'
import {expect, test} from 'vitest'
import {isRunning} from '../../src/base/process/liveness.ts'
import {LANGUAGES, src, BABEL as TOOL, verdicts} from '../support/babel.js'
import {eventually, liveEmacs, withEmacsOnPath} from '../support/emacs.js'
import {sandbox} from '../support/sandbox.js'

const NORMAL = ['--permission-mode', 'normal']

const python = (header, body) => src(`python :python python3 ${header}`, body)
const withOrg = (text, files) => withEmacsOnPath(sandbox({'a.org': text, ...files}))
const run = (box, args, options) => box.call(TOOL, {path: 'a.org', ...args}, options)

test('the iris story', async () => {
  const box = sandbox()
  const user = await liveEmacs(box, LANGUAGES)
  const plot = 'library(ggplot2)\nggplot(iris, aes(Sepal.Length, Petal.Length, colour = Species)) + geom_point()'
  await box.data('append_to_buffer', {
    buffer: 'analysis',
    orgmode: true,
    text: src('R :results output graphics file :file iris.png', plot),
  })
  const {details} = await box.error(TOOL, {buffer: 'analysis'}, {flags: NORMAL})
  expect([details.preview.includes('geom_point()'), existsSync(box.path('iris.png'))]).toEqual([true, false])

  const {data, summary} = await box.call(TOOL, {buffer: 'analysis'}, {flags: [...NORMAL, '--approve', details.token]})
  expect(summary).toMatch(/^1 ok of 1 block in the buffer analysis; results written as change/)
  expect(data.blocks[0]).toMatchObject({
    status: 'ok',
    exit_status: 0,
    file: {path: 'iris.png', size: box.read('iris.png', null).length},
  })
  expect(await user.textOf('analysis')).toContain('#+RESULTS:\n[[file:iris.png]]')
  await box.data('undo_change')
  expect(await user.textOf('analysis')).not.toContain('RESULTS')
})

test('each block tells its status, output, standard error and exit status', async () => {
  const text = [
    src('sh :results output', 'echo héllo; echo careful >&2'),
    `${src('sh', 'echo partial; echo broken >&2; exit 3')}#+RESULTS:\n: stale\n\n`,
    python('', 'print("said")\nreturn 6 * 7'),
    python(':results output', 'raise ValueError("boom")'),
    src('R', 'stop("bad")'),
    src('bash :cmdline 4 x', 'exit $1'),
    src('sh :eval never', 'touch ran'),
    src('nonsense', 'x'),
    'Inline: src_sh{echo in}\n',
  ]
  const box = withOrg(text.join('').replaceAll('\n', '\r\n'))
  const before = box.snapshot()
  const {data, summary} = await run(box)
  expect(summary).toMatch(/^4 failed, 3 ok, 2 skipped of 9 blocks/)
  expect(data.blocks).toMatchObject([
    {number: 1, line: 1, status: 'ok', output: 'héllo\n', stderr: 'careful\n', exit_status: 0},
    {status: 'failed', output: 'partial\n', stderr: 'broken\n', exit_status: 3},
    {status: 'ok', output: 'said\nvalue: 42'},
    {status: 'failed', stderr: expect.stringContaining('ValueError: boom'), exit_status: 1},
    {status: 'failed', stderr: expect.stringContaining('bad')},
    {status: 'failed', exit_status: 4},
    {status: 'skipped', reason: expect.stringContaining(':eval')},
    {status: 'skipped', reason: 'Org has no support for nonsense'},
    {status: 'ok', output: 'in\n'},
  ])
  expect(box.read('a.org')).toContain('#+RESULTS:\r\n: héllo\r\n')
  expect(box.read('a.org')).toContain(': FAILED: Exit status 3\r\n: partial\r\n: broken')
  expect(box.read('a.org')).not.toMatch(/stale|[^\r]\n/)
  await box.data('undo_change')
  expect(box.snapshot()).toEqual(before)
})

test('a NUL in a result leaves the file a text', async () => {
  const box = withOrg(src('sh :results output', "printf 'a\\0b'"))
  await run(box)
  expect(box.read('a.org')).toContain(': a␀b')
})

test('a :file must be written by this run, and be what its name says', async () => {
  const link = (file, body) => src(`sh :results file link :file ${file}`, body)
  const box = withOrg(
    [
      link('missing.png', 'true'),
      link('old.csv', 'true'),
      link('empty.png', ': > empty.png'),
      link('text.pdf', 'echo hello > text.pdf'),
      link('half.pdf', 'echo %PDF-1.4 > half.pdf'),
      python(':results file :file none.png', 'pass'),
      src('R :results output graphics file :file error.png', 'plot(absent)'),
      src('R :results graphics file :file unprinted.png', 'p <- ggplot2::ggplot(iris)'),
      src('sh :results file link :dir sub :mkdirp yes :file fine.csv', 'echo a,b > fine.csv'),
    ].join(''),
    {'old.csv': 'a,b\n'},
  )
  const answer = await run(box)
  expect(verdicts(answer)).toEqual([
    'failed: Its file missing.png was not written',
    'failed: Its file old.csv is an old file, which this run did not write',
    'failed: Its file empty.png is empty',
    'failed: Its file text.pdf is no PDF file, but starts with "hello?"',
    'failed: Its file half.pdf is a PDF file without its end',
    expect.stringMatching(/^failed: Its file none.png (holds only the text "None"|was not written)/),
    'failed: Exit status 1',
    expect.stringMatching(/^failed.*only with :results output graphics file$/),
    'ok',
  ])
  expect(answer.data.blocks.at(-1).file).toEqual({path: 'sub/fine.csv', size: 4})
  expect(box.read('a.org').match(/\[\[file:.*/g)).toEqual(['[[file:sub/fine.csv]]'])
})

test('the confirmation shows all that one block draws in, and only that runs', async () => {
  const box = withOrg(
    `#+PROPERTY: header-args:sh :prologue "touch prologue"\n#+name: rows\n| cell |\n\n${[
      src('sh :var t=rows', 'touch helper; echo $t', 'helper'),
      src('sh', 'touch woven', 'woven'),
      src('sh', 'touch unrelated', 'unrelated'),
      src('sh :noweb yes :var x=helper()', '<<woven>>\necho got $x', 'main'),
    ].join('')}#+call: main()\n`,
  )
  const before = box.snapshot()
  const {preview, token} = (await run(box, {block: 'main'}, {flags: NORMAL})).error.details
  expect(box.snapshot()).toEqual(before)
  expect([...new Set(preview.match(/touch \w+|\| cell \|/g))].sort()).toEqual([
    'touch helper',
    'touch prologue',
    'touch woven',
    '| cell |',
  ])

  box.write({'a.org': box.read('a.org').replace('touch woven', 'touch swapped')})
  expect((await run(box, {block: 'main'}, {flags: ['--approve', token]})).error.code).toBe('conflict')
  expect((await run(box, {block: 5})).data.blocks).toMatchObject([{number: 5, status: 'ok', output: 'got cell\n'}])
  expect(Object.keys(box.snapshot())).toEqual(['a.org', 'helper', 'prologue', 'swapped'])
  expect((await run(box, {block: 'mian'})).error.hint).toContain('Did you mean main?')
})

test('no Lisp is evaluated, and no block of another file, unless the config allows Lisp', async () => {
  const mark = (name) => `(progn (write-region "" nil "${name}") "x")`
  const text = [
    `# -*- eval: ${mark('local')} -*-\n#+name: cells\n- ${mark('cell')}\n\n`,
    src('emacs-lisp', mark('block'), 'lisp'),
    src(`sh :tangle ${mark('header')}`, 'true'),
    src(`sh :var v=${mark('var')}`, 'true'),
    src('sh :var v=lisp()', 'touch caller'),
    src('sh :var v=other.org:far()', 'true'),
    src("sh :var v=cells :var w='(1 2)", 'echo $w'),
    '#+call: other.org:far()\n',
  ]
  const box = withOrg(text.join(''), {
    'other.org': `# -*- eval: ${mark('far-local')} -*-\n${src('sh', 'touch far', 'far')}`,
  })
  const statuses = (answer) => answer.data.blocks.map(({status}) => status).join(' ')
  expect(statuses(await run(box))).toBe('skipped skipped skipped failed failed ok skipped')
  expect(Object.keys(box.snapshot())).toEqual(['a.org', 'other.org'])

  box.configure({babel: {allow_lisp: true}})
  expect((await run(box, {}, {flags: NORMAL})).error.details.preview).toContain(mark('local'))
  expect(Object.keys(box.snapshot())).toEqual(['a.org', 'other.org'])
  expect(statuses(await run(box))).toBe('ok ok ok ok failed ok skipped')
  expect(Object.keys(box.snapshot())).toEqual(expect.arrayContaining(['block', 'caller', 'header', 'local', 'var']))
  expect(existsSync(box.path('far'))).toBe(false)
})

test('the deadline ends a block with its children, and keeps the earlier results', async () => {
  const hang = 'echo so far; setsid sleep 600 >/dev/null 2>&1 & echo $! > detached; echo $$ > shell; sleep 600'
  const box = withOrg(src('sh', 'echo first') + src('sh', hang) + src('sh', 'touch third'))
  const answer = await run(box, {}, {flags: ['--timeout', '15']})
  expect(answer.data.blocks[1].output).toBe('so far\n')
  expect(verdicts(answer)).toEqual([
    'ok',
    expect.stringMatching(/^failed: It was ended at the deadline/),
    'skipped: The run was over before its turn',
  ])
  expect(box.read('a.org')).toContain(': first')
  await eventually(() =>
    expect(['detached', 'shell'].map((file) => isRunning(Number(box.read(file))))).toEqual([false, false]),
  )
})

test("the user types while blocks run, with the user's own languages and options", async () => {
  const box = sandbox({
    'lisp/ob-shout.el': "(defun org-babel-execute:shout (body _) (upcase body)) (provide 'ob-shout)",
  })
  const user = await liveEmacs(
    box,
    `(add-to-list 'load-path "${box.path('lisp')}")
    (org-babel-do-load-languages 'org-babel-load-languages '((shell . t) (shout . t)))
    (setq org-babel-results-keyword "results")`,
  )
  const waiting = `${src('sh', 'touch started; while [ ! -e typed ]; do sleep 0.05; done; echo new')}#+results:\n: old\n\n`
  await user.make('b', `Top\n${waiting}Between\n${src('shout', 'hey')}${src('perl', 'print 1')}`, '(org-mode)')
  const running = box.call(TOOL, {buffer: 'b'})
  await eventually(() => expect(existsSync(box.path('started'))).toBe(true))
  await user(
    '(with-current-buffer "b" (goto-char 1) (insert "😀 typed\\n") (search-forward ": old") (insert " and mine"))',
  )
  box.write({typed: ''})
  const answer = await running
  expect(verdicts(answer)).toEqual(['ok', 'ok', expect.stringMatching(/^skipped: perl is not enabled/)])
  expect(answer.warnings).toEqual([expect.stringContaining('1 result did not go in')])
  expect(await user.textOf('b')).toMatch(/^😀 typed\nTop\n.*: old and mine\n.*hey\n#\+end_src\n\n#\+results:\n: HEY\n/s)
})

test('a session keeps its state and its errors show, a cache holds, and long output is cut', async () => {
  const session = (body) => python(':session :results output', body)
  const box = withOrg(
    session('x = 21') + session('print(x * 2)') + session('absent') + src('sh :cache yes :results output', 'seq 20000'),
  )
  const {data, truncated, next} = await run(box, {}, {flags: ['--budget', '2000']})
  expect(data.blocks).toMatchObject([
    {status: 'ok'},
    {output: expect.stringContaining('42')},
    {status: 'failed', stderr: expect.stringContaining('NameError')},
    {output: expect.stringMatching(/^1\n.*left out.*\n20000\n$/s)},
  ])
  expect([truncated, next]).toEqual([true, null])
  expect(verdicts(await run(box, {block: 4}))).toEqual(['skipped: Its cached result is current'])
})

test('a blank plot, a link to nothing, and a block without its input are failures', async () => {
  const unprinted = (file) => src(`R :results graphics file :file ${file}`, 'p <- 1')
  const text = [
    unprinted('a.pdf'),
    unprinted('a.svg'),
    python(':results file', 'return "a.png"'),
    src('sh :eval never', 'touch ran', 'never'),
    src('sh :var a=never', 'true'),
  ]
  const box = withOrg(`${text.join('')}#+call: never[:eval yes]()\n`)
  expect(verdicts(await run(box))).toEqual([
    expect.stringMatching(/^failed: Its file a.pdf is a PDF file without a page/),
    expect.stringMatching(/^failed: Its file a.svg is an SVG file with nothing drawn/),
    'failed: Its file a.png was not written',
    'skipped: Its :eval header forbids it',
    'failed: It needs the block never, whose :eval header forbids it',
    'skipped: Its :eval header forbids it',
  ])
})

test('an R session gives values and output, and its errors show', async () => {
  const box = sandbox()
  const user = await liveEmacs(box, LANGUAGES)
  await user.make(
    'b',
    ['x <- 21', 'stop("boom")', 'x * 2'].map((code) => src('R :session', code)).join('') +
      src('R :session :results output', 'x\nx + 1'),
  )
  expect((await box.data(TOOL, {buffer: 'b'})).blocks).toMatchObject([
    {status: 'ok'},
    {status: 'failed', stderr: 'Error: boom\n'},
    {output: '42'},
    {output: expect.stringMatching(/21\n.*22/)},
  ])
})

test("blocks get the buffer's own options and environment, and an open file shows their results", async () => {
  const box = sandbox({'a.org': src('python :results output', 'print(1)')})
  const wrapper = box.script('wrapper', 'echo wrapped $PROJECT_ENV')
  const user = await liveEmacs(
    box,
    `${LANGUAGES} (with-current-buffer (find-file-noselect "a.org")
    (setq-local org-babel-python-command "${wrapper}" process-environment (cons "PROJECT_ENV=a=b" process-environment)))`,
  )
  expect((await run(box)).data.blocks[0].output).toBe('wrapped a=b\n')
  expect(await user.textOf('a.org')).toContain(': wrapped a=b')
  box.write({'a.org': 'synced'})
  expect((await box.error(TOOL, {buffer: 'a.org'})).code).toBe('conflict')
  expect((await box.call('read_buffer', {buffer: 'a.org'})).warnings).toEqual([
    expect.stringContaining('file has changed'),
  ])
})

test('a session waits for a Python that is slow to start', async () => {
  const box = withOrg(src('python :python ./slow-python :session :results output', 'print(6 * 7)'), {
    'slow-python': '#!/bin/sh\nsleep 1\nexec python3 "$@"\n',
  })
  chmodSync(box.path('slow-python'), 0o755)
  expect((await run(box)).data.blocks).toMatchObject([{status: 'ok', output: expect.stringMatching(/^42\s*$/)}])
})
