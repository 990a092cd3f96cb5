import {execFileSync} from 'node:child_process'
import {describe, expect, test} from 'vitest'
import {eventually, lisp, liveEmacs} from '../../support/emacs.js'
import {privateKey} from '../../support/fixtures.js'
import {mcpClient} from '../../support/mcp-client.js'
import {BIN, CAN_SANDBOX, repository} from '../../support/sandbox.js'
import {later, layOut, shell, withShell} from './support.js'

const FIXTURE = {'tests/.env': 'FOO=fixture\n', 'README.md': ''}

const fixtures = (box, action, path) => box.data('shell_fixtures', {action, path})

const addSubmodule = (box, from, to) => box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', from, to)

describe.skipIf(!CAN_SANDBOX)('a tracked fixture', () => {
  test('is named with its cure, and works once the user has allowed it, in the shell only', async () => {
    const box = withShell(repository(FIXTURE)).write({'.env': 'canary'})
    const command = 'cat tests/.env .env; git status --short'
    const cure = `gtools shell-fixtures allow --path ${box.project}`
    const masked = await shell(box, command)
    expect(masked.output).not.toContain('fixture')
    expect(masked.warnings.filter((warning) => warning.includes('tests/.env') && warning.includes(cure))).toEqual([
      expect.stringContaining('read as empty'),
      expect.stringContaining('git does not work'),
    ])

    expect((await fixtures(box, 'allow')).fixtures).toEqual([{path: 'tests/.env', tracked: true, answer: 'allowed'}])
    expect(await shell(box, command)).toMatchObject({
      output: 'FOO=fixture\n?? .env\n',
      warnings: [expect.stringContaining('withheld')],
    })
    expect((await box.error('read_file', {path: 'tests/.env'})).code).toBe('denied')
    await fixtures(box, 'forget')
    expect((await shell(box, command)).output).not.toContain('fixture')
  })

  test('an answer covers no other file, no other project, and nothing that is no longer tracked', async () => {
    const box = withShell(repository(FIXTURE))
    box.git('clone', '.', '../other')
    await fixtures(box, 'allow')
    expect((await shell(box, 'cat tests/.env', {args: {path: '../other'}})).output).toBe('')
    box.commit('More', {deploy: privateKey('canary')})
    const {output, warnings} = await shell(box, 'cat tests/.env deploy; git show HEAD:deploy')
    expect([output.startsWith('FOO=fixture'), output.includes('canary')]).toEqual([true, false])
    expect(warnings.join()).toMatch(/secrets: deploy\./)
    box.git('rm', '--cached', 'tests/.env')
    expect((await shell(box.write({'tests/.env': 'canary'}), 'cat tests/.env')).output).toBe('')
  })

  test('one that is only in history opens git, and not a new file of that name', async () => {
    const box = withShell(repository({'.env': 'old\n'}))
    box.git('rm', '.env')
    box.commit('Remove')
    expect((await shell(box, 'true')).warnings).toEqual([])
    expect((await shell(box, 'git log')).warnings).toEqual([expect.stringContaining('.env (only in history)')])
    await fixtures(box, 'allow')
    box.write({'.env': 'canary'})
    expect((await shell(box, 'git show HEAD~:.env; cat .env')).output).toBe('old\n')
    box.git('stash', '--include-untracked')
    expect((await shell(box, 'git show stash^3:.env')).output).not.toContain('canary')
  })

  test('in a secret folder, only the tracked files are opened', async () => {
    const box = withShell(repository({'tests/.ssh/key': 'fixture\n'})).write({'tests/.ssh/real': 'canary'})
    await fixtures(box, 'allow')
    expect((await shell(box, 'cat tests/.ssh/*')).output).toBe('fixture\n')
  })

  test("what the user's config closes is no fixture, even if it was allowed before", async () => {
    const box = withShell(repository(FIXTURE))
    await fixtures(box, 'allow')
    withShell(box, {permissions: {deny: [{path: 'tests/.env'}]}})
    expect((await fixtures(box, 'allow')).fixtures).toEqual([])
    const {output, warnings} = await shell(box, 'cat tests/.env; git show HEAD:tests/.env')
    expect([output.includes('fixture'), warnings.join()]).toEqual([false, expect.stringContaining('config closes')])
  })

  test.each([
    ['allow', true],
    ['refuse', false],
    ['', false],
  ])('at a terminal the user is asked once, and "%s" is remembered', async (answer, isShown) => {
    const box = withShell(repository(FIXTURE))
    const run = (input) => box.onTerminal("run-shell-command 'cat tests/.env'", {input})
    const first = await run(`${answer}\n`)
    expect(first).toMatch(/tests\/\.env.*the model can read them/s)
    const second = await run('allow\n')
    expect(second).not.toContain('the model can read them')
    expect([first, second].map((screen) => screen.includes('FOO=fixture'))).toEqual([isShown, isShown])
  })

  test('in Emacs the question names the files, and the command waits for the answer', async () => {
    const box = withShell(repository(FIXTURE))
    const user = await liveEmacs(box, `(setq-default gtools-program ${lisp(BIN)})`)
    await user.make('chat', '', `(gtools-call "run_shell_command" '((command . "cat tests/.env")) #'insert)`)
    await eventually(async () => expect(await user.textOf('*gtools question*')).toContain('tests/.env'))
    await user('(gtools-review) (execute-kbd-macro "2") nil')
    await eventually(async () => expect(await user.textOf('chat')).toContain('FOO=fixture'))
  })

  test('an MCP client that can ask does so once', async () => {
    const messages = []
    const elicit = ({message}) => messages.push(message) && {action: 'accept', content: {answer: 'allow'}}
    const client = await mcpClient(withShell(repository(FIXTURE)), {elicit})
    const run = async () => (await client.envelope('run_shell_command', {command: 'cat tests/.env'})).data.output
    expect([await run(), await run()]).toEqual(['FOO=fixture\n', 'FOO=fixture\n'])
    expect(messages).toEqual([expect.stringContaining('tests/.env')])
  })

  test('no model is offered the command that answers', async () => {
    const {tools} = await repository().data('tools')
    expect(tools.map(({name}) => name)).not.toContain('shell_fixtures')
  })
})

