import {describe, expect, test} from 'vitest'
import {containsPrivateKey, KeyScanner} from '../../../src/services/access/private-key.ts'
import {HEAD_BYTES} from '../../../src/services/text/encoding.ts'
import {liveEmacs} from '../../support/emacs.js'
import {FILTERS, numberedLines, WITHHELD} from '../../support/fixtures.js'
import {CERTIFICATE, KEY, KEY_LINE, makeKeys, OTHER_CERTIFICATE} from '../../support/keys.js'
import {repository, sandbox} from '../../support/sandbox.js'

const [BEGIN, FIRST_LINE] = KEY.split('\n')
const END = BEGIN.replace('BEGIN', 'END')
const SERVICE_ACCOUNT = JSON.stringify({type: 'service_account', private_key: KEY}, null, 2)
const ENCRYPTED = {type: 'sec1', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'x'}

const isFoundInBytes = (bytes) => new KeyScanner().add(Buffer.from(bytes)).hasFound

test.each([
  ['after attributes', `Bag Attributes\n    localKeyID: 01\nKey Attributes: <No Attributes>\n${KEY}`],
  ['after a certificate', CERTIFICATE + KEY],
  ['in JSON', SERVICE_ACCOUNT],
  ['in JSON from PHP', SERVICE_ACCOUNT.replaceAll('/', '\\/')],
  ['in JSON within JSON', JSON.stringify(SERVICE_ACCOUNT)],
  ['in YAML', `tls:\n  key: |\n${KEY.replace(/^/gm, ' '.repeat(24))}`],
  ['in a kubeconfig', `client-key-data: ${btoa(KEY)}\n`],
  ['in joined strings', `key =\n${KEY.replace(/^.+$/gm, '  "$&\\n" +')}`],
  ['on one line', `KEY="${KEY.replaceAll('\n', ' ')}"`],
  ['with CRLF', `a\n${KEY}`.replaceAll('\n', '\r\n')],
  ['without its last line', `a\n${KEY.replace(END, '')}`],
  ['of the shortest kind', `a\n${makeKeys('ed25519').privateKey}`],
  ['with a password', `a\n${makeKeys('ec', {namedCurve: 'P-256', privateKeyEncoding: ENCRYPTED}).privateKey}`],
  ['of PGP', `a\n${KEY.replaceAll('PRIVATE KEY', 'PGP PRIVATE KEY BLOCK').replace('\n', '\nVersion: GnuPG v2\n\n')}`],
  ['after a mention', `It starts with ${BEGIN}:\n${KEY}`],
])('a key is found %s', (_, text) => {
  expect(containsPrivateKey(text)).toBe(true)
  expect(isFoundInBytes(text)).toBe(true)
  expect(isFoundInBytes(Buffer.from(text, 'utf16le'))).toBe(true)
})

test.each([
  ['code that looks for one', `if (text.startsWith('${BEGIN}')) return parseUnencryptedPkcs8PrivateKeyInfo(text)`],
  ['code that makes one', `const pem = \`${BEGIN}\\n\${body}\\n${END}\``],
  ['a placeholder', `key: |\n  ${BEGIN}\n  ${'X'.repeat(64)}\n  ${END}\n`],
  ['an example that trails off', `Like this:\n${BEGIN}\n${FIRST_LINE}\n...\n${END}\n`],
  ['a mention before a certificate', `Not ${BEGIN}, but:\n${CERTIFICATE}`],
  ['a mention before hashes', `Fix ${BEGIN}\n${'0123456789abcdef0123456789abcdef01234567\n'.repeat(4)}`],
  ['a certificate in base64', `certificate-authority-data: ${btoa(CERTIFICATE)}\n`],
])('%s is no key', (_, text) => {
  expect(containsPrivateKey(text)).toBe(false)
  expect(isFoundInBytes(text)).toBe(false)
})

test('a key is found wherever its bytes are cut in two', () => {
  const bytes = Buffer.from(`${'a\n'.repeat(3000)}${KEY}`)
  for (let cut = bytes.length - KEY.length; cut < bytes.length; cut++) {
    expect(new KeyScanner().add(bytes.subarray(0, cut)).add(bytes.subarray(cut)).hasFound).toBe(true)
  }
})

