import {filter} from '../base/arguments/filters.ts'
import {integer, offset, path, text} from '../base/arguments/parameters.ts'
import {entryAt} from '../base/paths.ts'
import {answerWithMap} from '../features/code/map.ts'
import {answerWithOutline} from '../features/code/outline.ts'
import {codeTool, kindParameter} from '../features/code/parameters.ts'
import {defineTool} from '../pipeline/command/tool-command.ts'

export default defineTool({
  ...codeTool,
  name: 'outline',
  description: "List a file's definitions or headings, or map a folder. Start here in a new project.",
  effect: 'read',
  parameters: {
    path: path('A file or folder', {required: true, expects: 'file or folder'}),
    max_depth: integer('1 for the top level only', {minimum: 1}),
    kind: kindParameter,
    name_contains: filter(text('Only names with this text')),
    offset: offset(),
  },
  examples: [
    {title: 'Outline a file', argv: ['src/greet.ts']},
    {title: 'Map a project', argv: ['.']},
  ],

  async run({path, offset, ...filter}, context) {
    const answer = entryAt(path.real)?.isDirectory() ? answerWithMap : answerWithOutline
    return answer(path, filter, offset, context)
  },
})