describe.skipIf(!CAN_SANDBOX)('git in the shell', () => {
  test('works in a submodule and in a linked work tree, even if that alone is the root', async () => {
    const box = withShell(repository({'a.txt': ''}))
    box.git('clone', '.', '../origin')
    addSubmodule(box, '../origin', 'sub')
    box.commit('Add a submodule')
    box.git('worktree', 'add', '../linked', 'HEAD~')
    for (const path of ['sub', '../linked']) {
      for (const flags of [[], ['--root', box.path(path)]]) {
        expect(await shell(box, 'git log --format=%s && git status --short', {cwd: path, flags})).toMatchObject({
          output: 'First\n',
          warnings: [],
        })
      }
    }
  })

  test("a submodule's fixture is named, and allowed with the project's", async () => {
    const box = withShell(repository(FIXTURE))
    box.git('clone', '.', '../origin')
    addSubmodule(box, '../origin', 'sub')
    box.commit('Add a submodule')
    expect((await shell(box, 'true')).warnings).toEqual([expect.stringContaining('tests/.env, sub/tests/.env')])
    await fixtures(box, 'allow')
    expect((await shell(box, 'git status --short; git -C sub show HEAD:tests/.env')).output).toBe('FOO=fixture\n')
  })

  test('a .git that the model has made shows no repository outside the roots', async () => {
    const box = withShell(repository({'a.txt': 'canary'}))
    box.git('clone', '.', `${box.outside}/private`)
    layOut(box, {'../planted/.git': 'gitdir: @/private/.git\n'})
    const {output, warnings} = await shell(box, `git show HEAD:a.txt; ls ${box.outside}/private/.git`, {
      cwd: '../planted',
    })
    expect(output).not.toMatch(/canary|objects/)
    expect(warnings[0]).toMatch(/^git does not work.*outside the roots/)
  })

  test("it ignores what the user's config ignores, and has none of the rest", async () => {
    const box = layOut(withShell(repository()), {
      '~/.gitconfig': '[core]\nexcludesFile = ~/.ignored\n[github]\ntoken = canary\n',
      '~/.ignored': '*.bak\n',
      'a.bak': '',
    })
    expect((await shell(box, 'git status --short; git config --list | grep canary')).output).toBe('')
  })

  test("a test suite can commit in a scratch repository, but not under the user's name", async () => {
    const box = layOut(withShell(repository()), {
      '~/.gitconfig': '[user]\nname = canary\nemail = canary@example.com\n',
      'suite.sh':
        "cd /tmp; git init -q scratch; cd scratch; git commit -qm One --allow-empty; git log --format='%an <%ae>'",
    })
    expect((await shell(box, 'sh suite.sh 2>/dev/null')).output).toBe('gtools sandbox <sandbox@localhost>\n')
  })
})

