import {cpSync} from 'node:fs'
import {join} from 'node:path'
import {configFolder} from '../support/stored.js'

const FILES = {'notes.txt': 'one two\nthree\n'}

const IN_CHAT = {GTOOLS_CONVERSATION: 'chat'}
const ECHO = {count: 9, ratio: 0.5, tone: 'warm', words: ['a', 'b'], pairs: [{name: 'c'}]}
const publish = (site, mode, ...flags) => ['publish', site, '--permission-mode', mode, ...flags]

const CALLS = [
  ['ok', ['word-count', 'notes.txt']],
  ['outside_roots', ['word-count', '../../elsewhere.txt']],
  ['ok', ['echo-all', 'hello', '--loud', '--input', JSON.stringify(ECHO)]],
  ['ok', ['echo-all', 'hook'], IN_CHAT],
  ['failed', ['echo-all', 'forbidden']],
  ['invalid_input', ['echo-all', '--count', '0']],
  ...['text', 'verdict', 'list', 'number', 'boolean', 'null', 'nothing'].map((kind) => ['ok', ['answer-with', kind]]),
  ['failed', ['answer-with', 'error']],
  ['failed', ['answer-with', 'throw']],
  ['approval_required', publish('blog', 'normal')],
  ['ok', publish('blog', 'normal', '--allow', '[{"command":"publish b*"},{"path":"blog.html"}]')],
  ['ok', publish('blog', 'apply')],
  ['denied', publish('blog', 'yolo')],
  ['outside_roots', publish('../../blog', 'apply')],
  ['invalid_input', publish('closed', 'apply')],
  ['failed', publish('thrown', 'apply')],
  ['ok', ['copy-first-line', 'notes.txt']],
  ['ok', ['copy-first-line', 'missing.txt']],
  ['ok', ['find-file-by-name', '*.txt']],
  ['unknown_tool', ['short-lived']],
  ['unknown_tool', ['git-blame', 'notes.txt']],
  ['ok', ['on-response', 'A fine colour'], IN_CHAT],
]

/** Here the summary and the warnings are the extension's own words, so they are kept too. */
const WORDED_CALLS = [
  ['word-count', 'notes.txt'],
  ['echo-all', 'hello'],
  ['answer-with', 'replaced'],
]

export const installExtensions = (box) =>
  cpSync(new URL('extensions', import.meta.url), join(configFolder(box), 'extensions'), {recursive: true})

export async function recordExtension(box) {
  box.write(FILES)
  installExtensions(box)
  const calls = await box.answers(CALLS)
  for (const argv of WORDED_CALLS) calls.push({argv, answer: await box.run(argv)})
  const {tools} = await box.data('tools', '--category', 'prose,extensions')
  box.keep(join(configFolder(box), 'extensions'), 'extensions')
  box.keepJson('extension.json', {files: FILES, tools, calls})
}
