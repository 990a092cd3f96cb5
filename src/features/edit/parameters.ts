import {content, flag} from '../../base/arguments/parameters.ts'

export const replacementParameters = {
  old_text: content('Exact, without line numbers', {required: true, needsText: true}),
  new_text: content('May be empty', {required: true}),
  replace_all: flag('Replace every match'),
}
