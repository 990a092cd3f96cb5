import {join} from 'node:path'
import {content, text} from '../base/arguments/parameters.ts'
import {oneLine} from '../base/envelope.ts'
import {isToolError} from '../base/errors.ts'
import type {Folders} from '../base/folders.ts'
import {makePrivateFolder} from '../base/make-folder.ts'
import {quoteClipped} from '../base/wording.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {createFile} from '../services/changes/disk.ts'

const ANSWERS = {
  draft: {label: 'keep as a draft', outcome: 'is kept as a draft. Plan mode stays on: ask the user what to change'},
  normal: {label: 'approve', outcome: 'is approved, for normal mode. Carry it out; each change will ask'},
  apply: {label: 'approve in apply mode', outcome: 'is approved, for apply mode. Carry it out'},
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
    const answer = await context
      .askUser({question: 'What is to become of this plan?', detail: document, kind: 'plan', choices})
      .catch((error: unknown) => {
        if (!isToolError(error, 'emacs_unavailable')) throw error
        context.warn('Nobody could be asked, so the user has not seen it. Put it in your reply.')
      })
    const mode = answer === 'normal' || answer === 'apply' ? answer : undefined
    return {
      summary: `the plan ${quoteClipped(title)} ${ANSWERS[mode ?? 'draft'].outcome}`,
      data: {status: mode ? 'approved' : 'draft', mode: mode ?? 'plan', path},
      content: '',
    }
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
