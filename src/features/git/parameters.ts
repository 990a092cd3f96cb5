import {type Parameter, path} from '../../base/arguments/parameters.ts'
import type {AdmittedPath} from '../../base/paths.ts'

export const repositoryPath = (): Parameter<AdmittedPath | undefined> =>
  path('A folder in the repository (default .)', {expects: 'file or folder'})

/** The file may exist only in history, and git tracks a link itself. */
export const fileInRepository = (description: string): Parameter<AdmittedPath | undefined> =>
  path(description, {expects: 'anything', keepsLink: true, inRepositoryOf: 'path'})