describe.skipIf(!CAN_SANDBOX)('the scan of history', () => {
  const works = async (box) => (await later(() => shell(box, 'git log -1'))).status === 0

  test('notices a new commit, a merge that adds a file, and a new pattern', async () => {
    const box = withShell(repository({'old.private': 'x'}))
    box.git('rm', 'old.private')
    box.commit('Remove')
    expect(await works(box)).toBe(true)
    expect(await works(withShell(box, {secrets: {add: ['*.private']}}))).toBe(false)
    expect(await works(withShell(box))).toBe(true)

    box.git('switch', '--create', 'side', 'HEAD~')
    box.commit('Side', {side: ''})
    box.git('merge', '--no-commit', 'main')
    box.commit('Merge', {'.env': 'canary'})
    box.git('switch', 'main')
    expect(await works(box)).toBe(false)
  })

  test('runs no git in a repository that has not changed, and notices a file that is staged', async () => {
    const box = withShell(repository())
    const runs = `${box.base}/runs`
    box.write({[runs]: ''}).script('../counting/git', `echo >> ${runs}; exec /usr/bin/git "$@"`)
    const countRuns = async () =>
      (await later(() => shell(box, 'true', {path: ['~/counting']}))) && box.read(runs).length
    const first = await countRuns()
    expect([first > 0, await countRuns()]).toEqual([true, first])
    box.write({'.env': 'canary'}).git('add', '.env')
    expect(await works(box)).toBe(false)
  })

  test('opens git again once a secret is purged and pruned', async () => {
    const box = withShell(repository())
    box.commit('Oops', {'.env': 'canary'})
    expect(await works(box)).toBe(false)
    box.git('reset', '--hard', 'HEAD~')
    box.git('reflog', 'expire', '--expire=now', '--all')
    expect(await works(box)).toBe(false)
    box.git('gc', '--prune=now')
    box.commit('Go on')
    expect(await works(box)).toBe(true)
  })

  test('notices what deepening a shallow clone brings', async () => {
    const box = withShell(repository({'.env': 'canary'}))
    box.git('rm', '.env')
    box.commit('Remove')
    box.git('clone', '--depth=1', `file://${box.project}`, '../shallow')
    const status = async () => (await shell(box, 'git log', {cwd: '../shallow'})).status
    expect(await status()).toBe(0)
    box.git('-C', '../shallow', 'fetch', '--unshallow')
    expect(await status()).not.toBe(0)
  })

  test('goes on where the last call had to stop, and then reads no commit again', async () => {
    const box = withShell(repository({'old/.env': 'canary'}))
    box.git('rm', '-r', 'old')
    box.commit('Remove')
    const commit = (number) =>
      `commit refs/heads/main\ncommitter A <a@example.com> ${1_800_000_000 + number} +0000\ndata 0\n${number === 0 ? 'from refs/heads/main^0\n' : ''}\n`
    execFileSync('git', ['fast-import', '--quiet'], {
      cwd: box.project,
      input: Array.from({length: 20}, (_, number) => commit(number)).join(''),
    })
    box.git('reflog', 'expire', '--expire=all', '--all')
    // This git stalls after ten commits of a log, as if the history were too long for one call.
    const log = `${box.base}/log-calls`
    box.script(
      '../slow/git',
      `case "$2" in log) ;; *) exec /usr/bin/git "$@";; esac
echo >> ${log}; input=$(cat); echo "$input" | /usr/bin/git "$@" --max-count=10
[ "$(echo "$input" | /usr/bin/git rev-list --count --stdin)" -le 10 ] || exec sleep 60`,
    )
    const explanations = []
    for (let call = 0; call < 30 && !explanations.at(-1)?.includes('old/.env'); call++)
      explanations.push((await shell(box, 'g=gi; "$g"t log', {path: ['~/slow']})).warnings.join())
    expect(explanations[0]).toContain('still being checked')
    expect(explanations.at(-1)).toContain('old/.env (only in history)')
    await shell(box, 'git log', {path: ['~/slow']})
    const calls = box.read(log)
    await shell(box, 'git log', {path: ['~/slow']})
    expect(box.read(log)).toBe(calls)
  })
})
