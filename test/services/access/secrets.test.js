import {execFileSync} from 'node:child_process'
import {rootCertificates} from 'node:tls'
import {describe, expect, test} from 'vitest'
import {Secrets} from '../../../src/services/access/secrets.ts'
import {CERTIFICATE, KEY, PUBLIC_KEY} from '../../support/keys.js'
import {sandbox} from '../../support/sandbox.js'

const KEYNOTE = 'PK\x03\x04\0\0Index/Document.iwa\0\0'

const secrets = (globs) => new Secrets({added: [], allowed: [], closed: [], ...globs})
const isSecret = (path, content = 'x', globs = {}) => secrets(globs).has(sandbox({[path]: content}).path(path))

describe('names', () => {
  test.each([
    ...['prod.env', '.env-prod', '.env_local', 'prod.env.bak', '.env/production', '.env.example.local', '.pem/aws'],
    ...[
      '_netrc',
      '.netrc.1',
      '.netrc-20240501',
      '.pgpass.2024-05-01T10:00:00Z',
      '.netrc.bak.2',
      '.npmrc (1)',
      '.ssh_old/config',
    ],
    ...['id_rsa.1', 'master.key.1', 'com.acme.key/master.key', 'example.p12', '.env/a.example', 'counterexample.env'],
  ])('%s is secret', (path) => {
    expect(isSecret(path)).toBe(true)
  })

  test.each([
    ...['.envrc', 'environment.ts', 'env.d.ts', 'example.env', 'prod.sample.env', '.env.local.example', '.env-sample'],
    ...['.env.test.template', '.env.local.dist', 'prod.env.example', 'id_rsa_2.pub', '.netrc.md', 'a.key.ts'],
    ...['com.acme.key/A.java', 'Talk.key/Index.zip', 'prod.env/main.tf', 'org.gpg/A.java', '!p!com.acme.key!A.java~'],
  ])('%s is not', (path) => {
    expect(isSecret(path)).toBe(false)
  })

  test('a folder is not secret by its extension', () => {
    const box = sandbox({'com.acme.key/a': '', 'prod.env/a': ''})
    for (const folder of ['com.acme.key', 'prod.env']) expect(secrets().has(box.path(folder))).toBe(false)
  })

  test('a number after a name of the user’s makes another name', () => {
    expect(isSecret('notes-2', 'x', {added: ['notes']})).toBe(false)
    expect(isSecret('.env.1', 'x', {allowed: ['.env']})).toBe(true)
  })

  test('a virtualenv called .env is open, but for the secrets in it', () => {
    const box = sandbox({'.env/pyvenv.cfg': '', '.env/lib/a.py': '', '.env/lib/.env': '', '.env/a.key': 'x'})
    const has = (path) => secrets().has(box.path(path))
    expect(['.env', '.env/lib/a.py', '.env/lib/.env', '.env/a.key'].map(has)).toEqual([false, false, true, true])
    expect(secrets().has(box.path('moved/.env/lib/a.py'), box.path('.env/lib/a.py'))).toBe(false)
  })

  test('a folder of secrets cannot be made into a virtualenv', () => {
    const box = sandbox({'.env/production': '', 'pyvenv.cfg': ''})
    expect(secrets().has(box.path('.env/pyvenv.cfg'), box.path('pyvenv.cfg'))).toBe(true)
  })
})

describe('a file called *.pem or *.key', () => {
  test.each([
    ['a certificate', CERTIFICATE],
    ['a certificate from Windows', `\ufeff${CERTIFICATE.replaceAll('\n', '\r\n')}`],
    ['a bundle with comments', rootCertificates.map((each) => `\n# Issuer: CN=Főtanúsítvány\n${each}\n`).join('')],
    ['a bundle with titles', `##\n## Bundle\n##\n\nGlobalSign Root CA\n==================\n${CERTIFICATE}`],
    ['an export', `Bag Attributes\n    localKeyID: 01 00\nsubject=CN = a\nissuer=CN = b\n${CERTIFICATE}`],
    ['a public key', PUBLIC_KEY],
    ['a public SSH key', 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMq me@host\n'],
    ['a signing request', CERTIFICATE.replaceAll('CERTIFICATE', 'CERTIFICATE REQUEST')],
    ['a Keynote archive', KEYNOTE],
    ['a large Keynote archive', `PK\x03\x04${'\0'.repeat(3_000_000)}Index/Document.iwa`],
  ])('is open as %s', (_, content) => {
    for (const path of ['a.pem', 'a.KEY']) expect(isSecret(path, content)).toBe(false)
  })

  test.each([
    ['a private key', KEY],
    ['a certificate and its key', CERTIFICATE + KEY],
    ['a certificate and a key in comments', CERTIFICATE + KEY.replace(/^/gm, '# ')],
    ['a certificate and a password', `# passphrase: hunter2\n${CERTIFICATE}`],
    ['a certificate and something else', `${CERTIFICATE}0123456789abcdef\n`],
    ['a key far before certificates', KEY + CERTIFICATE.repeat(3000)],
    ['the master key of Rails', '0123456789abcdef0123456789abcdef'],
    ['comments alone', '# abc\n'],
    ['another archive', 'PK\x03\x04\0\0id_rsa'],
    ['nothing', ''],
  ])('is secret as %s', (_, content) => {
    for (const path of ['a.pem', 'a.key']) expect(isSecret(path, content)).toBe(true)
  })

  test('is secret when it is missing or is no file', () => {
    const box = sandbox()
    execFileSync('mkfifo', [box.path('pipe.pem')])
    for (const path of ['none.pem', 'pipe.pem']) expect(secrets().has(box.path(path))).toBe(true)
  })

  test('is judged by content that lies elsewhere', () => {
    const box = sandbox({certificate: CERTIFICATE, 'a.pem': CERTIFICATE, key: KEY})
    expect(secrets().has(box.path('new.pem'), box.path('certificate'))).toBe(false)
    expect(secrets().has(box.path('a.pem'), box.path('key'))).toBe(true)
  })

  test('is never opened where something else closes it', () => {
    expect(isSecret('.ssh/a.pem', CERTIFICATE)).toBe(true)
    expect(isSecret('a.p12', CERTIFICATE)).toBe(true)
    expect(isSecret('a.pem', CERTIFICATE, {added: ['*.pem']})).toBe(true)
    expect(isSecret('a.pem', CERTIFICATE, {closed: ['a.pem']})).toBe(true)
    expect(isSecret('com.acme.key/A.java', '', {added: ['*.key']})).toBe(true)
    expect(isSecret('example.env', '', {added: ['*.env']})).toBe(true)
  })
})
