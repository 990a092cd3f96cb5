import {execFileSync} from 'node:child_process'
import {mkdirSync, rmSync, writeFileSync} from 'node:fs'
import {dirname, join} from 'node:path'
import {setTimeout as sleep} from 'node:timers/promises'
import {execute, git, gtools, report, sideBySide} from './measure.js'

const FILES = 5000
const COMMITS = 50_000

/** The sandbox remembers nothing of a file that has changed within the last two seconds. */
const SETTLING_MS = 2100

/** What the sandbox adds to a command, and what a long history adds to that. */
export async function shell(folder) {
  const config = join(process.env.HOME, '.config/gtools/config.json')
  write(config, JSON.stringify({shell: {enabled: true}}))
  const [project, empty, old] = ['project', 'empty', 'old'].map((name) => {
    git(folder, 'init', '--initial-branch=main', name)
    return join(folder, name)
  })
  fillWithFiles(project)
  fillWithCommits(old)
  await sleep(SETTLING_MS)

  const inShell = (command, path) => gtools('run-shell-command', command, '--path', path)
  const start = performance.now()
  const first = execute(inShell('git log -1 --format=%s', old), folder)
  const firstMs = performance.now() - start
  if (JSON.parse(first).data.output !== `Change ${COMMITS - 1}\n`) throw new Error(`git does not work: ${first}`)

  // Any call has gtools' start-up, and any command that of bash. All the rest counts as the sandbox's.
  for (const [label, conversation] of [
    ['the sandbox, 5,000 files', ''],
    ['the same in a conversation', 'bench'],
  ]) {
    const inConversation = (command) => ['env', `GTOOLS_CONVERSATION=${conversation}`, ...command]
    const [ours, startUp, bash] = sideBySide(
      [inConversation(inShell('true', '.')), inConversation(gtools('read-file', 'README.md')), ['bash', '-c', 'true']],
      {cwd: project, rounds: 21},
    )
    const note = `${ours.toFixed(0)} ms, read-file ${startUp.toFixed(0)} ms, bash ${bash.toFixed(0)} ms`
    report(label, {value: ours - startUp - bash, limit: 150, unit: 'ms', note})
  }
  const [long, none] = sideBySide(
    [old, empty].map((path) => inShell('git rev-parse --git-dir', path)),
    {cwd: folder, rounds: 11},
  )
  const note = `${long.toFixed(0)} ms, no commits ${none.toFixed(0)} ms, the first call ${firstMs.toFixed(0)} ms`
  report('a history of 50,000 commits', {value: long - none, limit: 300, unit: 'ms', note})
  rmSync(config)
}

function write(file, text) {
  mkdirSync(dirname(file), {recursive: true})
  writeFileSync(file, text)
}

/** Of 7 kB each, in 250 folders. */
function fillWithFiles(project) {
  write(join(project, 'README.md'), 'A project\n')
  for (let number = 1; number < FILES; number++) {
    const text = `const value = ${number} // an ordinary line\n`.repeat(200)
    write(join(project, `part${number % 10}`, `folder${number % 250}`, `file${number}.ts`), text)
  }
  git(project, 'add', '.')
  git(project, 'commit', '--message', 'Add the files')
}

/** Each changes one of 500 files, and each 100th has a tag. */
function fillWithCommits(repository) {
  const data = (text) => `data ${text.length}\n${text}\n`
  const commits = Array.from({length: COMMITS}, (_, number) =>
    [
      `commit refs/heads/main\ncommitter Bench <bench@example.com> ${1_600_000_000 + number * 60} +0000\n`,
      data(`Change ${number}`),
      `M 644 inline folder${number % 25}/file${number % 500}.ts\n${data(`${number}`)}`,
      number % 100 === 0 ? `reset refs/tags/v${number}\nfrom refs/heads/main\n\n` : '',
    ].join(''),
  )
  execFileSync('git', ['fast-import', '--quiet'], {cwd: repository, input: commits.join('')})
  git(repository, 'reset', '--hard')
}
