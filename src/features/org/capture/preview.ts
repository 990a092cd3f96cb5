// A filled template in words, for the approval, a dry run and the answer.
import {indented, quoteClipped} from '../../../base/wording.ts'
import type {OrgDate} from '../../../services/emacs/org-shapes.ts'
import {nameDay} from '../dates.ts'
import {type Filling, spellDate} from './fill.ts'

export const describeDefaults = (defaults: Filling['defaults']): string =>
  defaults.map(({prompt, value}) => `${quoteClipped(prompt)} (${quoteClipped(value) || 'empty'})`).join(', ')

export function previewFilling(template: string | null, {note, defaults}: Filling): string {
  const showDate = (date: OrgDate): string => spellDate({...date, day: nameDay(date.day)})
  const answers = note.answers?.map((each) => `${each.name}: ${'date' in each ? showDate(each.date) : each.text}`)
  const parts = {
    Template: template,
    Title: note.title,
    Date: note.date && showDate(note.date),
    Tags: note.tags,
    Answers: answers?.join('\n'),
    'Left to their default': describeDefaults(defaults),
    Text: note.text,
  }
  return Object.entries(parts)
    .map(([label, part]) => (part ? `${label}:\n${indented(part)}` : ''))
    .join('')
}
