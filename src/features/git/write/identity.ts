import {ToolError} from '../../../base/errors.ts'
import type {Repository} from '../repository.ts'
import {queryAsUser} from './hooks.ts'

/** Git would find this out only after the user has approved, and the hooks have run. */
export async function requireIdentity(repository: Repository): Promise<void> {
  for (const variable of ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT']) {
    await queryAsUser(repository, ['var', variable], ({status}) => {
      if (status === 0) return true
      throw new ToolError(
        'failed',
        "Git does not know the user's name and email address, which a commit needs",
        'Ask the user to run: git config --global user.name "Their Name" && git config --global user.email their@address',
      )
    })
  }
}
