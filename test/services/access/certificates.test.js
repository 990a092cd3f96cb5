import {existsSync, readFileSync} from 'node:fs'
import {expect, test} from 'vitest'
import {HEAD_BYTES} from '../../../src/services/text/encoding.ts'
import {liveEmacs} from '../../support/emacs.js'
import {FILTERS, WITHHELD} from '../../support/fixtures.js'
import {CERTIFICATE, KEY, OTHER_CERTIFICATE} from '../../support/keys.js'
import {repository, sandbox} from '../../support/sandbox.js'

const APPLY = {flags: ['--permission-mode', 'apply']}

test('a diff is open only if each of its sides is', async () => {
  const box = repository({'tls.key': 'canary\n'}).write({'tls.key': CERTIFICATE})
  const withheld = {data: {files: [], patch: ''}, warnings: [WITHHELD]}
  expect(await box.call('git_diff')).toMatchObject(withheld)
  box.commit('Replace')
  expect(await box.call('git_show', {ref: 'HEAD'})).toMatchObject(withheld)
  box.write({'tls.key': OTHER_CERTIFICATE})
  expect((await box.data('git_diff')).patch).toContain(OTHER_CERTIFICATE.split('\n')[2])
  box.write({'tls.key': 'canary\n'}).git('add', '.')
  box.write({'tls.key': CERTIFICATE})
  expect(await box.call('git_diff', {staged: true})).toMatchObject({...withheld, warnings: [WITHHELD, FILTERS]})
  box.git('rm', '--force', 'tls.key')
  expect((await box.data('git_diff')).patch).toContain('------BEGIN CERTIFICATE')
})

test('a virtualenv does not open what its folder once held', async () => {
  const box = repository({'.env/production': 'canary\n'})
  box.git('rm', '-r', '.env')
  box.write({'.env/pyvenv.cfg': ''})
  expect(await box.call('git_diff')).toMatchObject({data: {patch: ''}, warnings: [WITHHELD]})
})

test.each([
  ['cert.pem', CERTIFICATE],
  ['com.acme.key/A.java', 'class A {}\n'],
  ['prod.env/main.tf', '# a\n'],
])('%s can be written, undone and redone', async (path, content) => {
  const box = sandbox()
  await box.data('write_file', {path, content}, APPLY)
  await box.data('undo_change', {}, APPLY)
  expect(existsSync(box.path(path.split('/')[0]))).toBe(false)
  const {changes} = await box.data('list_changes')
  await box.data('undo_change', {id: changes[0].id}, APPLY)
  expect(readFileSync(box.path(path), 'utf8')).toBe(content)
})

test('no change makes a secret', async () => {
  const box = sandbox({'cert.pem': CERTIFICATE, notes: 'a'})
  const calls = [
    ['write_file', {path: 'master.key', content: 'abc'}],
    ['edit_file', {path: 'cert.pem', old_text: 'END', new_text: 'x'}],
    ['move_file', {path: 'notes', destination: 'master.key'}],
  ]
  for (const [tool, args] of calls) expect((await box.error(tool, args, APPLY)).code, tool).toBe('denied')
})

test('a key far into a file is neither edited nor blamed', async () => {
  const box = repository({log: `${'a'.repeat(HEAD_BYTES)}\n${KEY}`})
  expect((await box.error('edit_file', {path: 'log', old_text: 'BEGIN', new_text: 'x'}, APPLY)).code).toBe('denied')
  expect((await box.error('git_blame', {file: 'log', start_line: 3})).code).toBe('denied')
})

test('a search passes over unsaved buffers that have become secret', async () => {
  const box = sandbox({'cert.pem': CERTIFICATE, notes: 'a\n', z: 'BEGIN\n'})
  const user = await liveEmacs(box, `(mapc #'find-file-noselect '("cert.pem" "notes"))`)
  await user.type('cert.pem', 'BEGIN canary\n')
  await user.type('notes', `b\n${KEY}`)
  const {data, warnings} = await box.call('search_in_files', {pattern: 'BEGIN'})
  expect(data.matches.map(({path}) => path)).toEqual(['z'])
  expect(warnings).toContainEqual(WITHHELD)
})
