import {type Parameter, type PathRules, path} from '../../base/arguments/parameters.ts'
import type {AdmittedPath} from '../../base/paths.ts'

export const repositoryPath = (): Parameter<AdmittedPath | undefined> =>
  path('In the repository', {expects: 'file or folder'})

/** A file may exist only in history, and git tracks a link itself. */
export const IN_REPOSITORY = {expects: 'anything', keepsLink: true, inRepositoryOf: 'path'} as const satisfies PathRules

export const fileInRepository = (description: string): Parameter<AdmittedPath | undefined> =>
  path(description, IN_REPOSITORY)
