// Without this, the binary would start with an empty code cache in each test, which takes several times as long.
import {mkdtempSync, rmSync} from 'node:fs'
import {tmpdir} from 'node:os'
import {join} from 'node:path'

export default function setUp({provide}) {
  const codeCache = mkdtempSync(join(tmpdir(), 'gtools-code-cache-'))
  provide('codeCache', codeCache)
  return () => rmSync(codeCache, {recursive: true, force: true})
}
