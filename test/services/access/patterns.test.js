import {describe, expect, test} from 'vitest'
import {foldersOf} from '../../../src/base/folders.ts'
import {approvalRequired} from '../../../src/services/access/approval.ts'
import {isAllowed, namesTool, ruleAgainst} from '../../../src/services/access/rules.ts'
import {secretsFor} from '../../../src/services/access/secrets.ts'
import {FILTERS, WITHHELD} from '../../support/fixtures.js'
import {CAN_SANDBOX, repository, sandbox} from '../../support/sandbox.js'

const HOME = '/nowhere/[me]{a,b}*'
const FOLDERS = foldersOf({HOME})
const ACT = {tool: {name: 'probe'}, effect: 'write', home: HOME}

const inHome = (name) => `${HOME}/${name}`
const closes = (kind, pattern, value) => ruleAgainst([{[kind]: pattern}], ACT, [{kind, value}]) !== undefined
const opens = (kind, pattern, value) => isAllowed([{[kind]: pattern}], ACT, [{kind, value}])

describe.each([
  ['*.{csv,xls}', ['a.csv', 'x/B.XLS', 'a\nb.csv', '.csv', 'a.{csv,xls}'], ['a.txt']],
  ['{diary,journal}.org', ['diary.org', '{diary,journal}.org'], ['notes.org']],
  ['{~/a,b/**}', ['a/x', 'deep/b/x'], ['deep/a']],
  ['report[0-9]', ['report1', 'report[0-9]'], ['reports']],
  ['[[:upper:]]x', ['Ax'], ['1x']],
  ['[éè]x', ['e\u0301x', 'èx'], ['ex']],
  ['~/[user-id]/*.{a,b}', ['[user-id]/x.a'], ['u/x.a']],
  ['!(a|b)+@c', ['!(a|b)+@c'], ['a', 'c']],
  ['a\\b\\[c', ['a\\b\\[c', 'ab[c'], ['abc']],
  ['~/notes/**.org', ['notes/a.org', 'notes/x/y/a.org'], ['a.org']],
  ['$**x', ['$a/b/x'], ['a/x']],
  ['/**/nowhere/*/a', ['a'], ['b']],
])('%j', (pattern, covered, others) => {
  const names = [...covered, ...others]

  test('as a secret covers its files and their backups', () => {
    const secrets = secretsFor(FOLDERS, {add: [pattern]})
    for (const ending of ['', '~', '.bak'])
      expect(names.filter((name) => secrets.has(inHome(name + ending)))).toEqual(covered)
  })

  test('as a deny rule covers the same', () => {
    expect(names.filter((name) => closes('path', pattern, inHome(name)))).toEqual(covered)
  })
})

test.each([
  ['~/app/[id]/**', ['app/[id]/a'], ['app/i/a']],
  ['~/app/\\[id\\]/*', ['app/[id]/a'], ['app/i/a']],
  ['~/{src,docs}/**', ['src/a', '{src,docs}/a'], ['lib/a']],
  ['*.{md,org}', ['a.md'], ['a.txt']],
  ['/nowhere/[me]{a,b}\\*/{x,y}/**', ['{x,y}/a'], ['x/a']],
])('an allow rule for %j opens %j and not %j', (pattern, opened, others) => {
  expect([...opened, ...others].filter((name) => opens('path', pattern, inHome(name)))).toEqual(opened)
})

test.each([
  ['key[1].pem', ['key[1].pem'], ['key1.pem']],
  ['{a,b}.pem', ['a.pem', '{a,b}.pem'], ['c.pem', '.ssh/a.pem']],
  ['~/demo/**/*', ['demo/x/y/.env'], ['.env']],
  ['/', [], ['.env', '.config/gtools/config.json']],
])('secrets.allow with %j opens %j and not %j', (pattern, opened, others) => {
  const secrets = secretsFor(FOLDERS, {allow: [pattern]})
  expect([...opened, ...others].filter((name) => !secrets.has(inHome(name)))).toEqual(opened)
})

test.each([
  ['command', 'git {log,status} *', 'git log a/b', true, true],
  ['command', '*deploy*', './deploy ../x', true, true],
  ['command', 'cat ?etc*', 'cat /etc/a', true, true],
  ['command', 'cat **/a', 'cat a', true, true],
  ['command', 'cp a{,.bak}', 'cp a{,.bak}', true, true],
  ['command', 'cp a{,.bak}', 'cp a', true, false],
  ['command', 'ls [ab]*', 'ls [ab]c', true, true],
  ['command', 'ls [ab]*', 'ls a', true, false],
  ['command', "grep 'a\\.\\[' *", "grep 'a\\.\\[' x", true, true],
  ['command', "grep 'a\\.\\[' *", "grep 'a.[' x", true, false],
  ['buffer', '\\*notes[1]\\*', '*notes[1]*', true, true],
  ['host', '{docs,api}.example.org', 'api.example.org', true, true],
])('the %s %j against %j: denies %s, allows %s', (kind, pattern, value, denies, allows) => {
  expect([closes(kind, pattern, value), opens(kind, pattern, value)]).toEqual([denies, allows])
})

