// How files name one another. A `ReferenceReader` lists each `PathReference` in a text, and that can say which path it
// leads to in a `DiskView`. by-language.ts chooses the readers of a file. None of them parses a language: a match that
// leads to no file does no harm.
import {dirname, resolve} from 'node:path'
import type {ImportRules} from '../../code/languages/imports.ts'
import type {DiskView} from '../disk/view.ts'

export interface PathReference {
  /** The path or the name, as far as it is written out. */
  written: string
  offset: number
  /** The range of the text that belongs to it, such as a whole link. */
  extent?: [start: number, end: number]
  /** Where it leads from the file that holds it, if anywhere. */
  locate(holder: string, disk: DiskView): string | undefined
}

export type ReferenceReader = (text: string) => PathReference[]

export type Locator = (written: string, holder: string, disk: DiskView) => string | undefined

/** A reader for the first group that takes part in each match. The pattern needs the flags `d` and `g`. */
export const readerOf =
  (pattern: RegExp, locate: Locator): ReferenceReader =>
  (text) =>
    [...text.matchAll(pattern)].map((match) => {
      const group = match.findIndex((value, index) => index > 0 && value !== undefined)
      const written = match[group] ?? ''
      return {
        written,
        offset: match.indices?.[group]?.[0] ?? match.index,
        extent: match.indices?.[0],
        locate: (holder, disk) => locate(written, holder, disk),
      }
    })

/** A reader for what a text imports. */
export const readerOfImports =
  (rules: ImportRules, locate: Locator): ReferenceReader =>
  (text) =>
    rules.list(text).map(({specifier, offset}) => ({
      written: specifier,
      offset,
      locate: (holder, disk) => locate(specifier, holder, disk),
    }))

/** A path that starts from the holder's folder, from the home folder or from the root. */
export const locateFile: Locator = (written, holder, disk) =>
  disk.findNamed([disk.boundary.absolute(written, dirname(holder))])

export const inEach = (folders: string[], path: string): string[] => folders.map((folder) => resolve(folder, path))
