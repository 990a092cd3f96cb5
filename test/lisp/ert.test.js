// Runs each ERT test in a fresh Emacs, whose directory is a fresh example project.
import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {describe, expect, test} from 'vitest'
import {emacs} from '../support/emacs.js'
import {exampleProject} from '../support/fixtures.js'

const folder = import.meta.dirname

describe.each(readdirSync(folder).filter((file) => file.endsWith('-test.el')))('%s', (file) => {
  test.each(readFileSync(join(folder, file), 'utf8').match(/(?<=^\(ert-deftest )\S+/gm))('%s', async (name) => {
    const {stderr} = await emacs(exampleProject(), ['-l', file, '--eval', `(ert-run-tests-batch-and-exit '${name})`])
    expect(stderr).toContain('Ran 1 tests, 1 results as expected')
  })
})
