import {offset} from '../base/arguments/parameters.ts'
import {describePage, pageable, pageOf} from '../base/paging/page.ts'
import type {AdmittedPath} from '../base/paths.ts'
import {inline} from '../base/wording.ts'
import {describeUpstream} from '../features/git/branches.ts'
import {changeLine} from '../features/git/change.ts'
import {repositoryPath} from '../features/git/parameters.ts'
import {openRepository, type Repository} from '../features/git/repository.ts'
import {abbreviateHash} from '../features/git/revisions.ts'
import {AREAS, type Area, type Branch, readStatus, type StatusEntry} from '../features/git/status.ts'
import {explainSubmodules, inspectSubmodules, withSubmodules} from '../features/git/submodules.ts'
import {listUntracked, summarizeUntracked} from '../features/git/untracked.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  name: 'git_status',
  description: 'Show the branch, any merge or rebase, and changed files. Call it before a commit.',
  category: 'git',
  tags: ['read', 'git'],
  effect: 'read',
  needsOneOf: ['git'],
  parameters: {path: repositoryPath(), offset: offset()},
  examples: [{title: 'Show the state of this repository', argv: []}],

  async run(args, context) {
    const {repository} = await openRepository(args, context)
    await repository.warnOfBlindSpots()
    const {branch, entries} = await readEntries(repository, args.path)
    explainSubmodules(entries, context.warn)
    const counts = byArea(entries, (inArea) => inArea.length)
    const overview = AREAS.filter((area) => counts[area] > 0).map((area) => `${counts[area]} ${area}`)
    const aside = repository.layout.hidesUntracked && counts.untracked === 0 ? ', untracked files aside' : ''
    const folders = args.offset === 0 ? summarizeUntracked(repository, entries, context.budget) : undefined

    return pageable(pageOf(entries, args.offset, context.budget), (page) => {
      const part = page.items.length < entries.length ? ` (${describePage(page, 'entry', 'entries')})` : ''
      const sections = byArea(page.items, (inArea, area) =>
        inArea.length > 0 ? `${area}:\n${inArea.map(entryLine).join('')}` : '',
      )
      return {
        summary: `${describeBranch(branch)}: ${overview.join(', ') || 'clean'}${aside}${part}`,
        data: {
          repository: repository.show(''),
          ...branch,
          counts,
          ...folders?.data,
          ...byArea(page.items, (inArea) => inArea.map(({area: _, ...entry}) => entry)),
        },
        content: (folders?.text ?? '') + Object.values(sections).join(''),
      }
    })
  },
})

/** In the order of their areas. */
async function readEntries(
  repository: Repository,
  path: AdmittedPath | undefined,
): Promise<{branch: Branch; entries: StatusEntry[]}> {
  const {hidesUntracked} = repository.layout
  const [{branch, entries}, submodules, askedFor] = await Promise.all([
    readStatus(repository, hidesUntracked ? 'no' : 'all'),
    inspectSubmodules(repository),
    hidesUntracked ? listUntracked(repository, {path}) : [],
  ])
  const all = byArea(entries, (inArea) => inArea)
  all.unstaged = withSubmodules(all.unstaged, submodules, {area: 'unstaged'})
  all.untracked = all.untracked.concat(askedFor.map((file) => ({...file, area: 'untracked'})))
  return {branch, entries: Object.values(all).flat()}
}

const byArea = <T>(entries: StatusEntry[], make: (inArea: StatusEntry[], area: Area) => T): Record<Area, T> =>
  Object.fromEntries(
    AREAS.map((area) => [
      area,
      make(
        entries.filter((entry) => entry.area === area),
        area,
      ),
    ]),
  ) as Record<Area, T>

function entryLine(entry: StatusEntry): string {
  if (entry.area === 'untracked') return `${inline(entry.path)}\n`
  return `${entry.conflict ? `${entry.conflict} ${inline(entry.path)}` : changeLine(entry)}\n`
}

function describeBranch({branch, commit, upstream, ahead, behind, operation}: Branch): string {
  const facts = [branch === null ? `detached at ${abbreviateHash(commit ?? '')}` : `on ${branch}`]
  if (commit === null) facts.push('no commits yet')
  if (upstream !== null) facts.push(describeUpstream({upstream, ahead, behind}))
  if (operation !== null) facts.push(`${operation} in progress`)
  return facts.join(', ')
}
