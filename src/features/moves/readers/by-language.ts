// Which readers a file gets.
import {extname} from 'node:path'
import {readC, readGo, rustReaders} from './compiled.ts'
import {markdownReaders, orgReaders, readRst, readWebAddresses} from './links.ts'
import {readLisp} from './lisp.ts'
import {pathsInCode, pathsInProse, pathsInSettings} from './plain-paths.ts'
import {readDottedNames, readPython} from './python.ts'
import type {PathReference, ReferenceReader} from './reference.ts'
import {scriptReaders} from './scripts.ts'

/** A `path` is only a text that reads as one. An `import` or a `link` is one by the rules of its language. */
export type ReferenceKind = 'import' | 'link' | 'path'

interface ReferenceRules {
  extensions: string
  import?: ReferenceReader[]
  link?: ReferenceReader[]
  path: ReferenceReader[]
  /** Its usual servers mend imports. That is only a ground for advice: a running server is asked what it can do. */
  isUsuallyMended?: true
  /** Its files import one another in a way that no reader follows. */
  hasUnreadImports?: true
}

const LANGUAGES: ReferenceRules[] = [
  {extensions: 'ts tsx mts cts js jsx mjs cjs', import: scriptReaders, path: pathsInCode, isUsuallyMended: true},
  {extensions: 'vue svelte astro', import: scriptReaders, link: [readWebAddresses], path: pathsInCode},
  {extensions: 'py pyi', import: [readPython], path: [readDottedNames, ...pathsInCode]},
  {extensions: 'c h cc cpp cxx hh hpp hxx', import: [readC], path: pathsInCode},
  {extensions: 'rs', import: rustReaders, path: pathsInCode, isUsuallyMended: true},
  {extensions: 'go', import: [readGo], path: pathsInCode},
  {extensions: 'el', import: [readLisp], path: pathsInCode},
  {extensions: 'java kt scala cs swift rb php pl pm lua hs ml ex clj dart', path: pathsInCode, hasUnreadImports: true},
  {extensions: 'org org_archive', link: orgReaders, path: pathsInProse},
  {extensions: 'md markdown mdx', link: markdownReaders, path: pathsInProse},
  {extensions: 'rst', link: [readRst], path: pathsInProse},
  {extensions: 'html htm css scss less svg', link: [readWebAddresses], path: pathsInProse},
  {extensions: 'txt texi tex adoc log csv', path: pathsInProse},
  {extensions: 'toml cfg', path: [readDottedNames, ...pathsInSettings]},
]

const SETTINGS_OR_SCRIPT: ReferenceRules = {extensions: '', path: pathsInSettings}

const BY_EXTENSION = new Map<string, ReferenceRules>(
  LANGUAGES.flatMap((language) => language.extensions.split(' ').map((name) => [`.${name}`, language] as const)),
)

export const referenceRulesOf = (path: string): ReferenceRules => BY_EXTENSION.get(extname(path)) ?? SETTINGS_OR_SCRIPT

/**
 * A plain path within an import or a link is left out, as it does not start from just any folder. Nearly any word may be
 * one, so only the lines that pass the test are read for them.
 */
export function referencesIn(
  path: string,
  text: string,
  mayHavePath: (line: string) => boolean = () => true,
): (PathReference & {kind: ReferenceKind})[] {
  const read = (kind: ReferenceKind, part: string) =>
    (referenceRulesOf(path)[kind] ?? []).flatMap((reader) => reader(part)).map((reference) => ({...reference, kind}))
  const certain = [...read('import', text), ...read('link', text)]
  const isTaken = new Uint8Array(text.length)
  for (const {offset, written, extent = [offset, offset + written.length]} of certain) isTaken.fill(1, ...extent)
  const wantedLines = text.replace(/[^\n]+/g, (line) => (mayHavePath(line) ? line : ' '.repeat(line.length)))
  return [...certain, ...read('path', wantedLines).filter(({offset}) => !isTaken[offset])]
}
