// GPTEL_DIR and LLM_DIR name checkouts. Those of llm's dependencies (plz and its kin) are looked for beside it.
import {readdirSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'
import {expect} from 'vitest'
import {emacs} from './emacs.js'

export const {GPTEL_DIR, LLM_DIR} = process.env

export function clientLoadPath() {
  const beside = LLM_DIR && dirname(resolve(LLM_DIR))
  const plz = beside
    ? readdirSync(beside)
        .filter((name) => name.startsWith('plz'))
        .map((name) => join(beside, name))
    : []
  return [GPTEL_DIR, LLM_DIR, ...plz].filter(Boolean).flatMap((folder) => ['-L', resolve(folder)])
}

/** What a batch Emacs with those clients prints for a form. */
export async function inEmacs(box, form, env) {
  const {stdout, stderr, exitCode} = await emacs(box, [...clientLoadPath(), '-l', 'round-trip', '--eval', form], env)
  expect(exitCode, stderr).toBe(0)
  expect(stderr).not.toMatch(/error in process|could not check|Error running timer/i)
  return stdout
}
