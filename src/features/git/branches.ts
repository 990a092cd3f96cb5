import type {Repository} from './repository.ts'

export interface ListedBranch {
  name: string
  remote: boolean
  current: boolean
  /** The top of the work tree in which it is checked out. */
  work_tree: string | null
  upstream: string | null
  /** Null without an upstream, or when that is gone. */
  ahead: number | null
  behind: number | null
  commit: string
  date: string
  subject: string
}

const FIELDS = [
  ...['refname', 'symref', 'HEAD', 'worktreepath', 'upstream:short', 'upstream:track'],
  ...['objectname', 'committerdate:iso-strict', 'subject'],
]

/** The local ones first, and in each group the latest first. */
export async function listBranches(repository: Repository): Promise<ListedBranch[]> {
  const format = FIELDS.map((field) => `%(${field})%00`).join('')
  const output = await repository.text([
    'for-each-ref',
    '--sort=-committerdate',
    `--format=${format}`,
    'refs/heads',
    'refs/remotes',
  ])
  const branches = output.split('\0\n').flatMap((record) => {
    const [ref = '', target, mark, workTree, upstream, track = '', commit = '', date = '', subject = ''] =
      record.split('\0')
    if (ref === '' || target) return []
    const gap = (side: string): number | null =>
      !upstream || track === '[gone]' ? null : Number(new RegExp(`${side} (\\d+)`).exec(track)?.[1] ?? 0)
    return {
      name: ref.replace(/^refs\/\w+\//, ''),
      remote: ref.startsWith('refs/remotes/'),
      current: mark === '*',
      work_tree: workTree || null,
      upstream: upstream || null,
      ahead: gap('ahead'),
      behind: gap('behind'),
      commit,
      date,
      subject,
    }
  })
  return branches.sort((one, other) => Number(one.remote) - Number(other.remote))
}

/** "2 ahead of origin/main". */
export function describeUpstream({
  upstream,
  ahead,
  behind,
}: Pick<ListedBranch, 'upstream' | 'ahead' | 'behind'>): string {
  const gaps = [ahead && `${ahead} ahead of`, behind && `${behind} behind`].filter(Boolean).join(' and ')
  return ahead === null ? `upstream ${upstream} is gone` : `${gaps || 'level with'} ${upstream}`
}
