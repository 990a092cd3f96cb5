// The guard is a pure function: nothing here opens a connection.
import {expect, test} from 'vitest'
import {refuseIfHostIsClosed} from '../../../src/features/web/guard.ts'
import {parseUrl} from '../../../src/features/web/url.ts'

function verdict(url, lists = {}, addresses = []) {
  try {
    refuseIfHostIsClosed(parseUrl(url), addresses, lists)
    return 'ok'
  } catch (error) {
    return error.code
  }
}

test.each([
  ...[
    '127.0.0.1',
    '127.1',
    '2130706433',
    '0x7f.1',
    '017700000001',
    '①②⑦.0.0.1',
    '127.0.0.1.',
    '%31%32%37.0.0.1',
    '0',
    '0.0.0.0',
  ],
  ...[
    'localhost',
    'LOCALHOST.',
    'a.localhost',
    '10.1.2.3',
    '172.16.0.1',
    '192.168.1.1',
    '169.254.169.254',
    '100.64.0.1',
    '224.0.0.1',
  ],
  ...[
    '[::1]',
    '[::]',
    '[::ffff:127.0.0.1]',
    '[::ffff:a00:1]',
    '[::7f00:1]',
    '[fe80::1]',
    '[fd00::1]',
    '[fec0::1]',
    '[64:ff9b::a00:1]',
    '[2002:7f00:1::]',
  ],
])('%s is denied', (host) => {
  expect(verdict(`http://${host}/`)).toBe('denied')
})

test.each(['example.org', 'localhost.example.org', '8.8.8.8', '172.32.0.1', '[2606:4700::1111]', '[64:ff9b::808:808]'])(
  '%s is not',
  (host) => {
    expect(verdict(`http://${host}/`)).toBe('ok')
  },
)

test('a name is as private as the most private of its addresses', () => {
  expect(verdict('example.org', {}, ['8.8.8.8'])).toBe('ok')
  expect(verdict('example.org', {}, ['8.8.8.8', '10.0.0.1'])).toBe('denied')
})

test.each([
  ['http://127.1:8080', {allow_hosts: ['127.0.0.1']}, 'ok'],
  ['http://[::1]', {allow_hosts: ['::1']}, 'ok'],
  ['localhost:8080', {allow_hosts: ['localhost:8080']}, 'ok'],
  ['localhost:8081', {allow_hosts: ['localhost:8080']}, 'denied'],
  ['a.localhost', {allow_hosts: ['localhost']}, 'denied'],
  ['a.localhost', {allow_hosts: ['*.localhost']}, 'ok'],
  ['http://192.168.1.9', {allow_hosts: ['192.168.1.*']}, 'ok'],
  ['ads.Example.org.', {deny_hosts: ['example.org']}, 'denied'],
  ['notexample.org', {deny_hosts: ['example.org']}, 'ok'],
  ['xn--bcher-kva.example', {deny_hosts: ['bücher.example']}, 'denied'],
  ['http://[::ffff:8.8.8.8]', {deny_hosts: ['8.8.8.8']}, 'denied'],
  ['localhost', {allow_hosts: ['localhost'], deny_hosts: ['localhost']}, 'denied'],
])('%s under %j is %s', (url, lists, expected) => {
  expect(verdict(url, lists)).toBe(expected)
})

test.each([
  'file:///etc/passwd',
  'ftp://example.org',
  'data:,x',
  'javascript:alert(1)',
  '/etc/passwd',
  'https://me:pw@example.org',
  'http://',
])('%s is invalid', (url) => {
  expect(verdict(url)).toBe('invalid_input')
})
