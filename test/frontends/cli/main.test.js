import {once} from 'node:events'
import {existsSync, readFileSync} from 'node:fs'
import {PassThrough} from 'node:stream'
import {setTimeout as sleep} from 'node:timers/promises'
import {describe, expect, test, vi} from 'vitest'
import {numberedLines} from '../../support/fixtures.js'
import {sandbox} from '../../support/sandbox.js'

describe('the command line', () => {
  test.each([
    [['--pattern', '--help']],
    [['--pattern=--help']],
    [['--', '--help']],
    [['--pattern', '--format', '--glob', '*']],
    [['--pattern', '--', '--literal']],
  ])('takes the value in %j for data', async (argv) => {
    const {data} = await sandbox({'a.txt': 'use --help or --format\n'}).run(['search-in-files', ...argv])
    expect(data.matches).toHaveLength(1)
  })

  test.each([
    [['git-dif'], 'unknown_tool', 'Did you mean git-diff?'],
    [['help'], 'unknown_tool', '--help'],
    [['constructor'], 'unknown_tool', '--help'],
    [[], 'invalid_input', '--help'],
    [['git-log', '--sinse', 'x'], 'invalid_input', 'Did you mean --since?'],
    [['git-log', '--constructor'], 'invalid_input', '--help'],
    [['git-log', '--since'], 'invalid_input', 'On or after'],
    [['git-log', '--n', '1', '--n', '2'], 'invalid_input', '--help'],
    [['read-file', 'a', 'b'], 'invalid_input', 'takes 1 value'],
    [['read-file', 'a', '--path', 'a'], 'invalid_input', 'once'],
    [['read-file', 'a', '--input', '{"path":"a"}'], 'invalid_input', 'once'],
    [['read-file', '--input', '[]'], 'invalid_input', 'JSON object'],
    [['list-directory', '--hidden=maybe'], 'invalid_input', 'alone'],
    [['list-directory', '--format', 'xml'], 'invalid_input', 'json or text'],
    [['list-directory', '--budget', '0'], 'invalid_input', 'above 0'],
    [['list-directory', '--timeout', 'soon'], 'invalid_input', 'seconds'],
    [['list-directory', '--root', 'nowhere'], 'invalid_input', 'exists'],
  ])('answers %j with an envelope', async (argv, code, hint) => {
    expect((await sandbox().run(argv)).error).toMatchObject({code, hint: expect.stringContaining(hint)})
  })

  test('reads a switch set to false as off', async () => {
    const box = sandbox({'.dot': ''})
    expect((await box.run(['list-directory', '--hidden=false'])).data.entries).toEqual([])
    expect((await box.run(['list-directory', '--hidden=true'])).data.entries).toHaveLength(1)
  })

  test('takes options before the command and from variables, and flags win', async () => {
    const box = sandbox({'a.txt': 'one\n'})
    const text = 'a.txt: line 1 of 1 (utf-8, lf)\n1: one\n'
    expect((await box.spawn(['--format', 'text', 'read-file', 'a.txt'])).stdout).toBe(text)
    expect((await box.spawn(['read-file', 'a.txt'], {env: {GTOOLS_FORMAT: 'text'}})).stdout).toBe(text)
    expect((await box.run(['read-file', 'a.txt', '--format', 'json'], {env: {GTOOLS_FORMAT: 'text'}})).ok).toBe(true)
  })

  test('gives an error as text too, with the same status', async () => {
    const {stdout, exitCode} = await sandbox().spawn(['git-log', '--bogus', '--format', 'text'])
    expect(stdout).toMatch(/^error invalid_input: Unknown flag --bogus\nhint: .+\n$/)
    expect(exitCode).toBe(2)
  })

  test('prints help and the version', async () => {
    const box = sandbox()
    expect((await box.spawn(['--help'])).stdout).toMatch(/COMMANDS[\s\S]*git-blame +Show which commit/)
    expect((await box.spawn(['read-file', '-h'])).stdout).toMatch(/gtools read-file PATH[\s\S]*--start-line N/)
    expect((await box.spawn(['--version'])).stdout).toMatch(/^gtools \d+\.\d+\.\d+\n$/)
  })
})

