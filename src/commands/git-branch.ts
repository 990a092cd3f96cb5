import type {Pageable} from '../base/answer.ts'
import {choice, offset, text} from '../base/arguments/parameters.ts'
import {ToolError} from '../base/errors.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import {clip, inline} from '../base/wording.ts'
import {describeUpstream, type ListedBranch, listBranches} from '../features/git/branches.ts'
import {dayOf} from '../features/git/commit.ts'
import {repositoryPath} from '../features/git/parameters.ts'
import {openRepository, type Repository} from '../features/git/repository.ts'
import {abbreviateHash} from '../features/git/revisions.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'
import {LONG_TIMEOUT} from '../services/config/options.ts'

const PAGE_SIZE = 200

export default defineTool({
  name: 'git_branch',
  description: 'List, create or switch branches. To start work on a new one, pass switch and from.',
  category: 'git',
  tags: ['git'],
  effect: 'write',
  isRead: ({action = 'list'}) => action === 'list',
  needsOneOf: ['git'],
  timeout: LONG_TIMEOUT,
  parameters: {
    action: choice('Default list', ['list', 'create', 'switch'], {default: 'list'}),
    name: text('The branch'),
    from: text('Where a new branch starts (default HEAD)'),
    path: repositoryPath(),
    offset: offset(),
  },
  positionals: ['action', 'name'],
  examples: [
    {title: 'Switch to a branch', argv: ['switch', 'topic']},
    {title: 'List the branches', argv: []},
    {title: 'Create a branch, and switch to it', argv: ['switch', 'fix/greeting', '--from', 'HEAD']},
  ],

  async prepare(args, context) {
    const {action, name, from} = args
    const {repository} = await openRepository(args, context)
    if (action === 'list') {
      if (name !== undefined)
        throw new ToolError('invalid_input', 'list takes no name', 'Pass action create or switch, or leave out name.', {
          argument: 'name',
        })
      return {title: 'list the branches', preview: '', run: () => list(repository, args.offset)}
    }
    if (name === undefined)
      throw new ToolError('invalid_input', `${action} needs name`, 'Pass the name of the branch.', {argument: 'name'})
    const {prepareCreation, prepareSwitch} = await import('../features/git/write/branch.ts')
    const prepare = action === 'create' ? prepareCreation : prepareSwitch
    return prepare(repository, {name, from}, context)
  },
})

async function list(repository: Repository, skipped: number): Promise<Pageable> {
  const branches = (await listBranches(repository)).map((branch) => ({...branch, subject: clip(branch.subject, 200)}))
  const current = branches.find((branch) => branch.current)?.name ?? null
  const place = current ? `on ${current}` : 'on none of them'
  return pageable(pageOf(branches, skipped, PAGE_SIZE), (page) => ({
    summary: describePage(page, 'branch', 'branches') + (branches.length > 0 ? `, ${place}` : ''),
    data: {repository: repository.show(''), current, branches: page.items, total: branches.length},
    content: page.items.map(branchLine).join(''),
  }))
}

function branchLine(branch: ListedBranch): string {
  const {name, remote, current, work_tree, upstream, commit, date, subject} = branch
  const facts = [
    remote && 'remote',
    upstream !== null && describeUpstream(branch),
    work_tree !== null && !current && `checked out at ${inline(work_tree)}`,
  ].filter(Boolean)
  return `${current ? '*' : ' '} ${name}${facts.length > 0 ? ` (${facts.join(', ')})` : ''} ${abbreviateHash(commit)} ${dayOf(date)} ${subject}\n`
}
