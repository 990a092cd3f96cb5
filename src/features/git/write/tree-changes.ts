import {GITLINK} from '../change.ts'
import {nextField, type Repository} from '../repository.ts'
import {emptyTree} from '../revisions.ts'

export const MODES = {none: '000000', file: '100644', executable: '100755', link: '120000', submodule: GITLINK}

/** One name that differs between two trees. A rename is two of them. */
export interface TreeChange {
  name: string
  formerMode: string
  mode: string
  formerHash: string
  hash: string
}

/** Unlike a diff that is shown, this has the secrets too. `from` is null before the first commit. */
export async function readTreeChanges(
  repository: Repository,
  from: string | null,
  to: string,
  flags: string[] = [],
): Promise<TreeChange[]> {
  const sides = [from ?? (await emptyTree(repository)), to]
  const fields = repository.fields([
    'diff-tree',
    '-r',
    '-z',
    '--no-renames',
    '--ignore-submodules=none',
    ...flags,
    ...sides,
  ])
  const changes: TreeChange[] = []
  for await (const record of fields) {
    const [formerMode = '', mode = '', formerHash = '', hash = ''] = record.slice(1).split(' ')
    changes.push({name: await nextField(fields), formerMode, mode, formerHash, hash})
  }
  return changes
}

export const namesOf = (changes: TreeChange[]): string[] => changes.map(({name}) => name)

export const isFile = ({mode}: Pick<TreeChange, 'mode'>): boolean => mode === MODES.file || mode === MODES.executable
