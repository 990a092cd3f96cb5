// Emacs Lisp, for which tree-sitter has no grammar to install. reader.ts and file.ts make `Form`s of a text. From those,
// definitions.ts describes what the file defines, uses.ts says what each symbol stands for where it is written, and
// balance.ts explains a fault. Nothing is evaluated, so a macro that they do not know is taken to read like a call.
import type {FlatDefinition, Region, SyntaxFault} from '../model/model.ts'
import {explainFault} from './balance.ts'
import {docstringOf} from './definers.ts'
import {definitionsIn, describeDefinitions} from './definitions.ts'
import {readLispFile} from './file.ts'
import {everyForm} from './reader.ts'

export const findLispDefinitions = (text: string): FlatDefinition[] => describeDefinitions(readLispFile(text), text)

export const findLispFaults = (text: string): SyntaxFault[] =>
  readLispFile(text).faults.map((fault) => explainFault(fault, text))

export function findLispRegions(text: string): Region[] {
  const {forms, comments} = readLispFile(text)
  const docstrings = new Set([...definitionsIn(forms)].map(([, defined]) => docstringOf(defined)))
  const regions: Region[] = comments.map((comment) => ({...comment, kind: 'comment'}))
  for (const form of everyForm(forms)) {
    if (form.type === 'string')
      regions.push({start: form.start, end: form.end, kind: docstrings.has(form) ? 'docstring' : 'string'})
  }
  return regions.sort((a, b) => a.start - b.start)
}
