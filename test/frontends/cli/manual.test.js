import {readFileSync} from 'node:fs'
import {createRequire} from 'node:module'
import {join} from 'node:path'
import {execa} from 'execa'
import {expect, test} from 'vitest'
import {PROJECT} from '../../support/sandbox.js'

const documents = await createRequire(import.meta.url)('../../dist/generated.cjs').documents()

test.each(Object.keys(documents))('%s is up to date (else: npm run docs)', (path) => {
  expect(readFileSync(join(PROJECT, path), 'utf8')).toBe(documents[path])
})

test('man renders the page without warnings, and its examples can be copied', async () => {
  const {stdout, stderr} = await execa('man', ['--warnings', '--local-file', join(PROJECT, 'man/gtools.1')], {
    env: {MANWIDTH: '200'},
  })
  expect(stderr).toBe('')
  expect(stdout).toContain("gtools search-in-files 'TODO|FIXME' --glob '*.ts'")
})
