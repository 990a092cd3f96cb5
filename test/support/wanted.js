import {lstatSync, readdirSync, readFileSync, readlinkSync} from 'node:fs'
import {join} from 'node:path'
import {onTestFinished, vi} from 'vitest'
import {toKnownCommand} from '../../src/frontends/catalogue/catalogue.ts'
import {defineTool} from '../../src/pipeline/command/tool-command.ts'
import {planEntries} from '../../src/services/changes/wanted-entries.ts'
import {conversation} from './conversation.js'
import {catalogue} from './in-process.js'

export const file = (content, mode = 0o644) => ({kind: 'file', bytes: Buffer.from(content), mode})
export const folder = (mode = 0o755) => ({kind: 'folder', mode})
export const link = (target) => ({kind: 'link', target})
export const NOTHING = {kind: 'nothing'}

/** A conversation with a tool that hands entries, by their relative paths, to `planEntries`. */
export function wanting(files) {
  const box = conversation(files)
  const findCommand = Object.getPrototypeOf(catalogue).findCommand.bind(catalogue)
  const spy = vi.spyOn(catalogue, 'findCommand')
  onTestFinished(() => spy.mockRestore())

  const tryToWant = (entries, {flags = [], summarised = [], unsaved, env} = {}) => {
    const pairs = Array.isArray(entries) ? entries : Object.entries(entries)
    const wanted = pairs.map(([name, entry]) => ({path: box.path(name), ...entry}))
    const command = defineTool({
      name: 'want',
      description: 'Make some paths as they are wanted.',
      category: 'files',
      tags: [],
      effect: 'write',
      parameters: {},
      examples: [],
      plan: async (_, context) => ({
        verb: ['change', 'changed'],
        object: 'files',
        changes: await planEntries(wanted, {summarised: summarised.map(box.path), unsaved}, context),
      }),
    })
    const known = {...toKnownCommand(command.tool), load: async () => command}
    spy.mockImplementation((name) => (name === 'want' ? known : findCommand(name)))
    return box.runInProcess(['want', ...flags], {env})
  }

  return Object.assign(box, {
    tryToWant,
    async want(entries, options) {
      const {data, error} = await tryToWant(entries, options)
      if (error) throw new Error(`${error.code}: ${error.message}`)
      return data
    },
    /** These are in this process, though they are utilities. */
    netDiff: async () => (await box.runInProcess(['show-change'])).data,
    revert: (key) => box.runInProcess(['revert-part', key]),
  })
}

/** All that is in a folder, and nothing else, as wanted entries. */
export const entriesOf = (top, inside = '') =>
  readdirSync(join(top, inside)).flatMap((name) => {
    const path = join(inside, name)
    const stats = lstatSync(join(top, path))
    if (stats.isSymbolicLink()) return [[path, link(readlinkSync(join(top, path)))]]
    if (stats.isFile()) return [[path, file(readFileSync(join(top, path)), stats.mode & 0o7777)]]
    return [[path, folder(stats.mode & 0o7777)], ...entriesOf(top, path)]
  })
