import {statSync} from 'node:fs'
import {basename, dirname} from 'node:path'
import type {AdmittedPath} from '../core/confine/boundary.ts'
import {locate, missingProgram} from '../core/process/programs.ts'
import type {Context} from '../core/tool.ts'
import {warnOfUnsaved} from '../core/unsaved.ts'
import type {Engine} from './engine.ts'
import {gitGrep} from './git-grep.ts'
import {BEYOND_ASCII, fileFilter} from './path-pattern.ts'
import type {Query} from './query.ts'
import {ripgrep} from './ripgrep.ts'
import type {Scope} from './scope.ts'
import {type Survey, surveyFile, surveyTree} from './survey.ts'

interface Where {
  path: AdmittedPath
  glob: string | undefined
  hidden: boolean
  ignored: boolean
}

export interface Search {
  engine: Engine
  scope: Scope
  survey: Survey
}

/** Finds the files that match, and keeps the first `maxFiles` of them. */
export async function search(query: Query, where: Where, maxFiles: number, context: Context): Promise<Search> {
  const {path, glob} = where
  const isFile = statSync(path.real).isFile()
  const folder = isFile ? dirname(path.real) : path.real
  const filter = glob === undefined ? undefined : fileFilter(glob, folder)
  const scope = {
    folder,
    hidden: isFile || where.hidden || filter?.namesHidden === true,
    ignored: isFile || where.ignored,
  }
  const engine = chooseEngine()(scope, query, context)
  warnOfUnsaved(path.real, context)
  if (isFile) {
    if (filter?.matches(basename(path.real)) === false) context.warn('path names one file, so glob was not applied.')
    return {engine, scope, survey: await surveyFile(engine, path, context)}
  }
  const isBeyondAscii = BEYOND_ASCII.test(query.regex) || /\\[px]\{/.test(query.regex)
  return {engine, scope, survey: await surveyTree(engine, {scope, filter, isBeyondAscii, maxFiles}, context)}
}

function chooseEngine(): typeof ripgrep {
  if (locate('ripgrep')) return ripgrep
  if (locate('git')) return gitGrep
  throw missingProgram('ripgrep')
}