describe('--input', () => {
  test('mends the slips of models', async () => {
    const args = {pattern: 404, 'max-results': '1', hidden: 'true', glob: null, path: ''}
    const {next, data} = await sandbox({'.a': '404\n404\n'}).call('search_in_files', args)
    expect(data.matches).toHaveLength(1)
    expect(next).toEqual({pattern: '404', max_results: 1, hidden: true, offset: 1})
  })

  test('lowers a count to its cap, with a warning', async () => {
    const {data, warnings, next} = await sandbox({a: numberedLines(300)}).call('search_in_files', {
      pattern: 'line',
      max_results: 999,
    })
    expect([data.matches.length, next.max_results]).toEqual([200, 200])
    expect(warnings).toEqual(['max_results was lowered from 999 to its cap, 200.'])
  })

  test.each([
    [{maxResults: 1}, 'hint', 'Did you mean max_results?'],
    [{max_results: 1.5}, 'message', 'max_results must be a whole number, not 1.5'],
    [{offset: -1}, 'message', 'offset must be at least 0, not -1'],
    [{mode: 'files'}, 'message', 'one of lines, paths, count'],
    [{glob: 'x'.repeat(9000)}, 'message', 'at most 8192 characters'],
    [{max_results: 1, 'max-results': 2}, 'message', 'given twice'],
  ])('explains bad arguments (%#)', async (args, field, text) => {
    expect((await sandbox().error('search_in_files', {pattern: 'a', ...args}))[field]).toContain(text)
  })

  test('waits for slow standard input', async () => {
    const input = new PassThrough()
    const answer = sandbox({'a ': 'found\n'}).run(['read-file', '--input', '-'], {input})
    input.write('{"path":')
    await sleep(500)
    input.end('"a "}')
    expect((await answer).data.lines).toEqual([{line: 1, text: 'found'}])
  })

  test.each([
    ['UTF-8 with a BOM', Buffer.from('\ufeff{"path":"é"}\r\n')],
    ['UTF-16', Buffer.from('\ufeff{"path":"é"}', 'utf16le')],
  ])('reads %s', async (_, input) => {
    expect((await sandbox({é: ''}).run(['read-file', '--input', '-'], {input})).data.path).toBe('é')
  })

  test('never echoes half of a surrogate pair', async () => {
    const {stdout} = await sandbox().spawn(['search-in-files', '--input', '{"pattern":"a\\ud800"}'])
    expect(JSON.parse(stdout).summary).toContain('a\ufffd')
  })
})

