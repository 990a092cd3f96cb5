// The libraries that Emacs Lisp names. They are found by `load-path`, so it is a new name that breaks them.
import {dirname} from 'node:path'
import {inEach, readerOf} from './reference.ts'

const SYMBOL = String.raw`[^\s()'"]+`

const FORMS = [
  String.raw`(?:require|provide|featurep|(?:with-)?eval-after-load)\s+'(${SYMBOL})`,
  String.raw`use-package\s+(${SYMBOL})`,
  String.raw`(?:load|load-library|(?:with-)?eval-after-load)\s+"([^"\n]+)"`,
  String.raw`(?:declare-function|autoload)\s+(?:#?')?${SYMBOL}\s+"(?:ext:)?([^"\n]+)"`,
]

const LIBRARY = new RegExp(String.raw`\((?:${FORMS.join('|')})`, 'dg')

export const readLisp = readerOf(LIBRARY, (name, holder, disk) => {
  const {from} = disk.move
  const loadPath = [dirname(holder), dirname(disk.follow(from)), dirname(from)]
  const paths = name.includes('/')
    ? disk.foldersAbove(holder).map((folder) => disk.boundary.absolute(name, folder))
    : inEach(loadPath, name)
  return disk.find(
    paths.map((path) => path.replace(/(\.elc?)?$/, '.el')),
    'file',
  )
})
