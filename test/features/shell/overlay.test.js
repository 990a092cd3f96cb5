// What becomes of the writes of a command that is not writable.
import {existsSync, readdirSync, renameSync, rmSync} from 'node:fs'
import {describe, expect, test} from 'vitest'
import {CAN_OVERLAY, CAN_SANDBOX, repository, sandbox, UNPRIVILEGED} from '../../support/sandbox.js'
import {inMode, withoutOverlays, withShell} from '../../support/shell-calls.js'

const project = (files) => withShell(repository({'.gitignore': 'build/\n*.o\n', 'a.txt': 'a\n', ...files}))
const discardedBy = async (box, command, options) =>
  (await box.shell(command, {}, options)).data.discarded.map(({path, change}) => `${change} ${path}`).sort()

describe.skipIf(!CAN_OVERLAY)('on the overlay', () => {
  test('a command writes anywhere in the project, which stays as it is, and the answer names the files', async () => {
    const box = project({'b.txt': 'b\n', 'old/x': '', 'remade/y': '', 'remade/z': 'z', 'run.sh': '', same: 's\n'})
    const before = box.snapshot()
    const command = `echo more >> a.txt; rm b.txt; rm -r old remade; mkdir -p remade new/deep empty; printf z > remade/z
      echo n > new/deep/n; chmod +x run.sh; ln -s a.txt link; touch same; echo s > same; cat a.txt`
    const {data, warnings} = await box.shell(command)
    expect([data.output, box.snapshot()]).toEqual(['a\nmore\n', before])
    expect(data.discarded.map(({path, change}) => `${change} ${path}`).sort()).toEqual([
      ...['created empty', 'created link', 'created new/deep/n', 'modified a.txt', 'modified run.sh'],
      ...['removed b.txt', 'removed old', 'removed remade/y'],
    ])
    expect(warnings).toEqual([
      expect.stringMatching(/^Its changes were discarded: a.txt \(modified\), .*pass writable/),
    ])
    expect(await box.output('cat a.txt b.txt; ls new')).toMatch(/^a\nb\n.*No such file/)
  })

  test('git can stash and commit there, and the answer says that this is discarded', async () => {
    const box = project().write({'a.txt': 'changed\n'})
    const head = box.git('rev-parse', 'HEAD')
    expect((await box.shell('git status --short; git diff --stat')).warnings).toEqual([])
    const {data, warnings} = await box.shell('git stash -q && cat a.txt && git stash pop -q')
    expect([data.output, data.discarded, warnings]).toEqual(['a\n', [], [expect.stringContaining('in .git')]])
    expect((await box.shell('git rm -q --cached a.txt')).warnings).toEqual([expect.stringContaining('in .git')])
    expect([box.git('rev-parse', 'HEAD'), box.git('status', '--short')]).toEqual([head, 'M a.txt'])
  })

  test('ignored outputs last for the conversation, so a second build does nothing', async () => {
    const box = project({Makefile: 'build/out: a.txt\n\tmkdir -p build && cp a.txt $@ && echo built\n'})
    const first = await box.shell('make -s')
    expect([first.data, first.warnings]).toMatchObject([
      {output: 'built\n', kept_outputs: ['build'], discarded: []},
      [expect.stringContaining('not in the real project: build')],
    ])
    expect([await box.output('make -s; cat build/out'), existsSync(box.path('build'))]).toEqual(['a\n', false])
    // The same bytes, but a later time.
    box.write({'a.txt': 'a\n'})
    expect([await box.output('make -s'), await box.output('make -s')]).toEqual(['built\n', ''])
    expect(await box.output('make -s', {}, {env: {GTOOLS_CONVERSATION: 'other'}})).toBe('built\n')
    expect(await discardedBy(box, 'make -s', {env: {GTOOLS_CONVERSATION: ''}})).toEqual(['created build'])
  })

  test('an output never hides a real file that has come or changed since', async () => {
    const box = project().write({'build/old': 'real\n', 'build/stays': 'real\n'})
    await box.shell('mkdir build/folder; for f in old stays new folder/x ../x.o ../y.o; do echo shell > build/$f; done')
    box.write({
      'build/old': 'REAL\n',
      'build/new': 'REAL\n',
      'build/folder': 'REAL\n',
      'x.o/inner': 'REAL\n',
      'build/more': 'REAL\n',
    })
    expect(await box.output('cat build/{old,new,folder,more} x.o/inner build/stays y.o')).toBe(
      `${'REAL\n'.repeat(5)}shell\nshell\n`,
    )
    // A folder that is swapped in brings files with earlier times.
    box.write({'../spare/stays': 'SWAPPED\n'})
    await box.shell('echo again > build/stays')
    rmSync(box.path('build'), {recursive: true})
    renameSync(box.path('../spare'), box.path('build'))
    expect(await box.output('cat build/stays')).toBe('SWAPPED\n')
  })

  test.each(['echo trial > a.txt; make -s', 'git stash -q; make -s; git stash pop -q'])(
    'what %j builds is not taken for the real thing',
    async (command) => {
      const box = project({Makefile: 'out.o: a.txt\n\tcp a.txt $@\n'}).write({'a.txt': 'real\n'})
      const {data, warnings} = await box.shell(command)
      expect([data.kept_outputs, warnings]).toEqual([
        [],
        expect.arrayContaining([expect.stringMatching(/not kept.*own version of a.txt/)]),
      ])
      expect(await box.output('make -s; cat out.o')).toBe('real\n')
      // To open a source for writing, or to leave a stray file, changes nothing that was built from.
      expect((await box.shell(': 3<>a.txt; touch stray other.o')).data.kept_outputs).toEqual(['other.o'])
    },
  )

  test('nor is what is built with a new source', async () => {
    expect((await project().shell('touch stub.txt; cat *.txt > all.o')).data.kept_outputs).toEqual([])
  })

  test('an output goes with the real file that it has replaced', async () => {
    const box = project().write({'build/deep/a': 'real\n'})
    await box.shell('echo more >> build/deep/a')
    rmSync(box.path('build'), {recursive: true})
    expect(await box.output('cat build/deep/a; echo anew > build/deep/a')).toContain('No such file')
    expect(await box.output('cat build/deep/a')).toBe('anew\n')
  })

  test('the project is there by the links that lead to it', async () => {
    const box = project().write({'../link': {link: 'project'}, '../../outside/far': {link: '../home/project'}})
    expect(await box.output(`cat ~/link/a.txt "${box.outside}/far/a.txt"; echo new > ~/link/new; cat new`)).toBe(
      'a\na\nnew\n',
    )
  })

  test('a write outside the project is named, but one to /tmp is scratch work', async () => {
    const box = project()
    expect(
      (await box.shell('echo x > ../a; cp a.txt ~/b 2>/dev/null; echo x >/tmp/c; cd /tmp; touch d')).warnings,
    ).toEqual([expect.stringMatching(/outside the project .*: ~\/b\./)])
    expect((await box.shell('echo x >> ../a')).warnings).toEqual([expect.stringContaining(': ../a.')])
    expect((await box.shell('echo x >/tmp/c 2>&1; mkdir -p build; echo x >/dev/null')).warnings.join()).not.toContain(
      'outside',
    )
  })

  test('a removed output stays removed, and a removed real file comes back', async () => {
    const box = project().write({'build/real': ''})
    await box.shell('touch build/a build/b x.o y.o')
    expect(await discardedBy(box, 'rm -r build x.o; mkdir build; touch build/b build/c')).toEqual(['modified build'])
    expect(await box.output('ls build/* *.o')).toBe('build/b\nbuild/c\nbuild/real\ny.o\n')
  })

  test('a tracked file is no output though a pattern covers it, and a cache that ignores itself is one', async () => {
    const box = project({'sub/.gitignore': '*.log\n!keep.log\n'}).write({'build/tracked': 'old\n'})
    box.git('add', '--force', 'build/tracked')
    expect(await discardedBy(box, 'echo new > build/tracked')).toEqual(['modified build/tracked'])
    const command = `echo new | tee build/out sub/a.log sub/keep.log ':x.o' '*.o'
      mkdir .cache; echo '*' > .cache/.gitignore; touch .cache/entry`
    const {data} = await box.shell(command)
    expect(data.discarded.map(({path}) => path)).toEqual(['sub/keep.log'])
    expect(data.kept_outputs.sort()).toEqual(['*.o', '.cache', ':x.o', 'build', 'sub/a.log'])
    expect(await box.output('cat build/tracked build/out; ls .cache')).toBe('old\nnew\nentry\n')
    expect((await box.shell('echo again > .cache/entry')).data).toMatchObject({discarded: [], kept_outputs: ['.cache']})
  })

  test('a link among the outputs leads nothing out of their folder', async () => {
    const box = project().write({'../../outside/victim': 'safe'})
    await box.shell(`ln -s ${box.outside} x.o; ln -s ${box.outside} y.o`)
    await box.shell('rm x.o y.o; mkdir x.o; echo lost > x.o/victim')
    expect([box.read('../../outside/victim'), await box.output('cat x.o/victim')]).toEqual(['safe', 'lost\n'])
  })

  test('what a command leaves unreadable or under an odd name is cleared away', async () => {
    const box = project()
    const command = "mkdir -p d/e build; touch d/e/f $'caf\\xe9' $'build/caf\\xe9'; mkfifo pipe; chmod 0 d/e/f d/e d"
    expect(await discardedBy(box, command, {through: UNPRIVILEGED})).toEqual(
      expect.arrayContaining(['created caf\ufffd', 'created d/e/f', 'created pipe']),
    )
    const jobs = `${box.base}/state/gtools/shell/jobs`
    expect(readdirSync(`${jobs}/${readdirSync(jobs)[0]}`).sort()).toEqual(['job.json', 'output'])
  })

  test("a program on the project's PATH cannot stand in for the one that carries the output", async () => {
    const box = project()
    box.script('bin/cat', 'echo own cat')
    expect(await box.output('echo said; cat', {}, {env: {PATH: `${box.path('bin')}:${box.env.PATH}`}})).toBe(
      'said\nown cat\n',
    )
  })

  test('a runaway tree spoils neither this answer nor the next', async () => {
    const box = project()
    const {data, warnings} = await box.shell('for i in {1..50}; do mkdir $(printf %0200d 1); cd 0*; done; echo said')
    expect([data.output, warnings]).toEqual(['said\n', [expect.stringContaining('was discarded')]])
    expect(readdirSync(`${box.base}/state/gtools/shell/jobs/${data.job_id}`)).not.toContain('upper')
    expect(await box.output('ls')).toBe('a.txt\n')
  })

  test('a folder without git has no outputs, and the home folder no overlay', async () => {
    const box = withShell(sandbox())
    expect(await discardedBy(box, 'touch a.o')).toEqual(['created a.o'])
    const {data, warnings} = await box.shell('touch a', {path: '~'})
    expect([data.exit_status, data.overlay, warnings]).toEqual([
      1,
      false,
      expect.arrayContaining([expect.stringContaining('read-only, as the whole home folder')]),
    ])
  })

  test('doctor says that overlays work', async () => {
    expect((await sandbox().data('doctor')).overlays).toBe(true)
  })
})

