import {readdirSync, readFileSync} from 'node:fs'
import {onTestFinished} from 'vitest'
import {withEmacsOnPath} from './emacs.js'
import {sandbox} from './sandbox.js'

export const BABEL = 'execute_org_babel_buffer'

export const LANGUAGES = "(org-babel-do-load-languages 'org-babel-load-languages '((shell . t) (python . t) (R . t)))"

export const src = (header, body, name) =>
  `${name ? `#+name: ${name}\n` : ''}#+begin_src ${header}\n${body}\n#+end_src\n\n`

export const verdicts = ({data}) => data.blocks.map(({status, reason}) => [status, reason].filter(Boolean).join(': '))

/** A sandbox whose calls belong to a chat, with these blocks in a.org. `box.runBlock` runs one of them, or else all. */
export function babelChat(blocks, files = {}) {
  const box = withEmacsOnPath(sandbox({'a.org': blocks.join(''), ...files})).useBinary()
  box.env.GTOOLS_CONVERSATION = 'chat'
  onTestFinished(() => box.spawn(['daemon-stop']))
  return Object.assign(box, {runBlock: (block, options) => box.call(BABEL, {path: 'a.org', block}, options)})
}

/** The processes that a batch Emacs of this sandbox has led to, and that Emacs itself, by their command lines. */
export const batchProcesses = (box) =>
  readdirSync('/proc').flatMap((pid) => {
    try {
      const variables = readFileSync(`/proc/${pid}/environ`, 'utf8')
      const isOurs = variables.includes(`HOME=${box.home}\0`) && variables.includes('GTOOLS_FAMILY=')
      return isOurs ? [readFileSync(`/proc/${pid}/cmdline`, 'utf8')] : []
    } catch {
      return []
    }
  })
