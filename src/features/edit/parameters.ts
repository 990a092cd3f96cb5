import {content, flag} from '../../base/arguments/parameters.ts'

export const replacementParameters = {
  old_text: content('The exact text, without line numbers', {required: true, needsText: true}),
  new_text: content('The text to put there; may be empty', {required: true}),
  replace_all: flag('Replace every match, not just one'),
}