describe.skipIf(!CAN_SANDBOX)('without overlays', () => {
  test('the project is read-only, and the answer and doctor say why', async () => {
    const box = withoutOverlays(project())
    const {data, warnings} = await box.shell('cat a.txt; touch new')
    expect([data, warnings]).toMatchObject([
      {exit_status: 1, overlay: false, output: expect.stringMatching(/^a\n.*Read-only/)},
      expect.arrayContaining([expect.stringContaining('no overlays'), expect.stringContaining('unless writable')]),
    ])
    expect((await box.data('shell_job')).total).toBe(1)
    expect(await box.text('doctor')).toMatch(/shell overlays: none, as .*0\.11.*cannot be undone/)
  })

  test('writable asks first in every mode that allows it, and writes directly', async () => {
    const box = withoutOverlays(project())
    const run = (options) => box.shell('echo x >> new', {writable: true}, options)
    expect((await run(inMode('plan'))).error.code).toBe('denied')
    const {details} = (await run(inMode('apply'))).error
    expect([details.preview, existsSync(box.path('new'))]).toEqual([expect.stringContaining('cannot be undone'), false])
    const {warnings} = await run(inMode('apply', '--approve', details.token))
    expect([box.read('new'), warnings]).toEqual(['x\n', [expect.stringContaining('cannot be undone')]])
    expect((await box.shell('rm new', {writable: true})).error.hint).toContain('move_to_trash')
  })
})
