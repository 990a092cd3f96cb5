import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {fileURLToPath} from 'node:url'
import {expect} from 'vitest'
import {configFolder, copyReplacing, PLACEHOLDER, stateFolder} from './stored.js'

const FOLDER = fileURLToPath(new URL('..', import.meta.url))

class Release {
  constructor(version) {
    this.version = version
  }

  path = (name) => join(FOLDER, this.version, name)

  /** With a sandbox, the paths in it are that sandbox's. */
  text = (name, box) => readFileSync(this.path(name), 'utf8').replaceAll(PLACEHOLDER, box?.base ?? PLACEHOLDER)

  json = (name, box) => JSON.parse(this.text(name, box))

  /** The copies are new, so nothing prunes them by their time of modification. */
  installState(box, name, as = name) {
    copyReplacing(this.path(name), join(stateFolder(box), as), PLACEHOLDER, box.base)
  }

  installConfig(box, name) {
    copyReplacing(this.path(name), join(configFolder(box), name), PLACEHOLDER, box.base)
  }
}

export const RELEASES = readdirSync(FOLDER)
  .filter((name) => /^\d/.test(name))
  .map((version) => new Release(version))

/** Makes the recorded calls in their order. Each answer must have all that the release's had. */
export async function replay(box, calls) {
  expect(calls.length).toBeGreaterThan(0)
  for (const {argv, env, answer} of calls) expect(await box.run(argv, {env}), argv.join(' ')).toMatchObject(answer)
}

/** Today's schema must take all that the released one took, with the same meaning. */
export function expectToAccept(today, released, where, {isOrdered = true} = {}) {
  expect(today, where).toBeDefined()
  for (const key of ['type', 'default', 'variable'])
    if (key in released) expect(today[key], `${key} of ${where}`).toEqual(released[key])
  if (today.enum) expect(today.enum, where).toEqual(expect.arrayContaining(released.enum ?? ['any value']))
  expect(today.minimum ?? -Infinity, `minimum of ${where}`).toBeLessThanOrEqual(released.minimum ?? -Infinity)
  // An item's fields are always given by name.
  if (released.items) expectToAccept(today.items, released.items, `${where}[]`, {isOrdered: false})
  if (!released.properties) return
  const names = Object.keys(released.properties)
  if (isOrdered) expect(Object.keys(today.properties).slice(0, names.length), `order in ${where}`).toEqual(names)
  expect(released.required, `required in ${where}`).toEqual(expect.arrayContaining(today.required ?? []))
  for (const name of names) expectToAccept(today.properties[name], released.properties[name], `${where} ${name}`)
}