test('a rule names several tools with braces', () => {
  const names = ['git_log', 'git_diff', 'git_show']
  expect(names.filter((name) => namesTool('git-{log,diff}', {name}))).toEqual(['git_log', 'git_diff'])
})

test.each([
  ['path', '/nowhere/[id]/{a,b}/x', ['/nowhere/i/{a,b}/x', '/nowhere/[id]/a/x']],
  ['path', '/nowhere/\\[a\\]*/x', ['/nowhere/[a]*/x', '/nowhere/\\[a\\]b/x']],
  ['command', 'ls {a,b} [c] \\{ *', ['ls a [c] \\{ *', 'ls {a,b} c \\{ *', 'ls {a,b} [c] { *', 'ls {a,b} [c] \\{ x']],
  ['buffer', '*{a,b}*', ['*a*', 'x{a,b}']],
  ['host', '{a,b}.test', ['a.test']],
])('the rule that is offered for the %s %j allows that alone', (kind, value, others) => {
  const request = {title: '', subjects: [{kind, value}], substance: '', preview: () => ''}
  const {offer} = approvalRequired(request, {act: ACT, guarded: []}).details
  expect([value, ...others].filter((each) => isAllowed(offer, ACT, [{kind, value: each}]))).toEqual([value])
})

test('each choice in braces has its links resolved, and a link counts from the next call on', () => {
  const box = sandbox({'[x]/a': '', 'keys/a': ''})
  const has = (name) => secretsFor(foldersOf(box.env), {add: ['~/{diary,notes}']}).has(box.path(name))
  expect([has('[x]/a'), has('keys/a')]).toEqual([false, false])
  box.write({'../diary': {link: 'project/[x]'}, '../.ssh': {link: 'project/keys'}})
  expect([has('[x]/a'), has('x/a'), has('keys/a')]).toEqual([true, false, true])
})

test('a home folder with brackets and braces works in secrets and in searches', async () => {
  const box = sandbox({'[me]{a,b}/a.csv': 'hit', '[me]{a,b}/b.txt': 'hit'})
  box.write({'[me]{a,b}/.config/gtools/config.json': JSON.stringify({secrets: {add: ['~/*.csv']}})})
  const options = {env: {HOME: box.path('[me]{a,b}')}, cwd: '[me]{a,b}'}
  expect((await box.error('read_file', {path: '.config/gtools/config.json'}, options)).code).toBe('denied')
  expect(await box.call('search_in_files', {pattern: 'hit', glob: '*.md,~/*.*'}, options)).toMatchObject({
    data: {matches: [{path: 'b.txt'}]},
    warnings: [WITHHELD],
  })
  expect((await box.data('find_file_by_name', {pattern: '~/*.txt'}, options)).files).toMatchObject([{path: 'b.txt'}])
})

describe.each([
  ['*.{csv,xls}', 'data/a.xls'],
  ['Report[A-C].txt', 'reportB.txt'],
  ['notes[1]{a,b}.txt', 'notes[1]{a,b}.txt'],
  ['~/*/data', 'data/a'],
  ['project/!a', '!a'],
  ['CAFÉ?', 'caféé'],
  ['my notes', 'My Notes/a'],
  ['a,b', 'a,b'],
])('the secret %j in %j', (pattern, name) => {
  const committed = () =>
    repository({[name]: 'canary\n', open: 'text\n'}).configure({secrets: {add: [pattern]}, shell: {enabled: true}})

  test('is withheld with a warning from a search and from the log', async () => {
    const box = committed()
    expect(await box.call('search_in_files', {pattern: 'canary'})).toMatchObject({
      data: {matches: []},
      warnings: [WITHHELD],
    })
    expect((await box.call('git_log', {changed_text: 'canary'})).warnings).toEqual([WITHHELD, FILTERS])
  })

  test.runIf(CAN_SANDBOX)('cannot be read in the shell, from its file or from the history', async () => {
    const {output} = await committed().data('run_shell_command', {command: 'cat open; grep -r canary .; git log -p'})
    expect(output).toMatch(/^text\n/)
    expect(output).not.toContain('canary')
  })
})

test("a deny rule for a command with a shell's long range covers it as it is spelt", () => {
  const rule = {command: 'touch f{1..100000}*'}
  const act = {tool: {name: 'run_shell_command'}, effect: 'execute', home: '/home/me'}
  const ruleFor = (value) => ruleAgainst([rule], act, [{kind: 'command', value}])
  expect([ruleFor('touch f{1..100000}.txt'), ruleFor('ls')]).toEqual([rule, undefined])
})
