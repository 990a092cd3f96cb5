// Paths in any text, where no syntax says that they are paths, nor from which folder they start.
import {basename, dirname} from 'node:path'
import {type Locator, type ReferenceReader, readerOf} from './reference.ts'

const LETTER = String.raw`[\p{L}\p{M}\p{N}_.~@+/-]`

/** A word, also after a variable or a compiler's flag. What follows a colon and two slashes is a URL. */
const WORD = new RegExp(
  String.raw`:\/\/\S*()|(?<!${LETTER})(?:-[IL](?=${LETTER}))?((?:\$[({]?\w+[)}]?(?=\/))?${LETTER}+)`,
  'dgu',
)

/** A whole string, unless it is a key. */
const QUOTED = /"([^"\n]{1,300})"(?![ \t]*:)|'([^'\n]{1,300})'(?![ \t]*:)/dg

/** A folder without a slash, where a command takes one. */
const FOLDER_ARGUMENT = /(?:\bcd[ \t]+|[ \t]-[CIL][ \t]*)([\w.-]+)(?![\w./-])/dg

const HAS_SLASH = /[^./]\/|\/[^./]/
const HAS_EXTENSION = /[^.]\.\w+$|^\.\w/

const looksLikePath = (written: string): boolean => HAS_SLASH.test(written) || HAS_EXTENSION.test(written)

const isHidden = (folder: string): boolean => basename(folder).startsWith('.')

/** It starts from the holder's folder, or from one above, in which a script or a build is run. */
const locatePath: Locator = (written, holder, disk) => {
  const path = written
    .replace(/^\$[({]?HOME[)}]?\//, '~/')
    .replace(/^\$[({]?\w+[)}]?\//, '')
    .replace(/(?<=[^./])\.+$/, '')
    // A Makefile names a Lisp file by what it is compiled to.
    .replace(/\.elc$/, '.el')
  const above = disk.foldersAbove(holder)
  // A mere word, such as `src`, fits too much. It reaches further only from a folder such as .github/workflows.
  const isLocal = /^(~?|\.\.)\//.test(path) || !(looksLikePath(written) || above.slice(0, -1).some(isHidden))
  const folders = isLocal ? [dirname(holder)] : above
  return disk.find(folders.map((folder) => disk.boundary.absolute(path, folder)))
}

const readOnly =
  (pattern: RegExp, isPath: (written: string) => boolean): ReferenceReader =>
  (text) =>
    readerOf(pattern, locatePath)(text).filter(({written}) => isPath(written))

const readSlashedWords = readOnly(WORD, (word) => HAS_SLASH.test(word))

/** In prose, a name without a folder may be that of any file. */
export const pathsInProse: ReferenceReader[] = [readSlashedWords]

/** In code, such a name counts in a string. Elsewhere `a.json` is a member of `a`. */
export const pathsInCode: ReferenceReader[] = [readSlashedWords, readOnly(QUOTED, looksLikePath)]

export const pathsInSettings: ReferenceReader[] = [
  readOnly(WORD, looksLikePath),
  readOnly(QUOTED, (written) => /[^./]/.test(written)),
  readOnly(FOLDER_ARGUMENT, (written) => /[^.]/.test(written)),
]