describe('a key after a preamble', () => {
  const LATE_KEY = numberedLines(9000) + KEY

  test('is in no page of a file, and cannot be edited out of shape', async () => {
    const box = sandbox({notes: LATE_KEY})
    for (const start_line of [1, 9002, -3])
      expect((await box.error('read_file', {path: 'notes', start_line})).code).toBe('denied')
    expect((await box.error('edit_file', {path: 'notes', old_text: 'BEGIN', new_text: 'x'})).code).toBe('denied')
  })

  test.each([0, 70, 65_536 + 70])(
    'is not read when it starts %i bytes before the end of a large head',
    async (shift) => {
      const filler = `${'a'.repeat(HEAD_BYTES + 65_536 - shift - 1)}\n`
      const box = sandbox({log: filler + KEY + numberedLines(9000)})
      for (const start_line of [3, -9004])
        expect((await box.error('read_file', {path: 'log', start_line, max_lines: 1})).code).toBe('denied')
    },
  )

  test('is withheld from a search, which goes on', async () => {
    const box = sandbox({'account.json': SERVICE_ACCOUNT, notes: LATE_KEY, z: 'Look for PRIVATE KEY\n'})
    const {data, warnings} = await box.call('search_in_files', {pattern: 'PRIVATE KEY'})
    expect([data.matches.map(({path}) => path), warnings]).toEqual([['z'], [WITHHELD]])
  })

  test('is withheld from diffs, old versions and blame', async () => {
    const box = repository({notes: 'a\n'}).write({notes: LATE_KEY})
    expect(await box.call('git_diff')).toMatchObject({data: {patch: ''}, warnings: [WITHHELD]})
    expect((await box.error('git_blame', {file: 'notes', start_line: -3})).code).toBe('denied')
    box.commit('Add a key')
    box.commit('Remove it', {notes: 'a\n'})
    expect(await box.call('git_show', {ref: 'HEAD'})).toMatchObject({data: {patch: ''}, warnings: [WITHHELD]})
    for (const tool of ['git_show', 'git_blame'])
      expect((await box.error(tool, {ref: 'HEAD~1', file: 'notes'})).code).toBe('denied')
  })
})

describe('a certificate', () => {
  test('is read, listed, found and searched, unlike the key beside it', async () => {
    const box = repository({'cert.pem': CERTIFICATE, 'both.pem': CERTIFICATE + KEY, 'com.acme.key/A.java': 'BEGIN\n'})
    const open = ['cert.pem', 'com.acme.key/A.java']
    const pathsIn = (items) => items.map(({path}) => path)
    for (const path of open) expect(await box.text('read_file', {path})).toContain('BEGIN')
    expect(pathsIn((await box.data('list_directory')).entries).sort()).toEqual(
      expect.arrayContaining(['cert.pem', 'com.acme.key']),
    )
    expect(await box.text('find_file_by_name', {pattern: '*.pem'})).toMatch(/^(?!.*both).*cert\.pem/s)
    const {data, warnings} = await box.call('search_in_files', {pattern: 'BEGIN'})
    expect([pathsIn(data.matches), warnings]).toEqual([open, [WITHHELD]])
  })

  test('does not open the older versions of its file', async () => {
    const box = repository({'tls.key': 'canary\n'})
    box.commit('Replace', {'tls.key': CERTIFICATE})
    box.commit('Renew', {'tls.key': OTHER_CERTIFICATE})
    for (const tool of ['git_show', 'git_blame']) {
      expect(await box.text(tool, {ref: 'HEAD~1', file: 'tls.key'})).toContain('BEGIN CERTIFICATE')
      expect((await box.error(tool, {ref: 'HEAD~2', file: 'tls.key'})).code).toBe('denied')
    }
    for (const file of [undefined, 'tls.key']) {
      const answer = await box.call('git_log', {changed_text: 'canary', file})
      expect(answer).toMatchObject({data: {commits: []}, warnings: [WITHHELD, FILTERS]})
    }
  })

  test('is shown from history after its file has gone, unlike a key', async () => {
    const box = repository({'cert.pem': CERTIFICATE, 'master.key': 'canary\n', '.env/production': 'canary\n'})
    box.git('rm', '-r', '.')
    box.write({'.env/pyvenv.cfg': ''})
    expect(await box.text('git_show', {ref: 'HEAD', file: 'cert.pem'})).toContain('BEGIN CERTIFICATE')
    for (const file of ['master.key', '.env/production'])
      expect((await box.error('git_show', {ref: 'HEAD', file})).code).toBe('denied')
  })

  test('on disk does not open a buffer that holds something else', async () => {
    const box = sandbox({'cert.pem': CERTIFICATE})
    const user = await liveEmacs(box, '(find-file-noselect "cert.pem")')
    expect(await box.text('read_buffer', {buffer: 'cert.pem'})).toContain('BEGIN CERTIFICATE')
    await user.type('cert.pem', KEY_LINE)
    await user.make('paste', SERVICE_ACCOUNT)
    expect((await box.error('read_file', {path: 'cert.pem'})).code).toBe('denied')
    for (const buffer of ['cert.pem', 'paste']) {
      expect((await box.error('read_buffer', {buffer})).code).toBe('denied')
      expect((await box.error('append_to_buffer', {buffer, text: 'x'})).code).toBe('denied')
    }
  })

  test('cannot be written over a secret', async () => {
    const box = sandbox({'master.key': 'canary'})
    expect((await box.error('write_file', {path: 'master.key', content: CERTIFICATE, overwrite: true})).code).toBe(
      'denied',
    )
  })
})

test('a search and a log warn of a copy of a secret, and not of a look-alike', async () => {
  const box = repository({'a/server.key.1': 'canary\n', 'b/a.keys.ts': 'canary\n', 'b/.env.local.example': 'canary\n'})
  for (const [folder, warnings] of [
    ['a', [WITHHELD]],
    ['b', []],
  ]) {
    expect((await box.call('search_in_files', {pattern: 'canary', path: folder})).warnings ?? []).toEqual(warnings)
    const log = await box.call('git_log', {changed_text: 'canary', file: folder})
    expect(log.warnings.filter((warning) => warning.includes('withheld'))).toEqual(warnings)
  }
})
