// A `Capture` is what a writable command has changed. It waits in the job's folder, so that an approval applies just
// that, and the command never runs again.
import {readFileSync, readlinkSync, writeFileSync} from 'node:fs'
import {join} from 'node:path'
import {checkDeadline} from '../../../base/deadline.ts'
import {ToolError} from '../../../base/errors.ts'
import {addToGroup} from '../../../base/groups.ts'
import {entryAt} from '../../../base/paths.ts'
import {byteSize, count, inline, listSome} from '../../../base/wording.ts'
import type {ChangeSet} from '../../../services/changes/change-set.ts'
import type {ChangeContext} from '../../../services/changes/context.ts'
import {readTree} from '../../../services/changes/tree.ts'
import {planEntries, type WantedEntry} from '../../../services/changes/wanted-entries.ts'
import {foldersAbove} from './ignored.ts'
import {upperOf} from './mount.ts'
import type {WrittenEntry} from './upper.ts'

const MAX_CAPTURE = {entries: 10_000, bytes: 200_000_000}

/** With more changes than this, an ignored folder is one line of the preview. */
const MAX_LISTED_IN_IGNORED = 10

/** A cache of any size is one line of the preview too, as it would otherwise bury the diff. */
const CACHE_NAME = /^(__pycache__|\..*cache|\.coverage|\.vite(-temp)?)$/

interface Capture {
  changed: WrittenEntry[]
  summarised: string[]
}

/** A command that has run on an overlay. */
interface CapturedRun {
  home: string
  project: string
  startedAt: number
}

const fileOf = (home: string): string => join(home, 'capture.json')

export function saveCapture(home: string, changed: WrittenEntry[], ignored: Set<string>): void {
  const byFolder = new Map<string, string[]>()
  for (const {name} of changed) {
    const folder = [...foldersAbove(name), name].find((each) => ignored.has(each))
    if (folder !== undefined) addToGroup(byFolder, folder, name)
  }
  const isBulky = (names: string[]): boolean =>
    names.length > MAX_LISTED_IN_IGNORED || names.every((name) => name.split('/').some((part) => CACHE_NAME.test(part)))
  // Beside a new folder, a removed one may have moved, which is shown as such.
  const makesFolder = changed.some(({name, kind, real}) => kind === 'folder' && real === 'nothing' && !isBulky([name]))
  const removed = new Set(
    changed.filter(({kind, real}) => kind === 'nothing' && real === 'folder').map(({name}) => name),
  )
  const summarised = [...byFolder]
    .filter(([, names]) => names.every((name) => ignored.has(name)))
    .filter(([folder, names]) => isBulky(names) || (removed.has(folder) && !makesFolder))
    .map(([folder]) => folder)
  writeFileSync(fileOf(home), JSON.stringify({changed, summarised} satisfies Capture), {mode: 0o600})
}

function refuseIfUnfit(changed: WrittenEntry[]): void {
  const bytes = changed.reduce((sum, {size}) => sum + size, 0)
  if (changed.length > MAX_CAPTURE.entries || bytes > MAX_CAPTURE.bytes) {
    const limit = `${MAX_CAPTURE.entries} entries and ${byteSize(MAX_CAPTURE.bytes)}`
    const tops = [...new Set(changed.map(({name}) => inline(name.split('/')[0] ?? name)))]
    throw new ToolError(
      'too_large',
      `it changed ${count(changed.length, 'entry', 'entries')} with ${byteSize(bytes)} in ${listSome(tops)}, and the limit is ${limit}`,
      'Builds and tests need no writable. Otherwise have the command remove its by-products, or work in parts.',
      {entries: changed.length, bytes, max_entries: MAX_CAPTURE.entries, max_bytes: MAX_CAPTURE.bytes},
    )
  }
  const unreadable = changed.find(
    ({kind, mode}) => (kind === 'file' && (mode & 0o400) === 0) || (kind === 'folder' && (mode & 0o500) !== 0o500),
  )
  if (unreadable) {
    const message = `its owner could not read ${inline(unreadable.name)}, so that could not be undone`
    throw new ToolError('denied', message, 'Give it another mode, or ask the user to.')
  }
  const misnamed = changed.find(({name, kind}) => kind === 'other' && name.includes('\ufffd'))
  if (!misnamed) return
  throw new ToolError('failed', `the name of ${inline(misnamed.name)} is not UTF-8`, 'Ask the user to run the command.')
}

export async function planCapture(run: CapturedRun, context: ChangeContext): Promise<ChangeSet> {
  const {changed, summarised} = JSON.parse(readFileSync(fileOf(run.home), 'utf8')) as Capture
  refuseIfUnfit(changed)
  await refuseIfChangedSince(run, changed, context)
  const wanted: WantedEntry[] = []
  for (const {name, kind, mode} of changed) {
    await checkDeadline(context.signal)
    const path = join(run.project, name)
    const source = join(upperOf(run.home), name)
    if (kind === 'file') wanted.push({path, kind, mode, bytes: readFileSync(source)})
    else if (kind === 'link') wanted.push({path, kind, target: readlinkSync(source)})
    else if (kind === 'folder') wanted.push({path, kind, mode})
    else wanted.push({path, kind: 'nothing'})
  }
  return planEntries(wanted, {summarised: summarised.map((name) => join(run.project, name))}, context)
}

/** The command knew nothing of what was saved after its start, and its own version would overwrite that. */
async function refuseIfChangedSince(
  {project, startedAt}: CapturedRun,
  changed: WrittenEntry[],
  {boundary, signal}: Pick<ChangeContext, 'boundary' | 'signal'>,
): Promise<void> {
  // A time in the future comes from another machine's clock, and tells nothing.
  const isRecent = ({ctimeMs}: {ctimeMs: number}): boolean => ctimeMs > startedAt && ctimeMs < Date.now() + 1000
  const hasChanged = async ({name, kind, real}: WrittenEntry): Promise<boolean> => {
    const path = join(project, name)
    const stats = entryAt(path)
    if (!stats) return real !== 'nothing' && kind !== 'nothing'
    if (!stats.isDirectory()) return isRecent(stats)
    return kind !== 'folder' && (await readTree(path, signal)).entries.some(isRecent)
  }
  const paths: string[] = []
  for (const entry of changed) if (await hasChanged(entry)) paths.push(boundary.show(join(project, entry.name)))
  if (paths.length === 0) return
  throw new ToolError(
    'conflict',
    `${listSome(paths.map(inline))} ${paths.length === 1 ? 'has' : 'have'} changed since the command started`,
    'Run the command again, if it is still wanted.',
    {conflicts: paths.slice(0, 50).map((path) => ({path, lines: []}))},
  )
}
