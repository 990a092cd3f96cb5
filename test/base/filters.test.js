import {expect, test} from 'vitest'
import {exampleProject} from '../support/fixtures.js'

test.each([
  ['find_file_by_name', {pattern: 'greet', path: '.'}, {type: 'symlink'}, 'type "symlink"'],
  [
    'search_in_files',
    {pattern: 'hel+o'},
    {glob: '*.md', literal: true, case_sensitive: false},
    'glob "*.md", literal true',
  ],
  ['git_log', {}, {author: 'nobody', since: ''}, 'author "nobody"'],
  ['git_diff', {}, {staged: true}, 'staged true'],
  ['list_directory', {}, {filter_extension: 'rs', max_depth: 0}, 'filter_extension "rs"'],
  ['search_org_notes', {query: '*'}, {tag: 'none'}, 'tag "none"'],
])('an empty answer of %s names the filters that were on', async (tool, args, filters, named) => {
  const box = exampleProject().write({'a.org': '* TODO Write\n'})
  const warningsOf = async (more) => (await box.call(tool, {...args, ...more})).warnings
  expect(await warningsOf(filters)).toEqual([`These filters were on: ${named}.`])
  expect(await warningsOf({})).toEqual([])
})

test('a call with every argument filled in finds what a plain one finds', async () => {
  const box = exampleProject()
  const blanks = {max_results: 0, type: 'any', hidden: false, offset: 0, ignored: false}
  const {files} = await box.data('find_file_by_name', {pattern: 'greet', path: '', ...blanks})
  expect(files).toEqual([{path: 'src/greet.ts', type: 'file'}])
  const lines = {start_line: 0, max_lines: 0, start_column: 0, encoding: ''}
  expect(await box.text('read_file', {path: 'README.md', ...lines})).toBe(
    await box.text('read_file', {path: 'README.md'}),
  )
})
