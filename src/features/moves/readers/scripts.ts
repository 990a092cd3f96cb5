// The imports of JavaScript and TypeScript.
import {dirname, resolve} from 'node:path'
import {typescriptImports} from '../../code/languages/imports.ts'
import {expandAlias} from './aliases.ts'
import {type Locator, type ReferenceReader, readerOf, readerOfImports} from './reference.ts'

const IS_RELATIVE = /^\.\.?(\/|$)/

/** What is resolved as an import is, such as `vi.mock('./a')`. */
const LIKE_IMPORT = /(?:\b(?:vi|jest|require|meta)\.\w+(?:<[^>\n]{0,200}>)?\(|\bdeclare module)\s*['"](\.[^'"\n]*)/dg

const locateModule: Locator = (written, holder, disk) => {
  // A bundler reads what follows a question mark as an option.
  const specifier = written.replace(/\?.*/, '')
  if (!IS_RELATIVE.test(specifier)) return disk.find(expandAlias(specifier, holder, disk).flatMap(filesMeantBy), 'file')
  const path = resolve(dirname(holder), specifier)
  return disk.findNamed(filesMeantBy(/(^|\/)\.{0,2}$/.test(specifier) ? `${path}/index` : path), 'file')
}

const filesMeantBy = (path: string): string[] => [
  ...typescriptImports.candidatesOf(path),
  ...['.mjs', '.cjs', '.json', '.vue'].map((ending) => path + ending),
]

export const scriptReaders: ReferenceReader[] = [
  readerOfImports(typescriptImports, locateModule),
  readerOf(LIKE_IMPORT, locateModule),
]