describe('output', () => {
  test('arrives whole at a reader that is slow', async () => {
    const box = sandbox({big: numberedLines(100_000)})
    const child = box.spawn(['read-file', 'big', '--budget', '9000000'], {
      through: ['sh', '-c', '"$@" | (sleep 1; cat)', 'sh'],
    })
    expect(JSON.parse((await child).stdout).data.lines).toHaveLength(100_000)
  })

  test('ends quietly when the reader leaves', async () => {
    const box = sandbox({big: numberedLines(100_000)})
    const through = ['sh', '-c', '"$@" | head -c 1', 'sh']
    expect(await box.spawn(['read-file', 'big', '--budget', '9000000'], {through})).toMatchObject({
      stdout: '{',
      stderr: '',
    })
  })

  test('that cannot be written is a failure, and says if a change was made', async () => {
    const box = sandbox({a: 'x'})
    const through = ['sh', '-c', '"$@" > /dev/full', 'sh']
    for (const argv of [['read-file', 'a'], ['--help']])
      expect(await box.spawn(argv, {through})).toMatchObject({
        exitCode: 1,
        stderr: expect.stringMatching(/ENOSPC.*\)\.\n$/),
      })
    expect((await box.spawn(['read-file', '/etc/passwd'], {through})).exitCode).toBe(3)
    expect(await box.spawn(['write-file', 'b', '--content', 'x'], {through})).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('The change was made: created b'),
    })
    const input = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n'
    expect(await box.spawn(['mcp'], {through, input})).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('ENOSPC'),
    })
  })

  const onTerminal = (flags, env) =>
    sandbox({a: 'x\x1b]0;title\x07\x9b\u202e\n'}).onTerminal(`read-file a ${flags}`, {env})

  test.each(['', '--format text'])('is coloured and harmless on a terminal (%s)', async (flags) => {
    const output = await onTerminal(flags)
    expect(output).toMatch(/\x1b\[\d+m/)
    expect(output.replace(/\x1b\[\d+m/g, '')).not.toMatch(/[\x1b\x07\x9b\u202e]/)
  })

  test('is indented, plain JSON on a terminal with NO_COLOR', async () => {
    const output = await onTerminal('', {NO_COLOR: '1'})
    expect(output).toMatch(/^\{\r\n {2}"version": 1/)
    expect(JSON.parse(output).data.lines[0].text).toBe('x\x1b]0;title\x07\x9b\u202e')
  })
})

// No real program can be made to stall on demand, so a script stands in for it.
describe('a program that stalls', () => {
  const stalling = (name, before = '') => {
    const box = sandbox({'a.txt': 'hit\n'})
    box.script(`${box.base}/bin/${name}`, `${before}\nsleep 600 &\necho $! > ${box.base}/pid\nwait`)
    box.env.PATH = `${box.base}/bin:${box.env.PATH}`
    return box
  }
  const hasEnded = (box) => {
    const status = `/proc/${readFileSync(`${box.base}/pid`, 'utf8').trim()}/status`
    return vi.waitFor(
      () => expect(!existsSync(status) || /zombie/.test(readFileSync(status, 'utf8'))).toBe(true),
      10_000,
    )
  }

  test('is ended at the deadline, with its children', async () => {
    const box = stalling('git')
    expect((await box.run(['git-status', '--timeout', '2'])).error.code).toBe('timeout')
    await hasEnded(box)
  })

  test('is ended by a signal, and the answer says so', async () => {
    const box = stalling('git')
    const child = box.spawn(['git-status'])
    await vi.waitFor(() => expect(readFileSync(`${box.base}/pid`, 'utf8')).toMatch(/\d/), 20_000)
    child.kill('SIGTERM')
    await once(child, 'exit')
    expect(JSON.parse((await child).stdout).error.code).toBe('cancelled')
    await hasEnded(box)
  })

  test('leaves the results in hand as a truncated answer', async () => {
    const box = stalling('fdfind', "printf 'a.txt\\0'")
    expect(await box.run(['find-file-by-name', 'a', '--path', '.', '--timeout', '4'])).toMatchObject({
      summary: 'first path for a in ., stopped early',
      data: {files: [{path: 'a.txt'}], total: null},
      truncated: true,
      next: null,
      warnings: [expect.stringContaining('deadline')],
    })
  })

  test('leaves the matches in hand as a truncated answer', async () => {
    const real = `PATH='${process.env.PATH}' rg "$@"; case "$*" in *--count*) ;; *) exit 0;; esac`
    const {data, truncated, warnings} = await stalling('rg', real).run(['search-in-files', 'hit', '--timeout', '10'])
    expect(data).toMatchObject({matches: [{path: 'a.txt', text: 'hit'}], total_matches: null})
    expect([truncated, warnings]).toEqual([true, [expect.stringContaining('deadline')]])
  })

  test('includes standard input that never ends', async () => {
    const input = new PassThrough()
    const child = sandbox().spawn(['read-file', '--input', '-', '--timeout', '0.5'], {input})
    await once(child, 'exit')
    input.end()
    expect(JSON.parse((await child).stdout).error.code).toBe('timeout')
  })
})
