// Where a parenthesis is likely missing or too many. The reader notices only at the end, but the indentation still
// shows what the author meant.
import {count} from '../../../base/wording.ts'
import {lineStartOf} from '../../text/line-ends.ts'
import {type SyntaxFault, startsItsLine} from '../model/model.ts'
import {definedBy} from './definers.ts'
import {type Fault, findRunawayString} from './file.ts'
import {everyForm, type Form, headOf, isPrefixed} from './reader.ts'

const TAB_WIDTH = 8

export function explainFault({kind, offset, count: openLists, forms}: Fault, text: string): SyntaxFault {
  const [first] = forms
  const range = {start: first?.start ?? offset, end: Math.max(offset + 1, forms.at(-1)?.end ?? 0)}
  const subject = describeForm(first)
  const runaway = findRunawayString(forms, text)
  if (kind === 'string' || (runaway && text.slice(runaway.start, runaway.end).includes('\n'))) {
    const message = `${subject} has a string without its closing quote, likely the one that starts on this line`
    return {...range, cause: runaway?.start ?? offset, message}
  }
  if (kind === 'surplus') {
    const cause = Math.min(offset, findEarlyClose(forms, text))
    return {...range, cause, message: `${subject} has a closing parenthesis too many, likely on this line`}
  }
  const lacking = count(openLists, 'closing parenthesis', 'closing parentheses')
  const cause = Math.min(offset, findMissingClose(forms, text))
  return {...range, cause, message: `${subject} lacks ${lacking}, likely at the end of this line`}
}

function describeForm(form: Form | undefined): string {
  if (!form) return 'the file'
  const defined = definedBy(form)
  if (defined) return `${headOf(form)} ${defined.name.name}`
  return headOf(form) === '' ? 'a form' : `the ${headOf(form)} form`
}

function columnOf(text: string, offset: number): number {
  let column = 0
  for (const character of text.slice(lineStartOf(text, offset), offset))
    column += character === '\t' ? TAB_WIDTH - (column % TAB_WIDTH) : 1
  return column
}

/** The end of the earliest item whose follower starts a line, and passes the test. Infinity if there is none. */
function findEarliest(lists: Form[], text: string, test: (list: Form, item: Form, column: number) => boolean): number {
  let earliest = Number.POSITIVE_INFINITY
  for (const list of lists) {
    const item = list.items.find((each, index) => {
      const next = list.items[index + 1]
      return next !== undefined && startsItsLine(text, next.start) && test(list, each, columnOf(text, next.start))
    })
    earliest = Math.min(earliest, item?.end ?? earliest)
  }
  return earliest
}

/** What is indented no further than the opening of its list was meant to come after that list. */
const findMissingClose = (forms: Form[], text: string): number =>
  findEarliest([...everyForm(forms)], text, (list, _item, column) => column <= columnOf(text, list.start))

/** What is indented further than the list before it was meant to be within that list. */
function findEarlyClose(forms: Form[], text: string): number {
  const top: Form = {type: 'list', name: '', start: 0, end: text.length, items: forms}
  return findEarliest([...everyForm([top])], text, (_list, item, column) => {
    const list = isPrefixed(item) ? item.items[1] : item
    return list !== undefined && list.items.length > 0 && column > columnOf(text, list.start)
  })
}
