import {writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {content, text} from '../base/arguments/parameters.ts'
import {isToolError} from '../base/errors.ts'
import type {Folders} from '../base/folders.ts'
import {makePrivateFolder} from '../base/make-folder.ts'
import {cutToFit} from '../base/paging/pieces.ts'
import {oneLine, quoteClipped} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Revision} from '../services/access/prompt.ts'
import {createFile} from '../services/changes/disk.ts'

const ANSWERS = {
  draft: {label: 'keep as a draft', verdict: 'is kept as a draft. Plan mode stays on: ask the user what to change'},
  normal: {label: 'approve', verdict: 'is approved, for normal mode. Carry it out; each change will ask'},
  apply: {label: 'approve in apply mode', verdict: 'is approved, for apply mode. Carry it out'},
}

export default defineTool({
  name: 'present_plan',
  description:
    'Show the user your plan, once you know enough, and wait for their decision. Only they can end plan mode.',
  category: 'plan',
  tags: ['plan'],
  effect: 'read',
  modes: ['plan'],
  parameters: {
    title: text('A few words', {required: true}),
    plan: content('The steps, in Markdown', {required: true, needsText: true}),
  },
  examples: [
    {title: 'Present a plan', argv: ['Greet in French', '--plan', '1. Edit src/greet.ts', '--permission-mode', 'plan']},
  ],

  async run(args, context) {
    const title = oneLine(args.title)
    const document = `# ${title}\n\n${args.plan.trimEnd()}\n`
    const path = savePlan(title, document, context.folders)
    const choices = Object.entries(ANSWERS).map(([value, {label}]) => ({value, label}))
    const revision: Revision = {text: null, reason: null}
    const answer = await context
      .askUser({
        question: 'What is to become of this plan?',
        detail: document,
        kind: 'plan',
        choices,
        onRevision: (given) => Object.assign(revision, given),
      })
      .catch((error: unknown) => {
        if (!isToolError(error, 'emacs_unavailable')) throw error
        context.warn('Nobody could be asked, so the user has not seen it. Put it in your reply.')
      })
    const mode = answer === 'normal' || answer === 'apply' ? answer : undefined
    const edited = revision.text
    const reason = oneLine(revision.reason ?? '').trim()
    if (edited !== null) writeFileSync(path, edited)

    const name = `the plan ${quoteClipped(title)}${edited === null ? '' : ', as the user has edited it below,'}`
    const verdict = reason
      ? `is refused, and kept as a draft. Plan mode stays on. The user said: ${reason}`
      : ANSWERS[mode ?? 'draft'].verdict
    const summary = `${name} ${verdict}`
    const outcome = answer === 'draft' ? 'refused' : 'done'
    const data = {status: mode ? 'approved' : 'draft', mode: mode ?? 'plan', path, reason: reason || undefined}
    if (edited === null) return {summary, outcome, data, content: ''}
    return cutToFit(edited, (shown) => ({summary, outcome, data: {...data, edited_plan: shown}}))
  },
})

function savePlan(title: string, document: string, {state}: Folders): string {
  const folder = join(state, 'plans')
  const words =
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join('-') ?? 'plan'
  const path = join(
    folder,
    `${new Date().toISOString().replace(/\D/g, '')}-${process.pid}-${[...words].slice(0, 50).join('')}.md`,
  )
  makePrivateFolder(folder)
  createFile(path, document, 0o600)
  return path
}
