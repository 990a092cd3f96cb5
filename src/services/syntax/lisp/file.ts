// Reads a whole file. Where it is out of balance, a parenthesis at the margin is taken to start the next form, as Emacs's
// own commands take it, so that one fault does not hide the definitions after it.
import type {TextRange} from '../model/model.ts'
import {CONSTITUENT, everyForm, type Form, type Imbalance, type Reading, readForm} from './reader.ts'

export interface LispFile {
  forms: Form[]
  comments: TextRange[]
  faults: Fault[]
}

/** `forms` are those that were meant to be one: the last that starts at the margin, and any after it. */
export interface Fault extends Imbalance {
  forms: Form[]
}

/** Each fault costs a reading of the rest of the file. */
const MAX_RECOVERIES = 50

const NAME_CHARACTER = new RegExp(CONSTITUENT, 'u')

export function readLispFile(text: string): LispFile {
  const strict = readAll(text, (offset) => readForm(text, offset))
  if (strict.faults.length === 0) return strict
  let recoveries = 0
  return readAll(text, (offset) => {
    const reading = readForm(text, offset)
    const {form, imbalance} = reading
    if (!form || !(imbalance || findRunawayString([form], text))) return reading
    const nextAtMargin = text.indexOf('\n(', form.start) + 1
    if (nextAtMargin === 0 || nextAtMargin >= reading.end || recoveries++ >= MAX_RECOVERIES) return reading
    return readForm(text, offset, nextAtMargin)
  })
}

function readAll(text: string, read: (offset: number) => Reading): LispFile {
  const file: LispFile = {forms: [], comments: [], faults: []}
  let group: Form[] = []
  for (let offset = 0; offset < text.length; ) {
    const {form, end, comments, imbalance} = read(offset)
    offset = end
    for (const comment of comments) file.comments.push(comment)
    if (form && (form.start === 0 || text[form.start - 1] === '\n')) group = []
    if (form) {
      file.forms.push(form)
      group.push(form)
    }
    const former = file.faults.at(-1)
    if (imbalance && former?.forms !== group) file.faults.push({...imbalance, forms: group})
  }
  return file
}

/** A string that lacks its closing quote ends at the opening one of the next, which a word usually follows. */
export function findRunawayString(forms: Form[], text: string): Form | undefined {
  for (const form of everyForm(forms)) {
    if (form.type === 'string' && NAME_CHARACTER.test(text[form.end] ?? ' ')) return form
  }
  return undefined
}
