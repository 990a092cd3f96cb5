import {content, flag} from '../../base/arguments/parameters.ts'

export const replacementParameters = {
  old_text: content('The exact text to replace, without line numbers', {required: true, needsText: true}),
  new_text: content('The text to put there; may be empty', {required: true}),
  replace_all: flag('Replace every match instead of exactly one'),
}
