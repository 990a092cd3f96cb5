// In a language with shared globals, a server reads all of the project. Most of its files are not closed, and import
// nothing that another does not, so reach.ts needs to look at only a few of them in each call.
import {checkDeadline} from '../../../base/deadline.ts'
import {addToGroup} from '../../../base/groups.ts'
import type {ImportRules} from '../languages/imports.ts'
import {handlesFile} from '../languages/projects.ts'
import type {ServerSpec} from '../languages/spec.ts'
import {IS_PATH, importsOf} from './imports.ts'
import type {Inventory} from './inventory.ts'
import type {Session} from './session.ts'

/** What the listed files of one language lead to, as they are on disk. */
interface ListingSummary {
  /** They may hold a private key. */
  withoutText: string[]
  /** For each import that may lead beyond those files, the files that have it. */
  importersByTarget: string[][]
}

/** A change of any file makes a new listing. */
const summaries = new WeakMap<Inventory['files'], Map<ServerSpec, ListingSummary>>()

/** Between them, these lead to each closed file that any file of the project leads to. */
export async function chooseFilesToWalk(
  session: Session,
  rules: ImportRules,
  files: Inventory['files'],
): Promise<string[]> {
  const {spec, call, inventory} = session
  const closed = call.closed.listedIn({folder: inventory.folder, files})
  const {withoutText, importersByTarget} = await summarizeListing(session, rules, files)
  const unsaved = new Set(session.unsaved.map(({path}) => path).filter((path) => files.has(path)))
  const importers = importersByTarget.flatMap((paths) => paths.find((path) => !unsaved.has(path)) ?? [])
  return [...closed, ...withoutText, ...importers, ...unsaved, ...inventory.unlisted].filter((path) =>
    handlesFile(spec, path),
  )
}

async function summarizeListing(
  {spec, call, inventory}: Session,
  rules: ImportRules,
  files: Inventory['files'],
): Promise<ListingSummary> {
  const bySpec = summaries.get(files) ?? new Map<ServerSpec, ListingSummary>()
  summaries.set(files, bySpec)
  const known = bySpec.get(spec)
  if (known) return known

  const withoutText: string[] = []
  const importers = new Map<string, string[]>()
  for (const path of files.keys()) {
    if (!handlesFile(spec, path)) continue
    await checkDeadline(call.softDeadline)
    const source = await inventory.sourceOf(path)
    if (source) for (const {target} of importsOf(source, rules)) addToGroup(importers, target, path)
    else withoutText.push(path)
  }
  const leadsBeyond = (target: string): boolean => {
    const listed = IS_PATH.test(target) ? rules.candidatesOf(target).filter((file) => files.has(file)) : []
    return listed.length === 0 || !listed.every((file) => handlesFile(spec, file))
  }
  const importersByTarget = [...importers].filter(([target]) => leadsBeyond(target)).map(([, paths]) => paths)
  const summary = {withoutText, importersByTarget}
  bySpec.set(spec, summary)
  return summary
}
