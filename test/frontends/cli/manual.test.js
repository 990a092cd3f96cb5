import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {execa} from 'execa'
import {expect, test} from 'vitest'
import {generateDocuments} from '../../../src/frontends/cli/manual/documents.ts'
import {catalogue} from '../../support/in-process.js'
import {needsProcess} from '../../support/quick.js'
import {PROJECT} from '../../support/sandbox.js'

const documents = await generateDocuments(catalogue)

test.each(Object.keys(documents))('%s is up to date (else: npm run docs)', (path) => {
  expect(readFileSync(join(PROJECT, path), 'utf8')).toBe(documents[path])
})

test('man renders the page without warnings, and its examples can be copied', async () => {
  needsProcess()
  const {stdout, stderr} = await execa('man', ['--warnings', '--local-file', join(PROJECT, 'man/gtools.1')], {
    env: {MANWIDTH: '200'},
  })
  expect(stderr).toBe('')
  expect(stdout).toContain("gtools search-in-files 'TODO|FIXME' --glob '*.ts'")
})
