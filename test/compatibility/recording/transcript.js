import assert from 'node:assert/strict'
import {rmSync} from 'node:fs'
import {join} from 'node:path'
import {configFolder, stateFolder} from '../support/stored.js'
import {installExtensions} from './extension.js'

const CONVERSATION = 'A chat: café'

const FILES = {
  'notes.txt': 'one two\nthree\n',
  'broken.org': '#+begin_src sh\nexit 3\n#+end_src\n',
  'sound.org': '#+begin_src sh\necho fine\n#+end_src\n',
}

const edit = (to) => ['edit-file', 'notes.txt', '--old-text', 'three', '--new-text', to, '--permission-mode', 'normal']

async function converse(box) {
  const tokenOf = async (argv) => (await box.run(argv)).error.details.token
  await box.answers([
    ['ok', ['read-file', 'notes.txt', '--start-line', '2']],
    ['ok', ['search-in-files', 'two']],
    ['not_found', ['read-file', 'missing.txt']],
    ['no_match', ['edit-file', 'notes.txt', '--old-text', 'four', '--new-text', 'five']],
    ['denied', ['write-file', '.env', '--content', 'A=1']],
    ['approval_required', edit('unanswered')],
  ])
  await box.data('refuse', await tokenOf(edit('refused')))
  await box.onTerminal(edit('declined').join(' '), 'n\n')
  await box.data(...edit('approved'), '--approve', await tokenOf(edit('approved')))
  await box.answers([
    ['ok', ['copy-first-line', 'notes.txt']],
    ['ok', ['word-count', 'notes.txt']],
    ['ok', ['echo-all', 'hello']],
    ['failed', ['answer-with', 'error']],
    ['ok', ['publish', 'blog', '--yes']],
    ['ok', ['run-shell-command', 'true']],
    ['ok', ['run-shell-command', 'exit 3']],
    ['ok', ['execute-org-babel-buffer', '--path', 'sound.org']],
    ['ok', ['execute-org-babel-buffer', '--path', 'broken.org']],
    ['ok', ['present-plan', 'Greet in French', '--plan', '1. Edit', '--permission-mode', 'plan']],
  ])
}

async function viewsOf(box) {
  const lines = async (...flags) => (await box.spawn(['transcript', '--format', 'text', ...flags])).stdout.split('\n')
  return {data: await box.data('transcript'), folded: await lines(), expanded: await lines('--expand')}
}

export async function recordTranscript(box) {
  box.write({...FILES, [join(configFolder(box), 'config.json')]: JSON.stringify({shell: {enabled: true}})})
  installExtensions(box)
  box.env.GTOOLS_CONVERSATION = CONVERSATION
  await converse(box)
  const extended = await viewsOf(box)
  rmSync(join(configFolder(box), 'extensions'), {recursive: true})
  const plain = await viewsOf(box)
  const statusesOf = (name) => plain.data.items.filter(({tool}) => tool === name).map(({status}) => status)
  for (const tool of ['run_shell_command', 'execute_org_babel_buffer'])
    assert.deepEqual(statusesOf(tool), ['ok', 'failed'])
  assert.deepEqual(statusesOf('edit_file'), ['failed', 'waiting', 'refused', 'refused', 'ok'])
  box.keep(join(stateFolder(box), 'transcripts'), 'transcripts')
  box.keepJson('transcript.json', {conversation: CONVERSATION, plain, extended})
}
