import {statSync} from 'node:fs'
import {basename, dirname} from 'node:path'
import type {AdmittedPath} from '../core/confine/boundary.ts'
import {isWithin} from '../core/confine/paths.ts'
import {locate, missingProgram} from '../core/process/programs.ts'
import type {Context} from '../core/tool.ts'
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
  const isFile = !statSync(path.real, {throwIfNoEntry: false})?.isDirectory()
  const folder = isFile ? dirname(path.real) : path.real
  const filter = glob === undefined ? undefined : fileFilter(glob, folder)
  const scope = {
    folder,
    hidden: isFile || where.hidden || filter?.namesHidden === true,
    ignored: isFile || where.ignored,
  }
  const engineFor = (place: Scope): Engine => chooseEngine()(place, query, context)
  const unsaved = [...(await context.unsaved.buffers()).keys()].filter((file) => isWithin(path.real, file))
  const isWanted = (file: string): boolean => isFile || (filter?.matches(file) ?? true)
  const engine =
    unsaved.length === 0
      ? engineFor(scope)
      : await (await import('./unsaved-overlay.ts')).withUnsaved(engineFor, scope, unsaved, isWanted, context)
  await context.unsaved.warnOfUnseen(path.real, unsaved)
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
