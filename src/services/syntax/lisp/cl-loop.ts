// `cl-loop` has a language of its own, in which words and expressions take turns.
import {bindAll} from './patterns.ts'
import type {Form} from './reader.ts'
import type {Walker} from './scope.ts'

const BINDING_WORDS = /^(for|as|with|into)$/

/** What follows these is evaluated once, before the variables that come later are bound. */
const STARTING_WORDS = /^((in|across|of)(-ref)?|on|(up|down)?(from|to)|above|below|by|repeat)$/

const RUNNING_WORDS =
  /^(=|then|using|while|until|always|never|thereis|(collect|append|nconc|concat|vconcat|count|sum|maximiz|minimiz|do)(e|ing|ming)?|if|when|unless|named|initially|return)$/

/** Another word may follow these. */
const LINKING_WORDS = /^(and|else|end|finally|being|the|each|hash-(key|value)s?|elements?)$/

const isWord = ({name}: Form): boolean =>
  [BINDING_WORDS, STARTING_WORDS, RUNNING_WORDS, LINKING_WORDS].some((words) => words.test(name))

export const walkClLoop: Walker = (items, outer) => {
  let scope = outer
  let scopeBeforeClause = outer
  const accumulators = new Set<string>()
  const inEachRound: Form[] = []
  let word = ''
  let clause = ''
  for (const item of items) {
    if ((word === '' || LINKING_WORDS.test(word)) && isWord(item)) {
      word = item.name
      if (BINDING_WORDS.test(word)) clause = word
      if (word === 'repeat') scopeBeforeClause = scope
      continue
    }
    const isKnown = word === 'into' && accumulators.has(item.name)
    if (word === 'into') accumulators.add(item.name)
    if ((BINDING_WORDS.test(word) || word === 'and' || word === 'using') && !isKnown) {
      scopeBeforeClause = scope
      scope = bindAll(word === 'using' ? item.items[1] : item, scope)
    } else if (STARTING_WORDS.test(word) || (word === '=' && clause === 'with')) scopeBeforeClause.walkCode(item)
    else inEachRound.push(item)
    word = ''
  }
  scope.walkBody(inEachRound)
}
