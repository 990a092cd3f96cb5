import type {Attachment, Pageable} from '../base/answer.ts'
import {path, text} from '../base/arguments/parameters.ts'
import {toToolError} from '../base/errors.ts'
import {shortenedToFit} from '../base/paging/pieces.ts'
import {byteSize, count, headAndTail, indented, inline} from '../base/wording.ts'
import {rebase} from '../features/edit/merge.ts'
import {attachImages} from '../features/org/babel/images.ts'
import {labelOf, planRun, previewOf} from '../features/org/babel/plan.ts'
import {type BabelRun, runBlocks} from '../features/org/babel/run.ts'
import {describeSession, previewSessions} from '../features/org/babel/session-news.ts'
import {showResults} from '../features/org/babel/show.ts'
import {type OrgSource, orgSourceOf} from '../features/org/babel/source.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import type {Context} from '../pipeline/tool.ts'
import type {ChangeAnswer} from '../services/changes/answer.ts'
import {ChangeSet} from '../services/changes/change-set.ts'
import {LONG_TIMEOUT} from '../services/config/options.ts'
import {encodingParameter, parseEncoding} from '../services/text/encoding-argument.ts'

export default defineTool({
  name: 'execute_org_babel_buffer',
  description:
    "Run an Org buffer's or file's source blocks, to analyse or plot. Results go there. A plot needs :results " +
    'output graphics file :file a.png. A :session lasts for the chat.',
  category: 'org',
  tags: ['org'],
  effect: 'execute',
  timeout: LONG_TIMEOUT,
  parameters: {
    buffer: text('Its name'),
    path: path('Or the file', {expects: 'file'}),
    block: text('Only this name, or number from 1'),
    encoding: encodingParameter(),
  },
  examples: [{title: 'Run the blocks of a file', argv: ['--path', 'notes/plan.org']}],

  async prepare(args, context) {
    const source = await orgSourceOf(args.buffer, args.path, context, await parseEncoding(args.encoding))
    const {view, encoding} = await source.open()
    const guessNotice = encoding.basis === 'guessed' ? `Its encoding, ${encoding.codec.name}, is a guess.\n` : ''
    const plan = await planRun(source, view, args.block, context)
    const runnable = plan.blocks.filter(({obstacle}) => !obstacle)
    return {
      title: `run ${count(runnable.length, 'block')} of ${source.title}`,
      preview: guessNotice + previewSessions(plan, context) + previewOf(plan),
      subjects: source.subjects,
      effect: runnable.length > 0 ? 'execute' : 'read',
      async run() {
        const run = await runBlocks(plan, context)
        const change = run.hasNewResults ? await writeResults(source, view, run, context) : undefined
        await showResults(source, run, context)
        return report(run, source, change, attachImages(run, source.folder, context), context)
      },
    }
  },
})

/** The blocks have run, so a failure here must not hide what they did. */
async function writeResults(
  source: OrgSource,
  before: string,
  {text: after, outcomes}: BabelRun,
  context: Context,
): Promise<ChangeAnswer | undefined> {
  try {
    return await context.change(async () => {
      const present = await source.open()
      const {splices, dropped} = rebase(before, after, present.view)
      for (const block of outcomes.keys()) {
        if (block.source && before.includes(block.source) && !present.view.includes(block.source))
          context.warn(`The user changed ${labelOf(block)} while it ran, so its result is that of the former code.`)
      }
      if (dropped > 0)
        context.warn(`${count(dropped, 'result')} did not go in, as the user has changed that place meanwhile.`)
      const changes = new ChangeSet().write(present.path.real, present, await present.edit(splices).checked(context))
      return {verb: ['put', 'put'], object: `results in ${source.title}`, changes}
    })
  } catch (error) {
    context.warn(`The results were not put in ${source.title}: ${toToolError(error).message}.`)
    return undefined
  }
}

function report(
  {outcomes, hasNewResults, sessions}: BabelRun,
  source: OrgSource,
  change: ChangeAnswer | undefined,
  attachments: Attachment[],
  {boundary, budget}: Context,
): Pageable {
  const all = [...outcomes.values()]
  const counted = (status: string): string[] => {
    const amount = all.filter((each) => each.status === status).length
    return amount > 0 ? [`${amount} ${status}`] : []
  }
  const record = change?.record ?? {written: false, change_id: null, files: [], buffers: []}
  const isAllSkipped = all.length > 0 && all.every(({status}) => status === 'skipped')
  const outcome = isAllSkipped || all.some(({status}) => status === 'failed') ? 'failed' : 'done'
  const isCurrent = !hasNewResults && all.some(({status}) => status === 'ok')
  const verdict =
    all.length === 0
      ? 'no blocks'
      : `${['failed', 'ok', 'skipped'].flatMap(counted).join(', ')} of ${count(all.length, 'block')}`
  const unwritten = isCurrent ? 'the results there were up to date' : 'no results written'
  const summary = `${verdict} in ${source.title}; ${record.written ? `results written as change ${record.change_id}` : unwritten}`

  const images = attachments.map(({path, mediaType}) => ({path: boundary.show(path), media_type: mediaType}))
  const closing = [
    ...sessions.map(describeSession),
    images.length > 0 ? `Images: ${images.map(({path}) => inline(path)).join(', ')}\n` : '',
  ]

  return shortenedToFit(budget, (length) => {
    const blocks = [...outcomes].map(([block, {status, reason, output, stderr, exitStatus, file}]) => ({
      number: block.number,
      name: block.name,
      language: block.language ?? null,
      line: block.line,
      status,
      reason,
      output: headAndTail(output, length),
      stderr: headAndTail(stderr, length),
      exit_status: exitStatus,
      file: file && {path: boundary.show(file.path), size: file.size},
    }))
    const labels = [...outcomes.keys()].map(labelOf)
    const content = blocks.flatMap(({status, reason, output, stderr, file}, index) => [
      `${labels[index]}: ${status}${reason ? `. ${reason}` : ''}${file ? `, wrote ${inline(file.path)} (${byteSize(file.size)})` : ''}\n`,
      output && indented(output),
      stderr && `  stderr:\n${indented(stderr)}`,
    ])
    const truncated = all.some(({output, stderr}) => Math.max(output.length, stderr.length) > length)
    return {
      summary,
      data: {blocks, sessions, images, ...record},
      content: [...content, ...closing].join(''),
      truncated,
      outcome,
      changes: change?.changes,
      attachments,
    }
  })
}
