// What `npm run docs` derives from the tool definitions. outline.ts says what there is to tell of a command, and the man
// page and the tool reference each lay that out.
import type {Toolbox} from '../../../pipeline/tool.ts'
import {manPage} from './man-page.ts'
import {outlineCommand, sortByCategory} from './outline.ts'
import {toolReference} from './reference.ts'

/** The content of each generated file, by its path in the project. */
export async function generateDocuments(toolbox: Toolbox): Promise<Record<string, string>> {
  const tools = [...sortByCategory(await toolbox.listTools()), ...(await toolbox.listUtilities())]
  const commands = tools.map(outlineCommand)
  return {'man/gtools.1': manPage(commands), 'docs/tools.md': toolReference(commands)}
}
