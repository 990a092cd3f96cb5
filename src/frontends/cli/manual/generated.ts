// What the build and `npm run docs` derive from the tool definitions.
import {loadBuiltInTools} from '../../catalogue/registry.ts'
import {manPage} from './man-page.ts'
import {allOutlines} from './outline.ts'
import {toolReference} from './reference.ts'

/** The content of each generated file, by its path in the project. */
export async function documents(): Promise<Record<string, string>> {
  const commands = await allOutlines(await loadBuiltInTools())
  return {'man/gtools.1': manPage(commands), 'docs/tools.md': toolReference(commands)}
}

export async function aliases(): Promise<[alias: string, command: string][]> {
  return (await loadBuiltInTools()).flatMap(({id, aliases}) => aliases.map((alias): [string, string] => [alias, id]))
}
